// Starts the parts of a logged-in page, and says why a request failed.
import { startComposer } from "./composer.js";
import { followSession } from "./session.js";

const UNREACHABLE = "The server could not be reached.";
const RETRY_MILLISECONDS = 3000;
const FAILURES = {
  0: UNREACHABLE,
  403: "This page has expired. Reload it: your question is kept.",
  404: "This session no longer exists.",
  413: "The attached files are too large.",
  // A proxy answers these for a server that is down.
  502: UNREACHABLE,
  503: UNREACHABLE,
  504: UNREACHABLE,
};
const form = document.querySelector(".composer");
const problem = document.getElementById("problem");
const laterRuns = document.getElementById("later-runs");

function failure(xhr) {
  if (xhr.status >= 200 && xhr.status < 300) return "";
  if (xhr.getResponseHeader("Content-Type")?.startsWith("text/plain")) return xhr.responseText;
  return FAILURES[xhr.status] ?? `The server answered with error ${xhr.status}.`;
}

async function clearOnceReachable() {
  if (problem.textContent !== UNREACHABLE) return;
  const reply = await fetch(form.dataset.health).catch(() => null);
  if (reply?.ok && problem.textContent === UNREACHABLE) problem.textContent = "";
}

if (laterRuns) followSession(laterRuns, problem);
if (form) {
  startComposer(form, problem);
  setInterval(clearOnceReachable, RETRY_MILLISECONDS);
  document.addEventListener("htmx:afterRequest", ({ detail: { xhr, requestConfig } }) => {
    const sessionDeleted = requestConfig.elt === laterRuns && xhr.status === 404;
    if (requestConfig.verb === "post" || sessionDeleted) problem.textContent = failure(xhr);
  });
}

// Words that were typed before the scripts had loaded are searched for now.
const search = document.getElementById("search");
addEventListener("load", () => search.value && search.dispatchEvent(new Event("search")));

// The server does not know the user's time zone, which a proposed schedule needs.
function fillInOwnZone() {
  for (const input of document.querySelectorAll("[data-own-zone]")) input.value ||= Intl.DateTimeFormat().resolvedOptions().timeZone;
}
document.addEventListener("htmx:load", fillInOwnZone);
fillInOwnZone();
