// The panel of a model's assumptions. The server computes all; its fields stay in place, so typing is never disturbed.
const STEPS = { fraction: 0.5, ratio: 0.1, multiple: 1, days: 1, per_share: 1, money: 100, shares: 10 };
const OPENING = /^From the \S+ case E\d+: /;
const FAILED = "These figures are out of date: the server did not answer. Edit again, or reload the page.";
const runs = document.getElementById("runs");

function showState(form) {
  const state = JSON.parse(form.querySelector("[data-state]").dataset.state);
  form.classList.toggle("no-value", !state.valid);
  form.classList.remove("unanswered");
  for (const input of form.querySelectorAll("[data-unit]")) {
    if (state.valid) input.placeholder = state.values[input.name] ?? "";
    input.ariaInvalid = state.invalid.includes(input.name);
  }
  for (const note of form.querySelectorAll("[data-note]")) {
    const error = state.errors[note.dataset.note];
    if (state.valid) note.dataset.origin = state.origins[note.dataset.note] ?? "Not used in this case.";
    note.textContent = error ?? note.dataset.origin;
    note.classList.toggle("case-problem", Boolean(error));
    if (error) note.closest("details").open = true;
  }
  for (const value of form.querySelectorAll("[data-scenario]")) value.textContent = state.scenarios[value.dataset.scenario] ?? "–";
}

// A field for all years has no value of its own, and starts from the first year's.
function step(input, direction) {
  const shown = input.placeholder || input.closest("td")?.nextElementSibling?.firstElementChild.placeholder || "0";
  const from = Number((input.value || shown.replaceAll(",", "")).replace("%", "").replace(/,(?=\d\d?$)/, "."));
  if (Number.isNaN(from)) return;
  input.value = Number((from + direction * STEPS[input.dataset.unit]).toFixed(6));
  input.dispatchEvent(new Event("input", { bubbles: true }));
}

// The event does not bubble, so it is caught on its way down.
runs.addEventListener("toggle", ({ target }) => {
  if (target.matches(".cases[open]") && !target.querySelector("form")) htmx.trigger(target, "load-case");
}, true);

runs.addEventListener("input", ({ target }) => {
  if (target.matches(".cases :is([data-unit], [name=scenario])")) htmx.trigger(target.form, "edited");
});

runs.addEventListener("keydown", (event) => {
  const { target, key } = event;
  if (!target.matches(".cases input") || event.isComposing) return;
  if (key === "Enter" && target.name === "case_name") target.form.querySelector("[data-save]").click();
  const direction = { ArrowUp: 1, ArrowDown: -1 }[key];
  if (!direction || !STEPS[target.dataset.unit]) return;
  event.preventDefault();
  step(target, direction);
});

runs.addEventListener("htmx:afterSwap", ({ target }) => {
  const form = target.closest(".cases")?.querySelector("form");
  if (form) showState(form);
});

runs.addEventListener("htmx:afterRequest", ({ target, detail }) => {
  const panel = target.closest(".cases");
  if (!panel || detail.successful) return;
  panel.querySelector("form")?.classList.add("unanswered");
  const place = panel.querySelector(".case-changes");
  if (place) place.textContent = FAILED;
  else panel.querySelector(".cases-body p").textContent = "The model could not be loaded. Close this and open it again.";
});

runs.addEventListener("case-saved", ({ target }) => (target.form.elements.case_name.value = ""));

runs.addEventListener("case-download", ({ detail }) => {
  Object.assign(document.createElement("a"), { href: detail.address, download: "" }).click();
});

runs.addEventListener("case-ask", ({ detail }) => {
  const question = document.getElementById("question");
  question.value = detail.opening + question.value.replace(OPENING, "");
  question.dispatchEvent(new Event("input"));
  question.focus();
});
