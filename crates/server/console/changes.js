// What the buttons that write do, and the message that each leaves.

import { call } from "./api.js";
import { $, count, element, fill } from "./dom.js";
import { listeners, loadAll, state } from "./state.js";

/** A press this soon after a change is the second half of a double click, and meant for what stood there before. */
const DOUBLE_PRESS_MS = 500;
let pause;

/** Stays until it is dismissed or replaced. The Activity list can undo the same later. */
export function toast(message, undo) {
  const box = $("#toast");
  const close = () => {
    fill(box);
    const tab = $("#tabs [aria-selected=true]");
    ($("#detail").hidden ? tab : $("#detail")).focus({ preventScroll: true });
  };
  const act = ({ target }) => {
    if (target.ariaDisabled) return;
    close();
    return undo();
  };
  const undoing = undo && element("button.primary", { onclick: act, ariaDisabled: "true" }, "Undo");
  fill(box, element("span", message), undoing, element("button.quiet", { onclick: close }, "Dismiss"));
  if (!undo) return;
  undoing.focus();
  setTimeout(() => (undoing.ariaDisabled = null), DOUBLE_PRESS_MS);
}

function setBusy(isBusy) {
  clearTimeout(pause);
  state.isBusy = isBusy;
  listeners.changed();
}

/** Calls `onDone` before the reload, whose failure must not pass for that of the change. */
async function change(container, name, body, onDone) {
  setBusy(true);
  try {
    const reply = await call(name, { container, ...body });
    onDone(reply);
    return reply;
  } catch (error) {
    if (error.status === 0) error.message += " The change may have been made all the same: see Activity.";
    throw error;
  } finally {
    if (container === state.container) Promise.resolve(loadAll()).then(rest);
    else rest();
  }
}

function rest() {
  clearTimeout(pause);
  pause = setTimeout(() => setBusy(false), DOUBLE_PRESS_MS);
}

const REVIEWED = { approve: "Approved.", decline: "Declined.", undo: "Back in the queue." };

/** An undo goes to the container of its change, whichever is open by then. */
export function changesTo(container) {
  const changes = {
    add: (content) => change(container, "add", { content }, () => toast("Added.")),
    correct: (id, content) => change(container, "correct", { id, content }, () => toast("Corrected.", () => changes.revive(id))),
    revive: (id) => change(container, "revive", { id }, () => toast("It is current again.")),
    restore: (id) => change(container, "restore", { id }, (number) => toast(`Restored ${count(number, "item")}.`)),
    forget: (what) =>
      change(container, "forget", what, ({ count: number, undo }) =>
        toast(`Forgot ${count(number, "item")}.`, undo && (() => changes.restore(undo))),
      ),
    review: (id, action) =>
      change(container, "review", { id, action }, () =>
        toast(REVIEWED[action], action !== "undo" && (() => changes.reopen(id))),
      ),
    reopen: (id) => changes.review(id, "undo"),
  };
  return changes;
}
