// The console's state, and what changes it.

import { call, dropKey, hasKey, setKey, turns } from "./api.js";
import { entityDetail, hitDetail, memoryDetail } from "./detail.js";
import { containerPicker, signIn, topicForgetter } from "./dialogs.js";
import { $, arrowKeys, count, fill, toast } from "./dom.js";
import { Graph, nameKey, phrases } from "./graph.js";
import { activity, memoryList, resultList, reviewQueue } from "./panels.js";
import { standing, Timeline } from "./timeline.js";

const NOTHING = { total: 0, memories: [], links: [], entities: [], edges: [], byId: new Map(), queue: [] };
const state = { container: null, data: NOTHING, tab: "memories", query: "", hits: null, selected: null };
const nextTurn = { load: turns(), search: turns(), panel: turns(), detail: turns() };

const graph = new Graph((node) => select(node?.id ?? null));
const timeline = new Timeline(render, search);

const ask = (name, body) => call(name, { container: state.container, ...body });
const asOf = () => (timeline.moment === null ? null : new Date(timeline.moment).toISOString());

function view() {
  const layers = Object.fromEntries([...$("#layers").elements].map((box) => [box.name, box.checked]));
  const found = state.hits && new Set(state.hits.map((hit) => hit.id));
  return { moment: timeline.moment, layers, selected: state.selected, found };
}

function layOut() {
  const { total } = state.data;
  const drawn = graph.layOut(state.data, view());
  $("#drawn").textContent = drawn < total ? `Drawing ${drawn.toLocaleString()} of ${total.toLocaleString()}` : "";
}

function render() {
  const now = view();
  const tally = Object.groupBy(state.data.memories, (memory) => standing(memory, now.moment));
  const number = (name) => (tally[name]?.length ?? 0).toLocaleString();
  $("#counts").textContent = `${number("latest")} current · ${number("superseded")} superseded · ${number("forgotten")} forgotten`;
  Object.assign($("#waiting"), { hidden: state.data.queue.length === 0, textContent: state.data.queue.length });
  graph.show(now);
  return renderPanel(now);
}

async function renderPanel(now) {
  const isLatest = nextTurn.panel();
  for (const tab of $("#tabs").children) tab.ariaSelected = String(tab.dataset.tab === state.tab);
  const isListed = (memory) => ({ ...now.layers, latest: true })[standing(memory, now.moment)];
  const content = {
    memories: () =>
      state.hits
        ? resultList(state.hits, state.data.byId, now, actions)
        : memoryList(state.data.memories.filter(isListed), now, actions),
    review: () => reviewQueue(state.data.queue, now, actions),
    activity: async () => activity(await ask("activity")),
  };
  const children = await content[state.tab]();
  if (isLatest()) fill($("#panel"), children);
}

async function detailOf(id) {
  const { entities, edges, memories } = state.data;
  const entity = entities.find((one) => `entity:${one.id}` === id);
  if (entity) {
    const key = nameKey(entity.name);
    const own = edges.filter((edge) => [edge.source_name, edge.target_name].includes(entity.name));
    const names = ({ content }) => nameKey(content).includes(key) && phrases(content).has(key);
    return entityDetail(entity, own, memories.filter(names), actions);
  }
  const hit = state.hits?.find((one) => one.id === id);
  const explaining = state.hits && ask("explain", { id, query: state.query, asOf: asOf() });
  if (hit && hit.hit !== "memory") return hitDetail(hit, await explaining, actions);
  const [memory, explanation] = await Promise.all([ask("memory", { id }), explaining]);
  return memoryDetail(id, memory, explanation, actions);
}

async function select(id) {
  const [isLatest, detail, previous] = [nextTurn.detail(), $("#detail"), state.selected];
  const hadFocus = detail.contains(document.activeElement);
  state.selected = id;
  for (const row of $("#panel").querySelectorAll("[data-id]")) {
    row.ariaCurrent = String(row.dataset.id === id);
    if (id === null && hadFocus && row.dataset.id === previous) row.focus();
  }
  layOut();
  graph.show(view());
  const content = id && (await detailOf(id));
  if (!isLatest()) return;
  fill(detail, content);
  detail.hidden = id === null;
  return detail;
}

async function search() {
  const isLatest = nextTurn.search();
  const query = $("#query").value.trim();
  const hits = query && state.container !== null ? await ask("search", { query, asOf: asOf() }) : null;
  if (!isLatest()) return;
  Object.assign(state, { query, hits });
  const isStillThere = state.data.byId.has(state.selected) || hits?.some((hit) => hit.id === state.selected);
  await Promise.all([select(isStillThere ? state.selected : null), render()]);
}

async function load() {
  if (state.container === null) return render();
  const isLatest = nextTurn.load();
  // The memories are worth showing even if one of the other two fails.
  const orElse = (nothing) => (error) => {
    toast(error.message);
    return nothing;
  };
  const [data, named, queue] = await Promise.all([
    ask("graph"),
    ask("entities").catch(orElse({})),
    ask("inferred").catch(orElse([])),
  ]);
  if (!isLatest()) return;
  const byId = new Map(data.memories.map((memory) => [memory.id, memory]));
  state.data = { ...NOTHING, ...data, ...named, queue, byId, loadedAt: performance.now() };
  timeline.span(data.memories);
  await search();
}

async function open(container) {
  Object.assign(state, { container, data: NOTHING, hits: null, selected: null });
  history.replaceState(null, "", `#${new URLSearchParams({ container })}`);
  $("#container").textContent = container;
  $("#query").value = "";
  fill($("#toast"));
  graph.clear();
  timeline.reset();
  await load();
}

async function change(name, body, report) {
  const reply = await ask(name, body);
  await load();
  toast(...report(reply));
}

const restore = (id) => change("restore", { id }, (number) => [`Restored ${count(number, "item")}.`]);
const forget = (what) =>
  change("forget", what, (gone) => [`Forgot ${count(gone.count, "item")}.`, gone.undo && (() => restore(gone.undo))]);

function review(id, action) {
  const message = { approve: "Approved.", decline: "Declined.", undo: "Back in the queue." }[action];
  return change("review", { id, action }, () => [message, action !== "undo" && (() => review(id, "undo"))]);
}

const actions = {
  select: async (id) => (await select(id))?.focus(),
  close: () => select(null),
  forget: (id) => forget({ id }),
  restore,
  review,
};

async function start() {
  const given = new URLSearchParams(location.hash.slice(1));
  if (given.has("key")) setKey(given.get("key"));
  given.delete("key");
  history.replaceState(null, "", `#${given}`);
  if (!hasKey()) return signIn(start);
  const { containers, access } = await call("containers");
  document.body.dataset.access = access;
  const container = given.get("container") ?? containers[0]?.name;
  await (container === undefined ? render() : open(container));
}

$("#pick").onclick = containerPicker(open);
$("#open-forget").onclick = topicForgetter(ask, forget);
$("#refresh").onclick = () => (state.container === null ? start() : load());
$("#layers").onchange = render;
$("#sign-out").onclick = () => {
  dropKey();
  location.replace(location.pathname);
};
$("#search").onsubmit = (event) => {
  event.preventDefault();
  state.tab = "memories";
  return search();
};
$("#query").oninput = ({ target }) => target.value === "" && search();
for (const tab of $("#tabs").children) {
  tab.onclick = () => {
    state.tab = tab.dataset.tab;
    return render();
  };
}
arrowKeys($("#side"), "button.item");
arrowKeys($("#tabs"), "button", ["ArrowLeft", "ArrowRight"]);

addEventListener("keydown", (event) => {
  if ($("dialog[open]")) return;
  if (event.key === "Escape" && state.selected) select(null);
  if (event.key === "/" && event.target !== $("#query")) {
    event.preventDefault();
    $("#query").select();
    $("#query").focus();
  }
});
addEventListener("hashchange", start);
addEventListener("unhandledrejection", (event) => {
  if (event.reason.status) event.preventDefault();
  if (event.reason.status === 401) signIn(start);
  else toast(event.reason.message);
});

start();
