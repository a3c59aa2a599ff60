// Adds the CSRF token to requests, and handles failed responses and expired logins.
import { showError, toast, toastConfig } from "./toasts.js";

// The token is read each time, since logging in from another tab replaces it.
export const csrfHeader = () => ({ "X-CSRFToken": document.cookie.match(/(?:^|; )csrftoken=([^;]*)/)?.[1] ?? "" });

export function errorMessage(status, body) {
  if (status === 401) {
    location.assign(`${toastConfig.login}?next=${encodeURIComponent(location.pathname + location.search)}`);
  }
  if (status === 0) return toastConfig.offline;
  try {
    const { detail, cause } = JSON.parse(body);
    if (cause) return cause;
    return typeof detail === "string" ? detail : (detail[0]?.msg ?? toastConfig.failed);
  } catch {
    return toastConfig.failed;
  }
}

document.addEventListener("htmx:configRequest", ({ detail }) => Object.assign(detail.headers, csrfHeader()));
document.addEventListener("htmx:beforeRequest", ({ target }) => toast(target.dataset.working));
document.addEventListener("done", ({ detail }) => toast(detail.message, "", detail.undo));

for (const failure of ["htmx:responseError", "htmx:sendError"]) {
  document.addEventListener(failure, ({ detail: { xhr } }) => showError(errorMessage(xhr.status, xhr.responseText)));
}

// htmx would queue a double click, and do the thing twice.
document.addEventListener("htmx:confirm", (event) => {
  if (event.detail.verb === "post" && event.target.classList.contains("htmx-request")) event.preventDefault();
});

// htmx leaves a control busy while the page is being left, and the user may refuse to leave.
document.addEventListener("htmx:afterRequest", ({ target }) => {
  if (target.classList.contains("htmx-request")) setTimeout(() => target.classList.remove("htmx-request"), 3000);
});
