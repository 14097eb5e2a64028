// A live fight opens at the start of the current speech, and then keeps the newest words in sight until the
// reader scrolls away from them.

const ROOM_BELOW_PX = 96;
const TIME_TO_LOOK_MS = 3000; // Before a page that has just opened leaves the start of a long speech.

const fight = document.querySelector(".fight");
const button = document.getElementById("follow");
const root = document.scrollingElement;

const isRunning = () => Boolean(document.querySelector("#bar[data-running]"));
const last = (selector) => [...document.querySelectorAll(selector)].at(-1);
const liveTurn = () =>
  document.querySelector(".turn:has(.prose[data-live]:not(:empty))") ?? document.querySelector(".turn:has([data-live])");
const currentTurn = () => liveTurn() ?? last(".turn");
const newestWords = () => (liveTurn() ?? document.getElementById("transcript")).getBoundingClientRect().bottom;

// An address that leads to another part of the page is a wish to read that.
const target = document.getElementById(location.hash.slice(1));
let following = target ? Boolean(currentTurn()?.closest(".round").contains(target)) : !/round=\d/.test(location.search);
let atFoot = false; // The reader is at the ballot or the question box, which the stream must not push away.
let wasRunning = isRunning();
let stillUntil = 0;
let place;

function rememberPlace() {
  const turn = currentTurn();
  place = { turn, top: turn?.getBoundingClientRect().top, y: scrollY };
  button.hidden = following || !isRunning() || !turn;
}

// The browser scrolls by itself to make up for a change higher on the page, and then the turn has not moved.
function noticeScrolling() {
  const rise = place.turn?.isConnected ? place.top - place.turn.getBoundingClientRect().top : scrollY - place.y;
  if (scrollY === place.y || Math.abs(rise) < 1) return;
  following = rise > 0 && newestWords() < innerHeight + ROOM_BELOW_PX;
  atFoot = following && isRunning() && root.scrollHeight - scrollY - innerHeight < ROOM_BELOW_PX;
  stillUntil = 0;
  rememberPlace();
}

function keepUp() {
  const isTyping = document.activeElement.matches(".fight textarea");
  const edge = isTyping ? document.activeElement.getBoundingClientRect().bottom : newestWords();
  const roomBelow = isRunning() ? ROOM_BELOW_PX : 2.5 * ROOM_BELOW_PX; // For the start of the ending.
  if (atFoot && isRunning()) scrollTo(0, root.scrollHeight);
  else scrollBy(0, Math.max(0, edge + roomBelow - innerHeight));
}

function openAtCurrentTurn() {
  const turn = currentTurn();
  if (turn && turn.getBoundingClientRect().top + scrollY > innerHeight - 1.5 * ROOM_BELOW_PX) turn.scrollIntoView();
  stillUntil = performance.now() + TIME_TO_LOOK_MS;
}

if (wasRunning) {
  history.scrollRestoration = "manual";
  if (following) openAtCurrentTurn();
}
rememberPlace();
document.fonts.ready.then(() => {
  if (following && stillUntil) openAtCurrentTurn();
  rememberPlace();
});

addEventListener("scroll", noticeScrolling, { passive: true });
document.addEventListener("htmx:wsBeforeMessage", noticeScrolling);
document.addEventListener("htmx:wsAfterMessage", () => {
  const running = isRunning();
  const hasMovedOn = !running || currentTurn() !== place.turn;
  if (hasMovedOn) stillUntil = 0;
  if (running && !wasRunning && newestWords() < innerHeight + ROOM_BELOW_PX) {
    [following, atFoot] = [true, false];
    scrollBy(0, Math.min(0, newestWords() - innerHeight / 2));
  }
  if (following && (running || wasRunning) && performance.now() > stillUntil) keepUp();
  if (running !== wasRunning) history.scrollRestoration = running ? "manual" : "auto";
  wasRunning = running;
  rememberPlace();
});
setTimeout(() => {
  if (following && isRunning()) keepUp();
  rememberPlace();
}, TIME_TO_LOOK_MS + 500);

button.addEventListener("click", () => {
  [following, atFoot] = [true, false];
  scrollBy(0, newestWords() + ROOM_BELOW_PX - innerHeight);
  rememberPlace();
});

new IntersectionObserver(([{ isIntersecting }]) => fight.classList.toggle("is-scrolled", !isIntersecting), {
  rootMargin: "-90px 0px 0px",
}).observe(document.getElementById("poster"));
