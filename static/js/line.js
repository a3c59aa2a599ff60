// Keeps the page on the chat's current line (the chosen version of each message), whether that is changed here,
// in another tab or through the API.
import { waitingFiles } from "./attachments.js";
import "./merging-turns.js";
import { isSavingModel } from "./model-choice.js";
import { keepAtEnd } from "./scrolling.js";
import { isSavingSources } from "./source-picker.js";
import { showError } from "./toasts.js";

const POLL_MS = 4000;
const turns = document.getElementById("turns");
let isPolling = false;

function shownState() {
  const { heading } = document.querySelector("[data-heading]").dataset;
  const { revision, shown_model: model, shown_sources: sources } = document.getElementById("composer").elements;
  const composer = [model.value, sources.value, ...waitingFiles()].join(" ");
  return new URLSearchParams({ revision: revision.value, heading, composer }).toString();
}

// A save, a stream or a request is about to change what the page shows, so a poll would be out of date.
const isBusy = () => isSavingModel() || isSavingSources() || document.querySelector("[data-stream], .htmx-request");

async function catchUp() {
  if (isPolling || document.hidden || !navigator.onLine || !turns.dataset.news || isBusy()) return;
  isPolling = true;
  const shown = shownState();
  try {
    const response = await fetch(`${turns.dataset.news}?${shown}`, { redirect: "manual", cache: "no-store" });
    const html = await response.text();
    if (response.status === 404) {
      delete turns.dataset.news;
      showError(turns.dataset.deleted);
    } else if (response.status === 200 && shown === shownState() && !isBusy()) {
      const swapStyle = response.headers.get("HX-Reswap") ?? "none";
      keepAtEnd(() => htmx.swap(turns, html, { swapStyle, settleDelay: 0 }, { contextElement: turns }));
    }
  } catch (error) {
    if (!(error instanceof TypeError)) throw error; // fetch throws TypeError if the server is unreachable.
  } finally {
    isPolling = false;
  }
}

setInterval(catchUp, POLL_MS);
document.addEventListener("visibilitychange", catchUp);
addEventListener("focus", catchUp);
// A conflict means that the page is behind. The timeout lets the refused request end first.
document.addEventListener("htmx:responseError", ({ detail }) => detail.xhr.status === 409 && setTimeout(catchUp));
