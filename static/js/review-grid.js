// A review's grid: the arrow keys, the mark on the open cell, and updates that leave unchanged cells alone.
const STEPS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };
const preview = document.getElementById("preview");
let openedId;

document.addEventListener("keydown", (event) => {
  const cell = event.target.closest("#review-rows :is(th, td)");
  if (!cell || !(event.key in STEPS) || event.altKey || event.metaKey) return;
  event.preventDefault();
  const [down, right] = STEPS[event.key];
  const row = cell.closest("tbody").rows[cell.parentElement.sectionRowIndex + down];
  row?.cells[cell.cellIndex + right]?.querySelector("a").focus();
});

function markOpenCell() {
  document.querySelector("#review-rows [aria-current]")?.removeAttribute("aria-current");
  document.getElementById(openedId)?.parentElement.setAttribute("aria-current", "true");
}

document.addEventListener("click", ({ target }) => {
  openedId = target.closest("#review-rows a")?.id ?? openedId;
  markOpenCell();
});

preview.addEventListener("close", () => {
  document.getElementById(openedId)?.focus();
  openedId = undefined;
  markOpenCell();
});

// Replacing all rows would swallow a click that is under way, and drop the focus.
document.addEventListener("htmx:oobBeforeSwap", ({ detail }) => {
  if (detail.target.id !== "review-rows") return;
  const fresh = detail.fragment.querySelector("tbody") ?? detail.fragment;
  const linksOf = (body) => [...body.querySelectorAll("a")];
  const [shown, next] = [linksOf(detail.target), linksOf(fresh)];
  const openIn = (links) => links.find((link) => link.id === openedId)?.innerHTML;
  // A correction that the user has begun to type stays.
  if (openIn(shown) !== openIn(next) && !document.getElementById("cell-value")?.value) {
    document.getElementById("cell")?.dispatchEvent(new Event("cell-answered"));
  }
  if (!shown.length || shown.map((link) => link.id).join() !== next.map((link) => link.id).join()) return;
  detail.shouldSwap = false;
  shown.forEach((link, at) => {
    if (link.innerHTML !== next[at].innerHTML) link.replaceChildren(...next[at].childNodes);
  });
});
document.addEventListener("htmx:oobAfterSwap", markOpenCell);

// The preview takes half the width, which can push the open cell out of sight.
new ResizeObserver(() => {
  document.getElementById(openedId)?.scrollIntoView({ block: "nearest", inline: "nearest" });
}).observe(document.querySelector("main"));
