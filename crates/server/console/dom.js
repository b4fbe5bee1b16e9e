// Elements are only ever built from text nodes, so stored text cannot become markup.

export const $ = (selector, within = document) => within.querySelector(selector);

const present = (children) => children.flat(Infinity).filter((child) => child || child === 0);

/** `element("p.note", {onclick}, "text", child)`. The properties may be left out, and false children are skipped. */
export function element(name, ...children) {
  const [tag, ...classes] = name.split(".");
  const made = document.createElement(tag);
  made.classList.add(...classes);
  if (children[0]?.constructor === Object) {
    const { data, ...properties } = children.shift();
    Object.assign(made, properties);
    Object.assign(made.dataset, data);
  }
  made.append(...present(children));
  return made;
}

export const fill = (parent, ...children) => parent.replaceChildren(...present(children));

/** Like `fill`, but leaves what would not change, and keeps the focus on the control with the same `key`. */
export function update(parent, ...children) {
  const [old, wanted] = [[...parent.childNodes], present(children)];
  if (old.length === wanted.length && old.every((node, at) => node.isEqualNode(wanted[at]))) return;
  const focused = parent.contains(document.activeElement) && document.activeElement;
  fill(parent, wanted);
  if (!focused) return;
  const twin = [...parent.querySelectorAll("[data-key]:enabled")].find((one) => one.dataset.key === focused.dataset.key);
  (twin ?? parent).focus({ preventScroll: true });
}

/** `about` tells it from the other buttons with this label. */
export const button = (name, label, about, onclick, more) =>
  element(`button${name}`, { onclick, data: { key: `${label} ${about}` }, ...more }, label);

let formats;
/** A date without a time is stored as midnight in its container's zone, so that is the zone to show it in. */
export function useZone(timeZone) {
  const date = { day: "numeric", month: "short", year: "numeric", timeZone };
  const time = { hour: "numeric", minute: "2-digit", timeZoneName: "short" };
  formats = { day: new Intl.DateTimeFormat(undefined, date), minute: new Intl.DateTimeFormat(undefined, { ...date, ...time }) };
}
useZone("UTC");
export const day = (time) => formats.day.format(new Date(time));
export const minute = (time) => formats.minute.format(new Date(time));
export const count = (number, one, many = `${one}s`) => `${number.toLocaleString()} ${number === 1 ? one : many}`;

export const badge = (name) => element(`span.badge.${name.toLowerCase()}`, name);

/** `standing` is "latest", "superseded", "forgotten" or "future". */
export function badges(memory, standing) {
  const name = standing[0].toUpperCase() + standing.slice(1);
  return [
    standing === "future" ? element("span.badge", "Not yet true") : badge(name),
    standing === "latest" && memory.contested_by && badge("Contested"),
    memory.is_static && badge("Static"),
    memory.is_inference && badge("Inference"),
  ];
}

export function meter(share, kind = "gain") {
  const bar = element(`i.${kind}`);
  bar.style.width = `${Math.round(share * 100)}%`;
  return element("span.meter", bar);
}

export const empty = (title, text) => element("div.empty", element("strong", title), element("p", text));

/** Shows an answer, or else that it is awaited (null) or has failed, so that neither passes for an empty one. */
export function whenLoaded(answer, retry, show) {
  if (answer === null) return element("p.empty", { ariaBusy: "true" }, "Loading…");
  if (!(answer instanceof Error)) return show(answer);
  const title = element("strong", "This could not be loaded");
  return element("div.empty", { role: "alert" }, title, element("p", answer.message), button("", "Try again", "", retry));
}

/** Lets the arrow keys, Home and End move among the `selector` elements inside `parent`. */
export function arrowKeys(parent, selector, [back, forward] = ["ArrowUp", "ArrowDown"]) {
  parent.addEventListener("keydown", (event) => {
    const items = [...parent.querySelectorAll(selector)];
    const at = items.indexOf(event.target);
    const steps = { [back]: at - 1, [forward]: at + 1, ...(at >= 0 && { Home: 0, End: items.length - 1 }) };
    const next = items[steps[event.key]];
    if (!next) return;
    event.preventDefault();
    next.focus();
  });
}
