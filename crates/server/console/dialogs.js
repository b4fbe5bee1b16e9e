// Signing in, picking a container, and forgetting a topic.

import { call, dropKey, setKey, turns } from "./api.js";
import { $, arrowKeys, count, element, fill } from "./dom.js";

export function signIn(onDone) {
  const dialog = $("#sign-in");
  const form = $("form", dialog);
  dialog.oncancel = (event) => event.preventDefault();
  form.onsubmit = async (event) => {
    event.preventDefault();
    setKey(form.key.value);
    try {
      await call("containers");
    } catch (error) {
      dropKey();
      return fill($(".problem", dialog), error.status === 401 ? "That key is wrong, expired or revoked." : error.message);
    }
    form.reset();
    fill($(".problem", dialog));
    dialog.close();
    await onDone();
  };
  if (!dialog.open) dialog.showModal();
}

export function containerPicker(onPick) {
  const dialog = $("#picker");
  const [filter, nextTurn] = [$("input", dialog), turns()];
  const choice = ({ name, memories }) => {
    const onclick = () => {
      dialog.close();
      return onPick(name);
    };
    return element("button.item", { onclick }, name, element("small", count(memories, "memory", "memories")));
  };
  filter.oninput = async () => {
    const isLatest = nextTurn();
    const { total, containers } = await call("containers", { query: filter.value });
    const note = total === 0 ? "None matches." : total > containers.length && `The newest of ${count(total, "container")}.`;
    if (isLatest()) fill($(".choices", dialog), containers.map(choice), note && element("p.note", note));
  };
  arrowKeys(dialog, "button.item");
  return () => {
    filter.value = "";
    fill($(".choices", dialog));
    dialog.showModal();
    return filter.oninput();
  };
}

/** `ask` calls the server about the open container. Only what the preview shows, and is left ticked, is forgotten. */
export function topicForgetter(ask, onForget) {
  const dialog = $("#forget");
  const [form, choices, confirm] = [$("form", dialog), $(".choices", dialog), $(".danger", dialog)];
  let previewed = "";
  const ticked = () => [...choices.querySelectorAll("input:checked")].map((box) => box.value);
  choices.onchange = () => {
    confirm.disabled = ticked().length === 0;
    confirm.textContent = confirm.disabled ? "Forget" : `Forget ${count(ticked().length, "item")}`;
  };
  const show = (...children) => {
    fill(choices, children);
    choices.onchange();
  };
  const choice = ({ id, content }) =>
    element("label.item", element("input", { type: "checkbox", value: id, checked: true }), element("span", content));
  form.onsubmit = async (event) => {
    event.preventDefault();
    const query = form.topic.value;
    const found = await ask("preview", { query }).catch((error) => show(element("p.problem", error.message)));
    previewed = query;
    if (found) show(found.length > 0 ? found.map(choice) : element("p.note", "Nothing matches."));
  };
  $(".cancel", dialog).onclick = () => dialog.close();
  confirm.onclick = () => {
    dialog.close();
    return onForget({ query: previewed, ids: ticked() });
  };
  return () => {
    form.reset();
    show();
    dialog.showModal();
  };
}
