// Following an answer as it is written.
import { addCopyButtons } from "./copying.js";
import "./line.js";
import { keepUp, scrollToEnd, scrollToPlace } from "./scrolling.js";
import "./versions.js";

const BELOW_HEADER = 120;
const turns = document.getElementById("turns");
const announcer = document.getElementById("announcer");
let source;
let countdown;
let tail = [];

function parse(html) {
  const template = Object.assign(document.createElement("template"), { innerHTML: html });
  addCopyButtons(template.content);
  return template.content;
}

function showTurn(html) {
  const turn = parse(html).querySelector(".turn");
  const old = turn && document.getElementById(turn.id);
  if (!old) return; // The line has been changed elsewhere, and the page is about to catch up.
  // Steps that are already shown stay as they are, open or shut.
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
    notice.querySelector("[data-countdown]").textContent = `${Math.floor(left / 60)}:${
      `${left % 60}`.padStart(2, "0")
    }`;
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

function follow() {
  const url = turns.querySelector("[data-stream]")?.dataset.stream;
  if (!url || source?.url.endsWith(url)) return;
  source?.close();
  announcer.textContent = "";
  const stream = (source = new EventSource(url));
  stream.addEventListener("turn", ({ data }) => keepUp(() => showTurn(JSON.parse(data))));
  stream.addEventListener("draft", ({ data }) => keepUp(() => showDraft(JSON.parse(data))));
  stream.addEventListener("end", () => {
    stream.close();
    announcer.textContent = announcer.dataset.ended;
  });
  // The browser reconnects by itself unless it was refused, as after a lost login. The page then says why.
  stream.onerror = () => stream.readyState === EventSource.CLOSED && setTimeout(() => location.reload(), 2000);
}

function openAt(seq) {
  const messages = [...turns.querySelectorAll("[data-seq]")];
  const message = messages.find((each) => Number(each.dataset.seq) >= seq) ?? messages.at(-1);
  message.closest(".fold")?.setAttribute("open", "");
  message.classList.add("marked");
  scrollToPlace(message, BELOW_HEADER);
}

// Earlier messages go in above, without moving what is on the screen.
turns.addEventListener("htmx:beforeSwap", ({ detail }) => {
  if (!detail.requestConfig.elt.matches("[data-earlier]")) return;
  const first = turns.querySelector(".turn");
  const { top } = first.getBoundingClientRect();
  turns.addEventListener("htmx:afterSwap", () => scrollBy(0, first.getBoundingClientRect().top - top), { once: true });
});

// Steps that the reader is looking into do not fold away.
turns.addEventListener("click", ({ target }) => target.closest(".fold")?.toggleAttribute("data-touched", true));

// Once the reader has sent something or changed the line, the place that the page was opened at is history.
turns.addEventListener("htmx:afterSwap", ({ detail }) => {
  if (detail.requestConfig?.verb !== "post") return;
  history.replaceState(null, "", location.pathname);
  document.getElementById("elsewhere")?.remove();
  if (turns.querySelector("[data-stream]")) scrollToEnd();
});

document.addEventListener("htmx:afterSettle", follow);
if (turns.dataset.at) openAt(Number(turns.dataset.at));
else scrollToEnd();
follow();
