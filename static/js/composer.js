// The box that a prompt is typed in: Enter, the draft, attachments and switches.
import { addChip, addNote, notesIn } from "./chips.js";
import * as drafts from "./drafts.js";
import { filesIn, takeFiles, waitForFiles } from "./intake.js";
import { previewPassages } from "./passages.js";

const IMAGE = /[./](png|jpe?g|webp|gif|hei[cf]|avif)$/i;
let loading; // One promise, so that files keep their order.
const uploads = () => (loading ??= import("./uploads.js"));

export function setUpComposer(form) {
  const prompt = form.elements.prompt;
  const attached = document.getElementById("attached");
  const errors = document.getElementById("composer-errors");
  const files = new WeakMap();
  const packed = new WeakMap();
  const refreshPassages = previewPassages(form);
  const track = waitForFiles(form);
  const chipsOf = (selector) => [...attached.querySelectorAll(`li:has(${selector})`)];

  function removeChip(chip) {
    URL.revokeObjectURL(chip.querySelector("img")?.src);
    chip.remove();
  }

  function attachNote(note) {
    addNote(attached, note);
    saveDraft();
    refreshPassages();
  }

  function attachFiles(all) {
    const isImage = ({ name, type }) => IMAGE.test(name) || IMAGE.test(type);
    attachImages(all.filter(isImage));
    for (const file of all) if (!isImage(file)) track(uploads().then(({ upload }) => upload(attached, file)));
  }

  function attachImages(images) {
    const { maxImages, maxMegabytes } = form.dataset;
    const refusals = new Set();
    for (const file of images) {
      if (chipsOf("img").length >= maxImages) refusals.add(`Send at most ${maxImages} images with a prompt.`);
      else if (file.size > maxMegabytes * 2 ** 20) refusals.add(`“${file.name}” is larger than ${maxMegabytes} MB.`);
      else {
        const chip = addImage(file);
        drafts.pack(file).then((image) => {
          packed.set(chip, image);
          if (!saveImages()) showError("This tab has no room to keep all these images. Send them before you reload or leave.");
        });
      }
    }
    showError([...refusals].join(" "));
  }

  function addImage(file) {
    const chip = addChip(attached, file.name);
    const onerror = ({ target }) => (target.hidden = true); // Most browsers cannot show a HEIC.
    chip.prepend(Object.assign(new Image(), { src: URL.createObjectURL(file), alt: "", onerror }));
    files.set(chip, file);
    return chip;
  }

  function showError(textContent) {
    errors.replaceChildren(Object.assign(document.createElement("p"), { className: "errorlist", textContent }));
  }

  // The tab keeps the draft. The server also keeps what a refused send held, until it is sent or discarded.

  const draftOf = (chat) => form.dataset.draft.replace(/new$/, chat);
  const imagesKey = `${form.dataset.draft}:images`;
  const keptIds = () => [...attached.querySelectorAll("[name=kept], [name=stored]")].map(({ value }) => value);
  let isOnServer = Boolean(prompt.defaultValue || keptIds().length);
  let discarding = 0;
  let unrestored = [];

  function saveDraft(key = form.dataset.draft) {
    const documents = [...filesIn(attached), ...unrestored];
    return drafts.save(key, { text: prompt.value, notes: notesIn(attached), documents, keepOnly: discarding ? keptIds() : null });
  }

  function saveImages() {
    const images = [...attached.children].map((chip) => packed.get(chip)).filter(Boolean);
    let fitting = images.length;
    while (!drafts.save(imagesKey, images.slice(0, fitting)) && fitting) fitting--;
    return fitting === images.length;
  }

  async function discardOnServer() {
    if (!isOnServer || !form.dataset.discard) return;
    const body = new URLSearchParams(keptIds().map((id) => ["kept", id]));
    body.set("csrfmiddlewaretoken", form.elements.csrfmiddlewaretoken.value);
    discarding++; // Until the server has heard, the next page must finish the job.
    saveDraft();
    const response = await fetch(form.dataset.discard, { method: "POST", body, keepalive: true, headers: { "HX-Request": "true" } }).catch(() => null);
    if (response?.status !== 204) return;
    discarding = Math.max(0, discarding - 1);
    isOnServer = keptIds().length > 0;
    saveDraft();
  }

  function restoreDraft() {
    const { text = "", notes = [], documents = [], keepOnly } = drafts.load(form.dataset.draft) ?? {};
    if (text || keepOnly) prompt.value = text;
    if (keepOnly) chipsOf("[name=kept], [name=stored]").filter((chip) => !keepOnly.includes(chip.querySelector("input").value)).forEach(removeChip);
    const onServer = chipsOf("[name=kept]").map((chip) => chip.querySelector("span").textContent);
    for (const image of drafts.load(imagesKey) ?? []) {
      if (onServer.includes(image.name)) onServer.splice(onServer.indexOf(image.name), 1);
      else packed.set(addImage(drafts.unpack(image)), image);
    }
    saveImages();
    unrestored = [...documents];
    for (const _ of documents) track(uploads().then(({ restore }) => restore(attached, unrestored.shift())));
    notes.forEach(attachNote);
    if (keepOnly) discardOnServer();
  }

  restoreDraft();
  refreshPassages();
  let sampling;
  const withSampling = () => (sampling ??= import("./sampling.js").then(({ setUpSampling }) => setUpSampling(form)));
  if (drafts.load(`${form.dataset.draft}:samples`)) withSampling();
  form.addEventListener("click", ({ target }) => target.closest("#ask-samples") && withSampling().then((toggle) => toggle()));
  let mentions;
  prompt.addEventListener("input", () => {
    if (/[@＠]/.test(prompt.value)) mentions ??= import("./mentions.js").then((module) => module.completeMentions(prompt, attached, attachNote));
    saveDraft();
    if (!prompt.value.trim()) discardOnServer();
  });

  prompt.addEventListener("keydown", (event) => {
    // Safari reports the Enter that confirms a composed word only by its key code.
    const composing = event.isComposing || event.keyCode === 229;
    if (event.key !== "Enter" || event.shiftKey || composing || event.defaultPrevented) return;
    event.preventDefault();
    if (prompt.value.trim()) form.requestSubmit();
  });

  takeFiles(form, attachFiles);
  attached.addEventListener("files", () => saveDraft());

  form.addEventListener("change", ({ target }) => {
    if (target.role === "switch" && form.dataset.settings) {
      const body = new URLSearchParams({
        csrfmiddlewaretoken: form.elements.csrfmiddlewaretoken.value,
        [target.name]: target.checked ? "on" : "off",
      });
      // The switch also goes with the next send, so a failure here loses nothing.
      fetch(form.dataset.settings, { method: "POST", body, headers: { "HX-Request": "true" } }).catch(() => {});
    }
  });

  document.addEventListener("click", ({ target }) => {
    if (target.closest("#attached [data-remove]")) {
      const chip = target.closest("li");
      removeChip(chip);
      if (chip.matches("[data-file]")) uploads().then(({ discard }) => discard(attached, chip));
      saveImages();
      discardOnServer();
    } else if (target.matches("[data-starter]")) prompt.value = target.textContent;
    else return;
    prompt.focus();
    saveDraft();
    refreshPassages();
  });

  function addImages(formData, name) {
    for (const chip of attached.children) if (files.has(chip)) formData.append(name, files.get(chip));
  }

  // Starting the arena from the new chat's page makes the chat, and what is in the composer moves into it.
  document.addEventListener("htmx:configRequest", ({ target, detail: { formData } }) => {
    if (!target.matches("[data-makes-chat]")) return;
    const entered = new FormData(form);
    for (const name of ["system_prompt", "use_notes", "use_agent"]) formData.append(`chat-${name}`, entered.getAll(name).at(-1));
    addImages(formData, "chat-images");
  });
  document.addEventListener("htmx:beforeOnLoad", ({ target, detail: { xhr } }) => {
    const chat = xhr.getResponseHeader("HX-Redirect")?.match(/^\/chats\/(.+)\/$/)?.[1];
    if (!chat || !target.matches("[data-makes-chat]")) return;
    drafts.save(imagesKey, []);
    if (saveDraft(draftOf(chat))) drafts.save(form.dataset.draft, null);
  });

  let sent;
  form.addEventListener("htmx:configRequest", ({ target, detail }) => {
    if (target !== form) return;
    sent = { text: prompt.value, chips: [...attached.children] };
    addImages(detail.formData, "images");
  });

  form.addEventListener("htmx:beforeOnLoad", ({ detail: { xhr } }) => {
    // A new chat takes the prompt with it, even by way of the vault.
    const redirect = form.dataset.settings ? "" : (xhr.getResponseHeader("HX-Redirect") ?? "");
    const lockedChat = redirect.match(/next=%2Fchats%2F(?!new)(.+?)%2F/)?.[1];
    isOnServer = xhr.status !== 204;
    if (xhr.status !== 204 && !redirect.startsWith("/chats/") && !lockedChat) return;
    if (lockedChat) saveDraft(draftOf(lockedChat));
    // Whatever was typed while the request was on its way stays.
    if (prompt.value.startsWith(sent.text)) prompt.value = prompt.value.slice(sent.text.length);
    sent.chips.forEach(removeChip);
    errors.replaceChildren();
    discarding = 0;
    saveDraft();
    saveImages();
    refreshPassages();
    const thread = document.querySelector(".thread");
    thread.scrollTop = thread.scrollHeight;
  });
}
