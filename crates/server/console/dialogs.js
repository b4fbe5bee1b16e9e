// Signing in, picking a container, writing a memory, and forgetting a topic.

import { call, dropKey, setKey, turns } from "./api.js";
import { $, arrowKeys, count, element, fill, update, whenLoaded } from "./dom.js";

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
    return element("button.item", { onclick, data: { key: name } }, name, element("small", count(memories, "memory", "memories")));
  };
  const list = ({ total, containers }) => {
    const note = total === 0 ? "None matches." : total > containers.length && `The newest of ${count(total, "container")}.`;
    return [containers.map(choice), note && element("p.note", note)];
  };
  filter.oninput = async () => {
    const isLatest = nextTurn();
    const answer = await call("containers", { query: filter.value }).catch((error) => error);
    if (answer.status === 401) throw answer;
    if (isLatest()) update($(".choices", dialog), whenLoaded(answer, filter.oninput, list));
  };
  arrowKeys(dialog, "button.item");
  return () => {
    filter.value = "";
    fill($(".choices", dialog));
    dialog.showModal();
    return filter.oninput();
  };
}

/** Returns a function that asks for a memory's words. If `save` fails, they stay in the dialog. */
export function editor() {
  const dialog = $("#editor");
  const [form, problem, submit] = [$("form", dialog), $(".problem", dialog), $(".primary", dialog)];
  $(".cancel", dialog).onclick = () => dialog.close();
  return (title, content, save) => {
    fill($("h2", dialog), title);
    fill(problem);
    form.content.value = content;
    form.onsubmit = async (event) => {
      event.preventDefault();
      if (form.content.value.trim() === content) return dialog.close();
      submit.disabled = true;
      try {
        await save(form.content.value.trim());
        dialog.close();
        $("#detail").focus({ preventScroll: true });
      } catch (error) {
        if (!dialog.open) throw error;
        fill(problem, error.message);
      } finally {
        submit.disabled = false;
      }
    };
    dialog.showModal();
  };
}

/** Only what the preview shows, and is left ticked, is forgotten. A change of the topic takes the preview away. */
export function topicForgetter(preview, forget) {
  const dialog = $("#forget");
  const [form, choices, confirm, note] = ["form", ".choices", ".danger", ".note"].map((part) => $(part, dialog));
  const [nextTurn, spared] = [turns(), new Set()];
  let isFull = false;
  const boxes = () => [...choices.querySelectorAll("input")];
  const ticked = () => boxes().filter((box) => box.checked).map((box) => box.value);
  choices.onchange = () => {
    boxes().forEach((box) => (box.checked ? spared.delete(box.value) : spared.add(box.value)));
    confirm.disabled = ticked().length === 0;
    confirm.textContent = confirm.disabled ? "Forget" : `Forget ${count(ticked().length, "item")}`;
  };
  const show = (...children) => {
    fill(choices, children);
    choices.onchange();
  };
  const choice = ({ id, content }) =>
    element("label.item", element("input", { type: "checkbox", value: id, checked: !spared.has(id) }), element("span", content));

  async function look(done = "") {
    const isLatest = nextTurn();
    fill(note, done);
    show(whenLoaded(null));
    const answer = await preview(form.topic.value).catch((error) => error);
    if (!isLatest()) return;
    isFull = answer.isFull === true;
    const cap = isFull && `These are the surest ${answer.matches.length}. Any others are shown once these are forgotten.`;
    fill(note, [done, cap].filter(Boolean).join(" "));
    const list = ({ matches }) => (matches.length > 0 ? matches.map(choice) : element("p", "Nothing matches."));
    show(whenLoaded(answer, () => look(done), list));
  }

  form.oninput = () => {
    nextTurn();
    fill(note);
    show();
    spared.clear();
  };
  form.onsubmit = (event) => {
    event.preventDefault();
    return look();
  };
  $(".cancel", dialog).onclick = () => dialog.close();
  confirm.onclick = async () => {
    const [what, isLatest] = [{ query: form.topic.value, ids: ticked() }, nextTurn()];
    show(whenLoaded(null));
    if (!isFull) dialog.close();
    const gone = await forget(what).catch((error) => {
      dialog.close();
      throw error;
    });
    if (dialog.open && isLatest()) await look(`Forgot ${count(gone.count, "item")}, and looked again.`);
  };
  return () => {
    form.reset();
    form.oninput();
    dialog.showModal();
  };
}
