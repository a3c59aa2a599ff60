// The buttons that add and remove a column in the dialog for a new review.
document.addEventListener("click", ({ target }) => {
  const columns = document.getElementById("columns");
  if (target.closest("[data-add-column]")) {
    columns.append(document.getElementById("blank-column").content.cloneNode(true));
    columns.lastElementChild.querySelector("input").focus();
  } else if (target.closest("[data-remove-column]")) {
    target.closest(".column-fields").remove();
    document.querySelector("[data-add-column]").focus();
  }
});
