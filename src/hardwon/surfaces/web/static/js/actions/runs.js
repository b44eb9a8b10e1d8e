// What can be done to runs, and to actions of unknown outcome.

import { refresh } from "../address.js";
import { call, EVERY_PROJECT } from "../api.js";
import { choice, field } from "../dialogs.js";
import { h } from "../dom.js";
import { oneLine } from "../format.js";
import { done, form, unchanged } from "../forms.js";
import { STATES } from "../rows.js";
import { abridged, code, stackedFacts } from "../widgets.js";

const OUTCOMES = { success: "Success", partial: "Partial", failure: "Failure" };
const ENDINGS = { done: "It was done: never repeat it", failed: "It failed: allow a retry" };

/** The evidence is not put into its field, since it speaks for the outcome that is being changed. */
function correctable({ outcome, evidence, success_pattern, failure_pattern }) {
  return { outcome, present_evidence: evidence, success_pattern, failure_pattern };
}

export function correct(run) {
  const hint = "How you know: a test result, a score, what you saw.";
  const describe = () => ({
    title: "Correct the outcome",
    verb: "Save",
    record: run,
    read: correctable,
    content: [
      choice("Outcome", "outcome", { ...OUTCOMES, unknown: "Unknown" }),
      field("Evidence", "evidence", { rows: 2, hint }),
      field("What worked", "success_pattern", { rows: 2 }),
      field("What to avoid", "failure_pattern", { rows: 2 }),
    ],
    async submit(changes, seen) {
      if (!Object.keys(changes).length) return done("Nothing was changed.");
      await call("correct", { id: seen.id, ...changes, ...unchanged(seen) });
      done("Corrected, with all that was learned from it.");
    },
  });
  return form("Correct outcome", run, describe, { glyph: "edit" });
}

export function undoCorrections(run) {
  const describe = () => ({
    title: "Restore the run?",
    verb: "Restore",
    record: run,
    read: correctable,
    content: h("p", "Every correction is taken back, and the text that was typed for it is lost."),
    async submit(_, seen) {
      await call("undo_corrections", { id: seen.id, ...unchanged(seen) });
      done("Restored, with all that was learned from it.");
    },
  });
  return form("Restore", run, describe);
}

/** A task whose job is running is not offered: the job's next save would fail. */
export function finish(run, state) {
  if (state === "running") return null;
  const risk = state !== "crashed" && " If so, finishing it here makes its next save fail.";
  const describe = () => ({
    title: "Finish the task",
    verb: "Finish",
    record: run,
    read: ({ completed, next_step, step_count }) => ({
      outcome: "derived",
      done: completed.at(-1),
      next_step,
      step_count,
    }),
    content: [
      h("blockquote", oneLine(run.task)),
      h("p", STATES[state], risk),
      choice("Outcome", "outcome", { ...OUTCOMES, derived: "As its steps show" }),
    ],
    async submit(changes, seen) {
      if ((await call("run_states", { project: EVERY_PROJECT }))[run.id] === "running")
        throw outdated("Its job is running again, so the task was not finished.");
      await call("finish", { key: run.id, ...changes, ...unchanged(seen) });
      done("Finished.");
    },
  });
  return form("Finish", run, describe);
}

export function settle(claim) {
  const describe = () => ({
    title: "Settle the action",
    verb: "Settle",
    project: claim.project,
    content: [
      h("blockquote", claim.key),
      h(
        "p",
        "This action was begun, and nobody recorded how it ended. Check whether it took effect.",
      ),
      stackedFacts({ "Its error": claim.error && abridged(claim.error, code) }),
      choice("What happened", "status", ENDINGS),
    ],
    async submit({ status }) {
      const given = {
        id_or_key: claim.id,
        status,
        if_unchanged_since: claim.ended ?? claim.claimed,
      };
      await call("settle", given).catch((error) =>
        Promise.reject(error.code === "conflict" ? outdated(error.message) : error),
      );
      done(`Settled as ${status}.`);
    },
  });
  return form("Settle", claim, describe);
}

/** An error for a form that the view behind it has misled. */
function outdated(message) {
  refresh();
  return { code: "outdated", message };
}
