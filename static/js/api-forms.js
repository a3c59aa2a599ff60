// The PATCH form starts with the values that the page shows. Only those that were edited are sent, so that an old
// page undoes no newer change. This is no module, because the browsable API writes its answers over the document.
(() => {
  const isObject = (value) => value?.constructor === Object;

  // A thread's metadata is merged key by key. Every other field is replaced whole.
  function edited(now, before) {
    const differing = Object.entries(now).filter(([key, value]) =>
      JSON.stringify(value) !== JSON.stringify(before[key])
    );
    const merges = (key, value) => key === "metadata" && isObject(value) && isObject(before[key]);
    return Object.fromEntries(
      differing.map(([key, value]) => [key, merges(key, value) ? edited(value, before[key]) : value]),
    );
  }

  // The window outlives the document, so it can carry what was typed over to the page that refuses it.
  const isRefusal = Number(document.currentScript.dataset.status) >= 400;
  const lastSent = window.lastSent;
  for (const [index, field] of document.querySelectorAll("[name=_content]").entries()) {
    const { form } = field;
    const type = form.elements._content_type;
    if (isRefusal && lastSent?.index === index) {
      field.defaultValue = lastSent.shown;
      field.value = lastSent.typed;
      type.value = lastSent.type;
    }
    // It captures, so that it runs before the PATCH button's own listener shortens the text.
    const remember =
      () => (window.lastSent = { index, shown: field.defaultValue, typed: field.value, type: type.value });
    form.addEventListener("click", remember, { capture: true });
  }

  document.querySelector("button[data-method=PATCH]")?.addEventListener("click", ({ target }) => {
    const field = target.form.elements._content;
    try {
      field.value = JSON.stringify(edited(JSON.parse(field.value), JSON.parse(field.defaultValue)), null, 4);
    } catch {
      // The server says what is wrong with it.
    }
  });
})();
