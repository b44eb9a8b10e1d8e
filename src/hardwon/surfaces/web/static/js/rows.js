// A record, or an injection, as a row of a list.

import { recordLink } from "./address.js";
import { findRecord } from "./api.js";
import { h } from "./dom.js";
import { capital, counted, headed, oneLine, score, times } from "./format.js";
import { icon } from "./icons.js";
import { isChosen, projectLabel } from "./projects.js";
import { badge, code, meta, prose, time, tone } from "./widgets.js";

export const EVENTS = {
  start: "Session start",
  compact: "After compaction",
  prompt: "Prompt",
  failure: "Failed command",
  tool: "Asked by the agent",
  run: "Start of a run",
};
export const STATES = {
  running: "Its job is still running, and will finish it.",
  crashed: "Its job died before it finished. Running the job again resumes it.",
  unknown: "Its job cannot be seen from the server's machine, and may still be running.",
  idle: "No process has it in hand. An agent may still come back to it.",
};
export const STRIKING_MARKS = 2;
const USUAL_TERM_MS = 14 * 86400 * 1000;

/** The whole row leads to `href`, apart from the links and buttons in it. */
export function row({ glyph, status = "", title, href, mono, whole, body, facts = [], side }) {
  return h(
    "li.row",
    glyph && h(`span.mark.${tone(status)}`, icon(glyph)),
    h(
      ".main",
      h(
        `${href ? "a" : "span"}.title.${mono ? "mono" : ""}.${whole ? "whole" : ""}`,
        { href },
        title,
      ),
      body,
      meta(facts),
    ),
    h(".side", side),
  );
}

export function titleOf(record) {
  return record.task ?? record.error ?? record.title ?? headed(record.text)[0];
}

export function deadline(experiment) {
  return experiment.due ?? new Date(+new Date(experiment.created) + USUAL_TERM_MS).toISOString();
}

/** The one word that says most about where a record stands, if any does. */
export function statusOf(record) {
  if (record.kind === "run")
    return ["finished", "graduated"].includes(record.status) ? record.outcome : record.status;
  if (record.status === "ongoing" && new Date(deadline(record)) < Date.now()) return "overdue";
  if (record.status === "active") return record.pinned ? "pinned" : "";
  return record.status;
}

export function isStruck(record) {
  return record.wrong >= STRIKING_MARKS;
}

export function wrongBadge(record) {
  const label = record.wrong > 1 ? `Marked wrong ${times(record.wrong)}` : "Marked wrong";
  return record.wrong > 0 && badge(isStruck(record) ? "struck" : "doubted", label);
}

/** Whether a job is at work on an open run. */
export function stateBadge(state) {
  return (
    state &&
    h(
      "span",
      { title: STATES[state] },
      badge(state, state === "unknown" ? "Maybe running" : undefined),
    )
  );
}

export function glyphOf(record) {
  return record.type === "skill" ? "skill" : record.kind;
}

/** The name of a record's project, unless that is the one chosen in the menu. */
export function projectOf({ project }) {
  return !isChosen(project) && h("span", { title: project }, projectLabel(project));
}

export function utility(record) {
  return h(
    "span",
    { title: "Utility, from −1 to 1. Outcomes and feedback move it." },
    `q ${score(record.q)}`,
  );
}

/** Why a fix, or a setback's remedy, is harmful. */
export function warning(fix) {
  const why = `It ${fix.warning}. No agent is offered it.`;
  return Boolean(fix.warning) && h("p.snippet", badge("failure", "Harmful"), " ", why);
}

export function tally(fix) {
  return [
    fix.worked && `worked in ${counted(fix.worked, "run")}`,
    fix.failed && `failed in ${counted(fix.failed, "run")}`,
  ];
}

export function snippet(content, look = "") {
  return content?.length > 0 && h(`p.snippet.${look}`, content);
}

export function recordRow(record, overrides = {}) {
  const status = statusOf(record);
  const [text, ...own] = details(record);
  const isCode = record.kind === "fix";
  const title = oneLine(titleOf(record));
  return row({
    glyph: glyphOf(record),
    status,
    title: isCode ? title : prose(title),
    href: recordLink(record.id),
    mono: isCode,
    body: text && snippet(prose(oneLine(text, 300))),
    facts: [
      ...own,
      time(record.created),
      projectOf(record),
      record.agent,
      record.kind !== "journal" && utility(record),
    ],
    side: [wrongBadge(record), status && badge(status)],
    ...overrides,
  });
}

/** Rows for records known by their ids. Those that have been forgotten are left out. */
export async function rowsFor(ids, overrides = () => ({})) {
  const found = (await Promise.all(ids.map(findRecord))).filter(Boolean);
  return found.map((record) => recordRow(record, overrides(record)));
}

/** With `withinRun`, the run is the page's subject and is not named again. */
export function injectionRow(injection, withinRun = false) {
  const shown = (record) =>
    h(
      "li",
      icon(record.kind),
      record.gone
        ? [h("span", record.title), badge("gone", "No longer stored")]
        : h("a", { href: recordLink(record.id) }, record.title),
    );
  const event = EVENTS[injection.event] ?? injection.event;
  const body = [h("ul.shown", injection.records.map(shown)), sentText(injection)];
  const cost = [counted(injection.tokens, "token"), time(injection.created)];
  if (withinRun) return row({ glyph: "injection", title: event, body, facts: cost });
  return row({
    glyph: "injection",
    status: injection.outcome ?? "",
    title: injection.task ?? "No run is stored for it yet",
    href: injection.run && recordLink(injection.run),
    body,
    facts: [event, ...cost, projectOf(injection)],
    side: injection.outcome && badge(injection.outcome),
  });
}

function sentText({ text, erased }) {
  if (text) return h("details.sent", h("summary", "The text as it was sent"), code(text));
  const why = erased ? "was erased with a record that has been forgotten" : "was not kept";
  return h("small.muted", `Its text ${why}.`);
}

/** A line of text for the row, and then its kind's own facts. */
function details(record) {
  switch (record.kind) {
    case "run":
      return [
        record.status === "open"
          ? record.next_step && `Next: ${record.next_step}`
          : record.evidence,
        record.step_count && counted(record.step_count, "step"),
        record.errors?.length && counted(record.errors.length + record.errors_left_out, "error"),
      ];
    case "fix":
      return [
        record.remedy && headed(record.remedy)[0],
        record.warning && `harmful: it ${record.warning}`,
        ...tally(record),
      ];
    case "experiment":
      return [
        record.result || record.hypothesis,
        record.key,
        record.category,
        record.accuracy != null && `accuracy ${record.accuracy}/10`,
      ];
    default:
      return [headed(record.text)[1], capital(record.type ?? record.kind), record.key];
  }
}
