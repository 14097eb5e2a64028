// The chips of what is attached to a prompt.

export function addChip(list, label) {
  const chip = document.getElementById("chip").content.firstElementChild.cloneNode(true);
  chip.querySelector("span").textContent = label;
  chip.querySelector("button").ariaLabel = `Remove ${label}`;
  return list.appendChild(chip);
}

// The hint tells apart notes with one title.
export function addNote(list, { id, title, hint = "" }) {
  if (list.querySelector(`[value="${CSS.escape(id)}"]`)) return;
  const input = Object.assign(document.createElement("input"), { type: "hidden", name: "notes", value: id });
  Object.assign(input.dataset, { id, title, hint });
  addChip(list, hint ? `@${title} · ${hint}` : `@${title}`).append(input);
}

export const notesIn = (list) => [...list.querySelectorAll("[name=notes]")].map(({ dataset }) => ({ ...dataset }));
