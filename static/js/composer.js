// The message box: its draft, its attachments, and sending.
import { expectRemoval, forgetDetached, waitingFiles } from "./attachments.js";
import { forgetIdOfDraft, idOfDraft, readDraft, saveDraft } from "./drafts.js";
import { forgetModel, modelSees, moveModelTo } from "./model-choice.js";
import { csrfHeader, errorMessage } from "./requests.js";
import { chosenSources, isSavingSources } from "./source-picker.js";
import { showError } from "./toasts.js";
import { acceptFiles, upload } from "./uploads.js";

const form = document.getElementById("composer");
const field = form.elements.text;
const send = document.getElementById("send");
const transfers = form.querySelector(".transfers");
const hasKeyboard = matchMedia("(pointer: fine)").matches || !navigator.maxTouchPoints;
let pendingAttaches = 0;
let newThread;

function update() {
  const isEmpty = !(field.value.trim() || form.querySelector("[name=files]"));
  send.disabled = pendingAttaches > 0 || isSavingSources() || isEmpty;
  document.getElementById("blind")?.toggleAttribute("hidden", modelSees() || !form.querySelector("[data-picture]"));
}

function setText(text) {
  field.value = text;
  saveDraft(form.dataset.draft, text);
  update();
}

async function createThread() {
  const { ids, folders } = chosenSources();
  const sources = ids.length || folders.length ? { document_ids: ids, folders } : null;
  const response = await fetch(form.dataset.threads, {
    method: "POST",
    headers: { ...csrfHeader(), "Content-Type": "application/json" },
    body: JSON.stringify({ project_id: form.elements.project?.value ?? null, sources }),
  }).catch(() => Response.error());
  if (response.ok) return { id: (await response.json()).thread_id, files: 0 };
  showError(errorMessage(response.status, await response.text()));
}

function moveDraftTo(draftKey) {
  saveDraft(draftKey, [readDraft(draftKey), field.value].filter(Boolean).join("\n\n"));
  saveDraft(form.dataset.draft, "");
  moveModelTo(draftKey);
}

// Deletes an empty chat. Resolves to the page that it was started from, or to nothing if it is not empty after all.
async function discard(id) {
  const response = await fetch(`${form.dataset.chats}/${id}/discard`, {
    method: "POST",
    headers: csrfHeader(),
    redirect: "manual",
  }).catch(() => Response.error());
  return response.status === 200 ? response.json() : undefined;
}

async function leaveIfEmpty() {
  if (pendingAttaches || waitingFiles().length || document.querySelector(".turn")) return;
  const origin = await discard(form.dataset.thread);
  if (!origin) return;
  moveDraftTo(origin.draft);
  location.replace(origin.url);
}

// An upload belongs to a chat, so attaching a file to a new chat creates the chat and carries the draft over.
async function openNewThread() {
  const thread = await newThread;
  newThread = undefined;
  if (!thread) return;
  if (!thread.files) return discard(thread.id);
  moveDraftTo(thread.id);
  const refused = [...transfers.querySelectorAll("li:has(.bad)")];
  const errors = refused.map(({ children: [name, outcome] }) => `${name.title}: ${outcome.textContent}`);
  sessionStorage.setItem("errorForNextPage", errors.join(" "));
  location.assign(`${form.dataset.chats}/${thread.id}`);
}

async function attach(files) {
  pendingAttaches += 1;
  update();
  const thread = form.dataset.thread ? { id: form.dataset.thread, files: 0 } : await (newThread ??= createThread());
  if (thread) {
    const url = `${form.dataset.threads}/${thread.id}/uploads`;
    const arrived = await Promise.all(files.map((file) => upload(transfers, file, url, { files: file })));
    thread.files += arrived.filter(Boolean).length;
  }
  if (form.dataset.thread) await htmx.ajax("GET", form.dataset.waiting, { source: "#waiting", target: "#waiting" });
  pendingAttaches -= 1;
  if (!pendingAttaches && newThread) await openNewThread();
  update();
}

acceptFiles(document.getElementById("attach"), attach);

field.addEventListener("paste", (event) => {
  // A word processor offers a picture of the copied text beside the text itself. Paste the text then.
  if (!event.clipboardData.files.length || event.clipboardData.types.includes("text/rtf")) return;
  if (event.clipboardData.types.includes("text/html") && event.clipboardData.getData("text/plain")) return;
  event.preventDefault();
  attach([...event.clipboardData.files]);
});

field.addEventListener("input", () => {
  saveDraft(form.dataset.draft, field.value);
  update();
});

// Safari ends an input method's composition before its Enter arrives, and gives that key the code 229.
export const sendsMessage = ({ key, shiftKey, isComposing, keyCode }) =>
  key === "Enter" && !shiftKey && !isComposing && keyCode !== 229 && hasKeyboard;

field.addEventListener("keydown", (event) => {
  if (!sendsMessage(event)) return;
  event.preventDefault();
  if (!send.disabled && !document.querySelector("[data-stream]")) form.requestSubmit(send);
});

form.addEventListener("htmx:configRequest", ({ target, detail: { parameters } }) => {
  if (target !== form) return;
  parameters.message_id = idOfDraft(form.dataset.draft, field.value || waitingFiles().join());
});

form.addEventListener("htmx:beforeOnLoad", ({ target, detail: { xhr, requestConfig } }) => {
  // An expired login also answers 200, but without this header.
  if (target !== form || !xhr.getResponseHeader("Message-Accepted")) return;
  forgetIdOfDraft(form.dataset.draft);
  forgetModel();
  forgetDetached();
  expectRemoval(requestConfig.formData.getAll("files"));
  const sent = requestConfig.formData.get("text");
  setText(field.value.startsWith(sent) ? field.value.slice(sent.length) : field.value);
  if (hasKeyboard) field.focus();
});

document.addEventListener("htmx:afterSettle", update);
form.addEventListener("change", update);
form.addEventListener("file-removed", leaveIfEmpty);

// A 409 means that the model has changed. A page for new chats does not poll for changes, so it reloads to show that.
form.addEventListener("htmx:responseError", ({ detail: { xhr } }) => {
  if (form.dataset.thread || xhr.status !== 409) return;
  sessionStorage.setItem("errorForNextPage", errorMessage(xhr.status, xhr.responseText));
  location.reload();
});

setText(readDraft(form.dataset.draft));
if (hasKeyboard) field.focus({ preventScroll: true });
showError(sessionStorage.getItem("errorForNextPage"));
sessionStorage.removeItem("errorForNextPage");
