// The three ways in which files come to a form: picked, pasted and dropped.

export function takeFiles(form, take) {
  form.addEventListener("change", ({ target }) => {
    if (target.type !== "file") return;
    take([...target.files]);
    target.value = "";
  });
  form.addEventListener("paste", (event) => {
    // Office programs put a picture of the copied text beside the text itself.
    if (!event.clipboardData.files.length || event.clipboardData.types.includes("text/plain")) return;
    event.preventDefault();
    take([...event.clipboardData.files]);
  });
  addEventListener("dragover", (event) => event.dataTransfer.types.includes("Files") && event.preventDefault());
  addEventListener("drop", (event) => {
    if (!event.dataTransfer.files.length || !form.isConnected) return;
    event.preventDefault();
    take([...event.dataTransfer.files]);
  });
}

// Returns a function that takes the promise of a file. The form is sent once all are ready, and not if one fails.
export function waitForFiles(form) {
  const reading = new Set();
  const notice = form.querySelector("[data-waiting]");
  let submitter;
  function hold(event) {
    if (!reading.size) return;
    event.preventDefault();
    event.stopImmediatePropagation();
    notice.hidden = false;
    submitter = event.submitter;
  }
  form.addEventListener("submit", hold, { capture: true });
  return async (promise) => {
    reading.add(promise);
    if (!(await promise.catch(() => false))) notice.hidden = true;
    reading.delete(promise);
    if (reading.size || notice.hidden) return;
    notice.hidden = true;
    form.requestSubmit(submitter?.form === form ? submitter : null);
  };
}

// What `uploads.restore` needs to bring a list's files back.
export const filesIn = (list) => [...list.querySelectorAll("[data-file]")].map(({ dataset }) => ({ ...dataset }));
