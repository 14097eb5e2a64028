// The owner's turn. The server keeps what is typed; the tab keeps it too, until the server has it.
import * as drafts from "./drafts.js";

const TYPING_MS = 600;

const form = document.getElementById("speech");
const keyOf = (round) => `${form.dataset.keep}${round}`;
let timer, unsaved;
let saving = Promise.resolve();

function count(note = "") {
  const { value, dataset } = form.elements.text;
  const words = value.match(/\S+/g)?.length ?? 0;
  const over = [...value.trim()].length - dataset.most;
  const counter = document.querySelector(".speech-count");
  const length = over > 0 ? `${over.toLocaleString("en")} characters too long` : `${words} word${words === 1 ? "" : "s"}`;
  counter.textContent = words ? [length, note].filter(Boolean).join(" · ") : "";
  counter.classList.toggle("too-long", over > 0);
}

async function save(typed) {
  const body = new URLSearchParams({ ...typed, csrfmiddlewaretoken: form.elements.csrfmiddlewaretoken.value });
  const request = { method: "POST", body, keepalive: document.hidden, headers: { "HX-Request": "true" } };
  const isSaved = (await fetch(form.dataset.keep, request).catch(() => null))?.status === 204;
  if (form.elements.text?.value !== typed.text) return;
  if (isSaved) drafts.save(keyOf(typed.round), null);
  count(isSaved ? "Saved" : "Kept in this tab only");
}

// One at a time, so that an older text cannot overtake a newer one.
function flush() {
  clearTimeout(timer);
  const typed = unsaved;
  unsaved = null;
  if (typed) saving = saving.then(() => save(typed));
}

function noteTyping() {
  unsaved = { text: form.elements.text.value, round: form.elements.round.value };
  drafts.save(keyOf(unsaved.round), unsaved.text);
  count();
  clearTimeout(timer);
  timer = setTimeout(flush, TYPING_MS);
}

document.addEventListener("input", ({ target }) => target.form === form && noteTyping());
form.addEventListener("submit", () => document.getElementById("notices").replaceChildren());
document.addEventListener("visibilitychange", flush);
document.addEventListener("focusout", flush);
document.addEventListener("keydown", ({ target, key, ctrlKey, metaKey }) => {
  if (target.form === form && key === "Enter" && (ctrlKey || metaKey)) form.requestSubmit();
});

if (form.elements.text) {
  const kept = drafts.load(keyOf(form.elements.round.value));
  count();
  if (kept !== null) {
    form.elements.text.value = kept;
    noteTyping();
  }
}
