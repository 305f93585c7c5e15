// Starts the page, switches between its views, and fetches the downloads.

import { start } from "./card.js";
import { byId, make, number } from "./dom.js";
import { showFind, showReview } from "./lists.js";
import { showProgress } from "./progress.js";
import { attempt, events, keepWatching, send, status } from "./server.js";

const VIEWS = { label: () => byId("text").focus(), review: showReview, find: showFind, finish: () => {} };

function showView() {
  const wanted = Object.hasOwn(VIEWS, location.hash.slice(1)) ? location.hash.slice(1) : "label";
  for (const name of Object.keys(VIEWS)) {
    byId(`${name}-view`).hidden = name !== wanted;
    document.querySelector(`nav [href="#${name}"]`).ariaCurrent = name === wanted ? "page" : null;
  }
  VIEWS[wanted]();
}

async function begin() {
  byId("loading").hidden = true;
  byId("columns").hidden = document.querySelector("nav").hidden = false;
  document.title = `${status.input} · Howdah`;
  byId("input-name").textContent = status.input;
  byId("output-name").textContent = status.output;
  window.addEventListener("hashchange", showView);
  events.addEventListener("renamed", showView);
  showView();
  await start();
}

async function download(what) {
  byId("downloading").textContent = "Making the file…";
  const isDone = await attempt(async () => {
    const response = await send("GET", what);
    const [, encoded, plain] = /filename(?:\*=utf-8''(.*)|="(.*)")/.exec(response.headers.get("Content-Disposition"));
    const link = make("a", { href: URL.createObjectURL(await response.blob()), download: plain ?? decodeURIComponent(encoded) });
    link.click();
    byId("downloading").textContent = `${link.download} is in your downloads.`;
  });
  if (!isDone) byId("downloading").textContent = "";
}

events.addEventListener("status", () => {
  if (status.stage !== "ready") {
    const doing = status.stage === "reading" ? "Reading" : "Learning which words go together, from";
    byId("loading").lastElementChild.textContent = `${doing} ${number(status.rows)} rows…`;
    return;
  }
  if (byId("columns").hidden) begin();
  showProgress();
});

for (const button of document.querySelectorAll("[data-download]")) {
  button.onclick = () => download(button.dataset.download);
}
keepWatching();
