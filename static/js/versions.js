// Editing a message, regenerating with another model, and going from version to version.
import { sendsMessage } from "./composer.js";
import { readDraft, saveDraft } from "./drafts.js";
import { scrollToPlace } from "./scrolling.js";

const turns = document.getElementById("turns");

function openEditor(button) {
  const question = button.closest(".question");
  const form = document.getElementById("message-editor").content.firstElementChild.cloneNode(true);
  const { text: field, message_id: id } = form.elements;
  const draft = `edit:${button.dataset.edit}`;
  id.value = button.dataset.edit;
  field.value = readDraft(draft) || (question.querySelector(".bubble")?.textContent ?? "");
  field.addEventListener("input", () => saveDraft(draft, field.value));
  field.addEventListener("keydown", (event) => {
    if (event.key === "Escape" && !event.isComposing) form.reset();
    if (!sendsMessage(event)) return;
    event.preventDefault();
    form.requestSubmit();
  });
  form.addEventListener("reset", () => {
    saveDraft(draft, "");
    form.remove();
    button.focus();
  });
  // Only an accepted edit has this header. A refused one keeps its draft.
  form.addEventListener("htmx:beforeOnLoad", ({ detail }) => {
    if (detail.xhr.getResponseHeader("HX-Reswap")) saveDraft(draft, "");
  });
  question.append(form);
  htmx.process(form);
  field.focus();
  form.scrollIntoView({ block: "nearest" });
}

// Choosing here sets the composer's model picker, so that model gives this answer and the later ones.
function listModels(menu) {
  const model = document.getElementById("model");
  const hasPictures = turns.querySelector("[data-picture]");
  const choices = [...model.options].filter((option) => option.value).map((option) => {
    const button = Object.assign(document.createElement("button"), { textContent: option.text });
    if (hasPictures && !("sees" in option.dataset)) {
      button.append(
        Object.assign(document.createElement("span"), { className: "hint", textContent: model.dataset.blind }),
      );
    }
    button.ariaCurrent = option.selected;
    button.addEventListener("click", () => {
      // A poll may have replaced the picker since the menu was opened.
      const current = Object.assign(document.getElementById("model"), { value: option.value });
      current.dispatchEvent(new Event("change", { bubbles: true }));
      menu.parentElement.querySelector(".regenerate").click();
    });
    return button;
  });
  menu.replaceChildren(...choices);
}

turns.addEventListener("click", ({ target }) => {
  const button = target.closest("button");
  if (button?.matches("[data-edit]")) openEditor(button);
  if (button?.matches(".other-model")) listModels(button.popoverTargetElement);
});

// The arrows stay under the pointer, and keep the focus, however long the other version is.
turns.addEventListener("htmx:beforeSwap", ({ detail }) => {
  const arrow = detail.requestConfig.elt;
  const group = arrow.closest(".versions");
  if (!group || !detail.shouldSwap) return;
  const { top } = group.getBoundingClientRect();
  const side = [...group.children].indexOf(arrow);
  const restore = () => {
    const successor = document.getElementById(group.id);
    if (!successor) return;
    scrollToPlace(successor, top);
    [successor.children[side], ...successor.children].find((each) => !each.disabled).focus({ preventScroll: true });
  };
  turns.addEventListener("htmx:afterSettle", restore, { once: true });
});
