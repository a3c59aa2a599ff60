// The chat page stays scrolled to its end as an answer grows, unless the reader has scrolled away.
const NEAR_END_PX = 60;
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

// Only scrolling up stops the following. Distance alone cannot tell, because a growing answer adds to it too.
function noteScrolling() {
  if (scrollY < lastTop && distanceToEnd() > 2) following = false;
  else if (scrollY > lastTop && distanceToEnd() < NEAR_END_PX) following = true;
  lastTop = scrollY;
  toEnd.hidden = following || distanceToEnd() < NEAR_END_PX;
}

export function keepAtEnd(change) {
  noteScrolling();
  change();
  if (following) scrollToEnd();
  noteScrolling();
}

// Scrolls until the element is `top` pixels below the top of the screen.
export function scrollToPlace(element, top) {
  scrollBy(0, element.getBoundingClientRect().top - top);
  following = distanceToEnd() <= 2;
  lastTop = scrollY;
  noteScrolling();
}

addEventListener("scroll", noteScrolling);
// A chart takes its room only once it has loaded.
document.addEventListener("load", ({ target }) => target.matches(".chart") && keepAtEnd(() => {}), true);
toEnd.addEventListener("click", scrollToEnd);
history.scrollRestoration = "manual";
