// The two lists: the labelled texts, to review, and the unlabelled ones, to search.

import { lastLabels, open, save } from "./card.js";
import { byId, described, make, named, number } from "./dom.js";
import { ask, attempt, status } from "./server.js";

const TYPING_PAUSE = 200; // milliseconds

class List {
  constructor(name, path, summary, actions) {
    Object.assign(this, { name, path, summary, actions, view: byId(`${name}-view`), requests: 0 });
    [this.search, this.filter] = this.view.querySelectorAll("input, select");
    this.rows = this.view.querySelector(".rows");
    this.more = this.view.querySelector(".more");
    this.more.onclick = () => this.load(this.rows.children.length);
    this.view.addEventListener("input", () => {
      clearTimeout(this.timer);
      this.timer = setTimeout(() => this.load(), TYPING_PAUSE);
    });
  }

  async load(start = 0) {
    const request = ++this.requests;
    const query = new URLSearchParams({ query: this.search.value, start });
    if (this.filter?.value) query.set("label", this.filter.value);
    await attempt(async () => {
      const { total, rows } = await ask("GET", `${this.path}?${query}`);
      if (request !== this.requests) return;
      if (!start) this.rows.replaceChildren();
      this.rows.append(...rows.map((row) => this.item(row)));
      this.more.hidden = this.rows.children.length >= total;
      this.view.querySelector(".total").textContent = this.summary(`${number(total)} ${total === 1 ? "text" : "texts"}`);
    });
  }

  item(row) {
    const text = make("p", { dir: "auto", id: `${this.name}-${row.key}` }, row.text + (row.is_cut ? "…" : ""));
    const fields = row.fields.map(({ name, value }) => `${name}: ${value}`).join(" · ");
    const item = make("li", { className: row.suggested ? "suspect" : "" }, text, make("p", { className: "quiet" }, fields));
    const button = (onclick, ...name) => {
      const made = make("button", { onclick }, ...name);
      made.setAttribute("aria-describedby", text.id);
      return made;
    };
    const giving = (labels, ...name) => button(() => attempt(async () => {
      const { answer } = await save(row, labels);
      const changed = this.item({ ...row, answer, suggested: null });
      item.replaceWith(changed);
      changed.querySelector("button").focus();
    }, "Not saved. "), ...name);
    const opening = button(() => open(row.key, this.name), row.answer ? "Change" : "Label");
    const current = row.answer && make("strong", {}, named(described(row.answer)));
    item.append(make("div", { className: "actions" }, current, opening, this.actions(row, giving)));
    return item;
  }
}

const review = new List(
  "review",
  "labelled",
  (texts) => `${texts}. The likely mistakes come first, and then the newest.`,
  (row, giving) => row.suggested && giving(row.suggested, "The model would say ", named(described(row.suggested))),
);

const find = new List(
  "find",
  "unlabelled",
  (texts) => `${texts} with no label.`,
  (row, giving) => !row.answer && lastLabels && giving(lastLabels, "Label as ", named(described(lastLabels))),
);

export function showReview() {
  const names = status.labels.map((label) => label.name).sort();
  const chosen = names.includes(review.filter.value) ? review.filter.value : "";
  review.filter.replaceChildren(new Option("All labels", ""), ...names.map((name) => new Option(name, name)));
  review.filter.value = chosen;
  review.search.focus();
  review.load();
}

export function showFind() {
  find.search.focus();
  find.load();
}
