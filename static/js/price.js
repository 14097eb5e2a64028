// The box that asks for a model's price. It saves by itself, so whatever is typed around it stays.

const boxes = () => [...document.querySelectorAll(".price-box")];
const inputsOf = (box) => [...box.querySelectorAll("input")];

async function save(box) {
  const body = new URLSearchParams(inputsOf(box).map(({ name, value }) => [name, value]));
  body.set("csrfmiddlewaretoken", document.querySelector("[name=csrfmiddlewaretoken]").value);
  const response = await fetch(box.dataset.url, { method: "POST", body, headers: { "HX-Request": "true" } }).catch(() => null);
  const isSaved = response?.status === 204;
  const alert = box.querySelector("[role=alert]");
  if (response?.status === 400) alert.innerHTML = await response.text();
  else if (!isSaved) alert.textContent = "The price could not be saved. Try again.";
  else boxes().filter((each) => each.dataset.url === box.dataset.url).forEach(close);
  return isSaved;
}

function close(box) {
  const saved = Object.assign(document.createElement("p"), { className: "help", role: "status" });
  saved.textContent = "The price is saved. You can go on.";
  box.replaceWith(saved);
  saved.closest(".field")?.querySelector(":scope > .errorlist")?.remove();
  const notice = saved.closest(".notice");
  if (notice && !notice.querySelector(".price-box")) {
    notice.replaceChildren(saved);
    notice.className = "notice success";
    document.querySelector("#composer textarea")?.focus();
  }
  (saved.isConnected ? saved : document.body).dispatchEvent(new Event("priced", { bubbles: true }));
}

// The form around a box would take these for its own, and draw itself again.
function own(type, handle = () => {}) {
  const listener = (event) => {
    const box = event.target.closest?.(".price-box");
    if (!box) return;
    event.stopPropagation();
    handle(box, event);
  };
  document.addEventListener(type, listener, { capture: true });
}

own("input");
own("change");
own("click", (box, { target }) => {
  if (target.matches("[data-free]")) inputsOf(box).forEach((input) => (input.value = "0"));
  if (target.matches("button")) save(box);
});
own("keydown", (box, event) => {
  if (event.key !== "Enter" || !event.target.matches("input")) return;
  event.preventDefault();
  save(box);
});

// A price that is typed but not yet saved goes ahead of whatever is sent.
document.addEventListener(
  "submit",
  async (event) => {
    const form = event.target;
    const typed = () => boxes().find((box) => inputsOf(box).every(({ value }) => value));
    if (!typed()) return;
    event.preventDefault();
    event.stopPropagation();
    while (typed()) if (!(await save(typed()))) return;
    form.requestSubmit(event.submitter?.isConnected ? event.submitter : null);
  },
  { capture: true },
);
