// Long code is kept in blocks of a few lines, which the browser lays out one by one. It goes into the page plain,
// and is coloured a block at a time. Otherwise the page freezes as answers grow, and as they end.

const CODE = /(?<=<pre tabindex="0"><code>)[^]*?(?=<\/code>)/g;
const LONG = 5000;
const LINES = /(?:[^\n]*\n|[^\n]+){1,15}/g;

const arrived = []; // The coloured lines of the message that is going in.
const waiting = [];

const plain = (lines) => `<span class="lines" data-plain="${arrived.push(lines) - 1}">${lines.replace(/<[^>]*>/g, "")}</span>`;
const isOnlyColoured = (code) => code.startsWith("<span") && !/<(?!\/?span)/.test(code);

export const withPlainCode = (html) =>
  html.replace(CODE, (code) => (code.length > LONG && isOnlyColoured(code) ? code.replace(LINES, plain) : code));

export const isColouredAlready = (old, fresh) =>
  fresh.firstChild?.dataset?.plain && old.firstChild?.matches?.(".line, .lines:not([data-typed])") && old.textContent === fresh.textContent;

let hasSelection = !getSelection().isCollapsed; // Asking lays the page out.
document.addEventListener("selectionchange", () => (hasSelection = !getSelection().isCollapsed));

export function gatherTyped(code) {
  const loose = [...code.childNodes].filter((node) => !node.matches?.(".lines"));
  const blocks = loose.map((node) => node.textContent).join("").match(LINES) ?? [];
  if (blocks.length < 2 || (hasSelection && getSelection().containsNode(code, true))) return;
  loose.forEach((node) => node.remove());
  for (const [index, text] of blocks.entries()) {
    const block = code.appendChild(Object.assign(document.createElement("span"), { textContent: text }));
    block.className = index < blocks.length - 1 ? "lines" : "typed";
    block.dataset.typed = "";
  }
}

document.addEventListener("htmx:wsAfterMessage", () => {
  if (!arrived.length) return;
  const wasIdle = !waiting.length;
  for (const lines of document.querySelectorAll("[data-plain]")) {
    const place = [...lines.parentNode.children].indexOf(lines);
    waiting.push({ lines, place, html: arrived[lines.dataset.plain], text: lines.textContent });
    delete lines.dataset.plain;
  }
  arrived.length = 0;
  waiting.sort((one, other) => one.place - other.place); // The beginnings are what is on show.
  if (wasIdle && waiting.length) colourSoon();
});

function colourSoon() {
  setTimeout(() => {
    const { lines, html, text } = waiting.shift();
    if (lines.textContent === text) lines.innerHTML = html;
    if (waiting.length) requestAnimationFrame(colourSoon);
  });
}
