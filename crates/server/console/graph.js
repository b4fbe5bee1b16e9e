// The graph of memories, the documents that said them and the entities that they name.

import { $ } from "./dom.js";
import { standing } from "./timeline.js";

const MOST_MEMORIES = 800;
const MOST_LABELS = 70;
const LINE_CHARACTERS = 22;
const SIDES = [[0, 1], [0, -1], [1, 0], [-1, 0]];
const LONGEST_NAME_WORDS = 4;
const CLOSEST_FIT = 3;

const style = getComputedStyle(document.documentElement);
const colours = new Map();
function colour(name) {
  if (!colours.has(name)) colours.set(name, style.getPropertyValue(`--${name}`));
  return colours.get(name);
}

const LINKS = {
  updates: { colour: "latest", width: 1.6, distance: 38, pull: 2, arrow: 6 },
  extends: { colour: "extends-line", width: 1, distance: 55, pull: 1, arrow: 4 },
  derives: { colour: "inference", width: 1.2, distance: 45, pull: 1, arrow: 4, dash: [3, 2] },
  edge: { colour: "entity-line", width: 1, distance: 90, pull: 0.5, arrow: 0 },
  names: { colour: "faint-line", width: 0.8, distance: 38, pull: 1, arrow: 0 },
  said: { colour: "faint-line", width: 0.8, distance: 28, pull: 0.15, arrow: 0, dash: [1, 2] },
};

const words = (text) => text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
export const nameKey = (name) => words(name).join(" ");

/** Every run of a few words in a text, to look names up by. */
export function phrases(text) {
  const all = words(text);
  const runs = (_, start) => Array.from({ length: LONGEST_NAME_WORDS }, (_, more) => all.slice(start, start + more + 1));
  return new Set(all.flatMap(runs).map((run) => run.join(" ")));
}

const LINE = new RegExp(`\\S.{0,${LINE_CHARACTERS - 1}}(?=\\s|$)|\\S{${LINE_CHARACTERS}}`, "gu");

function wrap(text, most) {
  const lines = text.slice(0, 2 * most * LINE_CHARACTERS).match(LINE) ?? [""];
  return lines.length > most ? [...lines.slice(0, most - 1), `${lines[most - 1]}…`] : lines;
}

const overlap = (a, b) =>
  Math.abs(a.x - b.x) < a.halfWidth + b.halfWidth && Math.abs(a.y - b.y) < a.halfHeight + b.halfHeight;

/** Draws loose clusters towards the middle, where the library's own forces would let them drift apart. */
function gravity(strength) {
  let nodes = [];
  const force = (alpha) => {
    for (const node of nodes) {
      node.vx -= node.x * strength * alpha;
      node.vy -= node.y * strength * alpha;
    }
  };
  force.initialize = (given) => (nodes = given);
  return force;
}

export class Graph {
  #nodes = new Map();
  #drawn = "";
  #view = { moment: null, layers: {}, selected: null, found: null };
  #near = new Set();
  #hovered = null;
  #fits = true;

  constructor(onSelect) {
    const host = $("#graph");
    const look = (link) => LINKS[link.kind];
    this.canvas = new ForceGraph(host)
      // The library's tooltip takes HTML, so labels are painted instead.
      .nodeLabel(() => "")
      .linkLabel(() => "")
      .nodeVisibility((node) => this.#shows(node))
      .nodeCanvasObject((node, context, scale) => this.#paint(node, context, scale))
      .linkVisibility((link) => this.#showsLink(link))
      .linkColor((link) => colour(this.#isLit(link.source) && this.#isLit(link.target) ? look(link).colour : "line"))
      .linkWidth((link) => look(link).width)
      .linkLineDash((link) => look(link).dash)
      .linkDirectionalArrowLength((link) => look(link).arrow)
      .linkDirectionalArrowRelPos(0.95)
      .onRenderFramePost((context, scale) => this.#label(context, scale))
      .onNodeClick(onSelect)
      .onNodeHover((node) => {
        this.#hovered = node;
        this.#repaint();
      })
      .onBackgroundClick(() => onSelect(null))
      .onEngineTick(() => this.#fits && this.fit(0))
      .d3AlphaDecay(0.045)
      .warmupTicks(25)
      .cooldownTicks(110)
      .d3Force("gravity", gravity(0.07));
    const degree = ({ source, target }) => Math.min(source.neighbours.length, target.neighbours.length);
    const pull = (link) => Math.min(1, look(link).pull / degree(link));
    this.canvas.d3Force("link").distance((link) => look(link).distance).strength(pull);
    this.canvas.d3Force("charge").strength(-150);

    for (const event of ["pointerdown", "wheel"]) host.addEventListener(event, () => (this.#fits = false), true);
    new ResizeObserver(() => {
      this.canvas.width(host.clientWidth).height(host.clientHeight);
      if (this.#fits) this.fit(0);
    }).observe(host);
    $("#zoom-in").onclick = () => this.#zoom(1.5);
    $("#zoom-out").onclick = () => this.#zoom(1 / 1.5);
    $("#zoom-fit").onclick = () => this.fit(300);
  }

  clear() {
    this.#nodes.clear();
    this.#drawn = null;
    this.#fits = true;
  }

  fit(milliseconds) {
    this.#fits = true;
    const box = this.canvas.getGraphBbox();
    if (!box) return;
    const [width, height] = [box.x[1] - box.x[0], box.y[1] - box.y[0]];
    const scale = Math.min(CLOSEST_FIT, (this.canvas.width() * 0.82) / width, (this.canvas.height() - 140) / height);
    this.canvas.centerAt(box.x[0] + width / 2, box.y[0] + height / 2, milliseconds);
    this.canvas.zoom(Math.max(scale, 0.05), milliseconds);
  }

  /** Lays out as many memories as stay smooth: those in focus, then the newest. Returns how many. */
  layOut(data, view) {
    const inFocus = new Set([view.selected, ...(view.found ?? [])]);
    for (const [from, to] of data.links) {
      if (from === view.selected || to === view.selected) inFocus.add(from).add(to);
    }
    const isSmall = data.memories.length <= MOST_MEMORIES;
    const candidates = data.memories.filter((memory) => isSmall || standing(memory, view.moment) !== "future");
    const memories = candidates.filter((memory, at) => at < MOST_MEMORIES || inFocus.has(memory.id));
    const signature = [data.loadedAt, data.entities.length, ...memories.map((memory) => memory.id)].join();
    if (signature !== this.#drawn) this.canvas.graphData(this.#build(data, memories));
    this.#drawn = signature;
    return memories.length;
  }

  /** Changes what is visible and lit, and moves nothing. */
  show(view) {
    this.#view = view;
    const selected = this.#nodes.get(view.selected);
    this.#near = new Set(selected ? [selected, ...selected.neighbours] : []);
    this.#repaint();
  }

  #build(data, memories) {
    const [before, links] = [this.#nodes, []];
    this.#nodes = new Map();
    const node = (id, kind, label, item) => {
      if (!this.#nodes.has(id)) {
        this.#nodes.set(id, Object.assign(before.get(id) ?? { id }, { kind, label, item, neighbours: [] }));
      }
      return this.#nodes.get(id);
    };
    const link = (source, target, kind, item) => {
      if (!source || !target || source === target) return;
      source.neighbours.push(target);
      target.neighbours.push(source);
      links.push({ source, target, kind, item });
    };
    const entities = new Map(data.entities.map((entity) => [nameKey(entity.name), entity]));
    const entityNode = (entity) => entity && node(`entity:${entity.id}`, "entity", entity.name, entity);
    const said = Map.groupBy(memories, (memory) => memory.document_id);

    for (const memory of memories) {
      const own = node(memory.id, "memory", memory.content, memory);
      if (memory.document_id && said.get(memory.document_id).length > 1) {
        link(node(`document:${memory.document_id}`, "document", ""), own, "said");
      }
      // Nearly every memory names its owner, and lines to them all would hide the rest.
      const named = [...phrases(memory.content)].map((phrase) => entities.get(phrase)).filter(Boolean);
      const telling = named.length > 1 ? named.filter((entity) => entity !== data.entities[0]) : named;
      for (const entity of telling) link(entityNode(entity), own, "names");
    }
    for (const [from, to, relation] of data.links) link(this.#nodes.get(from), this.#nodes.get(to), relation);
    for (const edge of data.edges.slice(0, MOST_MEMORIES / 4)) {
      const [source, target] = [edge.source_name, edge.target_name].map((name) => entities.get(nameKey(name)));
      if (source && target) link(entityNode(source), entityNode(target), "edge", edge);
    }
    return { nodes: [...this.#nodes.values()], links };
  }

  #zoom(factor) {
    this.#fits = false;
    this.canvas.zoom(this.canvas.zoom() * factor, 200);
  }

  #repaint() {
    this.canvas.nodeCanvasObject(this.canvas.nodeCanvasObject());
  }

  #shows(node) {
    const { layers, moment } = this.#view;
    if (node.kind === "memory") {
      const state = standing(node.item, moment);
      return state === "latest" || layers[state];
    }
    const memories = node.neighbours.filter((other) => other.kind === "memory");
    const isWanted = node.kind === "entity" ? layers.entities : layers.documents;
    return isWanted && (memories.length === 0 || memories.some((memory) => this.#shows(memory)));
  }

  #showsLink({ source, target, item }) {
    const at = this.#view.moment ?? Date.now();
    const isValid = !item || !(Date.parse(item.valid_from) > at || Date.parse(item.valid_until) < at);
    return isValid && this.#shows(source) && this.#shows(target);
  }

  #isLit(node) {
    if (this.#near.size > 0 && !this.#view.found) return this.#near.has(node);
    return !this.#view.found || this.#near.has(node) || this.#view.found.has(node.id);
  }

  #tone(node) {
    if (node.kind !== "memory") return node.kind;
    const state = standing(node.item, this.#view.moment);
    if (state !== "latest") return state;
    return node.item.is_inference ? "inference" : node.item.is_static ? "static" : "latest";
  }

  #radius(node, scale) {
    const size = { memory: 4, document: 2.4, entity: 3.5 + Math.min(5, Math.sqrt(node.neighbours.length)) }[node.kind];
    return Math.max(size, 2 / scale);
  }

  #paint(node, context, scale) {
    const [tone, radius] = [this.#tone(node), this.#radius(node, scale)];
    const circle = (size) => {
      context.beginPath();
      context.arc(node.x, node.y, size, 0, 2 * Math.PI);
    };
    context.fillStyle = context.strokeStyle = colour(tone);
    if (node.id === this.#view.selected) {
      context.globalAlpha = 0.25;
      circle(radius + 7 / scale);
      context.fill();
    }
    context.globalAlpha = this.#isLit(node) ? 1 : 0.45;
    if (node.kind === "document") {
      context.fillRect(node.x - radius, node.y - radius, 2 * radius, 2 * radius);
    } else if (node.kind === "entity") {
      context.beginPath();
      for (const [x, y] of [[0, -1], [1, 0], [0, 1], [-1, 0]]) context.lineTo(node.x + x * radius, node.y + y * radius);
      context.fill();
    } else if (tone === "superseded" || tone === "forgotten") {
      context.lineWidth = 1.4;
      context.fillStyle = colour("canvas");
      circle(radius - 0.7);
      context.fill();
      context.stroke();
    } else {
      circle(radius);
      context.fill();
    }
    context.globalAlpha = 1;
  }

  /** Labels the most telling nodes on screen first, each on a side where it covers nothing. */
  #label(context, scale) {
    const weight = (node) =>
      (node === this.#hovered) * 1e6 +
      (node.id === this.#view.selected) * 1e5 +
      this.#isLit(node) * 1e4 +
      (node.kind === "entity") * 2 +
      Math.min(node.neighbours.length, 100);
    const [from, to] = [[0, 0], [this.canvas.width(), this.canvas.height()]].map(([x, y]) =>
      this.canvas.screen2GraphCoords(x, y),
    );
    const isOnScreen = ({ x, y }) => x > from.x && x < to.x && y > from.y && y < to.y;
    const nodes = [...this.#nodes.values()].filter((node) => node.label && isOnScreen(node) && this.#shows(node));
    const ranked = nodes.map((node) => [weight(node), node]).sort((a, b) => b[0] - a[0]);

    const box = (node) => {
      const radius = this.#radius(node, scale);
      return { x: node.x, y: node.y, halfWidth: radius, halfHeight: radius };
    };
    // With many nodes on screen no place is clear of them all, and a few labels are better than none.
    const taken = nodes.length <= 2 * MOST_LABELS ? nodes.map(box) : [];
    const [lineHeight, gap] = [13 / scale, 3 / scale];
    Object.assign(context, { textAlign: "center", textBaseline: "middle", lineJoin: "round", lineWidth: 4 / scale });
    context.strokeStyle = colour("canvas");
    for (const [, node] of ranked.slice(0, MOST_LABELS)) {
      const isInFocus = node === this.#hovered || node.id === this.#view.selected;
      const lines = wrap(node.label, isInFocus ? 5 : 2);
      context.font = `${node.kind === "entity" || isInFocus ? 600 : 400} ${11 / scale}px ${style.fontFamily}`;
      const halfWidth = Math.max(...lines.map((line) => context.measureText(line).width)) / 2 + gap;
      const halfHeight = (lines.length * lineHeight) / 2;
      const clear = this.#radius(node, scale) + gap;
      const at = ([x, y]) => ({
        x: node.x + x * (clear + halfWidth),
        y: node.y + y * (clear + halfHeight),
        halfWidth,
        halfHeight,
      });
      const places = SIDES.map(at);
      const isWhole = ({ x }) => x - halfWidth > from.x && x + halfWidth < to.x;
      const place = places.find((one) => isWhole(one) && !taken.some((other) => overlap(one, other))) ?? (isInFocus && places[0]);
      if (!place) continue;
      taken.push(place);
      context.fillStyle = colour(!this.#isLit(node) ? "dim" : node.kind === "entity" ? "entity" : "text");
      for (const [number, line] of lines.entries()) {
        const y = place.y - halfHeight + (number + 0.5) * lineHeight;
        context.strokeText(line, place.x, y);
        context.fillText(line, place.x, y);
      }
    }
  }
}
