// Unsent text, kept in this browser until it is sent or its writer logs out.
const prefix = `draft:${document.getElementById("sidebar").dataset.user}:`;

export const readDraft = (place) => localStorage.getItem(prefix + place) ?? "";

export function keepDraft(place, text) {
  if (text) localStorage.setItem(prefix + place, text);
  else localStorage.removeItem(prefix + place);
}

export function forgetDrafts() {
  for (const key of Object.keys(localStorage)) if (key.startsWith(prefix)) localStorage.removeItem(key);
}
