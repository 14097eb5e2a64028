import { notify } from "./notices.js";

document.getElementById("copy-report")?.addEventListener("click", async () => {
  const report = document.getElementById("report");
  try {
    await navigator.clipboard.writeText(report.textContent);
    notify("The report is copied.", "success");
  } catch {
    getSelection().selectAllChildren(report); // Plain HTTP off localhost has no clipboard API.
    notify("The report is selected. Copy it with your keyboard or menu.", "success");
  }
});
