// The files of a dropped or chosen folder. Each item is {path, file}, or an outcome if there is nothing to send.
import { words } from "./batch.js";
import { folders } from "./uploads.js";

const isLeftOut = (name) => new RegExp(words.leftOut, "s").test(name);
const leftOut = (path) => ({ path, result: "skipped", reason: words.hidden });
const call = (owner, method) => new Promise((resolve, reject) => owner[method](resolve, reject));

async function itemsIn(entry, path) {
  try {
    if (entry.isFile) return [{ path, file: await call(entry, "file") }];
    const reader = entry.createReader();
    const found = [];
    // A browser hands a folder's entries over a hundred at a time.
    for (let some; (some = await call(reader, "readEntries")).length;) {
      for (const child of some) {
        const childPath = `${path}/${child.name}`;
        found.push(isLeftOut(child.name) ? leftOut(childPath) : await itemsIn(child, childPath));
      }
    }
    return found.flat();
  } catch {
    return [{ path, result: "failed", reason: words.unreadable }];
  }
}

// What is added alone is meant, whatever its name.
async function itemsOf(file, _at, all) {
  if (all.length > 1 && !file.webkitRelativePath && isLeftOut(file.name)) return [leftOut(file.name)];
  if (folders.has(file)) {
    const items = await itemsIn(folders.get(file), file.name);
    return items.length ? items : [{ path: file.name, result: "skipped", reason: words.noFiles }];
  }
  const names = (file.webkitRelativePath || file.name).split("/");
  const depth = names.findIndex((name, at) => at > 0 && isLeftOut(name));
  return [depth < 0 ? { path: names.join("/"), file } : leftOut(names.slice(0, depth + 1).join("/"))];
}

// A folder that is left out is named once, however many files it holds.
export async function itemsFrom(files) {
  const named = new Set();
  const items = (await Promise.all(files.map(itemsOf))).flat();
  return items.filter(({ path, file }) => file || (!named.has(path) && named.add(path)));
}
