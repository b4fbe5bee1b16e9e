// Elements are only ever built from text nodes, so stored text cannot become markup.

export const $ = (selector, within = document) => within.querySelector(selector);

const present = (children) => children.flat(Infinity).filter((child) => child || child === 0);

/** `element("p.note", {onclick}, "text", child)`. The properties may be left out, and false children are skipped. */
export function element(name, ...children) {
  const [tag, ...classes] = name.split(".");
  const made = document.createElement(tag);
  made.classList.add(...classes);
  if (children[0]?.constructor === Object) Object.assign(made, children.shift());
  made.append(...present(children));
  return made;
}

export const fill = (parent, ...children) => parent.replaceChildren(...present(children));

const DAY = new Intl.DateTimeFormat(undefined, { dateStyle: "medium" });
const MINUTE = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });
export const day = (time) => DAY.format(new Date(time));
export const minute = (time) => MINUTE.format(new Date(time));
export const count = (number, one, many = `${one}s`) => `${number.toLocaleString()} ${number === 1 ? one : many}`;

export const badge = (name) => element(`span.badge.${name.toLowerCase()}`, name);

/** `standing` is "latest", "superseded" or "forgotten". */
export function badges(memory, standing) {
  const name = standing[0].toUpperCase() + standing.slice(1);
  return [badge(name), memory.is_static && badge("Static"), memory.is_inference && badge("Inference")];
}

export function meter(share, kind = "gain") {
  const bar = element(`i.${kind}`);
  bar.style.width = `${Math.round(share * 100)}%`;
  return element("span.meter", bar);
}

export const empty = (title, text) => element("div.empty", element("strong", title), element("p", text));

/** Stays until it is dismissed or replaced, so that there is always time to undo. */
export function toast(message, undo) {
  const box = $("#toast");
  const close = () => fill(box);
  const act = () => {
    close();
    return undo();
  };
  fill(
    box,
    element("span", message),
    undo && element("button.primary", { onclick: act }, "Undo"),
    element("button.quiet", { onclick: close }, "Dismiss"),
  );
  if (undo) $("button", box).focus();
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
