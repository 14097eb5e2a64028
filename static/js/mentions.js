// Typing @ in the prompt completes the titles of notes.
import { notesIn } from "./chips.js";

export function completeMentions(prompt, attached, attach) {
  const list = prompt.form.querySelector("[data-mentions]");
  prompt.setAttribute("aria-controls", list.id);
  let request;

  const typed = () => prompt.value.slice(0, prompt.selectionStart).match(/(?<![\w.])[@＠]([^@＠\n]{0,40})$/);
  const selected = () => list.querySelector("[aria-selected=true]");

  function select(option) {
    for (const each of list.children) each.ariaSelected = String(each === option);
    prompt.setAttribute("aria-activedescendant", option.id);
    option.scrollIntoView({ block: "nearest" });
  }

  function close() {
    request?.abort();
    list.hidden = true;
    prompt.removeAttribute("aria-activedescendant");
  }

  function choose(option) {
    const match = typed();
    close();
    if (!match) return;
    prompt.setRangeText(`@${option.dataset.title} `, match.index, prompt.selectionStart, "end");
    attach(option.dataset);
  }

  async function suggest() {
    const query = typed()?.[1];
    const notes = notesIn(attached);
    if (query === undefined || /^\s/.test(query) || notes.some(({ title }) => query === `${title} `)) return close();
    request?.abort();
    request = new AbortController();
    try {
      const response = await fetch(`${list.dataset.mentions}?${new URLSearchParams({ q: query })}`, { signal: request.signal, redirect: "error" });
      list.innerHTML = response.ok ? await response.text() : "";
    } catch {
      return;
    }
    // After the title of an attached note, the sentence may just be going on. Only another such title is meant.
    if (notes.some(({ title }) => query.startsWith(title))) {
      const isMeant = ({ id, title }) => title.toLowerCase().startsWith(query.toLowerCase()) && !notes.some((note) => note.id === id);
      for (const option of [...list.children]) if (!isMeant(option.dataset)) option.remove();
    }
    if (!list.children.length) return close();
    list.hidden = false;
    select(list.firstElementChild);
  }

  prompt.addEventListener("input", suggest);
  if (document.activeElement === prompt && prompt.value !== prompt.defaultValue) suggest(); // It loads on the first @.

  prompt.addEventListener("keydown", (event) => {
    if (list.hidden || event.isComposing || event.keyCode === 229) return;
    if (event.key === "ArrowDown") select(selected().nextElementSibling ?? list.firstElementChild);
    else if (event.key === "ArrowUp") select(selected().previousElementSibling ?? list.lastElementChild);
    else if ((event.key === "Enter" && !event.shiftKey) || event.key === "Tab") choose(selected());
    else if (event.key === "Escape") close();
    else return;
    event.preventDefault();
  }, { capture: true });

  prompt.addEventListener("blur", close);
  list.addEventListener("mousedown", (event) => event.preventDefault());
  list.addEventListener("click", ({ target }) => target.closest("[role=option]") && choose(target.closest("[role=option]")));
}
