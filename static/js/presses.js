// One press does one thing. The server refuses to act twice on one key (common/submissions.py); this gives
// each deliberate press a key of its own, and keeps a second click off whatever has taken the first one's place.

const HOLD_MS = 800;
const NEAR_PX = 40;
const LAST_PRESS = "last-press";

// Keys. A form that htmx sends stays on the page, and so needs a new one after each use.

const keyOf = (form) => form.elements?.namedItem("once");
const renew = (key) => key && (key.value = crypto.getRandomValues(new Uint32Array(4)).join("-"));

// Back can bring a page with its keys used. Pressing a command there is meant; saving the same words again is not.
addEventListener("pageshow", () => document.querySelectorAll("form[hx-post], #commands").forEach((form) => renew(keyOf(form))));

// htmx may send a press later, when the key is new and the button has become another.
const presses = new WeakMap();
addEventListener(
  "submit",
  (event) => {
    const { name, value } = event.submitter ?? {};
    presses.set(event, { key: keyOf(event.target)?.value, path: event.submitter?.getAttribute("formaction"), name, value });
  },
  { capture: true },
);

// htmx also ignores a button's formaction, and a button that stands outside its form.
document.addEventListener("htmx:configRequest", ({ detail }) => {
  const { key, path, name, value } = presses.get(detail.triggeringEvent) ?? {};
  if (path) detail.path = path;
  if (name) detail.parameters[name] = value;
  if (key) detail.parameters.once = key;
  else delete detail.parameters.once; // Such as a preview, which does nothing.
});

document.addEventListener("htmx:beforeOnLoad", ({ detail: { xhr, requestConfig } }) => {
  const event = requestConfig.triggeringEvent;
  if (!presses.has(event) || xhr.status >= 300 || xhr.getResponseHeader("HX-Redirect")) return;
  renew(keyOf(event.target));
  hold(event.submitter);
});

// Holds. A button that is held is dimmed, and takes no press.

const timers = new WeakMap();

export function hold(button) {
  if (!button) return;
  button.ariaDisabled = "true";
  clearTimeout(timers.get(button));
  timers.set(button, setTimeout(() => (button.ariaDisabled = null), HOLD_MS));
}

// Whoever tabs to a button means it.
let isTabbing;
addEventListener("keydown", ({ key }) => (isTabbing = key === "Tab"));
addEventListener("pointerdown", () => (isTabbing = false));
addEventListener("focusin", ({ target }) => isTabbing && timers.has(target) && (target.ariaDisabled = null));

const submitButton = (element) => {
  const button = element?.closest?.("button");
  return button?.type === "submit" && button.form ? button : null;
};
const actionOf = (button) => button && [button.form.getAttribute("action"), button.getAttribute("formaction"), button.value].join();

let pointer, pressedAt;
const inReach = () => [pointer && document.elementFromPoint(...pointer), document.activeElement].map(submitButton);
for (const type of ["pointermove", "pointerdown"]) {
  addEventListener(type, ({ clientX, clientY }) => (pointer = [clientX, clientY]), { passive: true });
}

// Call it before changing the page, and what it returns afterwards.
export function watchButtons() {
  const buttons = inReach();
  const before = buttons.map(actionOf);
  // The page may still be moving, so whatever is new in the same row counts as in reach.
  const rowsOf = (rows) => rows.flatMap((row) => [...(row?.children ?? [])].map(submitButton));
  const rows = buttons.map((button) => button?.parentElement);
  const known = new Set(rowsOf(rows).map(actionOf));
  return () => {
    inReach().forEach((button, index) => before[index] && actionOf(button) !== before[index] && hold(button));
    rowsOf(rows).forEach((button) => known.has(actionOf(button)) || hold(button));
  };
}

let holdChanged;
document.addEventListener("htmx:beforeSwap", () => (holdChanged = watchButtons()));
document.addEventListener("htmx:afterSwap", () => holdChanged?.());
// Most messages are only text, and looking under the pointer costs a layout.
document.addEventListener("htmx:wsBeforeMessage", ({ detail }) => (holdChanged = detail.message.includes("<button") ? watchButtons() : null));
document.addEventListener("htmx:wsAfterMessage", () => holdChanged?.());

addEventListener(
  "click",
  (event) => {
    const button = submitButton(event.target);
    if (!button || !event.isTrusted) return;
    if (button.ariaDisabled || event.detail > 1) {
      event.preventDefault();
      event.stopPropagation();
      if (button.ariaDisabled) hold(button);
    } else {
      pressedAt = event.detail ? pointer : null;
    }
  },
  { capture: true },
);

// The second click may also land on the next page.
addEventListener("pagehide", () => {
  const isStillThere = pressedAt && Math.hypot(pressedAt[0] - pointer[0], pressedAt[1] - pointer[1]) < NEAR_PX;
  if (isStillThere) withStorage((storage) => storage.setItem(LAST_PRESS, JSON.stringify(pointer)));
});
document.documentElement.dataset.guardsPresses = "";
withStorage((storage) => {
  pointer = JSON.parse(storage.getItem(LAST_PRESS));
  storage.removeItem(LAST_PRESS);
  hold(inReach()[0]);
});

function withStorage(use) {
  try {
    use(sessionStorage);
  } catch {
    // It is full, or switched off.
  }
}
