// Uploads a file as soon as it is picked, and shows in its chip how far it has got. A list of chips is
// told of each change by a `files` event. The page includes `files/picker.html#pending`.

const POLL_MS = 700;
const template = document.getElementById("file-chip");
const address = (path) => template.dataset.base.replace(/new\/$/, path);
const headersOf = (list) => ({ "HX-Request": "true", "X-CSRFToken": list.closest("form").elements.csrfmiddlewaretoken.value });
const announce = (list) => list.dispatchEvent(new Event("files", { bubbles: true }));
const parsed = (html) => Object.assign(document.createElement("template"), { innerHTML: html }).content;
const requests = new WeakMap();

// Both resolve to whether the file is ready.
export function upload(list, file) {
  const chip = addChip(list, { name: file.name, ticket: newTicket() });
  const megabytes = template.dataset.maxBytes / 2 ** 20;
  if (file.size > template.dataset.maxBytes) return fail(chip, `It is larger than ${megabytes} MB. Split it, or send the part that matters.`);
  const body = new FormData();
  body.set("file", file);
  body.set("ticket", chip.dataset.ticket);
  const request = new XMLHttpRequest();
  requests.set(chip, request);
  request.open("POST", template.dataset.base);
  for (const header of Object.entries(headersOf(list))) request.setRequestHeader(...header);
  request.upload.onprogress = ({ loaded, total }) => show(chip, "Uploading", loaded, total);
  request.upload.onload = () => watch(chip, request);
  show(chip, "Uploading");
  request.send(body);
  return new Promise((resolve) => {
    request.onloadend = () => {
      const answer = parsed(request.responseText);
      const refusal = request.status === 413 ? "It is larger than this site takes." : answer.querySelector(".notice p")?.textContent;
      if (request.status === 200 && answer.querySelector("[data-file]")) resolve(finish(chip, answer));
      else resolve(fail(chip, refusal ?? "It could not be uploaded. Check that you are online and signed in, and attach it again."));
    };
  });
}

// `saved` is the dataset of a chip on an earlier page.
export async function restore(list, saved) {
  if (saved.file && list.querySelector(`[data-file="${CSS.escape(saved.file)}"]`)) return true;
  const chip = addChip(list, saved);
  const { file_id, refusal } = saved.file ? { file_id: saved.file } : await watch(chip);
  const response = file_id && (await fetch(address(`${file_id}/chip/`), { redirect: "error" }).catch(() => null));
  if (response?.ok) return finish(chip, parsed(await response.text()));
  return fail(chip, refusal || "It is no longer here. Attach it again.");
}

// For a chip that the user removes.
export function discard(list, chip) {
  requests.get(chip)?.abort();
  if (!chip.dataset.file) return;
  fetch(address(`${chip.dataset.file}/discard/`), { method: "POST", headers: headersOf(list), keepalive: true }).catch(() => {});
}

function newTicket() {
  // Plain HTTP off localhost has no randomUUID.
  return "00000000-0000-0000-0000-000000000000".replace(/0/g, () => (crypto.getRandomValues(new Uint8Array(1))[0] % 16).toString(16));
}

function addChip(list, dataset) {
  const chip = template.content.firstElementChild.cloneNode(true);
  Object.assign(chip.dataset, dataset);
  chip.querySelector("bdi").textContent = dataset.name;
  chip.querySelector("button").ariaLabel = `Remove ${dataset.name}`;
  list.append(chip);
  announce(list);
  return chip;
}

function show(chip, words, done, total) {
  const [status, bar] = chip.querySelectorAll("small, progress");
  if (status.textContent !== words) status.textContent = words;
  if (total) bar.value = done / total;
  else bar.removeAttribute("value");
}

// Until the reading has ended, or the request has its answer.
async function watch(chip, request) {
  show(chip, "Reading");
  while (true) {
    await new Promise((resolve) => setTimeout(resolve, POLL_MS));
    if (!chip.isConnected || !chip.dataset.ticket) return {};
    const response = await fetch(address(`progress/${chip.dataset.ticket}/`), { redirect: "error" }).catch(() => null);
    const progress = response?.ok ? await response.json() : {};
    if (progress.file_id || progress.refusal || !(request || "done" in progress)) return progress;
    if (chip.dataset.ticket) show(chip, "Reading", progress.done, progress.total);
  }
}

function finish(chip, answer) {
  const list = chip.parentElement;
  if (!list) return false;
  const hadFocus = chip.contains(document.activeElement);
  const ready = answer.querySelector("[data-file]");
  chip.replaceWith(ready);
  if (hadFocus) ready.querySelector("button").focus();
  announce(list);
  return true;
}

function fail(chip, reason) {
  for (const name of ["data-file", "data-ticket", "aria-busy"]) chip.removeAttribute(name);
  chip.classList.add("refused");
  chip.querySelector("progress").remove();
  chip.querySelector("small").textContent = reason.replace(`“${chip.dataset.name}” was not attached. `, "");
  if (chip.parentElement) announce(chip.parentElement);
  return false;
}
