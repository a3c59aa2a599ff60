// The composer's model. A chat's choice is saved at once; one for a chat that has not begun is kept with its draft.
import { keepDraft, readDraft } from "./drafts.js";
import { csrfHeader, explain } from "./requests.js";
import { complain } from "./toasts.js";

const form = document.getElementById("composer");
const area = document.getElementById("model-choice");
const place = `${form.dataset.draft}:model`;
let saves = Promise.resolve();
let unsaved = 0;

export const modelSees = () => "sees" in (form.elements.model?.selectedOptions[0] ?? form.elements.shown_model).dataset;
export const isSavingModel = () => unsaved > 0;
export const forgetModel = () => keepDraft(place, "");

function showNotices() {
  const option = form.elements.model?.selectedOptions[0];
  document.getElementById("model-removed").hidden = option?.value !== "";
  const elsewhere = document.getElementById("other-server");
  elsewhere.textContent = option?.dataset.elsewhere ?? "";
  elsewhere.hidden = !elsewhere.textContent;
}

// One after the other, so that the last choice is also the last to arrive.
function save(model) {
  unsaved += 1;
  saves = saves.then(async () => {
    const request = {
      method: "POST",
      headers: { ...csrfHeader(), "HX-Request": "true" },
      body: new URLSearchParams({ model }),
    };
    const response = await fetch(form.dataset.chooseModel, request).catch(() => Response.error());
    // If it fails, the choice still differs from shown_model, and so goes with the next message.
    if (response.status !== 204) complain(explain(response.status, await response.text().catch(() => "")));
    else form.elements.shown_model.value = model;
    unsaved -= 1;
    if (!unsaved && form.elements.model) form.elements.model.value = model;
    showNotices();
  });
}

function choose(model) {
  if (form.dataset.thread) save(model);
  else keepDraft(place, model);
}

// For when a draft moves between a page for new chats and a chat that is still empty.
export function handModelTo(draft) {
  keepDraft(`${draft}:model`, form.dataset.thread ? "" : readDraft(place));
  forgetModel();
}

area.addEventListener("change", ({ target }) => {
  choose(target.value);
  showNotices();
});
document.addEventListener("htmx:afterSettle", showNotices);

const kept = readDraft(place);
forgetModel();
if (kept && [...(form.elements.model?.options ?? [])].some(({ value }) => value === kept)) {
  form.elements.model.value = kept;
  choose(kept);
}
showNotices();
