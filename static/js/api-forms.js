// The PATCH form starts with the values that the page shows. Only those that were edited are sent, so that an old
// page undoes no newer change. This is a classic script and not a module, because it has to run again
// each time that the browsable API writes a response over the document.
(() => {
  const isObject = (value) => value?.constructor === Object;

  // A thread's metadata is merged key by key. Every other field is replaced whole.
  function changedFields(now, before) {
    const isChanged = ([key, value]) => JSON.stringify(value) !== JSON.stringify(before[key]);
    const differing = Object.entries(now).filter(isChanged);
    const merges = (key, value) => key === "metadata" && isObject(value) && isObject(before[key]);
    return Object.fromEntries(
      differing.map(([key, value]) => [key, merges(key, value) ? changedFields(value, before[key]) : value]),
    );
  }

  // Globals outlive the document, so they carry the typed text over to the page that shows the error.
  const isError = Number(document.currentScript.dataset.status) >= 400;
  const lastSent = globalThis.lastSent;
  for (const [index, field] of document.querySelectorAll("[name=_content]").entries()) {
    const { form } = field;
    const type = form.elements._content_type;
    if (isError && lastSent?.index === index) {
      field.defaultValue = lastSent.shown;
      field.value = lastSent.typed;
      type.value = lastSent.type;
    }
    // This listener captures, so that it runs before the PATCH button's own listener shortens the text.
    const remember = () => {
      globalThis.lastSent = { index, shown: field.defaultValue, typed: field.value, type: type.value };
    };
    form.addEventListener("click", remember, { capture: true });
  }

  document.querySelector("button[data-method=PATCH]")?.addEventListener("click", ({ target }) => {
    const field = target.form.elements._content;
    try {
      field.value = JSON.stringify(changedFields(JSON.parse(field.value), JSON.parse(field.defaultValue)), null, 4);
    } catch {
      // Invalid JSON is sent as typed, and the server says what is wrong with it.
    }
  });
})();
