// Short messages at the top of the page, some with an Undo button.
const area = document.getElementById("toasts");
export const toastConfig = area.dataset;

const UNDO_MS = 20000;

function offerUndo(element) {
  const button = Object.assign(document.createElement("button"), { type: "button", textContent: toastConfig.undo });
  button.setAttribute("hx-post", element.dataset.undo);
  button.setAttribute("hx-swap", "none");
  element.append(button);
  htmx.process(button);
}

function present(element) {
  if (element.dataset.undo) offerUndo(element);
  else element.addEventListener("click", () => element.remove());
  const lifetimeMs = element.dataset.undo ? UNDO_MS : element.classList.contains("bad") ? 12000 : 4000;
  setTimeout(() => element.remove(), lifetimeMs);
}

export function toast(message, kind = "", undo = "") {
  if (!message) return;
  const element = Object.assign(document.createElement("p"), { className: `toast ${kind}`, textContent: message });
  element.dataset.undo = undo;
  area.replaceChildren(element);
  // Drawers and dialogs are in the top layer, where the last one shown lies on top. Reopening puts this there.
  area.togglePopover(false);
  area.togglePopover(true);
  present(element);
}

// A dialog with a form shows its errors beside the fields.
export function showError(message) {
  const slot = document.querySelector("dialog[open] [data-error]");
  if (slot) slot.textContent = message;
  else toast(message, "bad");
}

[...area.children].forEach(present);
