// The labels to choose from: the model's best guesses first, or those that match what is typed.

import { byId, make, percent } from "./dom.js";
import { status } from "./server.js";

const KEYS = 9;
const MOST_SHOWN = 24;

const isDigit = (name) => /^\d$/.test(name); // such a label is its own key
const simplified = (name) => name.toLowerCase().replace(/[\s_-]+/g, " ").trim();

// Each has a label, and may have a key, a probability, or be new.
export function choicesFor(card, query, ticked) {
  const all = status.labels.map((label) => label.name);
  const chances = new Map(card.guesses.map((guess) => [guess.label, guess.probability]));
  const commonest = status.labels.toSorted((one, other) => other.count - one.count).map((label) => label.name);
  const hasFew = all.length <= KEYS;
  const ranked = [...new Set([...chances.keys(), ...(hasFew ? all : commonest)])].filter((name) => all.includes(name));
  // With few labels, each keeps its key, so that fingers can learn it.
  const digits = all.filter(isDigit);
  const free = [..."123456789"].filter((key) => !digits.includes(key));
  const keyOf = (name) => (isDigit(name) ? name : free[(hasFew ? all : ranked).filter((own) => !isDigit(own)).indexOf(name)]);
  const choice = (label) => ({ label, probability: chances.get(label), key: keyOf(label) });
  if (!query.trim()) {
    return [...new Set([...ranked.slice(0, KEYS), ...ticked])].map(choice);
  }
  const wanted = simplified(query);
  const fit = (name) => (simplified(name) === wanted) + simplified(name).startsWith(wanted);
  const matches = ranked
    .filter((name) => wanted.split(" ").every((word) => simplified(name).includes(word)))
    .sort((one, other) => fit(other) - fit(one))
    .slice(0, MOST_SHOWN)
    .map((label) => ({ label, probability: chances.get(label) }));
  const exists = matches.some((match) => simplified(match.label) === wanted);
  return exists ? matches : [...matches, { label: query.trim(), isNew: true }];
}

// `first` is the choice that Enter takes, if any.
export function showChoices(choices, first, ticked, choose) {
  const buttons = choices.map((choice) => {
    const button = make(
      "button",
      { onclick: () => choose(choice.label), className: choice === first ? "first" : "" },
      choice.key && make("kbd", { ariaHidden: "true" }, choice.key),
      choice.isNew && make("span", { className: "quiet" }, "New label"),
      make("bdi", {}, ...choice.label.split(/(?<=[_./])/).flatMap((part) => [part, make("wbr")])),
      choice.probability !== undefined && make("span", { className: "quiet" }, percent(choice.probability)),
      choice === first && make("kbd", { ariaHidden: "true" }, "Enter"),
    );
    button.dataset.label = choice.label;
    button.style.setProperty("--share", `${100 * (choice.probability ?? 0)}%`);
    if (choice.key) button.ariaKeyShortcuts = choice.key;
    if (status.multi_label) button.ariaPressed = ticked.has(choice.label);
    return button;
  });
  const hint = make("p", { className: "quiet" }, "There are no labels yet. Type one for this text, and press Enter.");
  const hadFocus = byId("choices").contains(document.activeElement);
  byId("choices").replaceChildren(...(buttons.length ? buttons : [hint]));
  if (hadFocus) byId("text").focus({ preventScroll: true });
}
