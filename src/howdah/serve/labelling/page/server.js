// Talks to Howdah, and says so when that fails.

import { byId } from "./dom.js";

const GONE = "Howdah is not running, so nothing more can be saved. Your earlier answers are safe. " +
  "Run the same command again, and open the address that it prints.";

export const events = new EventTarget();
export let status = { stage: "reading", rows: 0 };

export class Refusal extends Error {
  constructor(message, code) {
    super(message);
    this.isConflict = code === 409;
  }
}

export function showProblem(message) {
  const banner = byId("problem");
  if (banner.textContent !== message) banner.textContent = message;
  banner.hidden = !message;
}

export async function send(method, path, body) {
  const options = { method, headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  const response = await fetch(`api/${path}`, options).catch(() => null);
  // A server that was started again has another token.
  if (!response || response.status === 403) throw new Refusal(GONE);
  if (response.ok) return response;
  const { detail } = await response.json().catch(() => ({}));
  throw new Refusal(typeof detail === "string" ? detail : "Howdah has failed. Its terminal says why.", response.status);
}

export async function ask(method, path, body) {
  const result = await (await send(method, path, body)).json();
  if (result.status) setStatus(result.status);
  return result;
}

// Runs what the person asked for. Returns whether it worked.
export async function attempt(action, prefix = "") {
  try {
    await action();
    showProblem("");
    return true;
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    showProblem(prefix + error.message);
    return false;
  }
}

function setStatus(news) {
  const latest = { ...status, ...news }; // a server that has failed, or is stopping, no longer lists the labels
  // An answer may have overtaken a look at the status.
  if (latest.changes < status.changes || JSON.stringify(latest) === JSON.stringify(status)) return;
  status = latest;
  if (status.problem) showProblem(status.problem);
  events.dispatchEvent(new Event("status"));
}

export async function keepWatching() {
  try {
    setStatus(await ask("GET", "status"));
    if (byId("problem").textContent === GONE) showProblem("");
  } catch (error) {
    if (!byId("problem").textContent.endsWith(error.message)) showProblem(error.message);
  }
  setTimeout(keepWatching, status.stage === "ready" ? 700 : 150);
}
