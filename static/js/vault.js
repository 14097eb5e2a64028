// Stretches vault passwords here, so that they never leave the browser. vault/crypto.py does the same without us.
// The badge asks for the password over the page, which so keeps all that has been typed and attached.
import { notify } from "./notices.js";

const encoder = new TextEncoder();

async function stretch(password, { salt, iterations }) {
  const bytes = encoder.encode(password.normalize("NFKC"));
  const key = await crypto.subtle.importKey("raw", bytes, "PBKDF2", false, ["deriveBits"]);
  const method = { name: "PBKDF2", hash: "SHA-256", salt: encoder.encode(salt), iterations: Number(iterations) };
  const bits = new Uint8Array(await crypto.subtle.deriveBits(method, key, 256));
  return Array.from(bits, (byte) => byte.toString(16).padStart(2, "0")).join("");
}

const inputsOf = (secret) => secret.dataset.replaces.split(" ").map((name) => secret.form.elements[name]);

// The server never sees the password, so its checks are made here.
function check(secrets) {
  for (const [password, repeated] of secrets.map(inputsOf)) {
    const short = [...password.value].length < password.minLength;
    password.setCustomValidity(short ? `Use at least ${password.minLength} characters.` : "");
    repeated?.setCustomValidity(repeated.value === password.value ? "" : "The two passwords differ.");
  }
}

function setUp(form, send) {
  const secrets = crypto.subtle ? [...form.querySelectorAll("[data-replaces]")] : [];
  const passwords = secrets.flatMap(inputsOf);
  const button = form.querySelector("button");
  passwords.forEach((input) => (input.required = true));
  form.querySelector("[data-unstretched]").hidden = Boolean(crypto.subtle);
  form.querySelector("[data-stretched]").hidden = !crypto.subtle;
  form.addEventListener("input", () => check(secrets));
  form.addEventListener("formdata", ({ formData }) => passwords.forEach((input) => formData.delete(input.name)));
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    check(secrets);
    if (!form.reportValidity()) return;
    button.disabled = true;
    for (const secret of secrets) secret.value = await stretch(inputsOf(secret)[0].value, form.dataset);
    send(form);
  });
  addEventListener("pagehide", () => {
    secrets.forEach((secret) => (secret.value = ""));
    form.reset();
    button.disabled = false;
  });
}

document.querySelectorAll("form[data-salt]").forEach((form) => setUp(form, () => form.submit()));

const dialog = Object.assign(document.createElement("dialog"), { className: "vault-dialog", ariaLabel: "Your vault" });
dialog.addEventListener("close", () => {
  dialog.replaceChildren();
  dialog.remove();
});

export async function ask(url, body) {
  const response = await fetch(url, { method: body ? "POST" : "GET", body, headers: { "HX-Request": "true" } }).catch(() => null);
  if (response?.status === 204) {
    dialog.close();
    htmx.trigger(document.body, "vault-changed");
    return htmx.trigger(document.body, "vault-opened");
  }
  const page = new DOMParser().parseFromString((await response?.text()) ?? "", "text/html");
  const form = page.querySelector("form[data-salt]");
  if (!form) {
    dialog.close();
    return notify(page.querySelector("main .lede, .notice p")?.textContent ?? "The vault could not be opened. Try again, or do it in another tab.");
  }
  dialog.replaceChildren(...page.querySelector("main").children);
  setUp(form, () => ask(url, new FormData(form)));
  form.querySelector("[data-cancel]").hidden = false;
  form.querySelector("[data-cancel]").onclick = () => dialog.close();
  if (!dialog.open) document.body.appendChild(dialog).showModal();
  form.querySelector("[type=password]").focus();
}
