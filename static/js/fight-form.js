// The server reshapes the fight form: it is sent all of it, and the part that changes is taken from its answer.
import { notify } from "./notices.js";
import { describeAll } from "./picker.js";
import { hold, watchButtons } from "./presses.js";

const TYPING_MS = 300;

const form = document.querySelector(".fight-form");
const entries = () => [...new FormData(form)].filter(([name]) => !["once", "csrfmiddlewaretoken", "files", "notes"].includes(name));

const morphing = {
  callbacks: {
    beforeNodeMorphed: (old, fresh) =>
      !old.matches?.(".picker-options, [name=once]") && !(old.matches?.(".price-box") && old.dataset.url === fresh.dataset?.url),
    // What only the page knows stays: an open panel or list, a hold, and the place made for the focus.
    beforeAttributeUpdated: (name, element, change) =>
      name !== "aria-expanded" && !(change === "remove" && /^(open|tabindex|aria-(disabled|controls|activedescendant))$/.test(name)),
  },
};

async function fetchForm(fields, reshape) {
  const body = new URLSearchParams([...fields, ["reshape", reshape], ["csrfmiddlewaretoken", form.elements.csrfmiddlewaretoken.value]]);
  const response = await fetch(form.action, { method: "POST", body, redirect: "error" });
  if (!response.ok) throw new Error(response.statusText);
  return new DOMParser().parseFromString(await response.text(), "text/html");
}

function take(page, part) {
  const [old, fresh] = [document, page].map((each) => each.querySelector(part));
  if (!old || !fresh) return;
  const holdChanged = watchButtons();
  Idiomorph.morph(old, fresh, morphing);
  holdChanged();
  describeAll();
  remember();
}

let queue = Promise.resolve();

function inTurn(step) {
  queue = queue.then(step).catch(() => notify("The form could not be brought up to date. What you typed is kept; try again."));
  return queue;
}

const reshape = (action, part) =>
  inTurn(async () => {
    let sent, page;
    // An answer that does not know of what was typed meanwhile would wipe it.
    do page = await fetchForm((sent = entries()), action);
    while (JSON.stringify(sent) !== JSON.stringify(entries()));
    take(page, part);
  });

const changes = new Set();
async function changeLineup(action, part = "#lineup") {
  const change = reshape(action, part);
  changes.add(change);
  await change;
  changes.delete(change);
}

const pressed = new Set();
form.addEventListener("submit", async (event) => {
  remember();
  const button = event.submitter;
  if (button?.name !== "reshape") {
    if (!changes.size) return;
    // A change of seats or models that was just asked for belongs to what is sent.
    event.preventDefault();
    await Promise.all(changes);
    return form.requestSubmit(button);
  }
  event.preventDefault();
  // Seats move up when one is removed, so a second Remove has to wait until the first shows.
  const kind = button.value.split("-")[0];
  if (pressed.has(kind)) return;
  pressed.add(kind);
  await changeLineup(button.value);
  pressed.delete(kind);
  if (kind === "remove") hold(button);
});

form.addEventListener("change", ({ target }) => {
  remember();
  if (target.name === "mode" || target.name === "memo") changeLineup(target.name);
  else if (target.matches(".corners .picker input")) changeLineup("", form.elements.memo.checked ? "#lineup" : "#readers");
});

const offer = document.getElementById("as-exhibit");
form.addEventListener("files", () => {
  document.getElementById("decision").open = true; // A file can be dropped or pasted while it is folded.
  remember();
});

let typing, counting;
form.addEventListener("input", ({ target }) => {
  clearTimeout(typing);
  typing = setTimeout(remember, TYPING_MS);
  // A starter's sides hold only for that question, and only while no position is typed.
  if (target.matches("[name=topic], [name$=-position]")) for (const each of form.querySelectorAll("[data-open]")) each.placeholder = each.dataset.open;
  if (target.name === "topic") offer.hidden = target.value.length <= offer.dataset.longest;
  if (!target.closest("#limits")) return;
  clearTimeout(counting);
  counting = setTimeout(reshape, TYPING_MS, "", "#turns");
});

// Back and Reload bring the form as it was first sent, and a browser refills only the fields that it had then.

function remember() {
  if (!form.inert) history.replaceState({ entries: entries() }, "");
}

if (history.state?.entries) {
  form.inert = true;
  inTurn(async () => take(await fetchForm(history.state.entries, ""), ".fight-form")).then(() => (form.inert = false));
}
