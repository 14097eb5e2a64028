// Shows a merge's quote in its column. The chat page loads this when one is first pressed.

export function showQuote(link) {
  const prose = document.getElementById(link.hash.slice(1));
  const answer = prose.offsetParent ? prose : prose.parentElement.querySelector(":scope > .raw");
  const range = rangeOf(link.querySelector("q").textContent, answer);
  CSS.highlights?.set("quoted", range ? new Highlight(range) : new Highlight());
  const body = answer.closest(".column-body");
  body.focus({ preventScroll: true });
  body.scrollIntoView({ block: "nearest" });
  body.scrollTop += (range ?? answer).getBoundingClientRect().top - body.getBoundingClientRect().top - body.clientHeight / 3;
}

// White space is ignored, since blocks and lines break otherwise on the page.
function rangeOf(quote, answer) {
  const places = [];
  let text = "";
  const walker = document.createTreeWalker(answer, NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) {
    for (const { 0: character, index } of walker.currentNode.data.matchAll(/\S/g)) {
      text += character;
      places.push([walker.currentNode, index]);
    }
  }
  const wanted = quote.replace(/\s/g, "");
  const start = text.indexOf(wanted);
  if (start < 0) return null;
  const range = new Range();
  const [node, index] = places[start + wanted.length - 1];
  range.setStart(...places[start]);
  range.setEnd(node, index + 1);
  return range;
}
