// The box that a prompt is typed in: Enter, the draft, images and switches.
import { completeMentions } from "./mentions.js";
import { previewPassages } from "./passages.js";

export function setUpComposer(form) {
  const prompt = form.elements.prompt;
  const attached = document.getElementById("attached");
  const errors = document.getElementById("composer-errors");
  const files = new WeakMap();
  const refreshPassages = previewPassages(form);
  const chipsOf = (selector) => [...attached.querySelectorAll(`li:has(${selector})`)];

  function addChip(label) {
    const chip = document.getElementById("chip").content.firstElementChild.cloneNode(true);
    chip.querySelector("span").textContent = label;
    chip.querySelector("button").ariaLabel = `Remove ${label}`;
    return attached.appendChild(chip);
  }

  function removeChip(chip) {
    URL.revokeObjectURL(chip.querySelector("img")?.src);
    chip.remove();
  }

  function attachNote({ id, title }) {
    if (attached.querySelector(`[value="${CSS.escape(id)}"]`)) return;
    const input = Object.assign(document.createElement("input"), { type: "hidden", name: "notes", value: id, title });
    addChip(`@${title}`).append(input);
    saveDraft();
    refreshPassages();
  }

  function attachImages(images) {
    const { maxImages, maxMegabytes } = form.dataset;
    const refusals = new Set();
    for (const file of images) {
      if (chipsOf("img").length >= maxImages) refusals.add(`Send at most ${maxImages} images with a prompt.`);
      else if (file.size > maxMegabytes * 2 ** 20) refusals.add(`“${file.name}” is larger than ${maxMegabytes} MB.`);
      else {
        const chip = addChip(file.name);
        chip.prepend(Object.assign(new Image(), { src: URL.createObjectURL(file), alt: "" }));
        files.set(chip, file);
      }
    }
    const textContent = [...refusals].join(" ");
    errors.replaceChildren(Object.assign(document.createElement("p"), { className: "errorlist", textContent }));
  }

  // The draft lives in this tab only, so that it is not left behind on a shared computer.

  const draftOf = (chat) => form.dataset.draft.replace(/new$/, chat);

  function saveDraft(key = form.dataset.draft) {
    const notes = [...attached.querySelectorAll("[name=notes]")].map(({ value, title }) => ({ id: value, title }));
    try {
      sessionStorage.setItem(key, JSON.stringify({ text: prompt.value, notes }));
      return true;
    } catch {
      return false; // Storage is full or switched off; typing goes on regardless.
    }
  }

  function restoreDraft() {
    try {
      const { text, notes } = JSON.parse(sessionStorage.getItem(form.dataset.draft));
      if (text) prompt.value = text;
      notes.forEach(attachNote);
    } catch {
      // There is none.
    }
  }

  restoreDraft();
  refreshPassages();
  completeMentions(prompt, form.dataset.mentions, attachNote);
  prompt.addEventListener("input", () => saveDraft());

  prompt.addEventListener("keydown", (event) => {
    // Safari reports the Enter that confirms a composed word only by its key code.
    const composing = event.isComposing || event.keyCode === 229;
    if (event.key !== "Enter" || event.shiftKey || composing || event.defaultPrevented) return;
    event.preventDefault();
    if (prompt.value.trim()) form.requestSubmit();
  });

  prompt.addEventListener("paste", (event) => {
    // Office programs put a picture of the copied text beside the text itself.
    if (!event.clipboardData.files.length || event.clipboardData.types.includes("text/plain")) return;
    event.preventDefault();
    attachImages(event.clipboardData.files);
  });
  addEventListener("dragover", (event) => event.dataTransfer.types.includes("Files") && event.preventDefault());
  addEventListener("drop", (event) => {
    if (!event.dataTransfer.files.length) return;
    event.preventDefault();
    attachImages(event.dataTransfer.files);
  });

  form.addEventListener("change", ({ target }) => {
    if (target.type === "file") {
      attachImages([...target.files]);
      target.value = "";
    } else if (target.role === "switch" && form.dataset.settings) {
      const body = new URLSearchParams({
        csrfmiddlewaretoken: form.elements.csrfmiddlewaretoken.value,
        [target.name]: target.checked ? "on" : "off",
      });
      // The switch also goes with the next send, so a failure here loses nothing.
      fetch(form.dataset.settings, { method: "POST", body, headers: { "HX-Request": "true" } }).catch(() => {});
    }
  });

  document.addEventListener("click", ({ target }) => {
    if (target.closest("[data-remove]")) removeChip(target.closest("li"));
    else if (target.matches("[data-starter]")) prompt.value = target.textContent;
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
    if (saveDraft(draftOf(chat))) sessionStorage.removeItem(form.dataset.draft);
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
    if (xhr.status !== 204 && !redirect.startsWith("/chats/") && !lockedChat) return;
    if (lockedChat) saveDraft(draftOf(lockedChat));
    // Whatever was typed while the request was on its way stays.
    if (prompt.value.startsWith(sent.text)) prompt.value = prompt.value.slice(sent.text.length);
    sent.chips.forEach(removeChip);
    errors.replaceChildren();
    saveDraft();
    refreshPassages();
    const thread = document.querySelector(".thread");
    thread.scrollTop = thread.scrollHeight;
  });
}
