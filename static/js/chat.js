// Following an answer as it is written.
import "./composer.js";
import { addCopyButtons } from "./copying.js";

const NEAR_END = 60;
const turns = document.getElementById("turns");
const toEnd = document.getElementById("to-end");
const announcer = document.getElementById("announcer");
const page = document.documentElement;
let source;
let countdown;
let tail = [];
let following = true;
let lastTop = 0;

const distanceToEnd = () => page.scrollHeight - page.clientHeight - scrollY;

function scrollToEnd() {
  following = true;
  scrollTo(0, page.scrollHeight);
  lastTop = scrollY;
}

// Only scrolling up lets go of the end: the page also grows away from a reader who has not moved.
function noteScrolling() {
  if (scrollY < lastTop && distanceToEnd() > 2) following = false;
  else if (scrollY > lastTop && distanceToEnd() < NEAR_END) following = true;
  lastTop = scrollY;
  toEnd.hidden = following || distanceToEnd() < NEAR_END;
}

function keepUp(change) {
  noteScrolling();
  change();
  if (following) scrollToEnd();
  noteScrolling();
}

function parse(html) {
  const template = Object.assign(document.createElement("template"), { innerHTML: html });
  addCopyButtons(template.content);
  return template.content;
}

function showTurn(html) {
  const turn = parse(html).querySelector(".turn");
  const old = document.getElementById(turn.id);
  // Steps that are already shown stay as they are, open or shut.
  for (const step of turn.querySelectorAll("details[id]")) step.replaceWith(document.getElementById(step.id) ?? step);
  if (old) old.replaceWith(turn);
  else turns.append(turn);
  htmx.process(turn);
  tail = [];
}

function showWait(seconds) {
  const notice = turns.lastElementChild.querySelector("[data-wait]");
  const end = Date.now() + seconds * 1000;
  const tick = () => {
    const left = Math.max(Math.ceil((end - Date.now()) / 1000), 0);
    notice.querySelector("[data-countdown]").textContent = `${Math.floor(left / 60)}:${`${left % 60}`.padStart(2, "0")}`;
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
  scrollToEnd();
}

// Earlier messages go in above, without moving what is on the screen.
turns.addEventListener("htmx:beforeSwap", ({ detail }) => {
  if (!detail.requestConfig.elt.matches("[data-earlier]")) return;
  const first = turns.querySelector(".turn");
  const { top } = first.getBoundingClientRect();
  turns.addEventListener("htmx:afterSwap", () => scrollBy(0, first.getBoundingClientRect().top - top), { once: true });
});

addEventListener("scroll", noteScrolling);
toEnd.addEventListener("click", scrollToEnd);
document.addEventListener("htmx:afterSettle", follow);
history.scrollRestoration = "manual";
scrollToEnd();
follow();
