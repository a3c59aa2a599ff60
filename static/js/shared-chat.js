// The page of a chat that someone else has shared.
import "./merging-turns.js";
import "./transcript.js";

// A chat that is no longer shared must not stay on the screen.
document.getElementById("news").addEventListener("htmx:responseError", ({ detail }) => {
  if (detail.xhr.status === 404) location.reload();
});
