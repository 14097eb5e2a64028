// The ticks in the arena's More menu. Loaded when it is first opened, or at once if this browser has left the defaults.

const BLANK = /( +|[\p{Cc}\p{Cf}\p{Z}])/u;
const BLANKS = { " ": "spaces", "\t": "tab", "\n": "line-end" };

const chat = document.querySelector(".chat");
const boxes = () => [...chat.querySelectorAll("#view-menu input")];
let changed = []; // The names of the boxes that differ from their defaults.

function withStorage(use) {
  try {
    use(localStorage);
  } catch {
    // It is full, or switched off.
  }
}

function readMenu() {
  changed = boxes().filter((box) => box.checked !== box.defaultChecked).map((box) => box.name);
  // A later visit must not open without the prompt box.
  withStorage((storage) => storage.setItem("view", changed.filter((name) => name !== "full").join(" ")));
  show();
}

function show() {
  if (!boxes().length) changed = changed.filter((name) => name !== "full");
  for (const box of boxes()) box.checked = box.defaultChecked !== changed.includes(box.name);
  document.body.dataset.view = changed.join(" ");
  if (changed.includes("raw")) chat.querySelectorAll("[data-raw]:empty:not([aria-busy])").forEach(fillRaw);
}

withStorage((storage) => (changed = storage.getItem("view").split(" ").filter(Boolean)));
if (changed.length) show();
else readMenu(); // A box may have been ticked while this loaded.
chat.addEventListener("change", ({ target }) => target.closest("#view-menu") && readMenu());
document.addEventListener("htmx:wsAfterMessage", ({ detail }) => detail.message.includes('id="arena"') && show());
addEventListener("keydown", ({ key }) => {
  if (key !== "Escape" || document.querySelector("dialog[open], :popover-open")) return;
  changed = changed.filter((name) => name !== "full");
  show();
});

// Raw text. The signs are drawn by CSS, so what is copied is the text itself.

async function fillRaw(holder) {
  holder.ariaBusy = true;
  const response = await fetch(holder.dataset.raw, { redirect: "error" }).catch(() => null);
  const pieces = document.createDocumentFragment();
  for (const line of response?.ok ? (await response.text()).split(/(?<=\n)/) : []) {
    pieces.append(span("line", ""));
    line.split(BLANK).forEach((piece, index) => pieces.append(index % 2 ? blank(piece) : piece));
  }
  holder.append(pieces);
  holder.ariaBusy = null;
}

const span = (className, textContent) => Object.assign(document.createElement("span"), { className, textContent });

function blank(text) {
  const sign = span(BLANKS[text[0]] ?? "unseen", text);
  if (!BLANKS[text[0]]) sign.dataset.code = `U+${text.codePointAt(0).toString(16).toUpperCase().padStart(4, "0")}`;
  return sign;
}

// Linked scrolling. Only the column that the reader has hold of leads, so an echo moves nothing.

let leader;
for (const type of ["pointerover", "pointerdown", "wheel", "focusin", "keydown"]) {
  chat.addEventListener(type, ({ target }) => (leader = target.closest(".column-body")), { passive: true });
}
chat.addEventListener("scroll", ({ target }) => changed.includes("linked") && leader?.contains(target) && lead(target), true);

function lead(scrolled) {
  const range = (body) => body.scrollHeight - body.clientHeight;
  const blocks = (body) => [...body.querySelectorAll("pre")];
  if (leader.matches("[data-follow]") && range(leader) - leader.scrollTop < 48) return; // The stream moved it.
  for (const body of chat.querySelectorAll(".columns .column-body")) {
    if (body === leader) continue;
    if (scrolled === leader) body.scrollTop = (leader.scrollTop / (range(leader) || 1)) * range(body);
    else blocks(body)[blocks(leader).indexOf(scrolled)]?.scrollTo({ left: scrolled.scrollLeft });
  }
}
