// A long chat's older exchanges: fetched as the reader nears them, and all at once to print or to find a word.

const thread = document.querySelector(".thread");
const nearby = new IntersectionObserver((entries) => entries.forEach((entry) => entry.isIntersecting && load(entry.target)), {
  root: thread,
  rootMargin: "200% 0px",
});
const loading = new WeakMap();

const gaps = () => [...thread.querySelectorAll(".unloaded")];
const exchange = (number) => document.getElementById(`exchange-${number}`);

export function watch() {
  // A socket that comes back may offer a stretch that the page has already.
  for (const gap of gaps()) exchange(gap.dataset.last) ? gap.remove() : nearby.observe(gap);
}

export async function land() {
  const number = Number(location.hash.match(/^#exchange-(\d+)$/)?.[1]);
  const gap = gaps().find(({ dataset }) => dataset.first <= number && number <= dataset.last);
  if (gap) await load(gap);
  const found = exchange(number);
  if (!found) return gap?.scrollIntoView();
  found.scrollIntoView();
  found.tabIndex = -1;
  found.focus({ preventScroll: true });
}

// If it fails, its link stays, and it is tried again when the reader next comes near.
function load(gap) {
  if (!loading.has(gap)) {
    const html = fetch(gap.dataset.url, { headers: { "HX-Request": "true" }, redirect: "error" }).then((response) => response.ok && response.text());
    loading.set(gap, html.then((text) => fill(gap, text), () => {}).finally(() => loading.delete(gap)));
  }
  return loading.get(gap);
}

function fill(gap, html) {
  const fresh = [...Object.assign(document.createElement("template"), { innerHTML: html }).content.querySelectorAll(".exchange")];
  if (!fresh.length || !gap.isConnected) return;
  const [view, place, below] = [thread.getBoundingClientRect(), gap.getBoundingClientRect(), gap.nextElementSibling];
  const belowWasAt = below?.getBoundingClientRect().top;
  nearby.unobserve(gap);
  gap.replaceWith(...fresh.filter(({ id }) => !document.getElementById(id)));
  // What the reader is looking at stays where it is. Safari does not see to that itself.
  const moved = below && place.top < view.top && place.bottom < view.bottom ? below.getBoundingClientRect().top - belowWasAt : 0;
  if (Math.abs(moved) >= 1) thread.scrollTop += moved;
}

addEventListener("keydown", ({ key, ctrlKey, metaKey }) => key === "f" && (ctrlKey || metaKey) && gaps().forEach(load));

// The browser lays out the paper as soon as this returns, so it cannot wait for a fetch.
addEventListener("beforeprint", () => {
  for (const gap of gaps()) {
    const request = new XMLHttpRequest();
    request.open("GET", gap.dataset.url, false);
    request.setRequestHeader("HX-Request", "true");
    request.send();
    if (request.status === 200) fill(gap, request.responseText);
  }
});
