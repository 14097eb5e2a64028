// Keeps a form's list of passages from the user's notes in step with its prompt.

const PAUSE_MS = 250;
const FIELDS = ["csrfmiddlewaretoken", "prompt", "notes", "shown", "ticked"];

// Returns a function to call when a script has changed the form.
export function previewPassages(form) {
  const list = form.querySelector("[data-passages]");
  let timer, request, latest;

  const isOn = () => form.querySelector("[role=switch][name=use_notes]")?.checked ?? true;

  async function search() {
    request = new AbortController();
    const body = new URLSearchParams([...new FormData(form)].filter(([name]) => FIELDS.includes(name)));
    try {
      const response = await fetch(list.dataset.passages, { method: "POST", body, signal: request.signal, redirect: "error" });
      if (!response.ok) return;
      const html = await response.text();
      const declined = [...list.querySelectorAll("[name=ticked]:not(:checked)")].map((box) => box.value);
      if (html === latest && list.querySelector("p")) return; // Or the list would scroll back to its top.
      list.innerHTML = latest = html;
      for (const box of list.querySelectorAll("[name=ticked]")) box.checked &&= !declined.includes(box.value);
    } catch {
      // Send shows the passages, if there are any.
    }
  }

  function refresh() {
    clearTimeout(timer);
    request?.abort();
    if (isOn() && form.elements.prompt.value.trim()) timer = setTimeout(search, PAUSE_MS);
    else list.querySelectorAll("p, .offered").forEach((part) => part.remove());
  }

  list.addEventListener("htmx:oobAfterSwap", () => (latest = undefined));
  form.addEventListener("input", ({ target }) => list.contains(target) || refresh());
  return refresh;
}
