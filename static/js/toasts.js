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
  expire(element);
}

// A modal dialog hides the page's toasts, so it shows its own errors.
export function complain(message) {
  const slot = document.querySelector("dialog[open] [data-error]");
  if (slot) slot.textContent = message;
  else toast(message, "bad");
}

[...area.children].forEach(expire);
