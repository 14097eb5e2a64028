// Sends an import with a progress bar, and warns before an upload or an unsaved note is left behind.

let hasUnsavedWork = false;
addEventListener("beforeunload", (event) => hasUnsavedWork && event.preventDefault());

const editor = document.getElementById("note-form");
editor?.addEventListener("input", () => (hasUnsavedWork = true));
editor?.addEventListener("submit", () => (hasUnsavedWork = false));
editor?.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) editor.requestSubmit();
});

const importer = document.getElementById("import-form");
importer?.addEventListener("submit", (event) => {
  event.preventDefault();
  const files = chosenFiles();
  const size = files.reduce((sum, { content }) => sum + content.size, 0);
  if (!files.length) return show("Choose at least one file, or a folder that has some.");
  if (size > Number(importer.dataset.largest)) return show("That is more than one import takes. Send it in parts, or choose the folder instead of its zip: pictures then stay behind.");
  send(files);
});

// A vault's pictures and its .git folder can be most of its size, so only their names are sent.
function chosenFiles() {
  const suffixes = document.getElementById("files").accept.split(",");
  const hiddenFolders = new Set();
  return [...importer.querySelectorAll("[type=file]")]
    .flatMap((input) => [...input.files])
    .flatMap((file) => {
      const path = file.webkitRelativePath || file.name;
      const hidden = path.match(/^(.*?\/)??\.[^/]*/)?.[0];
      if (hiddenFolders.has(hidden)) return [];
      if (hidden) hiddenFolders.add(hidden);
      const isRead = !hidden && suffixes.some((suffix) => path.toLowerCase().endsWith(suffix));
      return [{ path, content: isRead ? file : new Blob() }];
    });
}

function send(files) {
  const data = new FormData();
  for (const { name, value } of importer.querySelectorAll("[type=hidden]")) data.append(name, value);
  for (const { path, content } of files) data.append("files", content, path);
  const request = new XMLHttpRequest();
  request.upload.onprogress = ({ loaded, total }) => (importer.querySelector("progress").value = loaded / total);
  request.onloadend = () => {
    if (request.status === 200) {
      show("");
      location.assign(request.responseURL);
    } else {
      const refusal = [400, 409].includes(request.status) && request.response?.querySelector("main .lede");
      show(refusal?.textContent || "The upload did not arrive. Your files are still chosen: try again, or send fewer.");
    }
  };
  request.responseType = "document";
  request.open("POST", importer.action);
  request.send(data);
  show("", { sending: true });
}

function show(error, { sending = false } = {}) {
  hasUnsavedWork = sending;
  document.getElementById("import-error").textContent = error;
  document.getElementById("sending").hidden = !sending;
  importer.querySelector("button").disabled = sending;
}
