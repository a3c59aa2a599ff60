// Adding files, folders and zips to the shelf.
import { config, inBatch, interpolate } from "./batch.js";
import { itemsFrom } from "./dropped.js";
import { errorMessage } from "./requests.js";
import { acceptFiles, enqueue, pickFiles, post } from "./uploads.js";

const join = (...parts) => parts.filter(Boolean).join("/");
const failed = (path, reason) => ({ path, result: "failed", reason });
const isZip = ({ path, file }) => file && /^[^/]+\.zip$/i.test(path);
const fieldsFor = (choice) => (choice === "replace" ? { replace: true } : { if_taken: choice });
const replyOf = (
  xhr,
) => (xhr?.getResponseHeader("Content-Type") === "application/json" ? JSON.parse(xhr.responseText) : {});
let refreshTimer;
let lastQuestion;

// A refresh closes open menus and clears the selection, so it waits for those.
function refreshShelf(delay) {
  clearTimeout(refreshTimer);
  refreshTimer = setTimeout(() => {
    refreshTimer = undefined;
    if (delay && document.querySelector("#shelf :is(:checked, :popover-open)")) return;
    htmx.trigger(document.body, "shelf-changed");
  }, delay);
}

// Resolves to the value of the button that closed the dialog. Each question waits for the one before it.
function ask(id, name) {
  const dialog = document.getElementById(id);
  const text = dialog.querySelector("[data-text]");
  const show = (resolve) => {
    text.textContent = interpolate(text.dataset.text, { name });
    dialog.returnValue = "";
    dialog.onclose = () => resolve(dialog.returnValue);
    dialog.showModal();
  };
  return (lastQuestion = Promise.resolve(lastQuestion).then(() => new Promise(show)));
}

// The files of one drop, which share one answer about taken names.
class Drop {
  choice = "skip";
  // The new path of each document that moved to replace another, by its id.
  moved = new Map();

  constructor(batch) {
    this.batch = batch;
  }

  choose(path) {
    return (this.asked ??= ask("ask-taken", path).then((answer) => (this.choice = answer || "skip")));
  }

  // Resolves to the request when it has ended, or to nothing if it was cancelled.
  send(url, fields, onprogress) {
    const { sending, abortController } = this.batch;
    return enqueue(async () => {
      await this.asked;
      if (abortController.signal.aborted) return;
      const xhr = Object.assign(new XMLHttpRequest(), { onprogress });
      const ended = new AbortController();
      xhr.upload.onprogress = ({ loaded, total }) => {
        sending.set(xhr, loaded / total);
        this.batch.showSoon();
      };
      // The server keeps a file once its last byte is sent, so only the unpacking of a zip can still be stopped.
      const cancel = () => (sending.get(xhr) !== 1 ? xhr.abort() : onprogress && this.stopUnpacking(xhr));
      abortController.signal.addEventListener("abort", cancel, { signal: ended.signal });
      await post(xhr, url, { ...fields, ...fieldsFor(this.choice) });
      ended.abort();
      sending.delete(xhr);
      if (!refreshTimer) refreshShelf(2000);
      return xhr.status || !abortController.signal.aborted ? xhr : undefined;
    });
  }

  async add({ path: relative, file }) {
    const path = join(config.folder, relative);
    if (file.size > Number(config.limit)) return failed(path, config.tooLarge);
    // The name goes as a field too, since browsers rewrite quotes in a part's file name.
    const fields = { file, name: file.name, folder: path.slice(0, -file.name.length) };
    let xhr = await this.send(config.url, fields);
    if (replyOf(xhr).outcome?.result === "taken" && (await this.choose(path)) !== "skip") {
      xhr = await this.send(config.url, fields);
    }
    if (!xhr) return { path, result: "skipped", reason: config.cancelled };
    const { document: { id } = {}, outcome, moved_from: movedFrom } = replyOf(xhr);
    if (!outcome) return failed(path, errorMessage(xhr.status, xhr.responseText));
    if (movedFrom) this.moved.set(id, path);
    return { id, path, ...outcome };
  }

  async addAll(items) {
    const twins = [];
    await Promise.all(items.map(async (item) => {
      const outcome = item.file ? await this.add(item) : { ...item, path: join(config.folder, item.path) };
      if (outcome.result === "twin") twins.push([item, outcome]);
      this.batch.record(outcome);
    }));
    // A twin is a file whose content was on the shelf at another path. That document may have been replaced since,
    // so the twins are sent again.
    if (this.choice !== "replace") return;
    await Promise.all(
      twins.map(async ([item, outcome]) => Object.assign(outcome, await this.add(item))),
    );
    // If two files have the same content, the second may have moved the first one's document to its own path.
    for (const outcome of this.batch.outcomes) {
      const name = this.moved.get(outcome.id) ?? outcome.path;
      if (name !== outcome.path) Object.assign(outcome, { result: "twin", reason: interpolate(config.twin, { name }) });
    }
  }

  // The request is not aborted, because the rest of its response names the last files that were added.
  async stopUnpacking(xhr) {
    const request = new XMLHttpRequest();
    await post(request, config.cancelUrl, { batch: this.batch.id });
    if (request.status !== 204) xhr.abort();
  }

  // The server answers with a line that counts the files, and then a line for each.
  // Resolves to an outcome for the files that got no line, if there are any.
  async unpackOnce(file, onTotal, onOutcome) {
    let read = 0;
    let missing = 1;
    let error;
    const readLines = ({ target: { status, responseText } }) => {
      const end = responseText.lastIndexOf("\n") + 1;
      if (status !== 200 || end <= read) return;
      for (const line of responseText.slice(read, end - 1).split("\n").map((text) => JSON.parse(text))) {
        if ("total" in line) {
          missing = line.total;
          onTotal(line.total);
        } else if (line.error) {
          error = line.error;
        } else {
          missing -= 1;
          onOutcome(line);
        }
      }
      read = end;
      if (!refreshTimer) refreshShelf(2000);
    };
    const xhr = await this.send(
      `${config.unpackUrl}?batch=${this.batch.id}`,
      { file, folder: config.folder },
      readLines,
    );
    if (xhr) readLines({ target: xhr });
    if (!missing) return;
    const isCancelled = xhr ? xhr.status === 200 && !error && this.batch.abortController.signal.aborted : !read;
    if (isCancelled) return { result: "skipped", reason: config.cancelled, count: missing };
    return {
      result: "failed",
      reason: error ?? (read ? config.cutShort : errorMessage(xhr.status, xhr.responseText)),
      count: missing,
    };
  }

  async unpack({ path, file }) {
    if (file.size > Number(config.zipLimit)) return this.batch.record(failed(path, config.zipTooLarge));
    const byPath = new Map();
    const onTotal = (total) => {
      if (total) this.batch.total += total - 1;
      else this.batch.record({ path, result: "skipped", reason: config.emptyZip });
    };
    const rest = await this.unpackOnce(file, onTotal, (outcome) => {
      byPath.set(outcome.path, outcome);
      this.batch.record(outcome);
    });
    if (rest) return this.batch.record({ path, ...rest });
    const taken = [...byPath.values()].find(({ result }) => result === "taken");
    if (!taken || this.batch.abortController.signal.aborted || (await this.choose(taken.path)) === "skip") return;
    // The zip is sent again with the user's choice. A file that the first round added keeps its first outcome.
    const update = (outcome) => {
      const first = byPath.get(outcome.path);
      if (first && (["taken", "twin"].includes(first.result) || outcome.result === "twin")) {
        Object.assign(first, outcome);
      }
    };
    const unreached = await this.unpackOnce(file, () => {}, update);
    for (const outcome of unreached ? byPath.values() : []) {
      if (outcome.result === "taken") Object.assign(outcome, unreached, { count: 1 });
    }
  }
}

async function receive(files) {
  const items = await itemsFrom(files);
  const zips = items.filter(isZip);
  const zipChoice = zips.length ? await ask("ask-unpack", zips.map(({ path }) => path).join(", ")) : "keep";
  if (!zipChoice) return;
  await inBatch(async (batch) => {
    const drop = new Drop(batch);
    batch.total += items.length;
    await drop.addAll(zipChoice === "keep" ? items : items.filter((item) => !isZip(item)));
    if (zipChoice === "unpack") {
      for (const zip of zips) await drop.unpack(zip);
    }
    refreshShelf(0);
  });
}

if (config) {
  acceptFiles(document.getElementById("upload"), receive);
  document.getElementById("upload-folder").addEventListener("change", ({ target }) => receive(pickFiles(target)));
}
