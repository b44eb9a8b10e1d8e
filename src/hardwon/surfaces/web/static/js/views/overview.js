import { extend, resolve } from "../actions/experiments.js";
import { finish, settle } from "../actions/runs.js";
import { link, param, recordLink } from "../address.js";
import { call, server } from "../api.js";
import { fittingPeriod, outcomeColumns } from "../charts.js";
import { h } from "../dom.js";
import { counted, headed, number, oneLine, percent, sum } from "../format.js";
import { loadingCard, region } from "../loading.js";
import { deadline, projectOf, recordRow, row, snippet, stateBadge } from "../rows.js";
import {
  badge,
  empty,
  emptyCard,
  group,
  heading,
  paddedCard,
  prose,
  rowList,
  tabs,
  tile,
  time,
} from "../widgets.js";

const SHOWN = 5;
export const NO_ERRORS = ["No errors on record", "They are taken from the failed steps of runs."];
const PERIODS = { day: "Days", week: "Weeks", month: "Months" };

export function overview() {
  return [
    heading("Overview", "What your agents tried, how it ended, and what is waiting for you."),
    region(figures),
    h(
      ".halves",
      loadingCard("Needs attention", attention),
      loadingCard(
        "Errors that cost the most",
        costly,
        h("a", { href: link("/fixes", { status: "costly" }) }, "See all"),
      ),
    ),
    region(outcomes),
  ];
}

export function costRow(cost) {
  return row({
    title: oneLine(cost.error),
    mono: true,
    href: link("/fixes", { q: cost.error }),
    body: cost.fix && snippet(prose(oneLine(headed(cost.fix.remedy)[0]))),
    facts: [
      h("b", counted(cost.steps, "step")),
      counted(cost.failures, "failure"),
      counted(cost.runs, "run"),
      time(cost.last),
    ],
    side: cost.fix
      ? h("a", { href: recordLink(cost.fix.id) }, badge("verified", "Fix known"))
      : badge("none", "No fix"),
  });
}

async function figures() {
  const { records, kinds, outcomes, fixes, injections } = await call("stats");
  if (!records && server.projects.length)
    return emptyCard("No runs or notes here", "The project menu has the rest.", "run");
  if (!records) {
    const advice =
      "Run `hardwon ingest` to read your agents' history, and `hardwon install` to have new sessions remembered and briefed.";
    return emptyCard("Nothing is remembered here yet", advice, "run");
  }
  const known = sum(Object.values(outcomes)) - outcomes.unknown;
  return h(
    ".tiles",
    tile("Runs", number(kinds.run ?? 0), `of ${counted(records, "record")}`, link("/runs")),
    tile(
      "Succeeded",
      known ? percent(outcomes.success, known) : "–",
      `of ${counted(known, "known outcome")}`,
      link("/runs", { show: "success" }),
    ),
    tile(
      "Verified fixes",
      number(fixes.verified ?? 0),
      `and ${counted(fixes.dead_end ?? 0, "dead end")}`,
      link("/fixes"),
    ),
    tile(
      "Tokens injected",
      number(injections.tokens),
      `in ${counted(injections.count, "injection")}`,
      link("/injections"),
    ),
  );
}

async function attention() {
  const unknown = (limit) => call("claims", { status: "unknown", limit });
  const groups = await Promise.all([
    group("Open tasks", "tasks", SHOWN, openTasks, taskRow),
    group("Actions of unknown outcome", "actions", SHOWN, unknown, claimRow),
    overdueGroup("Overdue experiments", SHOWN),
  ]);
  return groups.some(Boolean)
    ? groups
    : empty(
        "Nothing is waiting",
        "No open tasks, unknown actions or overdue experiments.",
        "check",
      );
}

async function openTasks(limit) {
  const [runs, states] = await Promise.all([call("open_runs", { limit }), call("run_states")]);
  return runs.map((run) => ({ run, state: states[run.id] }));
}

function taskRow({ run, state }) {
  return recordRow(run, {
    status: state,
    ...(state === "crashed" && run.errors[0] && { body: snippet(oneLine(run.errors[0])) }),
    facts: [run.key, h("span", "saved ", time(run.updated)), projectOf(run), run.agent],
    side: [stateBadge(state), finish(run, state)],
  });
}

function claimRow(claim) {
  return row({
    glyph: "alert",
    status: "overdue",
    title: claim.key,
    whole: true, // keys often differ only in their last characters
    body: claim.error && snippet(oneLine(claim.error)),
    facts: [
      h("span", "begun ", time(claim.claimed)),
      claim.per && `once per ${claim.per}`,
      projectOf(claim),
      claim.agent,
    ],
    side: settle(claim),
  });
}

export function overdueGroup(title, size) {
  const fetch = (count) => call("experiments", { overdue: true, count });
  return group(title, "overdue", size, fetch, dueRow);
}

function dueRow(experiment) {
  const facts = [
    experiment.key,
    h("span", "due ", time(deadline(experiment))),
    projectOf(experiment),
  ];
  return recordRow(experiment, { facts, side: [resolve(experiment), extend(experiment)] });
}

async function costly() {
  const costs = await call("costly_errors", { limit: SHOWN });
  if (!costs.length) return empty(...NO_ERRORS, "fix");
  return rowList(costs, costRow);
}

async function outcomes() {
  const days = await call("outcomes");
  if (!days.length) return null;
  const per = Object.hasOwn(PERIODS, param("per")) ? param("per") : fittingPeriod(days);
  return paddedCard("Outcomes over time", outcomeColumns(days, per), tabs("per", PERIODS, per));
}
