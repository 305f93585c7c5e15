// One text at a time: showing it, answering it, and taking an answer back.

import { choicesFor, showChoices } from "./choices.js";
import { byId, described, make, named } from "./dom.js";
import { ask, attempt, events, status } from "./server.js";

const LONG_TEXT = 300; // characters
const READING_TIME = 400; // milliseconds
const search = byId("search");
const undoable = [];
const heights = [];

export let lastLabels = null;
let card = null;
let parked = null; // the text that was up when another was opened from a list, or by undoing
let backTo = null; // the list that it was opened from
let ticked = new Set();
let choices = [];
let isBusy = false;
let showsWhy = false;
let shownAt = 0;

export async function start() {
  await attempt(async () => show((await ask("POST", "next")).card));
}

export async function open(key, list) {
  await attempt(async () => {
    const other = await ask("GET", `texts/${key}`);
    if (parked === null && card?.key !== key) parked = card;
    backTo = list;
    location.hash = "label";
    show(other);
  });
}

// Saves an answer, so that it can be undone. Nothing on the page changes unless that works.
export async function save(row, answer, wantsNext = false) {
  const result = await ask("PUT", `texts/${row.key}`, { answer, earlier: row.answer, wants_next: wantsNext });
  undoable.push({ key: row.key, answer: row.answer, earlier: result.answer });
  byId("undo").disabled = false;
  const what = result.answer === "skipped" ? ["Skipped"] : ["Saved ", make("strong", {}, named(described(result.answer))), " for"];
  byId("last").replaceChildren(...what, " “", named(row.text.slice(0, 60)), "”");
  if (Array.isArray(result.answer)) lastLabels = result.answer;
  if (card?.key === row.key) card.answer = result.answer;
  return result;
}

async function once(action, prefix) {
  if (isBusy) return;
  isBusy = true;
  await attempt(action, prefix).finally(() => { isBusy = false; });
}

function answer(given) {
  // Passing over a text that has a label leaves it as it is.
  if (given === "skipped" && Array.isArray(card?.answer)) return once(() => moveOn({ card }));
  return card && once(async () => {
    try {
      await moveOn(await save(card, given, parked === null));
    } catch (error) {
      if (error.isConflict) show(await ask("GET", `texts/${card.key}`));
      throw error;
    }
  }, "Not saved. ");
}

async function moveOn(result) {
  const [waiting, list] = [parked, backTo];
  parked = backTo = null;
  const next = waiting ? await ask("GET", `texts/${waiting.key}`) : result.card;
  show(next?.answer ? (await ask("POST", "next")).card : next);
  if (list) location.hash = list;
}

function undo() {
  return undoable.length && once(async () => {
    const { key, answer: before, earlier } = undoable.at(-1);
    await ask("PUT", `texts/${key}`, { answer: before, earlier }).catch((error) => {
      if (error.isConflict) undoable.pop();
      throw error;
    });
    undoable.pop();
    if (parked === null && card?.key !== key) parked = card;
    show(await ask("GET", `texts/${key}`));
    if (status.multi_label && Array.isArray(earlier) && !before) ticked = new Set(earlier); // so that one can be mended
    refreshChoices();
    byId("undo").disabled = !undoable.length;
    byId("last").replaceChildren("Undone: ", named(described(earlier)));
  }, "Not undone. ");
}

export function renamed(old, name) {
  const changed = (labels) => Array.isArray(labels) ? [...new Set(labels.map((own) => (own === old ? name : own)))] : labels;
  for (const step of undoable) Object.assign(step, { answer: changed(step.answer), earlier: changed(step.earlier) });
  lastLabels = changed(lastLabels);
  if (card) attempt(async () => show(await ask("GET", `texts/${card.key}`)));
}

function choose(label) {
  if (!status.multi_label) return answer([label]);
  if (!ticked.delete(label)) ticked.add(label);
  leaveSearch();
}

// So that digits are keys again.
function leaveSearch() {
  search.value = "";
  if (document.activeElement === search) byId("text").focus({ preventScroll: true });
  refreshChoices();
}

function show(next) {
  card = next;
  shownAt = performance.now();
  byId("card").hidden = byId("skip").disabled = byId("why").disabled = byId("none").disabled = !card;
  byId("all-done").hidden = !!card;
  byId("skip").firstChild.textContent = Array.isArray(card?.answer) ? "Leave as it is " : "Skip ";
  search.value = "";
  if (!card) return search.blur();
  ticked = new Set(status.multi_label && Array.isArray(card.answer) ? card.answer : []);
  const notes = [card.answer && [" · now: ", named(described(card.answer))], card.is_cut && " · only its start is shown"];
  byId("about").replaceChildren("Text ", named(card.id), ...notes.filter(Boolean).flat());
  showText([card.text]);
  byId("text").scrollTop = 0;
  fitTextBox();
  leaveSearch();
  if (showsWhy) attempt(showWhy);
}

function showText(pieces, legend = [], weights = {}) {
  const largest = Math.max(...Object.values(weights).map(Math.abs), 1);
  const cell = ({ name, value }) => make("div", {}, make("dt", {}, name), make("dd", { dir: "auto" }, marked(value, (weights[name] ?? 0) / largest)));
  byId("fields").replaceChildren(...card.fields.map(cell));
  byId("text").classList.toggle("long", card.text.length > LONG_TEXT);
  byId("text").replaceChildren(make("div", {}, ...pieces));
  byId("legend").replaceChildren(...legend);
  byId("legend").hidden = !showsWhy;
}

// The box is as high as most of the texts so far need.
function fitTextBox() {
  heights.push(byId("text").firstChild.offsetHeight + 36);
  const usual = heights.toSorted((one, other) => one - other)[Math.floor(0.9 * heights.length)];
  byId("text").style.setProperty("--height", `${usual}px`);
}

// `weight` runs from -1 to 1.
function marked(text, weight) {
  if (Math.abs(weight) < 0.08) return text;
  const mark = make("mark", { className: weight < 0 ? "against" : "" }, text);
  mark.style.setProperty("--weight", Math.abs(weight));
  return mark;
}

async function showWhy() {
  const asked = card;
  const guess = new URLSearchParams(card.guesses.slice(0, 1).map(({ label }) => ["label", label]));
  const { label, runner_up: rival, pieces, fields } = await ask("GET", `texts/${card.key}/explanation?${guess}`);
  if (asked !== card || !showsWhy) return;
  if (label === null) return showText([card.text], ["The model has no guess for this text yet."]);
  const strongest = pieces.filter(([, weight]) => weight > 0.08).sort((one, other) => other[1] - one[1]);
  const words = [...new Set(strongest.map(([text]) => text))].slice(0, 5).join(", ");
  const against = make("mark", { className: "against" }, ...(rival === null ? ["against it"] : ["for ", named(rival)]));
  showText(pieces.map((piece) => marked(...piece)), ["Words ", make("mark", {}, "for ", named(label)), " (", named(words), ") and ", against], fields);
}

function toggleWhy() {
  byId("why").ariaPressed = showsWhy = !showsWhy;
  if (card) showsWhy ? attempt(showWhy) : showText([card.text]);
}

function firstChoice() {
  const isGuess = !status.multi_label && choices[0]?.probability !== undefined;
  return search.value.trim() || isGuess ? choices[0] : undefined;
}

function refreshChoices() {
  if (!card) return;
  choices = choicesFor(card, search.value, ticked);
  showChoices(choices, firstChoice(), ticked, choose);
  byId("save").hidden = byId("none").hidden = !status.multi_label;
  byId("save").disabled = !ticked.size;
}

function moveFocus(step) {
  const stops = [search, ...byId("choices").querySelectorAll("button")];
  stops[Math.max(stops.indexOf(document.activeElement), 0) + step]?.focus();
}

function actionFor(event) {
  const isTyping = search.value !== "";
  const isInSearch = isTyping || event.target === search;
  // On some keyboards, the top row gives digits only with Shift.
  const digit = /^\d$/.test(event.key) || event.shiftKey ? event.key : event.code.replace("Digit", "");
  const keyed = !isInSearch && choices.find((choice) => choice.key === digit);
  if (event.ctrlKey || event.metaKey) return event.key === "z" && !isTyping && undo;
  if (keyed) return () => choose(keyed.label);
  if (event.key === "Enter" && !event.target.closest("button, a")) {
    return () => (firstChoice() ? choose(firstChoice().label) : ticked.size && answer([...ticked]));
  }
  if (event.key === "/" && !isInSearch) return () => search.focus();
  if (event.key === "Escape") return !isInSearch && Array.isArray(card?.answer) ? () => answer("skipped") : leaveSearch;
  if (event.target.matches("input, button") && ["ArrowDown", "ArrowUp"].includes(event.key)) {
    return () => moveFocus(event.key === "ArrowDown" ? 1 : -1);
  }
  return !isTyping && { ArrowRight: () => answer("skipped"), ArrowLeft: undo, "?": toggleWhy }[event.key];
}

document.addEventListener("keydown", (event) => {
  if (byId("label-view").hidden || byId("renaming").open || event.isComposing || event.altKey) return;
  const action = actionFor(event);
  if (action) {
    event.preventDefault();
    if (!event.repeat) action(); // a key that is held down must not answer text after text
  } else if (/^\S$/u.test(event.key) && !event.ctrlKey && !event.metaKey) {
    search.focus();
  }
});

// After a click, Enter goes on meaning the best guess, and not that button again.
byId("label-view").addEventListener("click", (event) => event.detail && event.target.closest("button")?.blur());
search.addEventListener("input", refreshChoices);
byId("save").onclick = () => answer([...ticked]);
byId("none").onclick = () => answer([]);
byId("skip").onclick = () => answer("skipped");
// The second click of a double click would answer a text that nobody has read.
byId("label-view").addEventListener("click", (event) => {
  if (event.detail > 1 && performance.now() - shownAt < READING_TIME) event.stopPropagation();
}, { capture: true });
byId("undo").onclick = undo;
byId("why").onclick = toggleWhy;

let knownLabels = "";
events.addEventListener("status", () => {
  const labels = JSON.stringify(status.labels?.map((label) => label.name));
  if (labels !== knownLabels && !isBusy) refreshChoices(); // as after a rename in another tab
  knownLabels = labels;
});
