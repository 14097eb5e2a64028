// Hands a socket's messages to htmx no faster than the browser can draw them. Text that has waited goes as one.
htmx.createWebSocket = (url) => {
  const TEXT = /^<!--\d+--><\w+ hx-swap-oob="\w+:#[trwf][0-9a-f]+"/;
  const ADDED = /^<p hx-swap-oob="(?:type|beforeend):/;
  const socket = new WebSocket(url);
  const waiting = [];
  let timer;

  function joined(messages) {
    const swaps = [];
    const latest = {}; // By target.
    for (const swap of messages.flatMap((each) => each.split(/(?=<\w+ hx-swap-oob=")/).slice(1))) {
      const target = swap.match(/#\w+/)[0];
      if (ADDED.test(swap) && ADDED.test(swaps[latest[target]])) {
        swaps[latest[target]] = swaps[latest[target]].slice(0, -"</p>".length) + swap.slice(swap.indexOf(">") + 1);
      } else latest[target] = swaps.push(swap) - 1;
    }
    return messages.at(-1).match(/<!--\d+-->/) + swaps.join("");
  }

  function deliver() {
    timer = clearTimeout(timer);
    if (!waiting.length) return;
    const began = performance.now();
    const texts = waiting.findIndex((message) => !TEXT.test(message));
    const data = texts ? joined(waiting.splice(0, texts < 0 ? Infinity : texts)) : waiting.shift();
    socket.dispatchEvent(Object.assign(new MessageEvent("message", { data }), { isDue: true }));
    timer = setTimeout(deliver, Math.max(15, 2 * (performance.now() - began))); // The rest is for typing.
  }

  function deliverAll() {
    while (waiting.length) deliver();
  }

  socket.addEventListener("message", (event) => {
    if (event.isDue) return;
    event.stopImmediatePropagation();
    waiting.push(event.data);
    if (document.hidden) deliverAll(); // Its timers may not run.
    else if (!timer) deliver();
  });
  socket.addEventListener("close", deliverAll);
  return socket;
};
