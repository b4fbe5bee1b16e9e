// What the console shows, and the requests that fill it in.

import { call, turns } from "./api.js";
import { useZone } from "./dom.js";

/** Each holds an answer about the open container: null while it is awaited, and an Error if it failed. */
const SLOTS = ["data", "queue", "hits", "detail", "why", "documents", "activity"];
const nextTurn = Object.fromEntries(SLOTS.map((slot) => [slot, turns()]));

/** `pages` counts how far each list has been opened. A `moment` of null is now. */
export const state = { container: null, tab: "memories", query: "", selected: null, moment: null, isBusy: false };
export const listeners = { changed: () => {}, refused: () => {} };

/** Takes answers off the screen, and sees to it that those still on their way are ignored. */
export function drop(...slots) {
  for (const slot of slots) {
    nextTurn[slot]();
    state[slot] = null;
  }
}

export function dropAll() {
  drop(...SLOTS);
  state.pages = { memories: 1, documents: 1, activity: 1 };
}
dropAll();

/** A selection is a memory's id, or `entity:`, `document:` or `passage:` and an id. */
export function selection(selected = state.selected) {
  const [, kind = "memory", id] = selected?.match(/^(?:(entity|document|passage):)?(.*)$/s) ?? [null, null, null];
  return { kind, id };
}

export const loaded = (slot) => (state[slot] instanceof Error ? null : state[slot]);

const ask = (name, body) => call(name, { container: state.container, ...body });
const question = () => ({ query: state.query, asOf: state.moment === null ? null : new Date(state.moment).toISOString() });

async function load(slot, request) {
  const isLatest = nextTurn[slot]();
  const answer = await request.catch((error) => error);
  if (!isLatest()) return;
  state[slot] = answer;
  if (answer.status === 401) listeners.refused();
  else listeners.changed(slot);
}

async function graph() {
  const container = state.container;
  const [data, named] = await Promise.all([ask("graph"), ask("entities")]);
  if (container === state.container) useZone(data.zone);
  const byId = new Map(data.memories.map((memory) => [memory.id, memory]));
  return { ...data, ...named, byId, loadedAt: performance.now() };
}

export function loadTab() {
  const name = state.tab;
  if (name === "review") return load("queue", ask("queue"));
  if (name === "memories") return;
  const pages = Array.from({ length: state.pages[name] }, (_, at) => ask(name, { page: at + 1 }));
  const joined = (all) => ({ ...all.at(-1), rows: all.flatMap((page) => page.rows) });
  return load(name, Promise.all(pages).then(joined));
}

export const loadHits = () => state.query && load("hits", ask("search", question()));

export function loadDetail() {
  const { kind, id } = selection();
  return Promise.all([
    ["memory", "document"].includes(kind) && load("detail", ask(kind, { id })),
    ["memory", "passage"].includes(kind) && state.query && load("why", ask("explain", { id, ...question() })),
  ]);
}

/** What is on the screen stays until its new answer has come. */
export function loadAll() {
  if (state.container === null) return listeners.changed();
  const queue = state.tab !== "review" && load("queue", ask("queue"));
  return Promise.all([load("data", graph()), queue, loadTab(), loadHits(), loadDetail()]);
}
