// Downloads a block of code. Loaded when its button is first pressed.

export function saveCode(button) {
  const code = button.closest(".code").querySelector("code").textContent;
  // With a type for text, a browser would add .txt to a name such as Dockerfile.
  const href = URL.createObjectURL(new Blob([code], { type: "application/octet-stream" }));
  Object.assign(document.createElement("a"), { href, download: button.value }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
