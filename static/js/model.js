const form = document.getElementById("model");

form.addEventListener("click", ({ target }) => {
  const field = form.elements[target.dataset.fill];
  if (!field || field.disabled) return;
  field.value = target.value;
  field.focus();
});
