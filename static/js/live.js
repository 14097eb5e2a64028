// The swap styles that a room's socket uses, and what a reader needs around them.
//
//   morph            make the element with this id like this one
//   upsert:#parent   the same, or append it to the parent if it is new
//   add:#parent      append it if it is new, and otherwise leave the page's own alone
//   blocks:#reply    keep the reply's first data-keep blocks, and make the rest these
//   type:#reply      add this text to the end of the reply
(() => {
  const ACK_MS = 1000;
  const LEAVING_MS = 10_000;
  const NEAR_BOTTOM_PX = 48;
  const TEXT_HOLDERS = "p, ul, ol, li, blockquote, h3, h4, h5, h6, pre, pre > code, .code, .table, table, tbody, tr, td";
  const TO_A_REPLY = /<(p|div) hx-swap-oob="\w+:#([trwf][0-9a-f]+)"/g;

  const isLive = (node) => node?.hasAttribute?.("data-live");

  let longCode; // Loaded with the first code.

  const morphing = {
    restoreFocus: false,
    callbacks: {
      beforeNodeMorphed(old, fresh) {
        if (old.nodeType === Node.TEXT_NODE && fresh.data?.startsWith(old.data)) {
          old.appendData(fresh.data.slice(old.length)); // Replacing it would drop a selection.
          return false;
        }
        if (old.nodeType === Node.TEXT_NODE && fresh.data && old.data.startsWith(fresh.data)) {
          old.deleteData(fresh.length, old.length);
          return false;
        }
        if (longCode?.isColouredAlready(old, fresh)) return false;
        return !(isLive(old) && isLive(fresh)); // The frames are ahead of the database.
      },
      // An open panel, a tick for a command, a hold (presses.js) and the focus's place (focus.js) are the page's own.
      beforeAttributeUpdated: (name, element) =>
        name !== "open" &&
        name !== "aria-disabled" &&
        !(name === "checked" && element.form?.id === "commands") &&
        !(name === "tabindex" && element === document.activeElement),
    },
  };

  function morph(old, fresh) {
    Idiomorph.morph(old, fresh, morphing);
  }

  // Typed text joins the text before it, so that the next rendering finds the same node and only extends it.
  function settleTyped(reply) {
    for (const typed of reply.querySelectorAll("span.typed")) {
      const parent = typed.parentNode;
      typed.replaceWith(...typed.childNodes);
      parent.normalize();
    }
  }

  const swaps = {
    morph: (target, fragment) => morph(target, fragment.firstElementChild),
    upsert(parent, fragment) {
      const fresh = fragment.firstElementChild;
      const old = document.getElementById(fresh.id);
      if (old) morph(old, fresh);
      else parent.append(fresh);
    },
    add: (parent, fragment) => document.getElementById(fragment.firstElementChild.id) ?? parent.append(fragment),
    blocks(reply, source) {
      settleTyped(reply);
      const old = [...reply.children].slice(Number(source.dataset.keep));
      const fresh = [...source.children];
      fresh.forEach((block, index) => (old[index] ? morph(old[index], block) : reply.append(block)));
      old.slice(fresh.length).forEach((block) => block.remove());
      // The parser drops trailing space, and the next word typed would run into the last.
      if (source.dataset.space) type(reply, source.dataset.space);
    },
    type: (reply, source) => source.textContent && type(reply, source.textContent),
  };

  function type(reply, text) {
    let end = reply.lastElementChild ?? reply.appendChild(document.createElement("p"));
    while (end.lastElementChild?.matches(TEXT_HOLDERS)) end = end.lastElementChild;
    if (end.lastChild?.nodeType === Node.TEXT_NODE && end.matches("p") && !text.includes("\n")) {
      return end.lastChild.appendData(text);
    }
    if (!end.lastChild?.classList?.contains("typed")) {
      if (end.matches("pre > code")) text = text.replace(/^\n/, end.textContent.endsWith("\n") ? "" : "\n");
      end.append(Object.assign(document.createElement("span"), { className: "typed" }));
      end.lastChild.append("");
    }
    end.lastChild.firstChild.appendData(text);
    if (end.matches("pre > code")) longCode?.gatherTyped(end);
  }

  htmx.defineExtension("live", {
    isInlineSwap: (style) => ["morph", "upsert", "add"].includes(style),
    // The state can overtake the frames, which must then leave the finished reply alone.
    transformResponse(html) {
      html = html.replace(TO_A_REPLY, (swap, tag, id) => (isLive(document.getElementById(id)) ? swap : `<${tag} hx-swap-oob="none:body"`));
      if (!longCode && html.includes("<pre")) import("./long-code.js").then((module) => (longCode = module));
      return longCode?.withPlainCode(html) ?? html;
    },
    handleSwap(style, target, fragment) {
      if (!Object.hasOwn(swaps, style)) return false;
      swaps[style](target, fragment);
      return true;
    },
  });
  htmx.config.wsReconnectDelay = (attempt) => Math.min(500 * 2 ** attempt, 4000) * (0.5 + Math.random() / 2);

  // Acknowledgements

  let socket, received, ackTimer;

  function acknowledge() {
    ackTimer = null;
    if (received) socket.send(JSON.stringify({ ack: received }));
  }

  document.addEventListener("htmx:wsOpen", ({ detail }) => {
    [socket, received] = [detail.socketWrapper, 0];
    document.getElementById("offline").hidden = true;
  });
  // Deleting closes the socket too, and a reload would cancel the page that the form is leading to.
  let submittedAt = -Infinity;
  addEventListener("submit", (event) => !event.defaultPrevented && (submittedAt = performance.now()));
  document.addEventListener("htmx:wsClose", ({ detail: { event } }) => {
    if (performance.now() - submittedAt < LEAVING_MS) return;
    // htmx reconnects after a broken connection, but not when the server has closed the socket.
    if (event.code === 4403 || event.code === 4408) location.reload();
    else if (event.code !== 1001) document.getElementById("offline").hidden = false;
  });
  const resync = () => socket?.send(JSON.stringify({ resync: true }));
  document.addEventListener("visibilitychange", () => document.hidden || resync());
  document.addEventListener("vault-opened", resync);

  // Text follows the stream only while the reader is at the bottom. A fight's page has follow.js.

  let following = [];

  const scrollers = () => [...document.querySelectorAll("[data-follow]")];
  const atBottom = (box) => box.scrollHeight - box.scrollTop - box.clientHeight < NEAR_BOTTOM_PX;
  const toBottom = (box) => (box.scrollTop = box.scrollHeight);

  let scrolledUpAt = -Infinity;
  addEventListener("wheel", ({ deltaY }) => deltaY < 0 && (scrolledUpAt = performance.now()), { passive: true });
  addEventListener("touchmove", () => (scrolledUpAt = performance.now()), { passive: true });

  document.addEventListener("htmx:wsBeforeMessage", ({ detail }) => {
    received = Number(detail.message.match(/^<!--(\d+)-->/)[1]);
    ackTimer ??= setTimeout(acknowledge, ACK_MS);
    // A gentle scroll takes a moment to leave the bottom, and must not be pulled back meanwhile.
    following = performance.now() - scrolledUpAt < 400 ? [] : scrollers().filter(atBottom);
  });
  document.addEventListener("htmx:wsAfterMessage", ({ detail }) => {
    following.forEach(toBottom);
    if (/hx-swap-oob="(morph|upsert)/.test(detail.message)) stateChanged();
  });
  scrollers().forEach(toBottom);

  // Finished replies are announced to screen readers; tokens are not.

  const announced = new WeakSet(document.querySelectorAll("[data-announce]"));
  let clockZero;

  function stateChanged() {
    const finished = [...document.querySelectorAll("[data-announce]")].filter((reply) => !announced.has(reply));
    finished.forEach((reply) => announced.add(reply));
    if (finished.length) {
      document.getElementById("announcer").textContent = finished.map((reply) => reply.dataset.announce).join(". ");
    }
    if (document.querySelector("[data-vault-changed]")) htmx.trigger(document.body, "vault-changed");
    clockZero = Date.now() - 1000 * document.querySelector("[data-clock]")?.dataset.clock;
  }
  stateChanged();

  setInterval(() => {
    const clock = document.querySelector("[data-clock]");
    if (!clock || !document.getElementById("offline").hidden) return;
    const seconds = Math.min(Math.floor((Date.now() - clockZero) / 1000), clock.dataset.clockLimit);
    clock.textContent = `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
  }, 500);
})();
