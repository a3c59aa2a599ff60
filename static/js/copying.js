// Copy buttons, and copying a selection that holds formulas.
import { toast, toastConfig } from "./toasts.js";

export function addCopyButtons(root) {
  const button = document.getElementById("copy-code").content;
  for (const block of root.querySelectorAll(".code:not(:has(button))")) block.append(button.cloneNode(true));
}

async function copy(text, button) {
  if (navigator.clipboard) return await navigator.clipboard.writeText(text);
  // Plain HTTP on a local network has no Clipboard API.
  const field = Object.assign(document.createElement("textarea"), { value: text, className: "visually-hidden" });
  button.after(field);
  field.select();
  document.execCommand("copy");
  field.remove();
  button.focus();
}

document.addEventListener("click", async ({ target }) => {
  const button = target.closest("[data-copy], [data-copy-link]");
  if (!button) return;
  const link = button.dataset.copyLink && new URL(button.dataset.copyLink, location).href;
  await copy(link || button.dataset.copy || button.closest(".code").querySelector("pre").textContent, button);
  toast(toastConfig.copied);
});

// The browser would copy a formula as its bare symbols, one on each line. Copy its LaTeX source instead.
document.addEventListener("copy", (event) => {
  const selection = getSelection();
  if (selection.isCollapsed || event.target.closest?.("input, textarea")) return;
  const range = selection.getRangeAt(0);
  const isSelected = (formula) => range.intersectsNode(formula.firstChild);
  const formulas = [...document.querySelectorAll(".formula")].filter(isSelected);
  if (!formulas.length) return;
  if (formulas[0].contains(range.startContainer)) range.setStartBefore(formulas[0]);
  if (formulas.at(-1).contains(range.endContainer)) range.setEndAfter(formulas.at(-1));

  const typeset = formulas.map((formula) => formula.firstChild);
  for (const formula of formulas) formula.replaceChildren(formula.dataset.source);
  const copied = document.createElement("div");
  copied.append(range.cloneContents());
  event.clipboardData.setData("text/plain", selection.toString());
  event.clipboardData.setData("text/html", copied.innerHTML);
  formulas.forEach((formula, index) => formula.replaceChildren(typeset[index]));
  event.preventDefault();
});

document.addEventListener("htmx:afterSwap", () => addCopyButtons(document));
addCopyButtons(document);
