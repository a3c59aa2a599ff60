// The swap style "line", which brings the page's turns up to date and leaves the unchanged ones alone.
const turns = document.getElementById("turns");

// A turn has only one history. So if the page already shows the first incoming turn, the turns above it are right.
function merge(incoming) {
  const first = incoming.find((element) => element.matches(".turn"));
  const shown = [...turns.children];
  const firstShared = shown.findIndex((element) => element.id && element.id === first?.id);
  const wanted = firstShared < 0
    ? incoming
    : [...shown.slice(0, firstShared), ...incoming.slice(incoming.indexOf(first))];
  // A turn that has not changed keeps its open steps, and any edit that is being written.
  const line = wanted.map((element) => {
    const old = document.getElementById(element.id);
    return old && old.dataset.state === element.dataset.state ? old : element;
  });
  shown.filter((element) => !line.includes(element)).forEach((element) => element.remove());
  line.forEach((element, index) => element.isConnected || turns.insertBefore(element, turns.children[index] ?? null));
  return line.filter((element) => !shown.includes(element));
}

htmx.defineExtension("line", {
  handleSwap: (style, _target, fragment) => style === "line" && merge([...fragment.children]),
});
