// The dialog that renames a label, or joins it to another.

import { renamed } from "./card.js";
import { byId } from "./dom.js";
import { ask, attempt, events, status } from "./server.js";

const dialog = byId("renaming");
const input = dialog.querySelector("input");
const [confirm, cancel] = dialog.querySelectorAll("button");
let old = "";

export function askNewName(label) {
  dialog.querySelector("bdi").textContent = input.value = old = label;
  byId("all-labels").replaceChildren(...status.labels.map(({ name }) => new Option(name)));
  describe();
  dialog.showModal();
  input.select();
}

function describe() {
  const typed = input.value.trim().toLowerCase();
  const joins = status.labels.some(({ name }) => name !== old && name.toLowerCase() === typed);
  confirm.textContent = joins ? "Join" : "Rename";
  dialog.querySelector("p").textContent = joins
    ? "The two labels become one. That cannot be undone."
    : "To join it to another label, type that one's name.";
}

input.addEventListener("input", describe);
cancel.onclick = () => dialog.close();
dialog.querySelector("form").onsubmit = () => {
  attempt(async () => {
    const { name } = await ask("POST", "rename", { old, new: input.value });
    renamed(old, name);
    events.dispatchEvent(new Event("renamed"));
  }, "Not renamed. ");
};
