// Draws the part of a chart that is in view, as SVG. `sandbox/chart.py` defines the description.
import { dateLabels, tickText, valueScale } from "./scales.js";

const COLOURS = 10;
const MOST_DOTS = 30;
const LETTER_WIDTH = 6.6;
const LABEL_HEIGHT = 24;
const KEYS_HEIGHT = 22;
export const PARTS = ["opens", "highs", "lows", "values"];

function shape(tag, attributes, text = "") {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.textContent = text;
  return node;
}

export const paint = ({ colour, mark }) => `mark-${mark} colour-${colour % COLOURS} dash-${Math.floor(colour / COLOURS) % 3}`;

// Bars stand on zero, which a log scale does not have.
export const allowsLog = (panel) =>
  !panel.levels.length && panel.series.every((series) => series.mark !== "bar" && PARTS.every((part) => series[part].every((value) => value === null || value > 0)));

// A panel with the series that are switched on, rebased if it asks for that, and with the extent of their values.
function inView(panel, chart, { hidden, log }, indexes) {
  let series = panel.series.filter((each) => !hidden.has(each.name));
  let label = panel.label;
  const base = panel.rebased ? indexes.find((index) => series.every(({ values }) => values[index] > 0)) : undefined;
  if (base !== undefined) {
    series = series.map((each) => ({ ...each, values: each.values.map((value) => value && (100 * value) / each.values[base]) }));
    label = `${chart.keys[base]} = 100`;
  } else if (panel.rebased) {
    label = `${chart.keys[0]} = 100`;
  }
  const values = series.flatMap((each) => PARTS.flatMap((part) => indexes.map((index) => each[part][index] ?? []).flat()));
  values.push(...panel.levels, ...(series.some(({ mark }) => mark === "bar") || !values.length ? [0] : []));
  const logarithmic = log && allowsLog(panel) && values[0] > 0;
  const [low, high] = [Math.min, Math.max].map((pick) => values.reduce((one, other) => pick(one, other)));
  return { ...panel, series, low, high, log: logarithmic, label: label + (logarithmic ? ", log scale" : "") };
}

function marks(series, panel, indexes, x, slot) {
  const { y } = panel.scale;
  const { values, opens, lows, highs } = series;
  const known = indexes.filter((index) => (series.mark === "band" ? lows[index] !== null && highs[index] !== null : values[index] !== null));
  const point = (part) => (index) => `${x(index).toFixed(1)},${y(part[index]).toFixed(1)}`;
  const path = (pieces, kind = paint(series)) => shape("path", { d: pieces.join(""), class: kind });
  const box = (left, width, from, to) => `M${left},${Math.min(y(from), y(to))}h${width}v${Math.max(1, Math.abs(y(to) - y(from)))}h${-width}z`;
  if (!known.length) return [];
  if (series.mark === "band") return [path(["M", [...known.map(point(highs)), ...known.toReversed().map(point(lows))].join("L"), "z"])];
  if (series.mark === "bar") {
    const bars = panel.series.filter(({ mark }) => mark === "bar");
    const width = Math.min((slot * 0.8) / bars.length, 90);
    const offset = (bars.indexOf(series) - bars.length / 2) * width;
    return [path(known.map((index) => box(x(index) + offset, width, 0, values[index])))];
  }
  if (series.mark === "candle") {
    const width = Math.min(slot * 0.65, 16);
    const candle = (index) => `M${point(lows)(index)}V${y(highs[index])}${box(x(index) - width / 2, width, opens[index], values[index])}`;
    const rose = (index) => values[index] >= opens[index];
    return [path(known.filter(rose).map(candle), "mark-candle colour-2"), path(known.filter((index) => !rose(index)).map(candle), "mark-candle colour-3")];
  }
  const farApart = (known.length - 1) * indexes.length <= MOST_DOTS * (known.at(-1) - known[0]);
  const dots = farApart ? known.map((index) => `M${point(values)(index)}h0`) : [];
  return [path(["M", known.map(point(values)).join("L")]), path(dots, `dots colour-${series.colour % COLOURS}`)];
}

function keyLabels(chart, times, indexes, x, width, y) {
  const labels = chart.dated ? dateLabels(times, indexes[0], indexes.at(-1)) : indexes.map((index) => [index, chart.keys[index].slice(0, 24)]);
  const room = labels.reduce((most, [, text]) => Math.max(most, text.length), 0) * LETTER_WIDTH + 8;
  const gap = labels.length > 1 ? (x(labels.at(-1)[0]) - x(labels[0][0])) / (labels.length - 1) : room;
  // Dates and periods can be read between their labels. Names cannot, so they are slanted to fit more.
  const slanted = !chart.dated && !chart.key_label && gap < room;
  const every = Math.ceil((slanted ? 16 : room) / gap);
  const nodes = labels.filter((_, place) => place % every === 0).map(([index, text]) => {
    if (slanted) return shape("text", { transform: `translate(${x(index) + 4},${y + 12}) rotate(-65)`, "text-anchor": "end" }, text);
    const half = (text.length * LETTER_WIDTH) / 2;
    return shape("text", { x: Math.min(x(index), width - half), y: y + 16, "text-anchor": "middle" }, text);
  });
  if (chart.key_label) nodes.push(shape("text", { x: width / 2, y: y + 34, "text-anchor": "middle" }, chart.key_label));
  return { nodes, height: slanted ? 12 + room * 0.9 : KEYS_HEIGHT + (chart.key_label ? 18 : 0) };
}

// Returns the drawing, the panels as drawn, and the means to go between keys and pixels.
export function plot(chart, times, state, width) {
  const indexes = Array.from({ length: state.last - state.first + 1 }, (_, n) => state.first + n);
  const panels = chart.panels.map((panel) => inView(panel, chart, state, indexes));
  const room = Math.min(width * 0.62, 300) + 80 * (panels.length - 1);
  const shares = panels.reduce((sum, { height }) => sum + height, 0);
  let bottom = 0;
  for (const panel of panels) {
    panel.top = bottom + LABEL_HEIGHT;
    bottom = panel.top + (room * panel.height) / shares;
    panel.scale = valueScale(panel.low, panel.high, panel.log, panel.top, bottom);
    panel.ticks = (panel.levels.length ? panel.levels : panel.scale.ticks).map((tick) => [panel.scale.y(tick), tickText(tick, panel.unit)]);
  }
  const left = 10 + LETTER_WIDTH * Math.max(3, ...panels.flatMap(({ ticks }) => ticks.map(([, text]) => text.length)));

  // Bars and candles leave no gaps for the days on which a market was closed.
  const byTime = chart.dated && indexes.length > 1 && chart.panels.every(({ series }) => series.every(({ mark }) => mark === "line" || mark === "band"));
  const slot = (width - left) / indexes.length;
  const x = byTime
    ? (index) => left + 4 + ((times[index] - times[state.first]) / (times[state.last] - times[state.first])) * (width - left - 8)
    : (index) => left + (index - state.first + 0.5) * slot;

  const keys = keyLabels(chart, times, indexes, x, width, bottom);
  const svg = shape("svg", { viewBox: `0 0 ${width} ${bottom + keys.height}`, "aria-hidden": "true" });
  for (const panel of panels) {
    svg.append(shape("text", { x: 0, y: panel.top - 7, class: "panel-label" }, panel.label));
    for (const [y, text] of panel.ticks) {
      svg.append(shape("line", { x1: left, x2: width, y1: y, y2: y, class: "grid" }), shape("text", { x: left - 6, y: y + 4, "text-anchor": "end" }, text));
    }
    svg.append(...panel.series.flatMap((series) => marks(series, panel, indexes, x, slot)));
  }
  const highlight = shape("g", {});
  svg.append(...keys.nodes, highlight);

  return {
    svg,
    panels,
    x,
    indexAt: (pixel) => indexes.reduce((best, index) => (Math.abs(x(index) - pixel) < Math.abs(x(best) - pixel) ? index : best)),
    // Marks one key, the keys from `anchor` to it, or none.
    highlight(index, anchor = index) {
      highlight.replaceChildren();
      if (index === null) return;
      highlight.append(shape("path", { d: `M${x(anchor)},${LABEL_HEIGHT}H${x(index)}V${bottom}H${x(anchor)}z`, class: "cursor" }));
      for (const { series, scale } of panels) {
        for (const each of series.filter(({ mark, values }) => mark === "line" && values[index] !== null)) {
          highlight.append(shape("circle", { cx: x(index), cy: scale.y(each.values[index]), r: 4, class: `colour-${each.colour % COLOURS}` }));
        }
      }
    },
  };
}
