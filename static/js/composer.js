import { expectToLeave, forgetDetached, waitingFiles } from "./attachments.js";
import { forgetIdOfDraft, idOfDraft, keepDraft, readDraft } from "./drafts.js";
import { forgetModel, handModelTo, modelSees } from "./model-choice.js";
import { csrfHeader, explain } from "./requests.js";
import { complain } from "./toasts.js";
import { acceptFiles, upload } from "./uploads.js";

const form = document.getElementById("composer");
const field = form.elements.text;
const send = document.getElementById("send");
const transfers = form.querySelector(".transfers");
const hasKeyboard = matchMedia("(pointer: fine)").matches || !navigator.maxTouchPoints;
let batches = 0;
let newThread;

function update() {
  send.disabled = batches > 0 || !(field.value.trim() || form.querySelector("[name=files]"));
  document.getElementById("blind")?.toggleAttribute("hidden", modelSees() || !form.querySelector("[data-picture]"));
}

function write(text) {
  field.value = text;
  keepDraft(form.dataset.draft, text);
  update();
}

async function createThread() {
  const response = await fetch(form.dataset.threads, {
    method: "POST",
    headers: { ...csrfHeader(), "Content-Type": "application/json" },
    body: JSON.stringify({ project_id: form.elements.project?.value ?? null }),
  }).catch(() => Response.error());
  if (response.ok) return { id: (await response.json()).thread_id, files: 0 };
  complain(explain(response.status, await response.text()));
}

function handDraftTo(place) {
  keepDraft(place, [readDraft(place), field.value].filter(Boolean).join("\n\n"));
  keepDraft(form.dataset.draft, "");
  handModelTo(place);
}

// Resolves to the page that the chat came from, or to nothing if the chat holds something after all.
async function discard(id) {
  const response = await fetch(`${form.dataset.chats}/${id}/discard`, {
    method: "POST",
    headers: csrfHeader(),
    redirect: "manual",
  }).catch(() => Response.error());
  return response.status === 200 ? response.json() : undefined;
}

async function leaveIfEmpty() {
  if (batches || waitingFiles().length || document.querySelector(".turn")) return;
  const origin = await discard(form.dataset.thread);
  if (!origin) return;
  handDraftTo(origin.draft);
  location.replace(origin.url);
}

// Files need a chat to wait in, so attaching to a new one creates it and carries the draft over.
async function openNewThread() {
  const thread = await newThread;
  newThread = undefined;
  if (!thread) return;
  if (!thread.files) return discard(thread.id);
  handDraftTo(thread.id);
  const refused = [...transfers.querySelectorAll("li:has(.bad)")];
  sessionStorage.setItem(
    "refused",
    refused.map((row) => `${row.children[0].title}: ${row.children[1].textContent}`).join(" "),
  );
  location.assign(`${form.dataset.chats}/${thread.id}`);
}

async function attach(files) {
  batches += 1;
  update();
  const thread = form.dataset.thread ? { id: form.dataset.thread, files: 0 } : await (newThread ??= createThread());
  if (thread) {
    const url = `${form.dataset.threads}/${thread.id}/uploads`;
    const arrived = await Promise.all(files.map((file) => upload(transfers, file, url, { files: file })));
    thread.files += arrived.filter(Boolean).length;
  }
  if (form.dataset.thread) await htmx.ajax("GET", form.dataset.waiting, { source: "#waiting", target: "#waiting" });
  batches -= 1;
  if (!batches && newThread) await openNewThread();
  update();
}

acceptFiles(document.getElementById("attach"), attach);

field.addEventListener("paste", (event) => {
  // A word processor offers a picture of the copied text beside the text itself.
  if (!event.clipboardData.files.length || event.clipboardData.types.includes("text/rtf")) return;
  if (event.clipboardData.types.includes("text/html") && event.clipboardData.getData("text/plain")) return;
  event.preventDefault();
  attach([...event.clipboardData.files]);
});

field.addEventListener("input", () => {
  keepDraft(form.dataset.draft, field.value);
  update();
});

// Safari ends a composition before its Enter arrives, and marks that key with 229.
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
  // An expired login also answers 200, but says nothing of a message.
  if (target !== form || !xhr.getResponseHeader("Message-Accepted")) return;
  forgetIdOfDraft(form.dataset.draft);
  forgetModel();
  forgetDetached();
  expectToLeave(requestConfig.formData.getAll("files"));
  const sent = requestConfig.formData.get("text");
  write(field.value.startsWith(sent) ? field.value.slice(sent.length) : field.value);
  if (hasKeyboard) field.focus();
});

document.addEventListener("htmx:afterSettle", update);
form.addEventListener("change", update);
form.addEventListener("file-removed", leaveIfEmpty);

// A page for new chats gets no news, so it is loaded anew to show the model that it was refused for.
form.addEventListener("htmx:responseError", ({ detail: { xhr } }) => {
  if (form.dataset.thread || xhr.status !== 409) return;
  sessionStorage.setItem("refused", explain(xhr.status, xhr.responseText));
  location.reload();
});

write(readDraft(form.dataset.draft));
if (hasKeyboard) field.focus({ preventScroll: true });
complain(sessionStorage.getItem("refused"));
sessionStorage.removeItem("refused");
