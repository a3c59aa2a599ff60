// The chat page keeps to its end while that grows, unless the reader has scrolled away.
const NEAR_END = 60;
const toEnd = document.getElementById("to-end");
const page = document.documentElement;
let following = true;
let lastTop = 0;

const distanceToEnd = () => page.scrollHeight - page.clientHeight - scrollY;

export function scrollToEnd() {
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

export function keepUp(change) {
  noteScrolling();
  change();
  if (following) scrollToEnd();
  noteScrolling();
}

// Puts an element this far below the top of the screen.
export function scrollToPlace(element, top) {
  scrollBy(0, element.getBoundingClientRect().top - top);
  following = distanceToEnd() <= 2;
  lastTop = scrollY;
  noteScrolling();
}

addEventListener("scroll", noteScrolling);
// A chart takes its room only once it has loaded.
document.addEventListener("load", ({ target }) => target.matches(".chart") && keepUp(() => {}), true);
toEnd.addEventListener("click", scrollToEnd);
history.scrollRestoration = "manual";
