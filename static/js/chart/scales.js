// Where a chart's keys and values fall, and how they are written.
const DAY = 86_400_000;
const SCALES = [[1e12, "T"], [1e9, "B"], [1e6, "M"]];
const RANGE_MONTHS = { "1M": 1, "6M": 6, YTD: 0, "1Y": 12, "5Y": 60, "10Y": 120 };

export const clamp = (value, least, most) => Math.max(least, Math.min(most, value));
// Keys are the exchange's own dates and times, so the reader's time zone must not move them.
export const timeOf = (key) => Date.parse(key.length > 10 ? `${key}Z` : key);

function written(value, unit, digits) {
  const [amount, suffix] = unit === "fraction" ? [value * 100, "%"] : [value, unit === "multiple" ? "x" : ""];
  const [scale, letter] = SCALES.find(([least]) => Math.abs(amount) >= least) ?? [1, ""];
  const size = amount / scale;
  return size.toLocaleString("en-US", { signDisplay: "negative", ...digits(Math.abs(size)) }).replace("-", "−") + letter + suffix;
}

export const tickText = (value, unit) => written(value, unit, () => ({ maximumSignificantDigits: 8 }));

export function valueText(value, unit) {
  const isRate = unit === "fraction" || unit === "multiple";
  const whole = Number.isInteger(value) && ["count", "shares"].includes(unit) && Math.abs(value) < 1e6;
  return written(value, unit, (size) => {
    if (size && size < (isRate ? 0.1 : 1)) return { maximumSignificantDigits: isRate ? 2 : 4 };
    return { minimumFractionDigits: whole ? 0 : 2, maximumFractionDigits: !isRate && Math.abs(value) < 10 ? 4 : 2 };
  });
}

function roundSteps(low, high, count) {
  const least = (high - low) / count;
  const power = 10 ** Math.floor(Math.log10(least));
  const step = [1, 2, 5, 10].find((multiple) => multiple * power >= least) * power;
  const first = Math.ceil(low / step);
  return Array.from({ length: Math.floor(high / step) - first + 1 }, (_, n) => (first + n) * step);
}

function logSteps(low, high, count) {
  if (high < 5 * low) return roundSteps(low, high, count);
  const ticks = [];
  for (let power = Math.floor(Math.log10(low)); 10 ** power <= high; power++) {
    ticks.push(...(high < 300 * low ? [1, 2, 5] : [1]).map((multiple) => multiple * 10 ** power));
  }
  return ticks.filter((tick) => tick >= low && tick <= high);
}

// Maps the values from `low` to `high` onto the pixels from `bottom` to `top`, with a margin except at zero.
export function valueScale(low, high, log, top, bottom) {
  const [forward, back] = log ? [Math.log, Math.exp] : [Number, Number];
  const margin = (forward(high) - forward(low)) * 0.06 || Math.abs(forward(high)) * 0.05 || 1;
  const from = low === 0 ? 0 : forward(low) - margin;
  const to = forward(high) + margin;
  return {
    y: (value) => bottom - ((forward(value) - from) / (to - from)) * (bottom - top),
    ticks: (log ? logSteps : roundSteps)(back(from), back(to), Math.max(3, (bottom - top) / 30)),
  };
}

// The first index of each range that is shorter than the chart, by name. A range starts at the last key on or before
// its first day, since a return is measured from that close.
export function ranges(times) {
  const last = new Date(times.at(-1));
  const found = {};
  for (const [name, months] of Object.entries(RANGE_MONTHS)) {
    const [year, month] = [last.getUTCFullYear(), last.getUTCMonth() - months];
    const sameDay = Math.min(Date.UTC(year, month, last.getUTCDate()), Date.UTC(year, month + 1, 0));
    const start = months ? sameDay + DAY : Date.UTC(year, 0, 1);
    const first = times.findLastIndex((time) => time < start);
    if (first > 0 && times.length - first > 3) found[name] = first;
  }
  return { ...found, All: 0 };
}

const dateFormat = (parts) => new Intl.DateTimeFormat("en-US", { timeZone: "UTC", ...parts });
const CALENDAR = [
  { unit: (date) => date.getUTCFullYear(), format: dateFormat({ year: "numeric" }) },
  { unit: (date) => date.getUTCFullYear() * 12 + date.getUTCMonth(), format: dateFormat({ month: "short", year: "numeric" }) },
  { unit: (date) => Math.floor(date / DAY), format: dateFormat({ month: "short", day: "numeric" }) },
  { unit: Number, format: dateFormat({ hour: "2-digit", minute: "2-digit", hourCycle: "h23" }) },
];

// Pairs of an index and its label: the first keys of years, months or days, whichever is the longest to give three.
export function dateLabels(times, first, last) {
  const intraday = times.some((time) => time % DAY);
  let labels = [];
  for (const { unit, format } of CALENDAR.slice(0, intraday ? 4 : 3)) {
    labels = [];
    for (let index = first; index <= last; index++) {
      const begins = index === first ? last - first < 12 : unit(new Date(times[index])) !== unit(new Date(times[index - 1]));
      if (begins) labels.push([index, format.format(times[index])]);
    }
    if (labels.length >= Math.min(3, last - first + 1)) break;
  }
  return labels;
}
