// The right-hand panel: one memory, passage, document or entity.

import { badge, badges, button, count, day, element, empty, meter, whenLoaded } from "./dom.js";
import { nameKey, phrases } from "./graph.js";
import { contestOf, datedRow, writing } from "./panels.js";
import { selection, state } from "./state.js";
import { standing } from "./timeline.js";

const MOST_MENTIONS = 50;

const section = (title, ...children) => element("section", element("h3", title), children);
const heading = (title, labels) => [element("span.badges", labels), element("h2", title)];
const tools = (...buttons) => element("div.tools.writes", buttons);
const shortOf = (shown, total) => total > shown && element("p.note", `The first ${shown} of ${total.toLocaleString()}.`);

function why(explanation) {
  const signals = Object.entries(explanation.signals).filter(([, points]) => Math.abs(points) >= 0.01);
  signals.sort((a, b) => b[1] - a[1]);
  const largest = Math.max(...signals.map(([, points]) => Math.abs(points)));
  const row = ([name, points]) => [
    element("span", name.replaceAll("_", " ")),
    meter(Math.abs(points) / largest, points < 0 ? "loss" : "gain"),
    element("span.number", `${points > 0 ? "+" : ""}${points.toFixed(2)}`),
  ];
  return [element("p.note", explanation.reason), element("div.signals", signals.map(row))];
}

const ranking = (actions) => state.query && section("Why this result", whenLoaded(state.why, actions.refresh, why));

function about(rows, metadata) {
  const all = { ...rows, Metadata: Object.keys(metadata).length > 0 && JSON.stringify(metadata) };
  const filled = Object.entries(all).filter(([, value]) => value);
  return section("About", element("dl", filled.map(([name, value]) => [element("dt", name), element("dd", value)])));
}

function step(version, shown, actions) {
  const period = `${day(version.valid_from)} – ${version.valid_until ? day(version.valid_until) : "now"}`;
  const open = { onclick: () => actions.select(version.id), ariaCurrent: String(version.id === shown.id), data: { key: version.id } };
  return element(
    `li.${standing(version, state.moment)}`,
    element("button.item", open, element("span.text", version.content), element("small", `${period} · ${version.reason}`)),
  );
}

const openDocument = (id, actions) => id && button(".link", "Open the document", id, () => actions.select(`document:${id}`));

/** The passage, with the words that said the memory marked. */
function source({ passage, content, speaker, role, source, said_at, document_id }, actions) {
  const start = passage?.indexOf(content) ?? -1;
  const marked = () => [passage.slice(0, start), element("mark", content), passage.slice(start + content.length)];
  const words = start >= 0 ? marked() : (passage ?? content);
  const credit = [speaker ?? role, source, day(said_at)].filter(Boolean).join(" · ");
  return element("figure", element("blockquote", words), element("figcaption", credit, openDocument(document_id, actions)));
}

/** They act on the memory as it is now, wherever the slider stands. */
function repairs(memory, actions) {
  const act = (name, label, run) => writing(name, label, memory.id, () => run(actions.changes()));
  if (memory.is_forgotten) return act("", "Restore", (changes) => changes.restore(memory.id));
  if (!memory.is_latest) return act("", "Make it current again", (changes) => changes.revive(memory.id));
  return [
    act("", "Correct…", () => actions.correct(memory)),
    act(".danger", "Forget this memory", (changes) => changes.forget({ id: memory.id })),
  ];
}

function memoryDetail(id, { history, sources, supports, rivals }, actions) {
  const memory = history.find((version) => version.id === id) ?? history.at(-1);
  const rows = {
    Kind: memory.kind,
    Said: day(memory.said_at),
    Happened: memory.event_at && day(memory.event_at),
    Expires: memory.forget_after && day(memory.forget_after),
    "Forgotten because": memory.is_forgotten && memory.forget_reason,
    Importance: memory.importance.replace("_", " "),
    Strength: memory.strength.toFixed(2),
  };
  const then = state.moment !== null && element("small", `on ${day(state.moment)}`);
  return [
    heading(memory.content, [badges(memory, standing(memory, state.moment)), then]),
    tools(repairs(memory, actions)),
    rivals.length > 0 && element("section", contestOf(memory.id, rivals, actions)),
    supports.length > 0 && section("Inferred from", supports.map((support) => datedRow(support, actions))),
    ranking(actions),
    section("History", element("ol.history", history.toReversed().map((version) => step(version, memory, actions)))),
    sources.length > 0 && section(sources.length === 1 ? "Source" : "Sources", sources.map((one) => source(one, actions))),
    about(rows, memory.metadata),
  ];
}

function hitDetail(hit, actions) {
  const isPassage = hit.hit === "chunk";
  const forget = () => actions.changes().forget({ id: hit.id });
  return [
    heading(`Said on ${day(hit.said_at)}`, badge(isPassage ? "Passage" : "Edge")),
    element("figure", element("blockquote", hit.content), element("figcaption", openDocument(hit.document_id, actions))),
    isPassage && tools(writing(".danger", "Forget this passage", hit.id, forget)),
    ranking(actions),
  ];
}

function documentDetail({ id, custom_id, source, status, said_at, forgotten_at, metadata, text, length, memories, said }, actions) {
  const repair = forgotten_at
    ? writing("", "Restore", id, () => actions.changes().restore(id))
    : writing(".danger", "Forget this document", id, () => actions.changes().forget({ id }));
  const memory = (one) => datedRow(one, actions, badges(one, standing(one, state.moment)));
  const isCut = length > [...text].length;
  return [
    heading(custom_id ?? `Said on ${day(said_at)}`, [badge("Document"), forgotten_at && badge("Forgotten")]),
    tools(repair),
    section("Text", element("blockquote.long", { tabIndex: 0 }, text), isCut && element("p.note", "Only its start is shown.")),
    section(`It gave ${count(said, "memory", "memories")}`, memories.map(memory), shortOf(memories.length, said)),
    about({ Said: day(said_at), Source: source, Status: status }, metadata),
  ];
}

function entityDetail(entity, { edges, memories }, actions) {
  const [key, at] = [nameKey(entity.name), state.moment ?? Date.now()];
  const own = edges.filter((edge) => [edge.source_name, edge.target_name].includes(entity.name) && !(Date.parse(edge.valid_from) > at));
  const names = ({ content }) => nameKey(content).includes(key) && phrases(content).has(key);
  const naming = memories.filter((memory) => standing(memory, state.moment) !== "future" && names(memory));
  const relation = (edge) =>
    element(
      "li.item",
      element("span.text", `${edge.source_name} ${edge.relation_type.replaceAll("_", " ")} ${edge.target_name}`),
      edge.valid_until && element("small", `until ${day(edge.valid_until)}`),
    );
  const mention = (memory) => datedRow(memory, actions, badges(memory, standing(memory, state.moment)));
  return [
    heading(entity.name, badge("Entity")),
    own.length > 0 && section("Relations", element("ul", own.slice(0, MOST_MENTIONS).map(relation)), shortOf(MOST_MENTIONS, own.length)),
    section(
      `Named in ${count(naming.length, "memory", "memories")}`,
      naming.slice(0, MOST_MENTIONS).map(mention),
      shortOf(MOST_MENTIONS, naming.length),
    ),
  ];
}

export function detail(actions) {
  const { kind, id } = selection();
  const show = (slot, draw) => whenLoaded(state[slot], actions.refresh, draw);
  const among = (items, draw) => {
    const found = items.find((item) => item.id === id);
    return found ? draw(found) : empty("It is no longer here", "Choose something else from the list.");
  };
  const content = {
    memory: () => show("detail", (answer) => memoryDetail(id, answer, actions)),
    document: () => show("detail", (answer) => documentDetail(answer, actions)),
    passage: () => (state.query ? show("hits", (hits) => among(hits, (hit) => hitDetail(hit, actions))) : among([])),
    entity: () => show("data", (data) => among(data.entities, (entity) => entityDetail(entity, data, actions))),
  };
  return [button(".quiet.close", "×", "", () => actions.select(null), { ariaLabel: "Close" }), content[kind]()];
}
