// The editor of a text document. Unsaved text stays in this browser, with the version that it began from.
import { readDraft, saveDraft } from "./drafts.js";

const form = document.getElementById("editor");
const { text: field, name } = form.elements;
const [formatted, toggle, restored] = ["formatted", "toggle-preview", "draft-restored"]
  .map((id) => document.getElementById(id));
let saved = field.value;

function update() {
  const isUnsaved = field.value !== saved;
  const draft = { text: field.value, name: name?.value, version: form.elements.version.value };
  document.getElementById("unsaved").hidden = !isUnsaved;
  saveDraft(form.dataset.draft, isUnsaved ? JSON.stringify(draft) : "");
}

const draft = JSON.parse(readDraft(form.dataset.draft) || "null");
if (draft && draft.text !== saved) {
  field.value = draft.text;
  // If someone has saved since, saving this draft then shows the conflict.
  form.elements.version.value = draft.version;
  if (name) name.value = draft.name;
  restored.hidden = false;
}
update();
form.addEventListener("input", update);

restored.querySelector("button").addEventListener("click", () => {
  saveDraft(form.dataset.draft, "");
  location.reload();
});

// The dialog about a taken name sends the note too, so this listens to the whole page.
document.addEventListener("htmx:beforeOnLoad", ({ detail }) => {
  if (!detail.xhr.getResponseHeader("Note-Saved")) return;
  saved = detail.requestConfig.parameters.text.replaceAll("\r\n", "\n");
  restored.hidden = true;
  update();
});
form.addEventListener("htmx:afterSwap", update);

toggle?.addEventListener("click", () => {
  field.hidden = !field.hidden;
  formatted.hidden = !field.hidden;
  toggle.ariaPressed = field.hidden;
});

form.addEventListener("keydown", (event) => {
  if ((event.ctrlKey || event.metaKey) && ["s", "Enter"].includes(event.key)) {
    event.preventDefault();
    document.getElementById("save-note").click();
  }
});
