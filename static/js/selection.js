// Ticking rows of a list. Shift ticks a range.
let lastTicked;

document.addEventListener("click", ({ target, shiftKey }) => {
  if (!target.matches("input[type=checkbox]") || target.form?.getAttribute("id") !== "selection") return;
  const rows = [...document.querySelectorAll("input[form=selection]")];
  const page = target.form.querySelector("[data-select-page]");
  const all = target.form.querySelector("[name=all]");
  const ends = [lastTicked, target].map((row) => rows.indexOf(row)).sort((a, b) => a - b);
  const isWholePage = target === page || (target === all && all.checked);
  const following = isWholePage ? rows : shiftKey && ends[0] >= 0 ? rows.slice(ends[0], ends[1] + 1) : [];
  for (const row of following) row.checked = target.checked;
  lastTicked = target;

  const count = rows.filter((row) => row.checked).length;
  page.checked = count === rows.length;
  page.indeterminate = count > 0 && !page.checked;
  if (all) all.checked &&= page.checked;
  const label = target.form.querySelector("[data-selected]");
  label.textContent = count ? label.dataset.selected.replace("{count}", all?.checked ? all.dataset.count : count) : "";
});
