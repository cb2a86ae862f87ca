// One chart on a page: its controls, what is in view, and the values at the cursor.
import { KEYBOARD_HELP, listen } from "./gestures.js";
import { allowsLog, paint, plot } from "./plot.js";
import { clamp, ranges, timeOf, valueText } from "./scales.js";

const USUAL_WIDTH = 640;
const FEWEST_KEYS = 3;
const FEWEST_KEYS_TO_ZOOM = 13;

function element(tag, attributes, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

const swatch = (series) => element("span", { class: `swatch ${paint(series)}` });

function readings(series, index, unit) {
  const text = (part) => (series[part][index] === null ? "no data" : valueText(series[part][index], unit));
  if (series.mark === "candle") return Object.entries({ Open: "opens", High: "highs", Low: "lows", Close: "values" }).map(([name, part]) => [name, text(part)]);
  if (series.mark === "band" && series.lows[index] !== null) return [[series.name, `${text("lows")} to ${text("highs")}`]];
  return [[series.name, text(series.mark === "band" ? "lows" : "values")]];
}

export function showChart(host, chart) {
  const end = chart.keys.length - 1;
  const times = chart.dated ? chart.keys.map(timeOf) : [];
  const starts = chart.dated ? ranges(times) : { All: 0 };
  // A name that stands in several panels has one button, which switches it in all of them.
  const named = chart.panels.flatMap((panel) => panel.series).filter((series, index, all) => all.findIndex(({ name }) => name === series.name) === index);
  const state = { first: starts[chart.opening_range] ?? 0, last: end, cursor: null, hidden: new Set(), log: chart.panels.some((panel) => panel.log) };
  const canvas = element("div", {});
  const readout = element("div", { class: "chart-readout", role: "status" });
  const area = element("div", { class: "chart-area", tabindex: 0, role: "application", "aria-roledescription": "chart", "aria-label": `${chart.title}. ${KEYBOARD_HELP}` }, canvas, readout);
  const switches = new Map();
  let drawn;
  let width;

  function draw() {
    drawn = plot(chart, times, state, width);
    canvas.replaceChildren(drawn.svg);
    for (const [node, isOn] of switches) node.setAttribute("aria-pressed", isOn());
    point(state.cursor >= state.first && state.cursor <= state.last ? state.cursor : null);
  }

  function point(index, anchor) {
    state.cursor = index;
    drawn.highlight(index, anchor);
    if (index === null) return readout.replaceChildren();
    const rows = drawn.panels.flatMap(({ series, unit }) =>
      series.flatMap((each) => readings(each, index, unit).map(([name, text]) => element("div", {}, swatch(each), `${name} `, element("b", {}, text)))));
    const key = chart.dated ? chart.keys[index].replace("T", " ") : chart.keys[index];
    readout.replaceChildren(element("strong", {}, chart.key_label ? `${chart.key_label}: ${key}` : key), ...rows);
    const x = drawn.x(index);
    readout.style.left = `${clamp(x > width / 2 ? x - readout.offsetWidth - 14 : x + 14, 0, width - readout.offsetWidth)}px`;
  }

  function show(first, last) {
    const length = Math.min(Math.max(Math.round(last - first), FEWEST_KEYS - 1), end);
    state.first = clamp(Math.round(first), 0, end - length);
    state.last = state.first + length;
    draw();
  }

  function zoom(factor, about = state.cursor ?? state.last) {
    const before = state.last - state.first;
    const length = (factor > 1 ? Math.ceil : Math.floor)(before * factor);
    const first = about - ((about - state.first) / (before || 1)) * length;
    show(first, first + length);
  }

  const pan = (keys) => show(state.first + keys, state.last + keys);
  const halfView = () => Math.ceil((state.last - state.first) / 2);

  function step(keys) {
    const index = state.cursor === null ? state.last : clamp(state.cursor + keys, 0, end);
    if (index < state.first || index > state.last) pan(index - clamp(index, state.first, state.last));
    point(index);
  }

  function button(content, onclick, { label, isOn } = {}) {
    const node = element("button", { type: "button", ...(label && { "aria-label": label, title: label }) }, ...[content].flat());
    if (isOn) switches.set(node, isOn);
    return Object.assign(node, { onclick });
  }

  function toggleLog() {
    state.log = !state.log;
    draw();
  }

  function toggleSeries(series) {
    if (!state.hidden.delete(series.name)) state.hidden.add(series.name);
    draw();
  }

  const controls = element("div", { class: "chart-controls" });
  if (chart.keys.length >= FEWEST_KEYS_TO_ZOOM) {
    const rangeButton = ([name, first]) => button(name, () => show(first, end), { isOn: () => state.first === first && state.last === end });
    controls.append(
      element("span", {}, ...Object.entries(starts).map(rangeButton)),
      element("span", {},
        button("‹", () => pan(-halfView()), { label: "Move left" }),
        button("−", () => zoom(2), { label: "Zoom out" }),
        button("+", () => zoom(0.5), { label: "Zoom in" }),
        button("›", () => pan(halfView()), { label: "Move right" })),
    );
  }
  if (chart.panels.some(allowsLog)) controls.append(button("Log", toggleLog, { label: "Log scale", isOn: () => state.log }));
  const legendButton = (series) => button([swatch(series), series.name], () => toggleSeries(series), { isOn: () => !state.hidden.has(series.name) });

  const frame = element("div", { class: "chart-frame", role: "group", "aria-label": chart.title },
    element("div", { class: "chart-head" }, element("strong", {}, chart.title), controls),
    element("div", { class: "chart-footnote" }, chart.footnote),
    area,
    element("div", { class: "chart-legend" }, ...(named.length > 1 ? named.map(legendButton) : [])));
  host.querySelector(".chart-frame")?.remove();
  host.append(frame);

  // A chart in a closed section has no width yet. It is drawn again when it gets one.
  width = area.clientWidth || USUAL_WIDTH;
  draw();
  listen(area, { point, show, zoom, step, indexAt: (pixel) => drawn.indexAt(pixel), span: () => ({ first: state.first, last: state.last }) });
  new ResizeObserver(() => {
    if (!area.clientWidth || area.clientWidth === width) return;
    width = area.clientWidth;
    requestAnimationFrame(draw);
  }).observe(area);
}
