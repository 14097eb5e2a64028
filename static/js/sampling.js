// The composer's samples and check. They count only while their panel is open, where their price is.
import * as drafts from "./drafts.js";

const PAUSE_MS = 400;
const USUAL_SAMPLES = 10;
const PRICED = ["csrfmiddlewaretoken", "prompt", "notes", "stored", "samples"];
const KEPT = ["samples", "check", "check_text"];

// Returns the function that opens and closes the panel.
export function setUpSampling(form) {
  const panel = document.getElementById("sampling");
  const status = panel.querySelector("[role=status]");
  const fields = KEPT.map((name) => panel.querySelector(`[name=${name}]`));
  const key = `${form.dataset.draft}:samples`;
  let timer, request, isCheckChosen;

  async function price() {
    request = new AbortController();
    const body = new URLSearchParams([...new FormData(form)].filter(([name]) => PRICED.includes(name)));
    body.set("image_count", form.querySelectorAll("#attached img").length);
    try {
      const response = await fetch(panel.dataset.price, { method: "POST", body, signal: request.signal, redirect: "error" });
      if (!response.ok) throw response;
      status.innerHTML = await response.text();
    } catch ({ name }) {
      if (name !== "AbortError") status.textContent = "The price could not be worked out.";
    }
  }

  function refresh(pause) {
    clearTimeout(timer);
    request?.abort();
    form.querySelector("#ask-samples")?.setAttribute("aria-expanded", !panel.hidden);
    if (panel.checkVisibility()) timer = setTimeout(price, pause);
  }

  function show(isOpen) {
    panel.hidden = panel.querySelector("fieldset").disabled = !isOpen;
    save();
    refresh(0);
  }

  const save = () => drafts.save(key, panel.hidden ? null : fields.map(({ value }) => value));

  panel.addEventListener("input", save);
  fields[0].addEventListener("input", () => refresh(0));
  fields[1].addEventListener("input", () => (isCheckChosen = true));
  form.addEventListener("input", () => refresh(PAUSE_MS));
  // The answers need the room, and the next prompt must not cost as much unasked.
  form.addEventListener("htmx:afterRequest", ({ detail }) => detail.xhr.status === 204 && show(false));
  new MutationObserver(() => refresh(PAUSE_MS)).observe(form.querySelector("#attached"), { childList: true, subtree: true });
  // The line-up, or what a thread holds, may have changed.
  document.addEventListener("htmx:wsAfterMessage", ({ detail }) => detail.message.includes('id="controls"') && refresh(PAUSE_MS));

  const kept = drafts.load(key);
  kept?.forEach((value, index) => (fields[index].value = value));
  isCheckChosen = Boolean(kept);
  if (kept) show(true);

  return () => {
    if (panel.hidden && fields[0].value === "1") fields[0].value = USUAL_SAMPLES;
    if (panel.hidden && !isCheckChosen) fields[1].value = /\bjson\b/i.test(form.elements.prompt.value) ? "json" : "";
    show(panel.hidden);
    if (!panel.hidden) fields[0].focus();
  };
}
