// A download is tried with fetch first, so that a failure leaves the page where it is and names its cause.
import { errorMessage } from "./requests.js";
import { showError, toast } from "./toasts.js";

const runningUrls = new Set();
// The link is not in the page, so its click does not reach the listener below.
const save = (href, download = "") => Object.assign(document.createElement("a"), { href, download }).click();

async function tryDownload(url, options, onSuccess) {
  if (runningUrls.has(url)) return;
  runningUrls.add(url);
  try {
    // With this header, pages report a failure as JSON and a lost login as HX-Redirect.
    const response = await fetch(url, { ...options, cache: "no-store", headers: { "HX-Request": "true" } });
    const status = response.headers.has("HX-Redirect") ? 401 : response.status;
    if (status === 200) await onSuccess(response);
    else showError(errorMessage(status, await response.text()));
  } catch {
    showError(errorMessage(0));
  } finally {
    runningUrls.delete(url);
  }
}

// The browser fetches the file again, since it shows progress and needs no memory for a large one.
const leaveToBrowser = (start) => (response) => {
  response.body.cancel();
  start();
};
const download = (url) => tryDownload(url, {}, leaveToBrowser(() => save(url)));

// A query can take minutes, so its result is fetched only once.
async function saveResponse(response) {
  const name = response.headers.get("Content-Disposition").split("''")[1];
  const address = URL.createObjectURL(await response.blob());
  save(address, decodeURIComponent(name));
  setTimeout(() => URL.revokeObjectURL(address), 60_000);
}

document.addEventListener("click", (event) => {
  const link = event.target.closest("a[download]");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  if (!link.dataset.computing) return download(link.href);
  toast(link.dataset.computing);
  tryDownload(link.href, {}, saveResponse);
});

document.addEventListener("submit", (event) => {
  const { target: form, submitter } = event;
  if (!submitter?.matches("[data-download]")) return;
  event.preventDefault();
  const body = new URLSearchParams(new FormData(form));
  tryDownload(
    submitter.formAction,
    { method: "POST", body },
    leaveToBrowser(() => submitForm(submitter.formAction, body)),
  );
});

// The selection may have changed while the first request was under way, so this form has the fields that were tried.
function submitForm(action, fields) {
  const form = Object.assign(document.createElement("form"), { action, method: "post", hidden: true });
  for (const [name, value] of fields) {
    form.append(Object.assign(document.createElement("input"), { type: "hidden", name, value }));
  }
  document.body.append(form);
  form.submit();
  form.remove();
}

document.addEventListener("download", ({ detail }) => download(detail.url));
