// Unsent text is kept in this browser until it is sent or its writer logs out.
const prefix = `draft:${document.getElementById("sidebar").dataset.user}:`;

export const readDraft = (key) => localStorage.getItem(prefix + key) ?? "";

export function saveDraft(key, text) {
  if (text) localStorage.setItem(prefix + key, text);
  else localStorage.removeItem(prefix + key);
}

// A message keeps its id while its text stays the same, even after a reload, so the server stores a resent one once.
export function idOfDraft(key, text) {
  const [id, sentText] = JSON.parse(readDraft(`${key}:sent`) || "[]");
  if (sentText === text) return id;
  // crypto.randomUUID is missing on plain HTTP.
  const parts = [...crypto.getRandomValues(new Uint32Array(4))];
  const newId = parts.map((part) => part.toString(16).padStart(8, "0")).join("");
  saveDraft(`${key}:sent`, JSON.stringify([newId, text]));
  return newId;
}

export const forgetIdOfDraft = (key) => saveDraft(`${key}:sent`, "");
