// A chat's turns: opening at a message, and streaming an answer as the model writes it.
import { addCopyButtons } from "./copying.js";
import { keepAtEnd, scrollToEnd, scrollToPlace } from "./scrolling.js";

const HEADER_OFFSET_PX = 120;
const turns = document.getElementById("turns");
const announcer = document.getElementById("announcer");
let eventSource;
let countdown;
// The last nodes of the streamed answer, which the next event renders again because their Markdown may be unfinished.
let tail = [];

function parse(html) {
  const template = Object.assign(document.createElement("template"), { innerHTML: html });
  addCopyButtons(template.content);
  return template.content;
}

function showTurn(html) {
  const turn = parse(html).querySelector(".turn");
  const old = turn && document.getElementById(turn.id);
  if (!old) return; // Another tab has switched versions, and line.js is about to update the page.
  // Steps that are already shown stay as they are, open or closed.
  for (const step of turn.querySelectorAll("details[id]:not(.fold)")) {
    step.replaceWith(document.getElementById(step.id) ?? step);
  }
  for (const fold of turn.querySelectorAll(".fold")) {
    const shown = document.getElementById(fold.id);
    if (shown?.matches("[data-touched], :not([open])")) fold.open = shown.open;
    fold.toggleAttribute("data-touched", Boolean(shown?.matches("[data-touched]")));
  }
  old.replaceWith(turn);
  htmx.process(turn);
  tail = [];
}

function showWait(seconds) {
  const notice = turns.lastElementChild.querySelector("[data-wait]");
  const end = Date.now() + seconds * 1000;
  const tick = () => {
    const left = Math.max(Math.ceil((end - Date.now()) / 1000), 0);
    const twoDigitSeconds = String(left % 60).padStart(2, "0");
    notice.querySelector("[data-countdown]").textContent = `${Math.floor(left / 60)}:${twoDigitSeconds}`;
    if (left) countdown = setTimeout(tick, 250);
  };
  clearTimeout(countdown);
  notice.hidden = !seconds;
  tick();
}

function showDraft(draft) {
  showWait(draft.wait);
  const [thought, text] = turns.lastElementChild.querySelectorAll("[data-draft-thought], [data-draft-text]");
  if (draft.thought) {
    thought.hidden = false;
    thought.lastElementChild.append(draft.thought);
  }
  if (draft.startsOver) text.replaceChildren();
  tail.forEach((node) => node.remove());
  tail = [...parse(draft.tail).childNodes];
  text.append(parse(draft.settled), ...tail);
  if (!text.firstElementChild) return;
  for (const fold of turns.lastElementChild.querySelectorAll(".fold:not([data-touched])")) fold.open = false;
}

function followStream() {
  const url = turns.querySelector("[data-stream]")?.dataset.stream;
  if (!url || eventSource?.url.endsWith(url)) return;
  eventSource?.close();
  announcer.textContent = "";
  const stream = (eventSource = new EventSource(url));
  stream.addEventListener("turn", ({ data }) => keepAtEnd(() => showTurn(JSON.parse(data))));
  stream.addEventListener("draft", ({ data }) => keepAtEnd(() => showDraft(JSON.parse(data))));
  stream.addEventListener("end", () => {
    stream.close();
    announcer.textContent = announcer.dataset.ended;
  });
  // The browser reconnects by itself unless it was refused, as after a lost login. Reloading then shows why.
  stream.onerror = () => stream.readyState === EventSource.CLOSED && setTimeout(() => location.reload(), 2000);
}

function openAt(seq) {
  const messages = [...turns.querySelectorAll("[data-seq]")];
  const message = messages.find((each) => Number(each.dataset.seq) >= seq) ?? messages.at(-1);
  message.closest(".fold")?.setAttribute("open", "");
  message.classList.add("marked");
  scrollToPlace(message, HEADER_OFFSET_PX);
}

// Earlier messages go in above, without moving what is on the screen.
turns.addEventListener("htmx:beforeSwap", ({ detail }) => {
  if (!detail.requestConfig.elt.matches("[data-earlier]")) return;
  const first = turns.querySelector(".turn");
  const { top } = first.getBoundingClientRect();
  turns.addEventListener("htmx:afterSwap", () => scrollBy(0, first.getBoundingClientRect().top - top), { once: true });
});

// A group of steps that the reader has clicked no longer collapses by itself.
turns.addEventListener("click", ({ target }) => target.closest(".fold")?.toggleAttribute("data-touched", true));

// Once the reader sends a message or switches versions, the URL stops pointing at the message that it was opened for.
turns.addEventListener("htmx:afterSwap", ({ detail }) => {
  if (detail.requestConfig?.verb !== "post") return;
  history.replaceState(null, "", location.pathname);
  document.getElementById("elsewhere")?.remove();
  if (turns.querySelector("[data-stream]")) scrollToEnd();
});

document.addEventListener("htmx:afterSettle", followStream);
if (turns.dataset.at) openAt(Number(turns.dataset.at));
else scrollToEnd();
followStream();
