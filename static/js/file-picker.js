// Brings `files/picker.html` to life. The tab keeps its files for a reload, until the form is sent.
import * as drafts from "./drafts.js";
import { filesIn, takeFiles, waitForFiles } from "./intake.js";
import { discard, restore, upload } from "./uploads.js";

const picker = document.querySelector("[data-file-picker]");
const [form, list, key] = [picker.closest("form"), picker.querySelector("ul"), picker.dataset.filePicker];
const track = waitForFiles(form);

for (const saved of drafts.load(key) ?? []) track(restore(list, saved));
takeFiles(form, (files) => files.forEach((file) => track(upload(list, file))));
list.addEventListener("files", () => drafts.save(key, filesIn(list)));
form.addEventListener("submit", () => drafts.save(key, null));
list.addEventListener("click", ({ target }) => {
  const chip = target.closest("[data-remove]")?.closest("li");
  if (!chip) return;
  chip.remove();
  discard(list, chip);
  list.dispatchEvent(new Event("files", { bubbles: true }));
});
