// The right-hand panel: one memory, passage or entity.

import { badge, badges, count, day, element, meter } from "./dom.js";
import { standing } from "./timeline.js";

const MOST_MENTIONS = 50;

const section = (title, ...children) => element("section", element("h3", title), children);

function heading(title, labels, actions) {
  const close = element("button.quiet.close", { onclick: actions.close, ariaLabel: "Close" }, "×");
  return [element("div.top", element("span.badges", labels), close), element("h2", title)];
}

function why(explanation) {
  const signals = Object.entries(explanation.signals).filter(([, points]) => Math.abs(points) >= 0.01);
  signals.sort((a, b) => b[1] - a[1]);
  const largest = Math.max(...signals.map(([, points]) => Math.abs(points)));
  const row = ([name, points]) => [
    element("span", name.replaceAll("_", " ")),
    meter(Math.abs(points) / largest, points < 0 ? "loss" : "gain"),
    element("span.number", `${points > 0 ? "+" : ""}${points.toFixed(2)}`),
  ];
  return section("Why this result", element("p.note", explanation.reason), element("div.signals", signals.map(row)));
}

function facts(memory) {
  const rows = {
    Kind: memory.kind,
    Said: day(memory.said_at),
    Happened: memory.event_at && day(memory.event_at),
    Expires: memory.forget_after && day(memory.forget_after),
    "Forgotten because": memory.is_forgotten && memory.forget_reason,
    Importance: memory.importance.replace("_", " "),
    Strength: memory.strength.toFixed(2),
    Metadata: Object.keys(memory.metadata).length > 0 && JSON.stringify(memory.metadata),
  };
  const filled = Object.entries(rows).filter(([, value]) => value);
  return element("dl", filled.map(([name, value]) => [element("dt", name), element("dd", value)]));
}

function step(version, shown, actions) {
  const period = `${day(version.valid_from)} – ${version.valid_until ? day(version.valid_until) : "now"}`;
  const open = { onclick: () => actions.select(version.id), ariaCurrent: String(version.id === shown.id) };
  return element(
    `li.${standing(version, null)}`,
    element("button.item", open, element("span.text", version.content), element("small", `${period} · ${version.reason}`)),
  );
}

/** The passage, with the words that said the memory marked. */
function source({ passage, content, speaker, role, source, said_at }) {
  const start = passage?.indexOf(content) ?? -1;
  const marked = () => [passage.slice(0, start), element("mark", content), passage.slice(start + content.length)];
  const words = start >= 0 ? marked() : (passage ?? content);
  const credit = [speaker ?? role, source, day(said_at)].filter(Boolean).join(" · ");
  return element("figure", element("blockquote", words), element("figcaption", credit));
}

const forgetButton = (id, label, actions) => element("button.danger.writes", { onclick: () => actions.forget(id) }, label);

export function memoryDetail(id, { history, sources }, explanation, actions) {
  const memory = history.find((version) => version.id === id) ?? history.at(-1);
  const restore = element("button.writes", { onclick: () => actions.restore(memory.id) }, "Restore");
  return [
    heading(memory.content, badges(memory, standing(memory, null)), actions),
    explanation && why(explanation),
    section("History", element("ol.history", history.toReversed().map((version) => step(version, memory, actions)))),
    sources.length > 0 && section(sources.length === 1 ? "Source" : "Sources", sources.map(source)),
    section("About", facts(memory)),
    memory.is_forgotten ? restore : memory.is_latest && forgetButton(memory.id, "Forget this memory", actions),
  ];
}

export function hitDetail(hit, explanation, actions) {
  const isPassage = hit.hit === "chunk";
  return [
    heading(`Said on ${day(hit.said_at)}`, badge(isPassage ? "Passage" : "Edge"), actions),
    element("blockquote", hit.content),
    explanation && why(explanation),
    isPassage && forgetButton(hit.id, "Forget this passage", actions),
  ];
}

export function entityDetail(entity, edges, memories, actions) {
  const relation = (edge) =>
    element(
      "li.item",
      element("span.text", `${edge.source_name} ${edge.relation_type.replaceAll("_", " ")} ${edge.target_name}`),
      edge.valid_until && element("small", `until ${day(edge.valid_until)}`),
    );
  const mention = (memory) => element("button.item", { onclick: () => actions.select(memory.id) }, memory.content);
  return [
    heading(entity.name, badge("Entity"), actions),
    edges.length > 0 && section("Relations", element("ul", edges.slice(0, MOST_MENTIONS).map(relation))),
    section(`Named in ${count(memories.length, "memory", "memories")}`, memories.slice(0, MOST_MENTIONS).map(mention)),
  ];
}
