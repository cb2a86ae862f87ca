// The form of a schedule shows only the fields that its choices use, and starts in the browser's time zone.
const form = document.getElementById("schedule");
const { task, repeat, mail, zone } = form.elements;

function showUsedFields() {
  const chosen = [task.value, repeat.value, mail?.checked && "mail"];
  for (const part of form.querySelectorAll("[data-for]")) {
    part.hidden = !part.dataset.for.split(" ").some((choice) => chosen.includes(choice));
  }
}

zone.value ||= Intl.DateTimeFormat().resolvedOptions().timeZone;
form.addEventListener("change", showUsedFields);
showUsedFields();
