// A company's page: says why a request failed, and opens each statement at its latest periods.
const problem = document.getElementById("problem");

function showLatestPeriods() {
  for (const table of document.querySelectorAll(":is(.panel-statement, .panel-segments) .report-table:not([data-scrolled])")) {
    table.dataset.scrolled = "";
    table.scrollLeft = table.scrollWidth;
    hideCoveredColumn(table);
    table.addEventListener("scroll", () => hideCoveredColumn(table));
  }
}

// A number that has slid partly under the labels would lose its sign or its first digits, and still look whole.
function hideCoveredColumn(table) {
  const [labels, ...headings] = table.querySelector("tr").cells;
  const edge = labels.getBoundingClientRect().right;
  const covered = headings.map((heading) => heading.getBoundingClientRect().left < edge - 2);
  for (const row of table.querySelectorAll("tr")) {
    [...row.cells].slice(1).forEach((cell, column) => cell.classList.toggle("covered", Boolean(covered[column])));
  }
}

document.addEventListener("htmx:afterRequest", ({ detail: { xhr, elt, successful } }) => {
  if (successful || !elt.closest(".company")) return;
  const said = xhr.getResponseHeader("Content-Type")?.startsWith("text/plain") && xhr.responseText;
  const cause = said || (xhr.status ? `The server answered with error ${xhr.status}.` : "The server could not be reached.");
  const slot = elt.closest(".slot");
  if (!slot) {
    elt.closest(":popover-open")?.hidePopover();
    return (problem.textContent = cause);
  }
  slot.ariaBusy = null;
  slot.querySelector(".slot-status").textContent = cause;
  slot.querySelector("button").hidden = false;
});
document.addEventListener("htmx:afterSettle", showLatestPeriods);
showLatestPeriods();
document.querySelector(".company-tabs [aria-current]")?.scrollIntoView({ block: "nearest", inline: "center" });

// A question that is begun for the reader is carried on at its end.
for (const input of document.querySelectorAll(".dialog [name=question]")) {
  input.addEventListener("focus", () => input.setSelectionRange(input.value.length, input.value.length));
}
