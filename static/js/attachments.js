// The files that wait in the composer. One that leaves for any reason but this page's own doing is named.
const form = document.getElementById("composer");
const notice = document.getElementById("detached");
const detached = new Set();
let known = chips();

function chips() {
  const all = [...form.querySelectorAll("[data-file]")];
  return new Map(all.map((chip) => [chip.dataset.file, chip.querySelector("a").textContent]));
}

function showDetached() {
  notice.hidden = !detached.size;
  notice.textContent = detached.size ? `${notice.dataset.text} ${[...detached].join(", ")}` : "";
}

export const waitingFiles = () => [...chips().keys()];
export const expectToLeave = (ids) => ids.forEach((id) => known.delete(id));

export function forgetDetached() {
  detached.clear();
  showDetached();
}

form.addEventListener("htmx:beforeOnLoad", ({ target, detail }) => {
  const chip = target.closest("[data-file]");
  if (!chip || detail.requestConfig.verb !== "post" || detail.xhr.status !== 200) return;
  expectToLeave([chip.dataset.file]);
  form.addEventListener("htmx:afterSettle", () => form.dispatchEvent(new Event("file-removed")), { once: true });
});

document.addEventListener("htmx:afterSwap", () => {
  const now = chips();
  for (const [id, name] of known) if (!now.has(id)) detached.add(name);
  for (const name of now.values()) detached.delete(name);
  known = now;
  showDetached();
});
