// A switch saves itself as it is flipped. Its `checked` attribute holds the saved state, to which the switch
// returns if the request fails.
document.addEventListener("htmx:afterRequest", ({ detail: { requestConfig, successful } }) => {
  const { elt: input, formData } = requestConfig;
  if (!input.matches("[role=switch]")) return;
  if (successful) input.defaultChecked = formData.has(input.name);
  input.checked = input.defaultChecked;
});

// A flip during that request would never be sent.
document.addEventListener("click", (event) => {
  if (event.target.matches("[role=switch].htmx-request")) event.preventDefault();
});
