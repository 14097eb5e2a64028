// Small behaviours that every page has.
import "./focus.js";
import "./picker.js";
import "./presses.js";
import "./price.js";
import { notify } from "./notices.js";

// A refused form comes back with its errors, which htmx would otherwise drop.
htmx.config.responseHandling = [
  { code: "204", swap: false },
  { code: "[23]..|400|409", swap: true },
  { code: "...", swap: false, error: true },
];

const FAILURES = {
  403: "This page has expired. Reload it and try again.",
  404: "That is no longer there. Reload the page.",
  413: "That is larger than this site takes in one go, or you are signed out. What you typed is kept; send fewer or smaller files.",
  429: "Too many tries in a short time. Wait a few minutes, then try again.",
};

// A refusal that brings its own words is shown as it is, whatever its status.
const explainsItself = (xhr) => xhr.getResponseHeader("HX-Retarget") === "#notices";
document.addEventListener("htmx:beforeSwap", ({ detail }) => {
  if (explainsItself(detail.xhr)) detail.shouldSwap = true;
});

function reportFailure({ detail }) {
  if (detail.elt.matches('[hx-trigger*="every"]') || explainsItself(detail.xhr)) return;
  notify(FAILURES[detail.xhr.status] ?? "The server did not take that. What you typed is kept; try again.");
}
document.addEventListener("htmx:responseError", reportFailure);
document.addEventListener("htmx:sendError", reportFailure);

document.addEventListener("click", (event) => {
  const link = event.target.closest("a[data-opens-vault]");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey || document.querySelector("form[data-salt]")) return;
  event.preventDefault();
  import("./vault.js").then(({ ask }) => ask(link.href));
});

document.addEventListener("click", (event) => {
  const question = event.target.closest("[data-confirm]")?.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
  event.target.closest("[data-dismiss]")?.closest(".notice").remove();
  const copyButton = event.target.closest(".copy-code");
  if (copyButton) copyCode(copyButton);
  const saveButton = event.target.closest(".save-code");
  if (saveButton) import("./save-code.js").then(({ saveCode }) => saveCode(saveButton));
});

async function copyCode(button) {
  const code = button.closest(".code").querySelector("code");
  if (navigator.clipboard) {
    await navigator.clipboard.writeText(code.textContent);
  } else {
    // Plain HTTP off localhost has no clipboard API.
    getSelection().selectAllChildren(code);
    document.execCommand("copy");
  }
  button.textContent = "Copied";
  setTimeout(() => (button.textContent = "Copy"), 1500);
}
