import { param, recordLink } from "../address.js";
import { call } from "../api.js";
import { outcomeBar } from "../charts.js";
import { h } from "../dom.js";
import { capital, counted, fixed, number, percent } from "../format.js";
import { region } from "../loading.js";
import { row } from "../rows.js";
import {
  AGES,
  badge,
  card,
  empty,
  filter,
  heading,
  muted,
  paddedCard,
  pagedFromTop,
  prose,
  rowList,
  tone,
} from "../widgets.js";

const COLUMNS = ["Measure", "With hardwon", "Held out", "Difference (95% interval)", "", ""];
const KINDS = {
  check: { glyph: "check" },
  trap: { glyph: "alert", met: "met anyway" },
  habit: { glyph: "briefing", met: "asked for anyway" },
  fix: { glyph: "fix", met: "failed again" },
};

export function effect() {
  const since = param("since");
  return [
    heading(
      "Effect",
      "Whether sessions go better with hardwon than without, and which lessons are not working.",
      filter("since", "Age", AGES),
    ),
    region(async () => {
      const found = await call("effect", { since });
      const failing = found.lessons.filter((lesson) => lesson.not_working);
      const others = found.lessons.filter((lesson) => !lesson.not_working);
      return h(
        ".stack",
        h(`.outcome.${tone(found.verdict)}`, h("p", prose(found.summary))),
        found.with_hardwon.sessions + found.held_out.sessions > 0 && trial(found),
        failing.length > 0 && card("Not working", rowList(failing, lessonRow)),
        (others.length > 0 || !failing.length) &&
          card(failing.length ? "Other lessons" : "Lessons", await lessonList(others)),
      );
    }),
  ];
}

function trial({ with_hardwon: told, held_out: held, measures }) {
  const heads = COLUMNS.map((head) => (head ? h("th", { scope: "col" }, head) : h("td")));
  const plain = (label, of) => tableRow(label, of(told), of(held));
  const ownTokens = (arm) => (arm.runs ? number(Math.round(arm.tokens_sent / arm.runs)) : "–");
  const rows = [
    plain("Sessions", (arm) => number(arm.sessions)),
    measures.map(measureRow),
    plain("hardwon's own tokens per run", ownTokens),
  ];
  const table = h("table.comparison", h("thead", h("tr", heads)), h("tbody", rows));
  const outcomes = (title, arm) =>
    paddedCard(title, outcomeBar(arm.outcomes), muted(counted(arm.runs, "run")));
  return [
    card("The trial", h(".scrolls", { tabindex: 0 }, table)),
    h(".halves", outcomes("With hardwon", told), outcomes("Held out", held)),
  ];
}

function measureRow(measure) {
  const isShare = measure.name === "success";
  const level = (value) => (value === null ? "–" : isShare ? percent(value, 1) : figure(value));
  const change = (value) => figure(isShare ? Number(fixed(100 * value, 0)) : value, "exceptZero");
  const hasInterval = measure.low !== null;
  return tableRow(
    capital(measure.label),
    level(measure.with_hardwon),
    level(measure.held_out),
    hasInterval && [
      change(measure.difference) + (isShare ? " points" : ""),
      muted(` (${change(measure.low)} to ${change(measure.high)})`),
    ],
    hasInterval && interval(measure),
    [
      badge(measure.verdict),
      measure.more_needed && muted(` needs about ${number(measure.more_needed)} more`),
    ],
  );
}

/** A row of the trial's table. Cells that are not given stay empty. */
function tableRow(label, ...cells) {
  const filled = COLUMNS.slice(1).map((_, at) => h("td", cells[at]));
  return h("tr", h("th", { scope: "row" }, label), filled);
}

function figure(value, signDisplay = "auto") {
  const notation = Math.abs(value) >= 1e3 ? "compact" : "standard";
  const digits =
    Math.abs(value) < 1 ? { maximumFractionDigits: 2 } : { maximumSignificantDigits: 3 };
  return value.toLocaleString("en", { notation, signDisplay, ...digits }).replace("-", "−");
}

/** The interval as a bar, about a line that stands for no difference. */
function interval({ low, high, verdict }) {
  const reach = Math.max(-low, high);
  const style = { left: `${50 + (50 * low) / reach}%`, width: `${(50 * (high - low)) / reach}%` };
  return h(".interval", { "aria-hidden": "true" }, h(`span.fill.${tone(verdict)}`, { style }));
}

function lessonList(lessons) {
  const advice = "Each fix and line of the playbook comes here once an agent has been shown it.";
  return pagedFromTop(
    () => lessons,
    lessonRow,
    empty("None has been shown yet", advice, "playbook"),
  );
}

function lessonRow(lesson) {
  const { glyph, met } = KINDS[lesson.kind];
  return row({
    glyph,
    status: lesson.not_working ? "worse" : "",
    title: prose(lesson.text),
    href: recordLink(lesson.id),
    facts: [
      `shown in ${counted(lesson.shown, "session")}`,
      lesson.met_anyway !== null && `${met} in ${number(lesson.met_anyway)}`,
      lesson.not_shown &&
        `without it, in ${number(lesson.met_without)} of ${number(lesson.not_shown)}`,
    ],
  });
}
