// The editor of a project's instructions: its byte counter, and its guard against losing unsaved text.
import { showError } from "./toasts.js";

const form = document.getElementById("editor");
const field = form.elements.instructions;
const counter = document.getElementById("counter");
const limit = Number(form.dataset.limit);

const isUnsaved = () => field.value !== form.elements.expected.value;

function update() {
  const size = new TextEncoder().encode(field.value).length;
  const tooLong = size > limit;
  counter.textContent = counter.dataset.text
    .replace("{size}", size.toLocaleString("en"))
    .replace("{limit}", limit.toLocaleString("en"));
  counter.classList.toggle("bad", tooLong);
  field.ariaInvalid = form.querySelector(".primary").disabled = tooLong;
  document.getElementById("too-long").hidden = !tooLong;
  document.getElementById("unsaved").hidden = tooLong || !isUnsaved();
}

update();
field.addEventListener("input", update);
form.addEventListener("htmx:afterSwap", update);
addEventListener("beforeunload", (event) => isUnsaved() && event.preventDefault());

field.addEventListener("keydown", (event) => {
  if ((event.ctrlKey || event.metaKey) && ["s", "Enter"].includes(event.key)) {
    event.preventDefault();
    form.querySelector(".primary").click();
  }
});

// This listener captures, so that it refuses before dialogs.js asks for a confirmation.
document.addEventListener("htmx:confirm", (event) => {
  if (event.target.matches("[data-promote]") && isUnsaved()) {
    event.preventDefault();
    showError(form.dataset.saveFirst);
    field.focus();
  }
}, { capture: true });
