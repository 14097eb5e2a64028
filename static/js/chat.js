// The chat page. Its fragments come over the socket, so everything is handled from the document.
import { setUpComposer } from "./composer.js";
import { notify } from "./notices.js";
import { previewPassages } from "./passages.js";

const chat = document.querySelector(".chat");
const sheet = document.getElementById("sheet");
const composer = document.getElementById("composer");
if (composer) setUpComposer(composer);

document.addEventListener("click", (event) => {
  const within = (selector) => event.target.closest(selector);
  if (within("[data-sheet]") && !event.ctrlKey && !event.metaKey) {
    event.preventDefault();
    htmx.ajax("GET", within("[data-sheet]").href, { source: sheet, target: sheet });
  } else if (within("dialog [data-close]")) {
    event.preventDefault();
    sheet.close();
  } else if (within("dialog a[href*='#exchange-']")) {
    sheet.close();
  } else if (within("[data-copy]")) {
    copy(within("[data-copy]"));
  } else if (within("[data-quote]")) {
    event.preventDefault();
    import("./citations.js").then(({ showQuote }) => showQuote(within("[data-quote]")));
  }
});

sheet.addEventListener("htmx:afterSwap", ({ target }) => target === sheet && !sheet.open && sheet.showModal());
sheet.addEventListener("htmx:afterSwap", ({ target }) => {
  const form = target === sheet && sheet.querySelector("[data-editing]");
  if (!form) return;
  const refreshPassages = form.querySelector("[data-passages]") ? previewPassages(form) : () => {};
  import("./editing.js").then(({ setUpEditing }) => setUpEditing(form, refreshPassages));
});
sheet.addEventListener("close", () => sheet.open || sheet.replaceChildren());
sheet.addEventListener("htmx:afterRequest", ({ detail: { xhr } }) => {
  // A refusal is shown on the page, which an open sheet would cover.
  if (xhr.status === 409 || xhr.status === 429) document.getElementById("notices").cloneNode(true).querySelectorAll("p").forEach(showRefusal);
  if (xhr.status !== 204) return;
  sheet.close();
  composer?.elements.prompt.focus();
});

function showRefusal(paragraph) {
  sheet.querySelector(".callout.error")?.remove();
  paragraph.className = "callout error";
  if (sheet.open) sheet.querySelector("form")?.before(paragraph);
}

// The picker announces a choice itself. The browser's own change event would also fire for half a search.
document.addEventListener("change", ({ target, isTrusted }) => {
  if (isTrusted || !target.matches(".chat-model input")) return;
  if (target.form !== composer) target.form.requestSubmit();
  target.defaultValue = target.value;
  composer.elements.prompt.focus();
});
document.addEventListener("focusout", ({ target }) => {
  if (target.matches(".chat-model input[form=model-form]")) target.value = target.defaultValue;
});

const loadColumns = () => chat?.querySelector(".column") && import("./columns.js");
loadColumns();

document.addEventListener("htmx:wsAfterMessage", ({ detail }) => {
  if (!detail.message.includes('id="chat-head"')) return;
  const title = chat.querySelector("h1").textContent;
  document.title = `${title} · Sparring`;
  document.querySelector(".chat-links [aria-current=page]")?.replaceChildren(title);
  loadColumns();
  watchStretches();
});

const watchStretches = () => chat.querySelector(".unloaded") && import("./stretches.js").then(({ watch }) => watch());
const landOnLink = () => location.hash.startsWith("#exchange-") && import("./stretches.js").then(({ land }) => land());
watchStretches();
landOnLink();
addEventListener("hashchange", landOnLink);

async function copy(button) {
  const text = fetch(button.dataset.copy, { redirect: "error" }).then((response) => {
    return response.ok ? response.text() : Promise.reject(response);
  });
  try {
    if (navigator.clipboard) {
      // Safari refuses a write that starts after an await, but takes a promise.
      const blob = text.then((content) => new Blob([content], { type: "text/plain" }));
      await navigator.clipboard.write([new ClipboardItem({ "text/plain": blob })]);
    } else {
      // Plain HTTP off localhost has no clipboard API.
      const holder = Object.assign(document.createElement("textarea"), { value: await text, className: "visually-hidden" });
      button.after(holder);
      holder.select();
      document.execCommand("copy");
      holder.remove();
    }
  } catch {
    return notify("The answer could not be copied. Select it, and copy it by hand.");
  }
  button.classList.add("copied");
  setTimeout(() => button.classList.remove("copied"), 1500);
}
