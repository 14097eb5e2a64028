// Keeps a form's list of passages from the user's notes in step with its prompt.

const PAUSE_MS = 250;
const FIELDS = ["csrfmiddlewaretoken", "prompt", "notes", "shown", "ticked"];

function storing(action) {
  try {
    return action();
  } catch {
    // Storage is full or switched off.
  }
}

// An unticked passage stays so in this tab: through more typing, a reload or a visit to the vault.
const declined = new Set(storing(() => sessionStorage.getItem("declined")?.split(",")));

// Returns a function to call when a script has changed the form.
export function previewPassages(form) {
  const list = form.querySelector("[data-passages]");
  let timer, request, latest;

  const isOn = () => form.querySelector("[role=switch][name=use_notes]")?.checked ?? true;

  function untickDeclined() {
    for (const box of list.querySelectorAll("[name=ticked]")) box.checked &&= !declined.has(box.value);
  }

  async function search() {
    request = new AbortController();
    const body = new URLSearchParams([...new FormData(form)].filter(([name]) => FIELDS.includes(name)));
    try {
      const response = await fetch(list.dataset.passages, { method: "POST", body, signal: request.signal, redirect: "error" });
      if (!response.ok) return;
      const html = await response.text();
      if (html === latest && list.querySelector("p")) return; // Or the list would scroll back to its top.
      list.innerHTML = latest = html;
      untickDeclined();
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

  untickDeclined();
  list.addEventListener("htmx:oobAfterSwap", () => {
    latest = undefined;
    untickDeclined();
  });
  list.addEventListener("change", ({ target }) => {
    if (target.checked) declined.delete(target.value);
    else declined.add(target.value);
    storing(() => sessionStorage.setItem("declined", [...declined].join()));
  });
  form.addEventListener("input", ({ target }) => list.contains(target) || refresh());
  return refresh;
}
