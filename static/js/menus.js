// Menus are native popovers. This places them at their buttons, and lets the arrow keys move through them.
const MARGIN = 6;
const openMenu = () => document.querySelector(".menu:popover-open");
const buttonOf = (menu) => document.querySelector(`[popovertarget="${menu.id}"]`);

function place(menu) {
  const button = buttonOf(menu).getBoundingClientRect();
  const fitsBelow = button.bottom + menu.offsetHeight + 2 * MARGIN < innerHeight;
  const top = fitsBelow ? button.bottom + MARGIN : button.top - menu.offsetHeight - MARGIN;
  menu.style.top = `${Math.max(top, MARGIN)}px`;
  menu.style.left = `${Math.max(button.right - menu.offsetWidth, MARGIN)}px`;
}

function placeOpenMenu() {
  if (openMenu()) place(openMenu());
}

document.addEventListener("beforetoggle", () => requestAnimationFrame(placeOpenMenu), true);
document.addEventListener("scroll", placeOpenMenu, true);
document.addEventListener("htmx:afterSettle", placeOpenMenu);
addEventListener("resize", placeOpenMenu);

document.addEventListener("click", ({ target }) => {
  target.closest(".menu > :is(a, button)")?.parentElement.hidePopover();
});

document.addEventListener("keydown", (event) => {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (!step || !openMenu() || event.target.matches("select")) return;
  event.preventDefault();
  const items = [...openMenu().querySelectorAll("a, button")];
  const index = items.indexOf(document.activeElement);
  items.at(index < 0 && step < 0 ? -1 : (index + step) % items.length)?.focus();
});

// An htmx swap may remove the focused control. The focus then goes to the new control with the same id.
let lastControl;
document.addEventListener("focusin", ({ target }) => {
  if (!target.closest("dialog, .menu")) lastControl = target;
});
document.addEventListener("htmx:afterSettle", () => {
  if (document.activeElement === document.body && lastControl && !lastControl.isConnected) {
    (document.getElementById(lastControl.id) ?? document.getElementById("main")).focus({ preventScroll: true });
  }
});
