// Turns the mouse, fingers and keys into a chart's actions.
export const KEYBOARD_HELP = "Left and right arrows read the values, plus and minus zoom, and 0 shows all.";
const LEAST_DRAG_PIXELS = 8;

export function listen(area, view) {
  const pixel = (event) => event.clientX - area.getBoundingClientRect().left;
  const fingers = new Map();
  let dragFrom = null;
  let pinch = null;

  function fingerSpan() {
    const [one, other] = [...fingers.values()].map((x) => x / area.clientWidth);
    return { middle: (one + other) / 2, width: Math.max(Math.abs(one - other), 0.05) };
  }

  area.addEventListener("pointerdown", (event) => {
    if (event.button) return;
    area.setPointerCapture(event.pointerId);
    if (event.pointerType === "touch") fingers.set(event.pointerId, pixel(event));
    else dragFrom = pixel(event);
    pinch = fingers.size === 2 ? { ...fingerSpan(), ...view.span() } : null;
    view.point(pinch ? null : view.indexAt(pixel(event)));
  });

  area.addEventListener("pointermove", (event) => {
    if (fingers.has(event.pointerId)) fingers.set(event.pointerId, pixel(event));
    if (!pinch) return view.point(view.indexAt(pixel(event)), dragFrom === null ? undefined : view.indexAt(dragFrom));
    // The key that was between the fingers stays between them, so two fingers both zoom and pan.
    const { middle, width } = fingerSpan();
    const length = ((pinch.last - pinch.first) * pinch.width) / width;
    const first = pinch.first + pinch.middle * (pinch.last - pinch.first) - middle * length;
    view.show(first, first + length);
  });

  function release(event) {
    if (event.type === "pointercancel") view.point(null);
    else if (dragFrom !== null && Math.abs(pixel(event) - dragFrom) >= LEAST_DRAG_PIXELS) {
      view.show(...[dragFrom, pixel(event)].map(view.indexAt).sort((one, other) => one - other));
    }
    fingers.delete(event.pointerId);
    dragFrom = pinch = null;
  }
  area.addEventListener("pointerup", release);
  area.addEventListener("pointercancel", release);
  // A finger hides what it touches, so its values stay until the reader touches something else.
  area.addEventListener("pointerleave", (event) => event.pointerType === "touch" || view.point(null));
  area.addEventListener("blur", () => view.point(null));
  area.addEventListener("dblclick", () => view.show(0, Infinity));

  // A pinch on a trackpad arrives as the wheel with Ctrl. The plain wheel still scrolls the page.
  area.addEventListener("wheel", (event) => {
    if (!event.ctrlKey) return;
    event.preventDefault();
    view.zoom(event.deltaY > 0 ? 1.15 : 1 / 1.15, view.indexAt(pixel(event)));
  }, { passive: false });

  area.addEventListener("keydown", (event) => {
    const stride = event.shiftKey ? 10 : 1;
    const action = {
      ArrowLeft: () => view.step(-stride),
      ArrowRight: () => view.step(stride),
      Home: () => view.point(view.span().first),
      End: () => view.point(view.span().last),
      "+": () => view.zoom(0.5),
      "=": () => view.zoom(0.5),
      "-": () => view.zoom(2),
      0: () => view.show(0, Infinity),
      Escape: () => view.point(null),
    }[event.key];
    if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    action();
  });
}
