// The panel that shows one progress bar for all uploads to the shelf, and then a summary of their outcomes.
const panel = document.getElementById("batch");
// The template puts URLs, limits and translated messages into the panel's data attributes.
export const config = panel?.dataset;
export const interpolate = (text, values) => text.replace(/{(\w+)}/g, (_, name) => values[name]);

const MAX_ROWS = 200;
// This maps each result of documents/outcomes.py to the total that counts it. The summary lists them in this order.
const TOTAL_BY_RESULT = {
  failed: "failed",
  taken: "skipped",
  twin: "skipped",
  skipped: "skipped",
  replaced: "replaced",
  added: "added",
  unchanged: "unchanged",
};
const countFiles = (outcomes) => outcomes.reduce((sum, { count = 1 }) => sum + count, 0);
let current;

class Batch {
  id = crypto.getRandomValues(new Uint32Array(2)).join("-");
  total = 0;
  // An outcome with a `count` stands for that many files.
  outcomes = [];
  // This maps each running request to its progress, from 0 to 1.
  sending = new Map();
  activeDrops = 0;
  abortController = new AbortController();

  record(outcome) {
    this.outcomes.push(outcome);
    this.showSoon();
  }

  showSoon() {
    this.timer ??= setTimeout(() => this.show(), 100);
  }

  show() {
    clearTimeout(this.timer);
    this.timer = undefined;
    if (current !== this) return;
    const [status, button, progress, list] = panel.querySelectorAll("p, button, progress, ul");
    const isBusy = this.activeDrops > 0;
    const done = countFiles(this.outcomes);
    panel.hidden = !isBusy && !done;
    panel.classList.toggle("busy", isBusy);
    progress.hidden = !isBusy;
    progress.value = [...this.sending.values()].reduce((sum, part) => sum + part, done) / (this.total || 1);
    status.textContent = isBusy ? interpolate(config.progress, { done, total: this.total }) : this.summary();
    button.ariaLabel = isBusy ? button.dataset.cancel : button.dataset.dismiss;
    button.onclick = () => (isBusy ? this.abortController.abort() : (panel.hidden = true));
    list.replaceChildren(...(isBusy ? [] : this.rows()));
    if (!isBusy && !list.children.length) setTimeout(() => current === this && (panel.hidden = true), 6000);
  }

  summary() {
    const counts = ["added", "replaced", "unchanged", "skipped", "failed"].map((kind) => {
      const count = countFiles(this.outcomes.filter(({ result }) => TOTAL_BY_RESULT[result] === kind));
      return count && interpolate(config[kind], { count });
    });
    return counts.filter(Boolean).join(" · ");
  }

  rows() {
    const explained = Object.keys(TOTAL_BY_RESULT).flatMap((kind) =>
      this.outcomes.filter(({ result, reason }) => result === kind && (reason || result === "replaced"))
    );
    const rest = explained.splice(MAX_ROWS);
    if (rest.length) explained.push({ path: interpolate(config.more, { count: rest.length }) });
    return explained.map(({ path, result, reason }) => {
      const row = panel.querySelector("template").content.firstElementChild.cloneNode(true);
      const [name, outcome] = row.children;
      name.textContent = name.title = path;
      outcome.textContent = [result === "replaced" && config.newVersion, reason].filter(Boolean).join(" ");
      outcome.classList.toggle("bad", result === "failed");
      return row;
    });
  }
}

// Files that arrive while others are still uploading join the same batch.
export async function inBatch(work) {
  if (!current?.activeDrops || current.abortController.signal.aborted) current = new Batch();
  const batch = current;
  batch.activeDrops += 1;
  batch.show();
  try {
    await work(batch);
  } finally {
    batch.activeDrops -= 1;
    batch.show();
  }
}
