// The form that connects a model. Its buttons and the result of a test fill in fields.
const form = document.getElementById("model");

form.addEventListener("click", ({ target }) => {
  const field = form.elements[target.dataset.fill];
  if (!field || field.disabled) return;
  field.value = target.value;
  field.focus();
});

const outcome = document.getElementById("outcome");

outcome.addEventListener("htmx:afterSwap", () => {
  const suggested = JSON.parse(outcome.querySelector("[data-suggested]")?.dataset.suggested ?? "{}");
  for (const [name, value] of Object.entries(suggested)) {
    form.elements[name][typeof value === "boolean" ? "checked" : "value"] = value;
  }
  outcome.scrollIntoView({ block: "nearest" });
});
