// The checkboxes that select rows of a list. A click with Shift selects a range.
let lastTicked;

document.addEventListener("click", ({ target, shiftKey }) => {
  if (!target.matches("input[type=checkbox]") || target.form?.getAttribute("id") !== "selection") return;
  const rows = [...document.querySelectorAll("input[form=selection]")];
  const pageBox = target.form.querySelector("[data-select-page]");
  const all = target.form.querySelector("[name=all]");
  const ends = [lastTicked, target].map((row) => rows.indexOf(row)).sort((a, b) => a - b);
  const isWholePage = target === pageBox || (target === all && all.checked);
  const affected = isWholePage ? rows : shiftKey && ends[0] >= 0 ? rows.slice(ends[0], ends[1] + 1) : [];
  for (const row of affected) row.checked = target.checked;
  lastTicked = target;

  const count = rows.filter((row) => row.checked).length;
  pageBox.checked = count === rows.length;
  pageBox.indeterminate = count > 0 && !pageBox.checked;
  if (all) all.checked &&= pageBox.checked;
  const label = target.form.querySelector("[data-selected]");
  label.textContent = count ? label.dataset.selected.replace("{count}", all?.checked ? all.dataset.count : count) : "";
});
