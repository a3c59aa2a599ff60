// Limits a chat to some documents or folders. The list opens from its button, or from an @ in the message.
import { errorMessage } from "./requests.js";
import { showError } from "./toasts.js";

const ROOM_ABOVE_PX = 340;
const MENTION = /(?<=^|[^\w@.])@([^\s@][^\n@]{0,79})?$/;
const form = document.getElementById("composer");
const field = form.elements.text;
const [chips, picker, list, button] = ["sources", "source-picker", "source-options", "pick-sources"]
  .map((id) => document.getElementById(id));
const filter = picker.querySelector("input");
// The control that has the focus while the list is open: the filter, or the message after an @.
let typingIn;
let loading;
let dismissedAt;
let saves = Promise.resolve();
let unsaved = 0;
let wanted;

const valuesOf = (name) => [...chips.querySelectorAll(`[name=${name}]`)].map(({ value }) => value);
const options = () => [...list.querySelectorAll("[role=option]")];
const activeOption = () => list.querySelector(".active");
const mention = () => MENTION.exec(field.value.slice(0, field.selectionStart));

export const isSavingSources = () => unsaved > 0;
export const chosenSources = () => ({ ids: valuesOf("ids"), folders: valuesOf("folders") });

function markChosen() {
  for (const option of options()) {
    option.setAttribute("aria-selected", valuesOf(option.dataset.field).includes(option.dataset.value));
  }
}

// The changes go one after the other, and each starts from the chips that the one before it left.
function change(edit) {
  unsaved += 1;
  form.dispatchEvent(new Event("change"));
  saves = saves.then(async () => {
    wanted = edit(chosenSources());
    const request = { source: chips, target: chips, swap: "innerHTML settle:0" };
    await htmx.ajax(form.dataset.thread ? "POST" : "GET", form.dataset.chooseSources, request).catch(() => {});
    unsaved -= 1;
    markChosen();
    form.dispatchEvent(new Event("change"));
  });
}

function setChosen(name, value, isChosen) {
  change((chosen) => {
    const others = chosen[name].filter((each) => each !== value);
    return { ...chosen, [name]: isChosen ? [...others, value] : others };
  });
}

function activate(option) {
  activeOption()?.classList.remove("active");
  option?.classList.add("active");
  option?.scrollIntoView({ block: "nearest" });
  if (option) typingIn.setAttribute("aria-activedescendant", option.id);
  else typingIn?.removeAttribute("aria-activedescendant");
}

function close() {
  loading?.abort();
  activate(undefined);
  list.replaceChildren();
  picker.hidden = true;
  button.ariaExpanded = "false";
  field.removeAttribute("aria-controls");
  typingIn = loading = undefined;
}

function show() {
  filter.hidden = typingIn !== filter;
  picker.classList.toggle("below", form.getBoundingClientRect().top < ROOM_ABOVE_PX);
  picker.hidden = false;
}

async function offer(control, name) {
  loading?.abort();
  const { signal } = (loading = new AbortController());
  typingIn = control;
  const url = `${form.elements.shown_sources.dataset.options}?${new URLSearchParams({ name })}`;
  const response = await fetch(url, { signal, headers: { "HX-Request": "true" } }).catch(() => Response.error());
  const html = await response.text().catch(() => "");
  if (signal.aborted) return;
  loading = undefined;
  if (!response.ok || response.headers.has("HX-Redirect")) {
    close();
    return showError(errorMessage(response.status, html));
  }
  list.innerHTML = html;
  // An @ that names nothing is ordinary text.
  if (control === field && !options().length) return close();
  if (control === field) field.setAttribute("aria-controls", list.id);
  show();
  markChosen();
  activate(options()[0]);
}

function pick(option) {
  const { field: name, value } = option.dataset;
  if (typingIn === filter) return setChosen(name, value, option.ariaSelected !== "true");
  const start = mention()?.index ?? field.selectionStart;
  close();
  setChosen(name, value, true);
  field.setRangeText(`${option.querySelector("[data-name]").textContent} `, start, field.selectionStart, "end");
  field.dispatchEvent(new Event("input"));
}

button.addEventListener("click", () => {
  const wasOpen = typingIn === filter;
  close();
  if (wasOpen) return;
  filter.value = "";
  offer(filter, "");
  show();
  button.ariaExpanded = "true";
  filter.focus();
});

filter.addEventListener("input", () => offer(filter, filter.value));

field.addEventListener("input", () => {
  const found = form.elements.shown_sources?.dataset.options && mention();
  if (!found) dismissedAt = undefined;
  if (found && found.index !== dismissedAt) offer(field, found[1] ?? "");
  else close();
});

// This listener captures, so that Enter picks from the list before it can send the message.
form.addEventListener("keydown", (event) => {
  if (event.target !== typingIn || event.isComposing || event.keyCode === 229) return;
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (event.key === "Escape") {
    dismissedAt = mention()?.index;
    close();
    field.focus();
  } else if (step && activeOption()) {
    activate(options().at((options().indexOf(activeOption()) + step) % options().length));
  } else if (event.key === "Enter" && !event.shiftKey) {
    // While a list is on its way, the one that is shown belongs to other letters.
    if (activeOption() && !loading) pick(activeOption());
  } else return;
  event.preventDefault();
  event.stopPropagation();
}, true);

// A press on the list or its button leaves the focus where the user is typing.
for (const each of [list, button]) each.addEventListener("mousedown", (event) => event.preventDefault());
list.addEventListener("click", ({ target }) => {
  const option = target.closest("[role=option]");
  if (!option) return;
  activate(option);
  pick(option);
});
form.addEventListener("focusout", ({ target }) => target === typingIn && close());

chips.addEventListener("click", ({ target }) => {
  const input = target.closest("[data-remove-source]")?.parentElement.querySelector("input");
  if (input) setChosen(input.name, input.value, false);
  else if (target.closest("[data-whole-shelf]")) change(() => ({}));
  else return;
  button.focus();
});

// The chips are inside the form, so htmx would send all its fields, and the old chips among them.
chips.addEventListener("htmx:configRequest", ({ target, detail }) => {
  if (target !== chips) return;
  for (const name of new Set(detail.formData.keys())) detail.formData.delete(name);
  for (const [name, values] of Object.entries(wanted)) values.forEach((value) => detail.formData.append(name, value));
});
