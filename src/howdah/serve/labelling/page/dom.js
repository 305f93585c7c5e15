// Builds the page's elements. A string always becomes text, and never markup.

export const byId = (id) => document.getElementById(id);

export function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.filter((child) => child !== false && child != null));
  return element;
}

// A label may run from right to left, and must not turn the sentence around it.
export const named = (label) => make("bdi", {}, label);

export function described(answer) {
  if (answer === "skipped") return "skipped";
  return answer.length ? answer.join(", ") : "no label applies";
}

// Rounding must not promise certainty.
export const percent = (share) => `${Math.min(Math.round(100 * share), 99)}%`;

export const number = (count) => count.toLocaleString("en");
