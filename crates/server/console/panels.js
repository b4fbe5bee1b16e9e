// The tabs of the left-hand panel.

import { badge, badges, button, count, day, element, empty, meter, minute, whenLoaded } from "./dom.js";
import { loaded, state } from "./state.js";
import { standing } from "./timeline.js";

const PAGE = 100;

/** A line that opens `key` on the right. */
export function row(key, text, actions, ...meta) {
  const open = { onclick: () => actions.select(key), ariaCurrent: String(key === state.selected), data: { id: key, key } };
  return element("button.item", open, element("span.text", text), element("span.meta", meta));
}

export const datedRow = (memory, actions, ...labels) =>
  row(memory.id, memory.content, actions, labels, element("time", day(memory.said_at)));

/** It cannot be pressed while a change is under way, since the list may be about to shift. */
export const writing = (name, label, about, onclick) =>
  button(`${name}.writes`, label, about, onclick, { disabled: state.isBusy });

function decision(id, [approve, decline], actions) {
  const choice = (label, action) => writing("", label, id, () => actions.changes().review(id, action));
  return element("div.choice.writes", choice(approve, "approve"), choice(decline, "decline"));
}

export function contestOf(id, rivals, actions) {
  const rival = ({ contested_by, newer_content, newer_said_at, confidence }) => [
    element("h3", `Replaced by this? ${Math.round(confidence * 100)}% likely`),
    element("div.evidence", datedRow({ id: contested_by, content: newer_content, said_at: newer_said_at }, actions)),
  ];
  return [rivals.map(rival), decision(id, ["Retire the older", rivals.length > 1 ? "Keep all" : "Keep both"], actions)];
}

function more(list, label, actions) {
  const onclick = ({ target }) => {
    target.previousElementSibling.closest("button")?.focus();
    return actions.more(list);
  };
  return button(".item.more", `${label}…`, list, onclick);
}

/** A page at a time, so that a large container costs no more to show than a small one. */
function memoryList(data, view, actions) {
  const isListed = (memory) => ({ ...view.layers, latest: true })[standing(memory, view.moment)];
  const [memories, end] = [data.memories.filter(isListed), state.pages.memories * PAGE];
  if (memories.length === 0) return empty("No memories here", "Add one above, or send text with mem_ingest.");
  const show = (memory) => datedRow(memory, actions, badges(memory, standing(memory, view.moment)));
  const left = memories.length - end;
  return [memories.slice(0, end).map(show), left > 0 && more("memories", count(left, "more", "more"), actions)];
}

function resultList(hits, view, actions) {
  if (hits.length === 0) return empty("Nothing found", "Try other words, or move the time slider.");
  return hits.map((hit) => {
    const score = element("span.score", meter(hit.score), hit.score.toFixed(2));
    if (hit.hit !== "memory") return row(`passage:${hit.id}`, hit.content, actions, badge(hit.hit === "chunk" ? "Passage" : "Edge"), score);
    const memory = loaded("data")?.byId.get(hit.id) ?? hit;
    return row(hit.id, hit.content, actions, badges(memory, view.moment === null ? standing(hit, null) : "latest"), score);
  });
}

function documentList({ rows, total }, actions) {
  if (total === 0) return empty("No documents", "Text from mem_ingest, an upload or a followed table shows here.");
  const show = ({ id, opening, custom_id, source, status, forgotten_at, said_at }) =>
    row(
      `document:${id}`,
      opening,
      actions,
      forgotten_at ? badge("Forgotten") : status !== "done" && badge(status),
      element("small.label", custom_id ?? source),
      element("time", day(said_at)),
    );
  return [rows.map(show), total > rows.length && more("documents", count(total - rows.length, "more", "more"), actions)];
}

function reviewQueue({ contests, inferences, total }, actions) {
  if (total === 0) return empty("Nothing to review", "Inferences and possible changes of fact wait here for your word.");
  const contest = (memory) =>
    element("div.card", datedRow(memory, actions, badge("Contested")), contestOf(memory.id, memory.rivals, actions));
  const inference = ({ id, content, support, supports }) =>
    element(
      "div.card",
      row(id, content, actions, badge("Inference"), element("small")),
      element("h3", `From ${count(support, "memory", "memories")}`),
      element("div.evidence", supports.map((memory) => datedRow(memory, actions))),
      decision(id, ["Approve", "Decline"], actions),
    );
  const left = total - contests.length - inferences.length;
  return [contests.map(contest), inferences.map(inference), left > 0 && element("p.note.item", `${left} more wait behind these.`)];
}

function activity({ jobs, rows, total }, actions) {
  const entry = (text, label, time, ...details) =>
    element("li.item", element("span.text", text), details, element("span.meta", label, element("time", minute(time))));
  const note = (text) => text && element("small.text", text);
  const job = ({ kind, status, run_at, created_at, error }) => entry(kind, badge(status), run_at ?? created_at, note(error));
  const event = ({ id, description, kind, at, actor, reason, about, undo, undo_id }) =>
    entry(
      description,
      [element("span.badge", kind), undo && writing(".small", "Undo", id, () => actions.changes()[undo](undo_id))],
      at,
      about && element("q.text", about),
      note([actor, reason].filter(Boolean).join(": ")),
    );
  return [
    jobs.length > 0 && [element("h3", "Unfinished jobs"), element("ul", jobs.map(job))],
    element("h3", "Events"),
    total > 0 ? element("ul", rows.map(event)) : element("p.note.item", "None yet."),
    total > rows.length && more("activity", `${(total - rows.length).toLocaleString()} older`, actions),
  ];
}

export function panel(view, actions) {
  const show = (slot, draw) => whenLoaded(state[slot], actions.refresh, (answer) => draw(answer, actions));
  if (state.container === null) return show("data", () => empty("No containers yet", "The first write makes one."));
  if (state.tab === "documents") return show("documents", documentList);
  if (state.tab === "review") return show("queue", reviewQueue);
  if (state.tab === "activity") return show("activity", activity);
  return state.query ? show("hits", (hits) => resultList(hits, view, actions)) : show("data", (data) => memoryList(data, view, actions));
}
