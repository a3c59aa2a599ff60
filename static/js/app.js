// Every workspace page loads this module.
import "./copying.js";
import "./cited-page.js";
import "./dialogs.js";
import "./downloads.js";
import "./menus.js";
import "./requests.js";
import "./review-columns.js";
import "./selection.js";
import "./switches.js";
import { pickFiles, upload } from "./uploads.js";

const scroller = () => document.querySelector("#sidebar .scroller");
const rememberSidebar = () => sessionStorage.setItem("sidebar", scroller().scrollTop);
const restoreSidebar = () => (scroller().scrollTop = sessionStorage.getItem("sidebar"));

restoreSidebar();
addEventListener("pagehide", rememberSidebar);
document.addEventListener("htmx:oobBeforeSwap", rememberSidebar);
document.addEventListener("htmx:oobAfterSwap", restoreSidebar);

// On a phone the current tab may lie past the edge of the screen, so scroll it into view.
const tab = document.querySelector(".tabs [aria-current]");
if (tab) tab.parentElement.scrollLeft = tab.offsetLeft - tab.parentElement.offsetLeft - 120;

document.addEventListener("keydown", (event) => {
  if (event.key === "k" && (event.ctrlKey || event.metaKey)) {
    event.preventDefault();
    document.getElementById("search-chats").click();
  }
});

// Choosing a file in the New project dialog imports it.
document.addEventListener("change", async ({ target: input }) => {
  if (input.id !== "import") return;
  const list = input.form.querySelector(".transfers");
  const abortController = new AbortController();
  input.closest("dialog").addEventListener("close", () => abortController.abort(), { once: true });
  for (const file of pickFiles(input)) {
    const project = await upload(list, file, input.dataset.url, { file }, { signal: abortController.signal });
    if (project) location.assign(input.dataset.projectUrl.replace("ID", project.id));
  }
});
