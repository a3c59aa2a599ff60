// The three dialogs of base.html: a form loaded by htmx, a file's preview, and the question of an hx-confirm.
const [dialog, preview, confirmation] = ["dialog", "preview", "confirm"].map((id) => document.getElementById(id));

const showPassage = (host) =>
  (host?.querySelector(".plain-text .key") ?? host?.querySelector(".plain-text mark"))?.scrollIntoView();
const hasRoomBeside = () => document.querySelector("main.chat, main.review") && matchMedia("(width >= 860px)").matches;
let lastOpener;

// The chat gets narrower, so its text moves. The link that was clicked stays where it is on the screen.
function showBeside() {
  const top = lastOpener?.getBoundingClientRect().top;
  preview.show();
  if (lastOpener?.isConnected) scrollBy(0, lastOpener.getBoundingClientRect().top - top);
}

document.addEventListener("htmx:afterSwap", ({ target }) => {
  if (target === dialog || target === preview) {
    if (!target.open && target === preview && hasRoomBeside()) showBeside();
    else if (!target.open) target.showModal();
    target.querySelector("[data-select]")?.select();
    target.querySelector(".choices :checked")?.scrollIntoView({ block: "nearest" });
  }
  if (target.matches(".preview-host")) showPassage(target);
});

for (const host of [dialog, preview]) {
  // A response that arrives after the dialog has closed must not open it again.
  host.addEventListener("htmx:beforeSwap", ({ detail }) => {
    detail.shouldSwap &&= detail.requestConfig.elt.isConnected;
  });
  // A closed dialog is emptied, so that a preview stops polling and frees its PDF.
  host.addEventListener("close", () => host.open || host.replaceChildren());
}
document.addEventListener("done", () => dialog.close());

// A click on the backdrop counts as one on the dialog itself.
preview.addEventListener("mousedown", (event) => event.target === preview && preview.close());

// The browser closes only modal dialogs on Esc, and the preview beside a chat is not modal.
document.addEventListener("keydown", (event) => {
  if (event.key === "Escape" && !document.querySelector(":modal, :popover-open:not(#toasts)")) preview.close();
});

document.addEventListener("keydown", ({ key, ctrlKey, metaKey, target }) => {
  if (key === "Enter" && (ctrlKey || metaKey) && target.matches("[data-submits]")) target.form.requestSubmit();
});

document.addEventListener("click", (event) => {
  event.target.closest("[data-close]")?.closest("dialog").close();
  const link = event.target.closest("a[data-preview]");
  if (link && !(event.ctrlKey || event.metaKey || event.shiftKey)) {
    event.preventDefault();
    lastOpener = link;
    const values = navigator.pdfViewerEnabled ? {} : { no_pdf_viewer: "on" };
    htmx.ajax("GET", link.href, { source: link, target: link.closest(".preview-host") ?? preview, values });
  }
});

document.addEventListener("htmx:confirm", (event) => {
  if (!event.detail.question || event.defaultPrevented) return;
  event.preventDefault();
  const [title, text, , agree] = confirmation.querySelectorAll("h2, p, button");
  agree.textContent = event.target.textContent.trim();
  title.textContent = event.target.dataset.confirmTitle ?? agree.textContent;
  text.textContent = event.detail.question;
  confirmation.returnValue = "";
  confirmation.onclose = () => confirmation.returnValue && event.detail.issueRequest(true);
  event.target.closest(".menu")?.hidePopover();
  confirmation.showModal();
});

showPassage(document.querySelector("div.preview-host"));
