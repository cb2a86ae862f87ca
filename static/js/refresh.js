// Sets what a refresh found beside the numbers in a report's text. The numbers themselves stay as they were written.
const numberOf = (card) => document.querySelector(`.claim[popovertarget="${card}"]`);

function mark(holder) {
  for (const old of holder.closest(".run, .comparison").querySelectorAll(".since")) old.remove();
  for (const note of [...holder.children]) {
    note.className = "since";
    numberOf(note.dataset.card)?.after(note);
  }
  holder.remove();
}

const markAll = () => document.querySelectorAll("[data-marks]").forEach(mark);

markAll();
document.addEventListener("htmx:afterSettle", ({ detail: { target, requestConfig } }) => {
  markAll();
  if (requestConfig?.verb !== "post" || !target?.matches(".refresh")) return;
  target.querySelector(".notice.error, .changes")?.scrollIntoView();
});
document.addEventListener("click", ({ target }) => {
  const number = target.dataset.find && numberOf(target.dataset.find);
  if (!number) return;
  number.scrollIntoView({ block: "center" });
  number.focus({ preventScroll: true });
});
