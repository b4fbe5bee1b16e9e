// Draws the state, and moves from place to place as the controls and the browser's history say.

import { call, dropKey, hasKey, setKey, turns } from "./api.js";
import { changesTo, toast } from "./changes.js";
import { detail } from "./detail.js";
import { containerPicker, editor, signIn, topicForgetter } from "./dialogs.js";
import { $, arrowKeys, fill, update } from "./dom.js";
import { Graph } from "./graph.js";
import { panel } from "./panels.js";
import { drop, dropAll, listeners, loadAll, loadDetail, loaded, loadHits, loadTab, selection, state } from "./state.js";
import { standing, Timeline } from "./timeline.js";

const NOTHING = { total: 0, memories: [], links: [], entities: [], edges: [] };
const TABS = [...$("#tabs").children].map((tab) => tab.dataset.tab);
/** Laying out a large graph is too slow for every step of the slider. */
const LAYOUT_PAUSE_MS = 400;
let laidOutAt = 0;

const nextStart = turns();
const graph = new Graph((node) => actions.select(node?.id ?? null));
const timeline = new Timeline(moveInTime, searchInTime);
const edit = editor();

function view() {
  const layers = Object.fromEntries([...$("#layers").elements].map((box) => [box.name, box.checked]));
  const hits = state.query && loaded("hits");
  return { moment: state.moment, layers, selected: state.selected, found: hits ? new Set(hits.map((hit) => hit.id)) : null };
}

function render(keepsLayout = false) {
  const [now, data, queue] = [view(), loaded("data") ?? NOTHING, loaded("queue")];
  if (!keepsLayout) {
    const drawn = graph.layOut(data, now);
    $("#drawn").textContent = drawn < data.total ? `Drawing ${drawn.toLocaleString()} of ${data.total.toLocaleString()}` : "";
    laidOutAt = performance.now();
  }
  graph.show(now);

  const tally = Object.groupBy(data.memories, (memory) => standing(memory, now.moment));
  const number = (name) => (tally[name]?.length ?? 0).toLocaleString();
  const counts = `${number("latest")} current · ${number("superseded")} superseded · ${number("forgotten")} forgotten`;
  const among = data.memories.length < data.total ? `, of the newest ${data.memories.length.toLocaleString()}` : "";
  $("#counts").textContent = data === NOTHING ? "" : counts + among;
  $("#container").textContent = state.container ?? "None";
  Object.assign($("#waiting"), { hidden: !queue?.total, textContent: queue?.total });
  for (const tab of $("#tabs").children) tab.ariaSelected = String(tab.dataset.tab === state.tab);
  for (const control of [$("#add"), $("#open-forget")]) control.disabled = state.container === null;

  update($("#panel"), panel(now, actions));
  update($("#detail"), state.selected && detail(actions));
  $("#detail").hidden = state.selected === null;
}

listeners.changed = (slot) => {
  if (slot === "data" && loaded("data")) timeline.span(state.data.memories);
  const { kind, id } = selection();
  const isGone = slot === "hits" && kind === "passage" && loaded("hits")?.every((hit) => hit.id !== id);
  return isGone ? go({ selected: null }, "replaceState") : render();
};

function moveInTime() {
  state.moment = timeline.moment;
  render(performance.now() - laidOutAt < LAYOUT_PAUSE_MS);
}

function searchInTime() {
  drop("hits", "why");
  render();
  return state.query && Promise.all([loadHits(), loadDetail()]);
}

function leaveContainer() {
  dropAll();
  for (const dialog of document.querySelectorAll("dialog[open]:not(#sign-in)")) dialog.close();
  fill($("#toast"));
  graph.clear();
  timeline.reset();
  state.moment = null;
}

/** Shows a place. What belonged to the one before leaves the screen before anything is asked of the server. */
function show(place) {
  const differs = Object.fromEntries(Object.keys(place).map((name) => [name, place[name] !== state[name]]));
  const [previous, hadFocus] = [state.selected, $("#detail").contains(document.activeElement)];
  Object.assign(state, place);
  if (differs.container) leaveContainer();
  if (differs.query) drop("hits", "why");
  if (differs.selected) drop("detail", "why");
  if (differs.tab) drop("documents", "activity");
  if (differs.query || differs.container) $("#query").value = state.query;
  render();
  if (differs.tab || differs.query) $("#panel").scrollTop = 0;
  if (differs.selected) $("#detail").scrollTop = 0;
  if (state.selected === null && hadFocus) {
    const rows = [...$("#panel").querySelectorAll("[data-key]")];
    (rows.find((row) => row.dataset.key === previous) ?? $("#panel")).focus({ preventScroll: true });
  }
  if (state.container === null) return;
  if (differs.container) return loadAll();
  return Promise.all([differs.tab && loadTab(), differs.query && loadHits(), (differs.selected || differs.query) && loadDetail()]);
}

/** The question is kept beside the address, so that a copied link does not hold it. */
function go(changes, how = "pushState") {
  const { container, tab, query, selected } = { ...state, ...changes };
  const parts = Object.entries({ container, tab: tab !== "memories" && tab, id: selected }).filter(([, value]) => value);
  const address = `#${new URLSearchParams(parts)}`;
  const isSame = address === location.hash && query === state.query;
  history[isSame ? "replaceState" : how]({ query }, "", address);
  return show({ container, tab, query, selected });
}

/** Goes where the address says, taking any key from it. */
async function start() {
  const [given, isLatest] = [new URLSearchParams(location.hash.slice(1)), nextStart()];
  if (given.has("key")) {
    setKey(given.get("key"));
    given.delete("key");
    history.replaceState(null, "", `#${given}`);
    closeAll();
  }
  if (!hasKey()) return askForKey();
  let container = given.get("container");
  if (state.container === null || container === null) {
    closeAll();
    const listed = await call("containers").catch((error) => error);
    if (!isLatest()) return;
    if (listed.status === 401) return askForKey();
    state.data = listed instanceof Error ? listed : NOTHING;
    if (listed instanceof Error) return render();
    document.body.dataset.access = listed.access;
    container ??= listed.containers[0]?.name ?? null;
  }
  const tab = TABS.includes(given.get("tab")) ? given.get("tab") : "memories";
  return go({ container, tab, query: history.state?.query ?? "", selected: given.get("id") }, "replaceState");
}

function closeAll() {
  leaveContainer();
  show({ container: null, tab: "memories", query: "", selected: null });
}

function askForKey() {
  dropKey();
  closeAll();
  signIn(start);
}
listeners.refused = askForKey;

const refresh = () => (state.container === null ? start() : loadAll());
const changes = () => changesTo(state.container);

const actions = {
  changes,
  refresh,
  select(selected) {
    const arriving = go({ selected });
    if (selected !== null) $("#detail").focus({ preventScroll: true });
    return arriving;
  },
  more(list) {
    state.pages[list] += 1;
    return list === "memories" ? render() : loadTab();
  },
  correct: ({ id, content }) => edit("Correct this memory", content, async (text) => go({ selected: await changes().correct(id, text) })),
};

$("#pick").onclick = containerPicker((container) => go({ container, query: "", selected: null }));
$("#add").onclick = () => edit("Add a memory", "", async (text) => go({ tab: "memories", selected: await changes().add(text) }));
$("#open-forget").onclick = topicForgetter(
  (query) => call("preview", { container: state.container, query }),
  (what) => changes().forget(what),
);
$("#refresh").onclick = refresh;
$("#layers").onchange = () => render();
$("#sign-out").onclick = () => {
  dropKey();
  location.replace(location.pathname);
};
$("#search").onsubmit = (event) => {
  event.preventDefault();
  const query = $("#query").value.trim();
  return query === state.query && state.tab === "memories" ? searchInTime() : go({ tab: "memories", query });
};
$("#query").oninput = ({ target }) => target.value === "" && state.query && go({ query: "" });
for (const tab of $("#tabs").children) tab.onclick = () => go({ tab: tab.dataset.tab });
arrowKeys($("#side"), "button.item");
arrowKeys($("#tabs"), "button", ["ArrowLeft", "ArrowRight"]);

addEventListener("keydown", (event) => {
  if ($("dialog[open]")) return;
  if (event.key === "Escape" && state.selected) actions.select(null);
  if (event.key === "/" && event.target !== $("#query")) {
    event.preventDefault();
    $("#query").select();
    $("#query").focus();
  }
});
addEventListener("popstate", start);
addEventListener("unhandledrejection", (event) => {
  if (event.reason.status !== undefined) event.preventDefault();
  if (event.reason.status === 401) askForKey();
  else toast(event.reason.message);
});

start();
