// The CSRF token on the way out; failures and lost logins on the way back.
import { complain, toast, words } from "./toasts.js";

// Read each time, since logging in from another tab replaces it.
export const csrfHeader = () => ({ "X-CSRFToken": document.cookie.match(/(?:^|; )csrftoken=([^;]*)/)?.[1] ?? "" });

export function explain(status, body) {
  if (status === 401) location.assign(`${words.login}?next=${encodeURIComponent(location.pathname + location.search)}`);
  if (status === 0) return words.offline;
  try {
    const { detail, cause } = JSON.parse(body);
    if (cause) return cause;
    return typeof detail === "string" ? detail : (detail[0]?.msg ?? words.failed);
  } catch {
    return words.failed;
  }
}

document.addEventListener("htmx:configRequest", ({ detail }) => Object.assign(detail.headers, csrfHeader()));
document.addEventListener("htmx:beforeRequest", ({ target }) => toast(target.dataset.working));
document.addEventListener("done", ({ detail }) => toast(detail.message, "", detail.undo));

for (const failure of ["htmx:responseError", "htmx:sendError"]) {
  document.addEventListener(failure, ({ detail: { xhr } }) => complain(explain(xhr.status, xhr.responseText)));
}

// htmx would queue a double click, and do the thing twice.
document.addEventListener("htmx:confirm", (event) => {
  if (event.detail.verb === "post" && event.target.classList.contains("htmx-request")) event.preventDefault();
});

// It also leaves a control busy while the page is being left, and the user may refuse to leave.
document.addEventListener("htmx:afterRequest", ({ target }) => {
  if (target.classList.contains("htmx-request")) setTimeout(() => target.classList.remove("htmx-request"), 3000);
});
