function choose(cell) {
  document.querySelector(".chosen")?.classList.remove("chosen");
  cell.classList.add("chosen");
  document.querySelector("#examples section:not([hidden])").hidden = true;
  document.getElementById("confusion-" + cell.dataset.confusion).hidden = false;
  document.getElementById("examples").scrollTop = 0;
}

for (const cell of document.querySelectorAll("[data-confusion]")) {
  cell.addEventListener("click", () => choose(cell));
  cell.addEventListener("keydown", (event) => event.key === "Enter" && choose(cell));
}
document.querySelector("[data-confusion='0']")?.classList.add("chosen");

for (const button of document.querySelectorAll("#labels th button")) {
  button.addEventListener("click", () => {
    const heading = button.parentElement, body = document.querySelector("#labels tbody");
    const direction = heading.ariaSort === "ascending" ? -1 : 1;
    document.querySelector("[aria-sort]")?.removeAttribute("aria-sort");
    heading.ariaSort = direction > 0 ? "ascending" : "descending";
    const compare = (a, b) =>
      a.dataset.value ? a.dataset.value - b.dataset.value : a.textContent.localeCompare(b.textContent, [], { numeric: true });
    const column = heading.cellIndex;
    body.append(...[...body.rows].sort((a, b) => direction * compare(a.cells[column], b.cells[column])));
  });
}
