// Keeps a session's page current: it fetches the runs that any tab has started, and says when a run's socket is down.
const CHECK_MILLISECONDS = 3000;
const LOGGED_OUT = 4403;
// A proxy that restarts closes a socket with one of these codes, after which HTMX does not connect again.
const CLOSED_CLEANLY = [1000, 1001];

function reconnect(run) {
  const copy = run.cloneNode(true);
  run.replaceWith(copy);
  htmx.process(copy);
}

// A report's source cards are fetched when one is first asked for. The click is then repeated, which opens it.
async function openSourceCard({ target }, problem) {
  const button = target.closest(".report [popovertarget]");
  const holder = button?.closest(".report").querySelector("[data-cards]");
  if (!holder || button.popoverTargetElement) return;
  const reply = await fetch(holder.dataset.cards, { redirect: "error" }).catch(() => null);
  if (!reply?.ok) return (problem.textContent = "The source could not be loaded. Reload the page and try again.");
  const cards = await reply.text();
  if (holder.isConnected) holder.outerHTML = cards;
  if (!button.popoverTargetElement?.matches(":popover-open")) button.click();
}

// An id begins with its run's, so a link can lead into a run that is not loaded yet.
async function followLink() {
  const id = location.hash.slice(1);
  const run = document.getElementById(id.split("-")[0]);
  if (!run?.matches(".unloaded")) return;
  await htmx.ajax("GET", run.getAttribute("hx-get"), { source: run, target: run, swap: "outerHTML" });
  document.getElementById(id)?.scrollIntoView();
}

export function followSession(laterRuns, problem) {
  const runs = document.getElementById("runs");
  const check = () => htmx.trigger(laterRuns, "check");
  const showLatest = () => runs.querySelector(".run:last-child:not(:first-child)")?.scrollIntoView();
  const checking = setInterval(() => document.hidden || check(), CHECK_MILLISECONDS);
  let askedHere = false;

  document.addEventListener("visibilitychange", () => document.hidden || check());
  document.addEventListener("asked", () => {
    askedHere = true;
    check();
  });
  laterRuns.addEventListener("htmx:configRequest", ({ detail }) => (detail.parameters.shown = runs.children.length));
  laterRuns.addEventListener("htmx:afterRequest", ({ detail: { xhr } }) => {
    if (xhr.status === 404) clearInterval(checking);
    if (xhr.status !== 200 || !askedHere) return;
    askedHere = false;
    showLatest();
  });

  // The extension's own delay grows to a minute, long after the server is back.
  htmx.config.wsReconnectDelay = () => CHECK_MILLISECONDS * Math.random();
  runs.addEventListener("htmx:wsOpen", ({ target }) => target.classList.remove("disconnected"));
  runs.addEventListener("htmx:wsClose", ({ target: run, detail: { event } }) => {
    if (event.code === LOGGED_OUT) return location.reload();
    if (!run.querySelector(".working")) return problem.replaceChildren();
    run.classList.add("disconnected");
    if (CLOSED_CLEANLY.includes(event.code)) setTimeout(reconnect, CHECK_MILLISECONDS, run);
  });
  runs.addEventListener("click", (event) => openSourceCard(event, problem));
  addEventListener("hashchange", followLink);
  if (location.hash) followLink();
  else showLatest();
}
