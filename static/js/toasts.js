const area = document.getElementById("toasts");
export const words = area.dataset;

function expire(element) {
  setTimeout(() => element.remove(), element.classList.contains("bad") ? 12000 : 4000);
  element.addEventListener("click", () => element.remove());
}

export function toast(message, kind = "") {
  if (!message) return;
  const element = Object.assign(document.createElement("p"), { className: `toast ${kind}`, textContent: message });
  area.replaceChildren(element);
  // Drawers and dialogs are in the top layer, where whatever was shown last lies above.
  area.togglePopover(false);
  area.togglePopover(true);
  expire(element);
}

// A dialog with a form shows its errors beside the fields.
export function complain(message) {
  const slot = document.querySelector("dialog[open] [data-error]");
  if (slot) slot.textContent = message;
  else toast(message, "bad");
}

[...area.children].forEach(expire);
