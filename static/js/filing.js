// Shows a filing beside the report, at the place of the number that was selected.
const panel = document.getElementById("filing");
const roomForBoth = matchMedia("(min-width: 60rem)");
let selected = null;

// The report gets narrower or wider, so the number that the reader is at is put back where it was.
function setOpen(open) {
  const before = selected?.getBoundingClientRect().top;
  panel.hidden = !open;
  if (selected?.isConnected) scrollBy({ top: selected.getBoundingClientRect().top - before, behavior: "instant" });
}

function show(link) {
  const outside = panel.querySelector("a");
  panel.querySelector("b").textContent = link.dataset.title;
  outside.hidden = !link.dataset.url;
  outside.href = link.dataset.url;
  setOpen(true);
  // A new frame, because a new address in the old one would add a step to the Back button.
  const frame = panel.querySelector("iframe");
  frame.replaceWith(Object.assign(frame.cloneNode(), { src: link.href }));
}

function close() {
  setOpen(false);
  selected?.focus({ preventScroll: true });
}

document.addEventListener("click", (event) => {
  const link = event.target.closest("a.filing-link");
  selected = event.target.closest("button.claim") ?? selected;
  if (link && !event.ctrlKey && !event.metaKey) {
    event.preventDefault();
    show(link);
    if (!roomForBoth.matches) link.closest(":popover-open")?.hidePopover();
    panel.querySelector("button").focus();
  }
});
document.addEventListener(
  "toggle",
  ({ target, newState }) => {
    const first = target.matches(".source-card") && target.querySelector("a.filing-link");
    if (first && newState === "open" && roomForBoth.matches) show(first);
  },
  { capture: true },
);
document.addEventListener("keydown", (event) => {
  if (event.key === "Escape" && !panel.hidden && !document.querySelector(".source-card:popover-open")) close();
});
panel.querySelector("button").addEventListener("click", close);
