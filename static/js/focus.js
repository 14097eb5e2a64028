// When what has the focus is removed, hidden or disabled, the focus moves to somewhere near, and not to the body.
// That is never another button, which a second Enter would press. `data-refocus` names the place for all within it.

let trail = []; // The focused element, and then its ancestors.

const isUsable = (element) => element?.isConnected && !element.disabled && element.getClientRects().length > 0;

document.addEventListener("focusin", (event) => (trail = event.composedPath().filter((each) => each instanceof Element)));
// A removal causes this too, before the element has gone.
document.addEventListener("focusout", () => setTimeout(keepFocus));
new MutationObserver(keepFocus).observe(document.body, { subtree: true, childList: true, attributeFilter: ["disabled", "hidden"] });

function keepFocus() {
  const [lost, ...ancestors] = trail;
  const active = document.activeElement;
  if (!lost || (active === lost ? !lost.disabled : active !== document.body)) return;
  trail = [];
  if (isUsable(lost)) return; // The user clicked on nothing.
  const around = ancestors.find(isUsable);
  if (!around || around === document.body) return;
  // On a phone, a text box would bring up the keyboard.
  const named = matchMedia("(pointer: coarse)").matches ? null : around.closest("[data-refocus]")?.dataset.refocus;
  const next = [lost.id && document.getElementById(lost.id), named && document.querySelector(named)].find(isUsable) ?? around;
  if (next.tabIndex < 0) next.tabIndex = -1;
  next.focus({ preventScroll: true });
}
