// The sheet in which the last prompt is edited.
import { addNote } from "./chips.js";
import { completeMentions } from "./mentions.js";

export function setUpEditing(form, refreshPassages) {
  const attached = form.querySelector(".chips");
  completeMentions(form.elements.prompt, attached, (note) => {
    addNote(attached, note);
    refreshPassages();
  });
  // Or the list of notes would close, and move the button away under the pointer.
  form.querySelector(".actions").addEventListener("mousedown", (event) => event.preventDefault());
  attached.addEventListener("click", ({ target }) => {
    if (!target.closest("[data-remove]")) return;
    target.closest("li").remove();
    form.elements.prompt.focus();
    refreshPassages();
  });
}
