// The composer's model picker. An existing chat saves its choice at once, and a new chat keeps it with its draft.
import { readDraft, saveDraft } from "./drafts.js";
import { csrfHeader, errorMessage } from "./requests.js";
import { showError } from "./toasts.js";

const form = document.getElementById("composer");
const area = document.getElementById("model-choice");
const draftKey = `${form.dataset.draft}:model`;
let saves = Promise.resolve();
let unsaved = 0;

export const modelSees = () => "sees" in (form.elements.model?.selectedOptions[0] ?? form.elements.shown_model).dataset;
export const isSavingModel = () => unsaved > 0;
export const forgetModel = () => saveDraft(draftKey, "");

function showNotices() {
  const option = form.elements.model?.selectedOptions[0];
  document.getElementById("model-removed").hidden = option?.value !== "";
  const elsewhere = document.getElementById("other-server");
  elsewhere.textContent = option?.dataset.elsewhere ?? "";
  elsewhere.hidden = !elsewhere.textContent;
}

// The requests go one after the other, so that the last choice is also the last to arrive.
function save(model) {
  unsaved += 1;
  saves = saves.then(async () => {
    const request = {
      method: "POST",
      headers: { ...csrfHeader(), "HX-Request": "true" },
      body: new URLSearchParams({ model }),
    };
    const response = await fetch(form.dataset.chooseModel, request).catch(() => Response.error());
    // If saving fails, the choice still differs from shown_model, and so goes with the next message.
    if (response.status !== 204) showError(errorMessage(response.status, await response.text().catch(() => "")));
    else form.elements.shown_model.value = model;
    unsaved -= 1;
    if (!unsaved && form.elements.model) form.elements.model.value = model;
    showNotices();
  });
}

function choose(model) {
  if (form.dataset.thread) save(model);
  else saveDraft(draftKey, model);
}

// The choice follows a draft that moves between a page for new chats and a chat that is still empty.
export function moveModelTo(draft) {
  saveDraft(`${draft}:model`, form.dataset.thread ? "" : readDraft(draftKey));
  forgetModel();
}

area.addEventListener("change", ({ target }) => {
  choose(target.value);
  showNotices();
});
document.addEventListener("htmx:afterSettle", showNotices);

const kept = readDraft(draftKey);
forgetModel();
if (kept && [...(form.elements.model?.options ?? [])].some(({ value }) => value === kept)) {
  form.elements.model.value = kept;
  choose(kept);
}
showNotices();
