// The arena's columns: which is wide, and where each is scrolled to. Loaded once a page has some.

const chat = document.querySelector(".chat");
const moved = new WeakSet(); // By the reader.
const places = new WeakMap(); // Where the last message left each column, and whether it was streaming.
const bodies = () => chat.querySelectorAll(".column-body");
// In a thread, the latest answer begins below the earlier turns.
const beginningOf = (body) => Math.min(Math.max(0, (body.querySelector(":scope > .asked")?.offsetTop ?? 0) - 8), body.scrollHeight - body.clientHeight);

// Widen and a merge change the columns' widths, and so the height of the turns above an answer.
let atBeginning = [];
function noteBeginnings() {
  atBeginning = [...bodies()].filter((body) => !body.matches("[data-follow]") && Math.abs(body.scrollTop - beginningOf(body)) < 2);
}

chat.addEventListener("click", ({ target }) => {
  if (target.closest("#more")) import("./view.js");
  const column = target.closest("[data-widen]")?.dataset.widen;
  if (!column) return;
  noteBeginnings();
  chat.dataset.wide = chat.dataset.wide === column ? "" : column;
  arrange();
});

// Between two messages, only the reader scrolls.
document.addEventListener("htmx:wsBeforeMessage", () => {
  noteBeginnings();
  for (const body of chat.querySelectorAll(".column-body[data-follow]")) {
    const isAtEnd = body.scrollHeight - body.scrollTop - body.clientHeight < 2;
    const isSelected = !getSelection().isCollapsed && body.contains(getSelection().anchorNode);
    if (isSelected || (!isAtEnd && Math.abs(body.scrollTop - places.get(body)?.top) > 1)) moved.add(body);
  }
});
document.addEventListener("htmx:wsAfterMessage", arrange);

function arrange() {
  if (!bodies().length) delete chat.dataset.wide;
  for (const button of chat.querySelectorAll("[data-widen]")) button.ariaPressed = button.dataset.widen === chat.dataset.wide;
  for (const body of bodies()) {
    const isStreaming = body.matches("[data-follow]");
    if (places.get(body)?.isStreaming !== isStreaming && !moved.has(body)) {
      body.scrollTop = isStreaming ? body.scrollHeight : beginningOf(body);
    } else if (atBeginning.includes(body)) body.scrollTop = beginningOf(body);
    places.set(body, { isStreaming, top: isStreaming && body.scrollTop });
  }
}
arrange();

try {
  if (localStorage.getItem("view")) import("./view.js");
} catch {
  // Storage is switched off.
}
