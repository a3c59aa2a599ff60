// Native popovers, placed at their buttons and walked with the arrow keys.
const MARGIN = 6;
const openMenu = () => document.querySelector(".menu:popover-open");
const buttonOf = (menu) => document.querySelector(`[popovertarget="${menu.id}"]`);

function place(menu) {
  const button = buttonOf(menu).getBoundingClientRect();
  const fitsBelow = button.bottom + menu.offsetHeight + 2 * MARGIN < innerHeight;
  menu.style.top = `${
    Math.max(fitsBelow ? button.bottom + MARGIN : button.top - menu.offsetHeight - MARGIN, MARGIN)
  }px`;
  menu.style.left = `${Math.max(button.right - menu.offsetWidth, MARGIN)}px`;
}

function placeOpenMenu() {
  if (openMenu()) place(openMenu());
}

document.addEventListener("beforetoggle", () => requestAnimationFrame(placeOpenMenu), true);
document.addEventListener("scroll", placeOpenMenu, true);
addEventListener("resize", placeOpenMenu);

document.addEventListener(
  "click",
  ({ target }) => target.closest(".menu > :is(a, button)")?.parentElement.hidePopover(),
);

document.addEventListener("keydown", (event) => {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (!step || !openMenu() || event.target.matches("select")) return;
  event.preventDefault();
  const items = [...openMenu().querySelectorAll("a, button")];
  const at = items.indexOf(document.activeElement);
  items.at(at < 0 && step < 0 ? -1 : (at + step) % items.length).focus();
});

// Replacing a part of the page takes the focus from the control that asked for it. It goes to that control's successor.
let lastControl;
document.addEventListener("focusin", ({ target }) => {
  if (!target.closest("dialog, .menu")) lastControl = target;
});
document.addEventListener("htmx:afterSettle", () => {
  if (document.activeElement === document.body && lastControl && !lastControl.isConnected) {
    (document.getElementById(lastControl.id) ?? document.getElementById("main")).focus({ preventScroll: true });
  }
});
