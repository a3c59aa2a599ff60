// Keeping the page on the chat's current line, whether it is changed here, in another tab or through the API.
import { waitingFiles } from "./attachments.js";
import { isSavingModel } from "./model-choice.js";
import { keepUp } from "./scrolling.js";
import { complain } from "./toasts.js";

const POLL_MS = 4000;
const turns = document.getElementById("turns");
let isAsking = false;

// Only one line leads to a turn, so if the page has the first of the new ones, what it has above that is still right.
function merge(incoming) {
  const first = incoming.find((element) => element.matches(".turn"));
  const shown = [...turns.children];
  const joint = shown.findIndex((element) => element.id && element.id === first?.id);
  const wanted = joint < 0 ? incoming : [...shown.slice(0, joint), ...incoming.slice(incoming.indexOf(first))];
  // A turn that has not changed keeps its open steps, and any edit that is being written.
  const line = wanted.map((element) => {
    const old = document.getElementById(element.id);
    return old && old.dataset.state === element.dataset.state ? old : element;
  });
  shown.filter((element) => !line.includes(element)).forEach((element) => element.remove());
  line.forEach((element, at) => element.isConnected || turns.insertBefore(element, turns.children[at] ?? null));
  return line.filter((element) => !shown.includes(element));
}

htmx.defineExtension("line", {
  handleSwap: (style, _target, fragment) => style === "line" && merge([...fragment.children]),
});

function whatIsShown() {
  const { heading } = document.querySelector("[data-heading]").dataset;
  const { revision, shown_model: model } = document.getElementById("composer").elements;
  const composer = [model.value, ...waitingFiles()].join(" ");
  return new URLSearchParams({ revision: revision.value, heading, composer }).toString();
}

// Each of these is about to change what the page shows.
const isBusy = () => isSavingModel() || document.querySelector("[data-stream], .htmx-request");

async function catchUp() {
  if (isAsking || document.hidden || !navigator.onLine || !turns.dataset.news || isBusy()) return;
  isAsking = true;
  const shown = whatIsShown();
  try {
    const response = await fetch(`${turns.dataset.news}?${shown}`, { redirect: "manual", cache: "no-store" });
    const html = await response.text();
    if (response.status === 404) {
      delete turns.dataset.news;
      complain(turns.dataset.deleted);
    } else if (response.status === 200 && shown === whatIsShown() && !isBusy()) {
      const swapStyle = response.headers.get("HX-Reswap") ?? "none";
      keepUp(() => htmx.swap(turns, html, { swapStyle, settleDelay: 0 }, { contextElement: turns }));
    }
  } catch (error) {
    if (!(error instanceof TypeError)) throw error; // That is how fetch says that the server is away.
  } finally {
    isAsking = false;
  }
}

setInterval(catchUp, POLL_MS);
document.addEventListener("visibilitychange", catchUp);
addEventListener("focus", catchUp);
// A conflict means that the page is behind. The timeout lets the refused request end first.
document.addEventListener("htmx:responseError", ({ detail }) => detail.xhr.status === 409 && setTimeout(catchUp));
