// Lists the files of a dropped or chosen folder. Each item is {path, file}, or an outcome if there is nothing to send.
import { config } from "./batch.js";
import { folderEntries } from "./uploads.js";

const isLeftOut = (name) => new RegExp(config.leftOut, "s").test(name);
const leftOut = (path) => ({ path, result: "skipped", reason: config.hidden });
const promised = (owner, method) => new Promise((resolve, reject) => owner[method](resolve, reject));

async function itemsInEntry(entry, path) {
  try {
    if (entry.isFile) return [{ path, file: await promised(entry, "file") }];
    const reader = entry.createReader();
    const found = [];
    // A browser hands a folder's entries over a hundred at a time.
    for (let entries; (entries = await promised(reader, "readEntries")).length;) {
      for (const child of entries) {
        const childPath = `${path}/${child.name}`;
        found.push(isLeftOut(child.name) ? leftOut(childPath) : await itemsInEntry(child, childPath));
      }
    }
    return found.flat();
  } catch {
    return [{ path, result: "failed", reason: config.unreadable }];
  }
}

// A hidden or system file is skipped, unless it is the only thing that the user added.
async function itemsOfFile(file, _index, all) {
  if (all.length > 1 && !file.webkitRelativePath && isLeftOut(file.name)) return [leftOut(file.name)];
  if (folderEntries.has(file)) {
    const items = await itemsInEntry(folderEntries.get(file), file.name);
    return items.length ? items : [{ path: file.name, result: "skipped", reason: config.noFiles }];
  }
  const names = (file.webkitRelativePath || file.name).split("/");
  const depth = names.findIndex((name, index) => index > 0 && isLeftOut(name));
  return [depth < 0 ? { path: names.join("/"), file } : leftOut(names.slice(0, depth + 1).join("/"))];
}

// A folder that is left out is named once, however many files it holds.
export async function itemsFrom(files) {
  const named = new Set();
  const items = (await Promise.all(files.map(itemsOfFile))).flat();
  return items.filter(({ path, file }) => file || (!named.has(path) && named.add(path)));
}
