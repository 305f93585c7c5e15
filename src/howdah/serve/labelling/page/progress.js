// What helps a person decide when to stop: the counts, the expected accuracy, and its curve.

import { byId, make, named, number, percent } from "./dom.js";
import { askNewName } from "./renaming.js";
import { status } from "./server.js";

const [LEFT, RIGHT, TOP, BOTTOM] = [32, 272, 8, 110];
const FEW_TEXTS = 5; // of a label
const RECENT_TEXTS = 50;

let shownCounts = "";

export function showProgress() {
  const point = status.curve.at(-1);
  const range = point && `${percent(point.low)} to ${percent(point.high)}`;
  const accuracy = !point ? "not yet" : point.accuracy === null ? range : percent(point.accuracy);
  byId("labelled").textContent = `${number(status.labelled)} of ${number(status.texts)}`;
  byId("accuracy").textContent = accuracy;
  byId("coverage").textContent = point?.coverage == null ? "not yet" : percent(point.coverage);
  byId("coverage-figure").hidden = status.multi_label;
  byId("advice").textContent = advice(point);
  byId("curve").ariaLabel = `The expected accuracy against the number of labelled texts. It is now: ${accuracy}.`;
  drawCurve(status.curve);
  showCounts();
}

const middle = (point) => point.accuracy ?? (point.low + point.high) / 2;

function advice(point) {
  if (!point) return "An estimate comes after about 20 texts, once most labels have two or more.";
  const earlier = status.curve.findLast((other) => other.labelled <= point.labelled - RECENT_TEXTS);
  const rare = status.labels.filter((label) => label.count < FEW_TEXTS).length;
  const sentences = [];
  if (earlier) {
    const gain = Math.round(100 * (middle(point) - middle(earlier)));
    const change = gain > 1 ? `added ${gain} points` : "added little";
    sentences.push(`The last ${point.labelled - earlier.labelled} texts ${change}.`);
  }
  if (rare) sentences.push(`${rare === 1 ? "One label has" : `${rare} labels have`} under ${FEW_TEXTS} texts. Find can look for more.`);
  return sentences.join(" ");
}

function drawCurve(curve) {
  const most = Math.max(50 * Math.ceil(status.labelled / 50), 50);
  const least = Math.min(Math.floor(5 * Math.min(...curve.map((point) => point.low))) / 5, 0.6);
  const x = (labelled) => LEFT + ((RIGHT - LEFT) * labelled) / most;
  const y = (share) => TOP + ((BOTTOM - TOP) * (1 - share)) / (1 - least);
  const line = (points, share) => points.map((point) => `${x(point.labelled)},${y(share(point))}`).join(" ");
  const shape = (tag, attributes, text = "") => {
    const element = document.createElementNS(byId("curve").namespaceURI, tag);
    for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
    element.textContent = text;
    return element;
  };
  const band = `${line(curve, (point) => point.high)} ${line(curve.toReversed(), (point) => point.low)}`;
  byId("curve").replaceChildren(
    shape("polygon", { points: band.trim() }),
    ...[least, (1 + least) / 2, 1].flatMap((share) => [
      shape("line", { x1: LEFT, x2: RIGHT, y1: y(share), y2: y(share) }),
      shape("text", { x: LEFT - 4, y: y(share) + 3, "text-anchor": "end" }, `${Math.round(100 * share)}%`),
    ]),
    shape("text", { x: LEFT, y: BOTTOM + 14 }, "0"),
    shape("text", { x: RIGHT, y: BOTTOM + 14, "text-anchor": "end" }, `${number(most)} texts`),
    shape("polyline", { points: line(curve, middle) }),
  );
}

function showCounts() {
  if (shownCounts === (shownCounts = JSON.stringify([status.labels, status.skipped]))) return; // keeps the focus
  const labels = status.labels.toSorted((one, other) => other.count - one.count);
  const items = labels.map(({ name, count }) => {
    const properties = { onclick: () => askNewName(name), title: `Rename ${name}, or join it to another label` };
    const button = make("button", properties, named(name), make("span", {}, number(count)));
    button.style.setProperty("--share", `${(100 * count) / (labels[0].count || 1)}%`);
    return make("li", {}, button);
  });
  const notes = [labels.length && "Choose a label to rename it or join it.", status.skipped && `Skipped: ${number(status.skipped)}.`];
  byId("counts").replaceChildren(...items, make("li", { className: "quiet" }, notes.filter(Boolean).join(" ")));
}
