import { toast, words } from "./toasts.js";

export function addCopyButtons(root) {
  const button = document.getElementById("copy-code").content;
  for (const block of root.querySelectorAll(".code:not(:has(button))")) block.append(button.cloneNode(true));
}

async function copy(text, button) {
  if (navigator.clipboard) return navigator.clipboard.writeText(text);
  // Plain HTTP on a local network has no Clipboard API.
  const field = Object.assign(document.createElement("textarea"), { value: text, className: "unseen" });
  button.after(field);
  field.select();
  document.execCommand("copy");
  field.remove();
  button.focus();
}

document.addEventListener("click", async ({ target }) => {
  const button = target.closest("[data-copy]");
  if (!button) return;
  await copy(button.dataset.copy || button.closest(".code").querySelector("pre").textContent, button);
  toast(words.copied);
});

document.addEventListener("htmx:afterSwap", () => addCopyButtons(document));
addCopyButtons(document);
