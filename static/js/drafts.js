// Unsent text, kept in this browser until it is sent or its writer logs out.
const prefix = `draft:${document.getElementById("sidebar").dataset.user}:`;

export const readDraft = (place) => localStorage.getItem(prefix + place) ?? "";

export function keepDraft(place, text) {
  if (text) localStorage.setItem(prefix + place, text);
  else localStorage.removeItem(prefix + place);
}

// The same id for as long as the text stays the same, also after a reload, so that sending again stores it once.
export function idOfDraft(place, text) {
  const [id, itsText] = JSON.parse(readDraft(`${place}:sent`) || "[]");
  if (itsText === text) return id;
  // crypto.randomUUID is missing on plain HTTP.
  const fresh = [...crypto.getRandomValues(new Uint32Array(4))].map((part) => part.toString(16).padStart(8, "0")).join(
    "",
  );
  keepDraft(`${place}:sent`, JSON.stringify([fresh, text]));
  return fresh;
}

export const forgetIdOfDraft = (place) => keepDraft(`${place}:sent`, "");
