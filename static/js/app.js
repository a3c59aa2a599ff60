// What every workspace page does.
import "./copying.js";
import "./dialogs.js";
import "./menus.js";
import "./requests.js";
import { forgetDrafts } from "./drafts.js";
import { pickFiles, upload } from "./uploads.js";

const scroller = () => document.querySelector("#sidebar .scroller");
const rememberSidebar = () => sessionStorage.setItem("sidebar", scroller().scrollTop);
const restoreSidebar = () => (scroller().scrollTop = sessionStorage.getItem("sidebar"));

restoreSidebar();
addEventListener("pagehide", rememberSidebar);
document.addEventListener("htmx:oobBeforeSwap", rememberSidebar);
document.addEventListener("htmx:oobAfterSwap", restoreSidebar);

// On a phone the current tab may lie past the edge.
const tab = document.querySelector(".tabs [aria-current]");
if (tab) tab.parentElement.scrollLeft = tab.offsetLeft - tab.parentElement.offsetLeft - 120;

document.addEventListener("keydown", (event) => {
  if (event.key === "k" && (event.ctrlKey || event.metaKey)) {
    event.preventDefault();
    document.getElementById("search-chats").click();
  }
});

document.addEventListener("submit", (event) => event.target.id === "logout" && forgetDrafts());

document.addEventListener("change", async ({ target: input }) => {
  if (input.id !== "import") return;
  const list = input.form.querySelector(".transfers");
  for (const file of pickFiles(input)) {
    const project = await upload(list, file, input.dataset.url, { file });
    if (project) location.assign(input.dataset.then.replace("ID", project.id));
  }
});
