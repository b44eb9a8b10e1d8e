// Charts, drawn with elements so that they follow the theme and the width.

import { h, svg } from "./dom.js";
import { capital, counted, day, instant, number, score, sum } from "./format.js";
import { tone } from "./widgets.js";

const OUTCOMES = ["success", "partial", "failure", "unknown"];
const MOST_COLUMNS = 60;
const LEAST_COLUMNS = 14;
const DAY_MS = 86400 * 1000;

const share = (part, whole) => `${(100 * part) / whole}%`;
const total = (counts) => sum(OUTCOMES.map((outcome) => counts[outcome] ?? 0));

/** The shortest period at which all these days fit in the chart. */
export function fittingPeriod(days) {
  const span = (new Date(days.at(-1).start) - new Date(days[0].start)) / DAY_MS;
  return span < MOST_COLUMNS ? "day" : span < 7 * (MOST_COLUMNS - 1) ? "week" : "month";
}

/** A column for each period up to the latest run, split by outcome. */
export function outcomeColumns(days, per) {
  const periods = gathered(days, per);
  const top = ceiling(Math.max(...periods.map(total)));
  const name = (start) =>
    day(start, { timeZone: "UTC", ...(per === "month" && { day: undefined }) });
  const column = (period) => {
    const said = OUTCOMES.filter((outcome) => period[outcome]).map(
      (outcome) => `${number(period[outcome])} ${outcome}`,
    );
    const title = `${per === "week" ? "Week of " : ""}${name(period.start)}: ${said.join(", ") || "no runs"}`;
    const part = (outcome) =>
      period[outcome] > 0 &&
      h(`span.fill.${tone(outcome)}`, { style: { height: share(period[outcome], top) } });
    return h(".column", { title, role: "img", "aria-label": title }, OUTCOMES.map(part));
  };
  const totals = Object.fromEntries(
    OUTCOMES.map((outcome) => [outcome, sum(periods.map((period) => period[outcome]))]),
  );
  const marks = [periods[0], periods[periods.length >> 1], periods.at(-1)].map(({ start }) =>
    name(start),
  );
  return h(
    "figure.chart",
    frame([top, top / 2, 0].map(number), h(".columns", periods.map(column)), marks),
    legend(totals),
  );
}

/** One bar, split by outcome. */
export function outcomeBar(counts) {
  const part = (outcome) =>
    counts[outcome] > 0 &&
    h(`span.fill.${tone(outcome)}`, { style: { flexGrow: counts[outcome] } });
  return h("figure.chart", h(".split", OUTCOMES.map(part)), legend(counts));
}

/** Bars across the page. Each has a label, a value out of `most`, and words for it. */
export function bars(entries, most) {
  const bar = ({ label, value, said, look = "info" }) => [
    h("dt", label),
    h("dd.track", h(`span.fill.${look}`, { style: { width: share(value, most || 1) } })),
    h("dd.muted", said),
  ];
  return h("dl.bars", entries.map(bar));
}

/** How `q` has moved, from the record's start and then with each reward. */
export function utilityCurve(record, rewards) {
  const points = curve(record, rewards);
  const dot = ({ x, y, at, q, reward, run }) => {
    const cause =
      reward === undefined
        ? "start"
        : `${run ? "a run's outcome" : "feedback"} gave ${score(reward)}`;
    const look = reward === undefined ? "plain" : reward > 0 ? "good" : "bad";
    return h(`span.dot.fill.${look}`, {
      title: `${instant(at)}: ${cause}; q ${score(q)}`,
      style: { left: `${x}%`, top: `${y}%` },
    });
  };
  const plot = h(".curve", line(points, record), points.length <= MOST_COLUMNS && points.map(dot));
  return h(
    "figure.chart.low",
    frame(["1", "0", "−1"], plot, [day(points[0].at), day(points.at(-1).at)]),
  );
}

export function sparkline(record, rewards) {
  return h(".spark", line(curve(record, rewards), record));
}

function curve(record, rewards) {
  // A skill is dated by its latest run, so its rewards may be older than it is.
  const first = rewards[0]?.at ?? record.created;
  const start = new Date(first) < new Date(record.created) ? first : record.created;
  const points = [{ at: start, q: record.reward ?? 0.5 }, ...rewards];
  return points.map((point, at) => ({
    ...point,
    x: (100 * at) / (points.length - 1),
    y: 50 * (1 - point.q),
  }));
}

function line(points, record) {
  const label = `Utility went from ${score(points[0].q)} to ${score(record.q)} over ${counted(points.length - 1, "reward")}`;
  return svg(
    "svg",
    { viewBox: "0 0 100 100", preserveAspectRatio: "none", role: "img", "aria-label": label },
    svg("polyline", { points: points.map(({ x, y }) => `${x},${y}`).join(" ") }),
  );
}

function frame(levels, plot, marks) {
  const axis = (look, labels) =>
    h(
      `.axis.${look}`,
      { "aria-hidden": "true" },
      labels.map((label) => h("span", label)),
    );
  return h(".frame", axis("levels", levels), h(".plot", plot), axis("marks", marks));
}

function legend(counts) {
  const entry = (outcome) =>
    h("span", h(`i.fill.${tone(outcome)}`), capital(outcome), h("b", number(counts[outcome])));
  return h("figcaption.legend", OUTCOMES.map(entry));
}

/** The days added up by period, with the empty periods between them. */
function gathered(days, per) {
  const first = startOf(new Date(days[0].start), per);
  const periods = new Map();
  let start = startOf(new Date(days.at(-1).start), per);
  while (periods.size < LEAST_COLUMNS || (start >= first && periods.size < MOST_COLUMNS)) {
    periods.set(start, { start, success: 0, partial: 0, failure: 0, unknown: 0 });
    start = startOf(new Date(start - DAY_MS), per);
  }
  for (const counts of days) {
    const period = periods.get(startOf(new Date(counts.start), per));
    if (period) for (const outcome of OUTCOMES) period[outcome] += counts[outcome];
  }
  return [...periods.values()].reverse();
}

function startOf(date, per) {
  const back = { day: 0, week: (date.getUTCDay() + 6) % 7, month: date.getUTCDate() - 1 }[per];
  return date - back * DAY_MS;
}

/** A round number, with a whole half, that is at least `value`. */
function ceiling(value) {
  const unit = 10 ** Math.floor(Math.log10(Math.max(value, 1)));
  return [1, 1.2, 1.6, 2, 3, 4, 5, 6, 8, 10]
    .map((step) => step * unit)
    .find((top) => top >= value && top % 2 === 0);
}
