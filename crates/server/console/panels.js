// The three tabs of the left-hand panel.

import { badge, badges, count, day, element, empty, meter, minute } from "./dom.js";
import { standing } from "./timeline.js";

const PAGE = 100;

function row(item, view, actions, ...meta) {
  const open = { onclick: () => actions.select(item.id), ariaCurrent: String(item.id === view.selected) };
  const made = element("button.item", open, element("span.text", item.content), element("span.meta", meta));
  made.dataset.id = item.id;
  return made;
}

/** A page at a time, so that a large container costs no more to show than a small one. */
export function memoryList(memories, view, actions, start = 0) {
  if (memories.length === 0) return empty("No memories here", "Add text with mem_ingest or POST /ns/{name}/document.");
  const show = (memory) =>
    row(memory, view, actions, badges(memory, standing(memory, view.moment)), element("time", day(memory.said_at)));
  const left = memories.length - start - PAGE;
  const more = ({ target }) => {
    const rows = memoryList(memories, view, actions, start + PAGE);
    target.replaceWith(...rows);
    rows[0].focus();
  };
  const rows = memories.slice(start, start + PAGE).map(show);
  return left > 0 ? [...rows, element("button.item.more", { onclick: more }, `${count(left, "more", "more")}…`)] : rows;
}

export function resultList(hits, byId, view, actions) {
  if (hits.length === 0) return empty("Nothing found", "Try other words, or move the time slider.");
  const kind = (hit) =>
    hit.hit === "memory" ? badges(byId.get(hit.id) ?? hit, "latest") : badge(hit.hit === "chunk" ? "Passage" : "Edge");
  const score = (hit) => element("span.score", meter(hit.score), hit.score.toFixed(2));
  return hits.map((hit) => row(hit, view, actions, kind(hit), score(hit)));
}

export function reviewQueue(queue, view, actions) {
  if (queue.length === 0) return empty("Nothing to review", "Inferences wait here until you approve or decline them.");
  const choice = ({ id }, action, label) => element("button", { onclick: () => actions.review(id, action) }, label);
  return queue.map((guess) =>
    element(
      "div.card",
      row(guess, view, actions, badge("Inference"), element("small", `from ${count(guess.support, "memory", "memories")}`)),
      element("div.choice.writes", choice(guess, "approve", "Approve"), choice(guess, "decline", "Decline")),
    ),
  );
}

export function activity({ jobs, events }) {
  const entry = (text, label, time, note) =>
    element(
      "li.item",
      element("span.text", text),
      note && element("small", note),
      element("span.meta", label, element("time", minute(time))),
    );
  const job = ({ kind, status, created_at, error }) => entry(kind, badge(status), created_at, error);
  const event = ({ description, kind, at, actor, reason }) =>
    entry(description, element("span.badge", kind), at, [actor, reason].filter(Boolean).join(": "));
  const list = (title, items) => [
    element("h3", title),
    items.length > 0 ? element("ul", items) : element("p.note.item", "None yet."),
  ];
  return [list("Jobs", jobs.map(job)), list("Events", events.map(event))];
}
