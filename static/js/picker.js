// The model picker: a combobox over a plain text input.

let request;

const partsOf = (target) => {
  const picker = target.closest?.(".picker");
  return picker && { picker, input: picker.querySelector("input"), list: picker.querySelector("[role=listbox]") };
};

async function search({ picker, input, list }, query) {
  request?.abort();
  request = new AbortController();
  const url = `${picker.dataset.optionsUrl}?${new URLSearchParams({ q: query })}`;
  try {
    const response = await fetch(url, { signal: request.signal, redirect: "error" });
    if (!response.ok) return;
    list.innerHTML = await response.text();
  } catch {
    return; // The input still takes a typed model.
  }
  list.id ||= `options-${Math.random().toString(36).slice(2)}`;
  input.setAttribute("aria-controls", list.id);
  show({ input, list }, document.activeElement === input);
  list.scrollTop = 0;
  // Words that are not yet a model's name are a search, so Enter takes the best match.
  if (query.trim() && !query.includes("/") && !list.hidden) highlight({ input, list }, 1);
}

// The pills under the input. `data-model` says which model they describe.
async function describe({ picker, input }, again = false) {
  const chosen = picker.querySelector(".picker-chosen");
  const model = input.value;
  if (!chosen || (chosen.dataset.model === model && !again)) return;
  chosen.dataset.model = model;
  const url = new URL(chosen.dataset.url, location);
  url.searchParams.set("model", model);
  const response = model.includes("/") && (await fetch(url, { redirect: "error" }).catch(() => null));
  const pills = response?.ok ? await response.text() : "";
  if (chosen.dataset.model === model) chosen.innerHTML = pills;
}

export const describeAll = () => document.querySelectorAll(".picker").forEach((picker) => describe(partsOf(picker)));

function show({ input, list }, visible) {
  list.hidden = !visible;
  input.ariaExpanded = String(visible);
  input.removeAttribute("aria-activedescendant");
}

function choose(parts, option) {
  request?.abort(); // Or a late answer would open the list again.
  parts.input.value = option.dataset.value;
  parts.input.dispatchEvent(new Event("change", { bubbles: true }));
  show(parts, false);
}

function highlight({ input, list }, step) {
  const options = [...list.querySelectorAll("[role=option]")];
  const current = options.findIndex((option) => option.ariaSelected === "true");
  const next = options.at(current < 0 && step < 0 ? -1 : (current + step) % options.length);
  if (!next) return;
  options.forEach((option) => (option.ariaSelected = String(option === next)));
  next.id = `${list.id}-${options.indexOf(next)}`;
  input.setAttribute("aria-activedescendant", next.id);
  next.scrollIntoView({ block: "nearest" });
}

function on(type, handle) {
  document.addEventListener(type, (event) => {
    const parts = partsOf(event.target);
    if (parts) handle(parts, event);
  });
}

on("input", (parts) => {
  parts.list.querySelector("[aria-selected=true]")?.removeAttribute("aria-selected");
  search(parts, parts.input.value);
});
on("change", (parts) => describe(parts));
on("focusout", (parts) => show(parts, false));
on("click", (parts, { target }) => {
  const option = target.closest("[role=option]");
  if (option) return choose(parts, option);
  if (target !== parts.input || !parts.list.hidden) return;
  parts.input.select();
  search(parts, "");
});
on("mousedown", (parts, event) => parts.list.contains(event.target) && event.preventDefault());
on("keydown", (parts, event) => {
  if (event.isComposing || event.target !== parts.input) return;
  const selected = !parts.list.hidden && parts.list.querySelector("[aria-selected=true]");
  if (event.key === "ArrowDown" && parts.list.hidden) search(parts, "");
  else if (event.key === "ArrowDown" || event.key === "ArrowUp") highlight(parts, event.key === "ArrowUp" ? -1 : 1);
  else if (event.key === "Enter" && selected) choose(parts, selected);
  else if (event.key === "Escape" && !parts.list.hidden) show(parts, false);
  else return;
  event.preventDefault();
});

describeAll();
document.addEventListener("htmx:afterSettle", describeAll);
on("priced", (parts) => describe(parts, true));
