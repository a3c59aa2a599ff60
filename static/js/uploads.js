// Uploads files, one in each request and a few at a time. A row shows the progress and the outcome of each.
import { csrfHeader, errorMessage } from "./requests.js";

const MAX_PARALLEL = 3;
const queue = [];
// A dropped folder comes as a file that cannot be read. This maps that file to its directory entry.
export const folderEntries = new WeakMap();
let running = 0;

export function enqueue(send) {
  const sent = new Promise((resolve) => queue.push(() => send().then(resolve)));
  startNext();
  return sent;
}

function startNext() {
  while (running < MAX_PARALLEL && queue.length) {
    running += 1;
    queue.shift()().finally(() => {
      running -= 1;
      startNext();
    });
  }
}

export function post(xhr, url, fields) {
  const body = new FormData();
  for (const [name, value] of Object.entries(fields)) body.append(name, value);
  xhr.open("POST", url);
  for (const header of Object.entries({ ...csrfHeader(), Accept: "application/json" })) xhr.setRequestHeader(...header);
  xhr.send(body);
  return new Promise((resolve) => (xhr.onloadend = resolve));
}

// Resolves to the server's answer, or to nothing if the file did not arrive.
// `signal` aborts the upload. Pass it only for a route that stops its work when the browser disconnects.
export function upload(list, file, url, fields, { signal } = {}) {
  const config = list.dataset;
  const row = list.querySelector("template").content.firstElementChild.cloneNode(true);
  const [name, progress, outcome, button] = row.children;
  name.textContent = name.title = file.name;
  outcome.textContent = config.waiting;
  list.append(row);

  return new Promise((resolve) => {
    const xhr = new XMLHttpRequest();
    let ended = false;

    function end(message, answer) {
      if (ended) return;
      ended = true;
      progress.remove();
      outcome.textContent = message;
      outcome.classList.toggle("bad", !answer);
      button.ariaLabel = button.dataset.dismiss;
      button.onclick = () => row.remove();
      if (!message) row.remove();
      else list.prepend(row);
      resolve(answer);
    }

    button.onclick = () => {
      end(config.cancelled);
      xhr.abort();
    };
    signal?.addEventListener("abort", button.onclick);
    if (folderEntries.has(file)) return end(config.folder);
    if (file.size > Number(config.limit)) return end(config.tooLarge);

    xhr.upload.onprogress = ({ loaded, total }) => (progress.value = loaded / total);
    // Other routes keep the file once its last byte is sent, so it is then too late to cancel.
    xhr.upload.onload = () => (button.disabled = !signal);
    enqueue(async () => {
      if (ended) return;
      outcome.textContent = "";
      await post(xhr, url, fields);
      button.disabled = false;
      if (xhr.status !== 200 && xhr.status !== 201) return end(errorMessage(xhr.status, xhr.responseText));
      const answer = JSON.parse(xhr.responseText);
      if (answer.success === false) end(answer.message);
      else end("", answer);
    });
  });
}

export function pickFiles(input) {
  const files = [...input.files];
  input.value = "";
  return files;
}

// The server starts its converter while the user is still choosing. If this fails, the upload starts it.
function expectUpload() {
  const { expectUrl } = document.querySelector("[data-expect-url]").dataset;
  fetch(expectUrl, { method: "POST", headers: csrfHeader() }).catch(() => {});
}

// Hands `receive` the files chosen in `input` or dropped anywhere on the page.
export function acceptFiles(input, receive) {
  const hasFiles = (event) => event.dataTransfer.types.includes("Files");
  input.addEventListener("click", expectUpload);
  input.addEventListener("change", () => receive(pickFiles(input)));
  document.addEventListener("dragover", (event) => {
    if (!hasFiles(event)) return;
    event.preventDefault();
    if (!document.body.dataset.dropping) expectUpload();
    document.body.dataset.dropping = input.dataset.drop;
  });
  document.addEventListener("dragleave", (event) => event.relatedTarget || delete document.body.dataset.dropping);
  document.addEventListener("drop", (event) => {
    if (!hasFiles(event)) return;
    event.preventDefault();
    delete document.body.dataset.dropping;
    const files = [...event.dataTransfer.items].filter((item) => item.kind === "file").map((item) => {
      const file = item.getAsFile();
      const entry = item.webkitGetAsEntry();
      if (entry?.isDirectory) folderEntries.set(file, entry);
      return file;
    });
    receive(files);
  });
}

document.addEventListener("click", ({ target }) => {
  const button = target.closest("[data-pick]");
  if (button) document.getElementById(button.dataset.pick).click();
});

addEventListener("beforeunload", (event) => {
  if (document.querySelector(".transfers progress, .batch.busy")) event.preventDefault();
});
