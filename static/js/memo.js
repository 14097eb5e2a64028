import { notify } from "./notices.js";

document.addEventListener("click", async (event) => {
  if (event.target.closest("[data-print]")) print();
  const link = event.target.closest("[data-copy-markdown]");
  // Plain HTTP off localhost has no clipboard API. There the link downloads the same text.
  if (!link || !navigator.clipboard) return;
  event.preventDefault();
  try {
    await navigator.clipboard.writeText(link.dataset.copyMarkdown);
    notify("The memo is copied, as Markdown.", "success");
  } catch {
    location.assign(link.href);
  }
});
