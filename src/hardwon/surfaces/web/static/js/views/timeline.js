// A run's steps. Failures and what cured them stand out; the stretches between are folded.

import { beside, param, recordLink } from "../address.js";
import { h } from "../dom.js";
import { counted, oneLine } from "../format.js";
import { icon } from "../icons.js";
import { row, warning, wrongBadge } from "../rows.js";
import { abridged, badge, button, code, diff, muted } from "../widgets.js";

/** A run of up to this many steps is taken in at a glance. */
export const SHORT_RUN = 12;
const LEAST_FOLDED = 4;
const OPENED = 20;
const IN_VAIN_SHOWN = 3;
/** Of an action, in the line that stands for its step. */
const SURELY_SHOWN = 60;
const REFUSALS = { user: "Refused by the user", rule: "Refused by a rule" };
const GLYPHS = { edit: "edit", look: "look", other: "more" };
const ENDINGS = {
  fixed: "Fixed",
  passed: "Passed again",
  flaky: "Flaky",
  dead_end: "Dead end",
  unproven: "Ran again, unproven",
  open: "Not tried again",
};
const UNDECIDED = ["open", "unproven"];
const CURED = ["fixed", "passed", "flaky"];

export function setbackRow(setback) {
  const span =
    setback.end > setback.start
      ? `steps ${setback.start + 1}–${setback.end + 1}`
      : `step ${setback.start + 1}`;
  return row({
    title: oneLine(setback.error),
    mono: true,
    href: beside({ step: setback.start + 1, fix: null }),
    body: [warning(setback), setback.remedy && diff(setback.remedy)],
    facts: [
      span,
      counted(setback.failures, "failure"),
      setback.in_vain.length && `${setback.in_vain.length} tried in vain`,
    ],
    side: [ending(setback), standing(setback)],
  });
}

export function timeline(steps, setbacks) {
  const wanted = proofOf(param("fix"), setbacks)?.end ?? Number(param("step")) - 1;
  const ends = Map.groupBy(setbacks, (setback) => setback.end);
  const fixed = setbacks.filter(({ status }) => status === "fixed");
  const isCure = (at) =>
    steps[at].role !== "look" &&
    !steps[at].refused &&
    fixed.some(({ start, end }) => Math.max(start, end - LEAST_FOLDED) < at && at < end);
  let failures = 0;
  const draw = (at) => {
    const isOpen = at === wanted || (steps[at].failed && ++failures <= OPENED);
    return stepItem(steps[at], at, ends.get(at) ?? [], {
      isOpen,
      isWanted: at === wanted,
      isCure: isCure(at),
    });
  };
  const isShort = steps.length <= SHORT_RUN;
  const items = [];
  let quiet = [];
  const flush = () => {
    items.push(quiet.length < LEAST_FOLDED ? quiet.map(draw) : fold(quiet, steps, draw));
    quiet = [];
  };
  steps.forEach((step, at) => {
    if (
      isShort ||
      step.failed ||
      step.refused ||
      ends.has(at) ||
      isCure(at) ||
      at === wanted ||
      at === steps.length - 1
    ) {
      flush();
      items.push(draw(at));
    } else {
      quiet.push(at);
    }
  });
  return h("ol.timeline", items);
}

/** The setback that a fix ended. A run may also have tried the same fix in vain. */
function proofOf(fix, setbacks) {
  const own = setbacks.filter(({ fixes }) => fixes.includes(fix));
  return own.find(({ remedy, fixes }) => remedy && fixes.at(-1) === fix) ?? own[0];
}

/** What has become of a setback's lesson since the run. */
function standing({ lesson }) {
  return lesson && [lesson.status === "retired" && badge("retired"), wrongBadge(lesson)];
}

function ending(setback) {
  return badge(
    UNDECIDED.includes(setback.status) ? "unknown" : setback.status,
    ENDINGS[setback.status],
  );
}

function fold(positions, steps, draw) {
  const roles = Map.groupBy(positions, (at) => steps[at].role ?? "command");
  const names = { command: "command", edit: "edit", look: "look", other: "other step" };
  const kinds = [...roles].map(([role, own]) => counted(own.length, names[role])).join(", ");
  const unfold = () => {
    const items = positions.map(draw);
    item.replaceWith(...items);
    items[0].querySelector("summary").focus();
  };
  const item = h(
    "li.fold",
    h("span.mark", icon("more")),
    button(`Show ${counted(positions.length, "step")}`, unfold, { look: "link" }),
    muted(kinds),
  );
  return item;
}

function stepItem(step, at, ended, { isOpen, isWanted, isCure }) {
  const passed =
    !step.failed && !step.unknown && ended.some(({ status }) => CURED.includes(status));
  const look = step.failed ? "bad" : passed ? "good" : isCure ? "info" : "";
  const glyph = step.failed ? "cross" : passed ? "check" : (GLYPHS[step.role] ?? "run");
  const line = oneLine(step.action, 160);
  // A long run holds megabytes, so a step is drawn in full only when it is opened.
  const fill = () =>
    details.childElementCount === 1 &&
    details.append(
      h(
        ".detail",
        step.action.length > SURELY_SHOWN && abridged(step.action, code),
        step.change && diff(step.change),
        step.output
          ? abridged(step.output, code)
          : !step.change &&
              h("p.muted", step.refused ? "No reason was given." : "No output was kept."),
      ),
    );
  const details = h(
    "details",
    { open: isOpen, ontoggle: fill },
    h(
      "summary",
      h("span.position", at + 1),
      h("span.action", line),
      step.failed && badge("failure", "Failed"),
      step.unknown && badge("unknown", "Result unknown"),
      step.refused && badge("unknown", REFUSALS[step.refused]),
    ),
  );
  if (isOpen) fill();
  return h(
    `li.step.${isWanted ? "wanted" : ""}`,
    h(`span.mark.${look}`, icon(glyph)),
    h("", details, ended.filter(isTelling).map(verdict)),
  );
}

function isTelling(setback) {
  return !UNDECIDED.includes(setback.status);
}

function verdict(setback) {
  const look = { fixed: "good", passed: "good", flaky: "warn", dead_end: "bad" }[setback.status];
  const { lesson, in_vain: inVain } = setback;
  return h(
    `.verdict.${look}`,
    h(
      "header",
      ending(setback),
      h("span.action", oneLine(setback.error)),
      standing(setback),
      lesson && h("a", { href: recordLink(lesson.id) }, "Lesson"),
    ),
    warning(setback),
    setback.remedy && diff(setback.remedy),
    inVain.length > 0 && [
      h("small.muted", "Tried in vain"),
      inVain.slice(0, IN_VAIN_SHOWN).map(diff),
      inVain.length > IN_VAIN_SHOWN &&
        h("small.muted", `and ${inVain.length - IN_VAIN_SHOWN} more`),
    ],
  );
}
