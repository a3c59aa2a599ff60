// Tracks the files that are attached in the composer. If one disappears, as when another tab removes or sends it,
// a notice names it.
const form = document.getElementById("composer");
const notice = document.getElementById("detached");
const detached = new Set();
// The names of the files that the page last showed, by their ids.
let known = attachedNames();

function attachedNames() {
  const all = [...form.querySelectorAll("[data-file]")];
  return new Map(all.map((chip) => [chip.dataset.file, chip.querySelector("a").textContent]));
}

function showDetached() {
  notice.hidden = !detached.size;
  notice.textContent = detached.size ? `${notice.dataset.text} ${[...detached].join(", ")}` : "";
}

export const waitingFiles = () => [...attachedNames().keys()];
export const expectRemoval = (ids) => ids.forEach((id) => known.delete(id));

export function forgetDetached() {
  detached.clear();
  showDetached();
}

form.addEventListener("htmx:beforeOnLoad", ({ target, detail }) => {
  const chip = target.closest("[data-file]");
  if (!chip || detail.requestConfig.verb !== "post" || detail.xhr.status !== 200) return;
  expectRemoval([chip.dataset.file]);
  form.addEventListener("htmx:afterSettle", () => form.dispatchEvent(new Event("file-removed")), { once: true });
});

document.addEventListener("htmx:afterSwap", () => {
  const now = attachedNames();
  for (const [id, name] of known) if (!now.has(id)) detached.add(name);
  for (const name of now.values()) detached.delete(name);
  known = now;
  showDetached();
});
