// The sheets in which a prompt that was sent is edited.
import { addNote } from "./chips.js";
import { completeMentions } from "./mentions.js";

export function setUpEditing(form, refreshPassages) {
  const { prompt } = form.elements;
  if (!prompt.selectionEnd) prompt.selectionStart = prompt.value.length;
  // A refused sheet comes back scrolled as it was, perhaps far from what is wrong.
  [...form.querySelectorAll(".errorlist")].at(-1)?.scrollIntoView({ block: "center" });
  form.addEventListener("keydown", ({ target, key, ctrlKey, metaKey, repeat, defaultPrevented }) => {
    if (key !== "Enter" || !(ctrlKey || metaKey) || repeat || defaultPrevented) return;
    if (target.matches("textarea")) form.querySelector(".actions .primary").click();
  });

  const attached = form.querySelector(".chips");
  if (!attached) return;
  completeMentions(prompt, attached, (note) => {
    addNote(attached, note);
    refreshPassages();
  });
  // Or the list of notes would close, and move the button away under the pointer.
  form.querySelector(".actions").addEventListener("mousedown", (event) => event.preventDefault());
  attached.addEventListener("click", ({ target }) => {
    if (!target.closest("[data-remove]")) return;
    target.closest("li").remove();
    prompt.focus();
    refreshPassages();
  });
}
