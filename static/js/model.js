// The form that connects a model. Its buttons and the result of a test fill in fields.
const form = document.getElementById("model");
const outcome = document.getElementById("outcome");
const { name, base_url: baseUrl } = form.elements;

const property = (field) => field.type === "checkbox" ? "checked" : "value";
// These are the fields that a test fills in, with their values before any test.
const untested = JSON.parse(document.getElementById("untested").textContent);
const saved = Object.fromEntries(
  Object.keys(untested).map((key) => [key, form.elements[key][property(form.elements[key])]]),
);
const setByHand = new Set();

function fill(values) {
  for (const [key, value] of Object.entries(values)) {
    const field = form.elements[key];
    if (!field.disabled) field[property(field)] = value;
  }
}

// What a test found, now or before the last save, holds only for the model that it tried.
function forgetFindings() {
  const values = name.value.trim() === name.defaultValue || !name.defaultValue ? saved : untested;
  fill(Object.fromEntries(Object.entries(values).filter(([key]) => !setByHand.has(key))));
}

form.addEventListener("input", ({ target }) => {
  setByHand.add(target.name);
  if (target !== name && target !== baseUrl) return;
  forgetFindings();
  if (outcome.querySelector("[data-suggested]")) outcome.replaceChildren();
});

form.addEventListener("click", ({ target }) => {
  const field = form.elements[target.dataset.fill];
  if (!field || field.disabled) return;
  field.value = target.value;
  field.dispatchEvent(new Event("input", { bubbles: true }));
  field.focus();
});

// A slow test can end after another model has been chosen.
outcome.addEventListener("htmx:beforeSwap", ({ detail }) => {
  const sent = detail.requestConfig.formData;
  const isStale = [name, baseUrl].some((field) => !field.disabled && sent.get(field.name) !== field.value);
  if (sent.get("action") === "test" && isStale) detail.shouldSwap = false;
});

outcome.addEventListener("htmx:afterSwap", () => {
  const suggested = JSON.parse(outcome.querySelector("[data-suggested]")?.dataset.suggested ?? "{}");
  fill(suggested);
  for (const key of Object.keys(suggested)) setByHand.delete(key);
  outcome.scrollIntoView({ block: "nearest" });
});
