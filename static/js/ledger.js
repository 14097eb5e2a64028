// The socket sends only the latest rounds, but a claim's fate changes long after its own. When the ledger says
// that it has read on, this fetches the earlier speeches whose marks have changed.

import { watchButtons } from "./presses.js";

const ledger = () => document.getElementById("ledger").dataset;
let shown = ledger().version;
let isFetching = false;

async function catchUp() {
  const { marks, version } = ledger();
  if (isFetching || !version || version === shown) return;
  const query = new URLSearchParams({ since: shown ?? "" });
  document.querySelectorAll(".round:has(.turn)").forEach(({ id }) => query.append("round", id.replace("round-", "")));
  isFetching = true;
  try {
    const response = await fetch(`${marks}?${query}`);
    if (!response.ok) return;
    replaceSpeeches(await response.text());
    shown = version;
  } catch {
    return; // The socket's next message tries again.
  } finally {
    isFetching = false;
  }
  catchUp();
}

function replaceSpeeches(html) {
  const holdChanged = watchButtons();
  const { content } = Object.assign(document.createElement("template"), { innerHTML: html });
  for (const fresh of [...content.children]) {
    const old = document.getElementById(fresh.id);
    if (old && !old.hasAttribute("data-live")) Idiomorph.morph(old, fresh);
  }
  holdChanged();
}

document.addEventListener("htmx:wsAfterMessage", catchUp);

// A link in an exchange leads to a turn that the exchange would cover.
document.addEventListener("click", (event) => {
  const link = event.target.closest(".exchange[popover] a, .ledger-summary .lane a");
  const place = link && document.getElementById(link.hash?.slice(1));
  if (!place?.checkVisibility() || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  link.closest("[popover]")?.hidePopover();
  location.hash = link.hash;
});
