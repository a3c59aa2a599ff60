// One progress bar for everything that is being added to the shelf, and then a summary.
const panel = document.getElementById("batch");
export const words = panel?.dataset;
export const fill = (text, values) => text.replace(/{(\w+)}/g, (_, name) => values[name]);

const MAX_ROWS = 200;
// What each outcome counts as, in the order of the summary's list.
const KINDS = {
  failed: "failed",
  taken: "skipped",
  twin: "skipped",
  skipped: "skipped",
  replaced: "replaced",
  added: "added",
  unchanged: "unchanged",
};
const filesIn = (outcomes) => outcomes.reduce((sum, { count = 1 }) => sum + count, 0);
let current;

class Batch {
  id = crypto.getRandomValues(new Uint32Array(2)).join("-");
  total = 0;
  // An outcome with a `count` stands for that many files.
  outcomes = [];
  // How far each upload under way has come, from 0 to 1.
  sending = new Map();
  drops = 0;
  cancelling = new AbortController();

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
    const isBusy = this.drops > 0;
    const done = filesIn(this.outcomes);
    panel.hidden = !isBusy && !done;
    panel.classList.toggle("busy", isBusy);
    progress.hidden = !isBusy;
    progress.value = [...this.sending.values()].reduce((sum, part) => sum + part, done) / (this.total || 1);
    status.textContent = isBusy ? fill(words.progress, { done, total: this.total }) : this.summary();
    button.ariaLabel = isBusy ? button.dataset.cancel : button.dataset.dismiss;
    button.onclick = () => (isBusy ? this.cancelling.abort() : (panel.hidden = true));
    list.replaceChildren(...(isBusy ? [] : this.rows()));
    if (!isBusy && !list.children.length) setTimeout(() => current === this && (panel.hidden = true), 6000);
  }

  summary() {
    const counts = ["added", "replaced", "unchanged", "skipped", "failed"].map((kind) => {
      const count = filesIn(this.outcomes.filter(({ result }) => KINDS[result] === kind));
      return count && fill(words[kind], { count });
    });
    return counts.filter(Boolean).join(" · ");
  }

  rows() {
    const explained = Object.keys(KINDS).flatMap((kind) =>
      this.outcomes.filter(({ result, reason }) => result === kind && (reason || result === "replaced"))
    );
    const rest = explained.splice(MAX_ROWS);
    if (rest.length) explained.push({ path: fill(words.more, { count: rest.length }) });
    return explained.map(({ path, result, reason }) => {
      const row = panel.querySelector("template").content.firstElementChild.cloneNode(true);
      const [name, outcome] = row.children;
      name.textContent = name.title = path;
      outcome.textContent = [result === "replaced" && words.newVersion, reason].filter(Boolean).join(" ");
      outcome.classList.toggle("bad", result === "failed");
      return row;
    });
  }
}

// Files that arrive while others are still on their way join their batch.
export async function inBatch(work) {
  if (!current?.drops || current.cancelling.signal.aborted) current = new Batch();
  const batch = current;
  batch.drops += 1;
  batch.show();
  try {
    await work(batch);
  } finally {
    batch.drops -= 1;
    batch.show();
  }
}
