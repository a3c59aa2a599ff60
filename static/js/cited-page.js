// Scrolls to the mark on a page's picture, and shows a citation's passage while it is pointed at or focused.
const DELAY_MS = 250;
const MARGIN = 8;

function showMark(host) {
  const mark = host?.querySelector(".page-marks .key") ?? host?.querySelector(".page-marks rect");
  mark?.scrollIntoView({ block: "center", inline: "center" });
}
// The picture and its marks arrive separately, and either can be the later one.
for (const name of ["load", "change", "htmx:afterSettle"]) {
  document.addEventListener(name, ({ target }) => {
    if (target.matches?.(".page-picture *, .enlarge")) showMark(target.closest(".preview-host"));
  }, true);
}

const words = Object.assign(document.createElement("div"), { id: "cited-words", popover: "manual", role: "tooltip" });
document.body.append(words);
let pointedAt, timer;

async function showWords(link) {
  const response = await fetch(`${link.href}&part=excerpt`, { redirect: "manual" }).catch(() => null);
  const html = response?.status === 200 && await response.text();
  if (!html || pointedAt !== link) return;
  words.innerHTML = html;
  link.setAttribute("aria-describedby", words.id);
  words.showPopover();
  const { left, top, bottom } = link.getBoundingClientRect();
  words.style.left = `${Math.max(Math.min(left, innerWidth - words.offsetWidth - MARGIN), MARGIN)}px`;
  words.style.top = `${top > words.offsetHeight ? top - words.offsetHeight : bottom}px`;
}

function pointAt(link) {
  if (link === pointedAt) return;
  pointedAt?.removeAttribute("aria-describedby");
  pointedAt = link;
  clearTimeout(timer);
  words.hidePopover();
  if (link) timer = setTimeout(showWords, DELAY_MS, link);
}

for (const name of ["mouseover", "focusin"]) {
  document.addEventListener(name, ({ target }) => {
    if (!words.contains(target)) pointAt(target.closest?.("a.citation[href*='length=']"));
  });
}
document.addEventListener("click", ({ target }) => words.contains(target) || pointAt(null));
document.addEventListener("keydown", ({ key }) => key === "Escape" && pointAt(null));
