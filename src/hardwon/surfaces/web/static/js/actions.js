// What can be changed in place. Each function gives buttons, or none if the token can only read.

import { go, link, refresh } from "./address.js";
import { call, server } from "./api.js";
import { choice, dialog, field, notify } from "./dialogs.js";
import { h } from "./dom.js";
import { capital, oneLine, score } from "./format.js";
import { isStruck, STRIKING_MARKS, titleOf } from "./rows.js";
import { button } from "./widgets.js";

export const NOTE_TYPES = {
  observation: "Observation",
  result: "Result",
  skill: "Skill",
  insight: "Insight",
  error: "Error",
};
const OUTCOMES = { success: "Success", partial: "Partial", failure: "Failure" };
const ACCURACY = {
  type: "number",
  min: 0,
  max: 10,
  step: "any",
  hint: "How well the hypothesis predicted it, from 0 to 10.",
};

export function rate(record) {
  const give = (reward) => async () => {
    const now = await call("feedback", { id: record.id, reward });
    const moved = `Its utility went from ${score(record.q)} to ${score(now.q)}.`;
    const struck = isStruck(now) ? " Agents are no longer told it." : "";
    done(`Marked ${reward > 0 ? "helpful" : "wrong"}. ${moved}${struck}`);
  };
  return [
    action("Helpful", record, give(1), { glyph: "up" }),
    action("Wrong", record, give(-1), { glyph: "down" }),
  ];
}

export function undoFeedback(record) {
  return action("Undo", record, async () => {
    await call("undo_feedback", { id: record.id });
    done("The latest feedback is taken back.");
  });
}

export function pin(note) {
  return action(
    note.pinned ? "Unpin" : "Pin",
    note,
    async () => {
      await call("edit", { id_or_key: note.id, pinned: !note.pinned });
      done(note.pinned ? "Unpinned." : "Pinned. Every session will load it.");
    },
    { glyph: "pin", id: `Pin-${note.id}` },
  );
}

export function editNote(note) {
  const fields = () => [
    field("Text", "content", { value: note.text, rows: 8, required: true }),
    field("Type", "type", { value: note.type, choices: NOTE_TYPES }),
  ];
  return form(
    "Edit",
    note,
    "Edit the note",
    fields,
    "Save",
    async (values) => {
      await call("edit", {
        id_or_key: note.id,
        ...edited(values, { content: note.text, type: note.type }),
      });
      done("Saved.");
    },
    { glyph: "edit" },
  );
}

export function reword(line) {
  const fields = () => [
    field("Text", "content", {
      value: line.text,
      rows: 3,
      required: true,
      hint: "Your wording stays as more runs arrive.",
    }),
  ];
  const submit = async (values) => {
    await call("edit", { id_or_key: line.id, ...edited(values, { content: line.text }) });
    done("Reworded.");
  };
  return form("Reword", line, "Reword the line", fields, "Save", submit, { glyph: "edit" });
}

export function strike(line) {
  const act = async () => {
    for (let marks = line.wrong; marks < STRIKING_MARKS; marks++)
      await call("feedback", { id: line.id, reward: -1 });
    done("Struck. Sessions no longer start with it.");
  };
  return action("Strike", line, act, { glyph: "cross" });
}

export function restore(line) {
  return action("Restore", line, async () => {
    let { wrong } = line;
    while (wrong) ({ wrong } = await call("undo_feedback", { id: line.id }));
    done("Restored.");
  });
}

export function newNote(project) {
  const fields = () => [
    field("Text", "text", {
      rows: 4,
      required: true,
      hint: "Every session loads it, so keep it short and true.",
    }),
    choice("Role", "role", { fact: "Fact", priority: "Priority", principle: "Principle" }, "fact"),
  ];
  return form(
    "Pin a note",
    { id: "new" },
    "Pin a note",
    fields,
    "Pin",
    async (values) => {
      await call("pin", { project, ...values });
      done("Pinned. Every session will load it.");
    },
    { glyph: "plus", look: "primary" },
  );
}

export function forget(record) {
  const warning = () => [
    h("blockquote", oneLine(titleOf(record), 300)),
    h(
      "p",
      "It is erased for good, with what was learned from it. No transcript, archive or other store will bring it back.",
    ),
  ];
  const submit = async () => {
    await call("forget", { id: record.id });
    notify("Forgotten.");
    const lists = { run: "/runs", fix: "/fixes", experiment: "/experiments" };
    go(link(lists[record.kind] ?? "/search"));
  };
  const open = () =>
    dialog(`Forget this ${record.kind}?`, warning(), { verb: "Forget", submit, danger: true });
  return action("Forget", record, open, { glyph: "forget", look: "wary" });
}

export function correct(run) {
  const fields = () => [
    choice("Outcome", "outcome", { ...OUTCOMES, unknown: "Unknown" }, run.outcome),
    field("Evidence", "evidence", {
      rows: 2,
      hint: "How you know: a test result, a score, what you saw.",
    }),
    field("What worked", "success_pattern", { value: run.success_pattern }),
    field("What to avoid", "failure_pattern", { value: run.failure_pattern }),
  ];
  return form(
    "Correct outcome",
    run,
    "Correct the outcome",
    fields,
    "Save",
    async (values) => {
      await call("correct", {
        id: run.id,
        ...edited(values, { ...run, evidence: "" }),
        outcome: values.outcome,
      });
      done("Corrected, with all that was learned from it.");
    },
    { glyph: "edit" },
  );
}

export function finish(run) {
  const fields = () => [
    h("blockquote", oneLine(run.task)),
    choice("Outcome", "outcome", { ...OUTCOMES, "": "As its steps show" }, ""),
  ];
  return form("Finish", run, "Finish the task", fields, "Finish", async ({ outcome }) => {
    await call("finish", { key: run.id, outcome: outcome || null });
    done("Finished.");
  });
}

export function settle(claim) {
  const fields = () => [
    h("blockquote", claim.key),
    h(
      "p",
      "This action was begun, and nobody recorded how it ended. Check whether it took effect.",
    ),
    choice("What happened", "status", {
      done: "It was done: never repeat it",
      failed: "It failed: allow a retry",
    }),
  ];
  return form("Settle", claim, "Settle the action", fields, "Settle", async ({ status }) => {
    await call("settle", { id_or_key: claim.id, status });
    done(`Settled as ${status}.`);
  });
}

export function decide(proposal, project) {
  const answer = (way, word) => async () => {
    await call("decide", { project, [way]: [proposal.id] });
    done(word);
  };
  return [
    action("Accept", proposal, answer("accept", "Accepted."), { glyph: "check" }),
    action("Reject", proposal, answer("reject", "Rejected. It will not be proposed again."), {
      glyph: "cross",
    }),
  ];
}

export function resolve(experiment) {
  const verdicts = {
    confirmed: "Confirmed",
    partial: "Partial",
    refuted: "Refuted",
    standing: "No end in sight",
  };
  const fields = () => [
    h("blockquote", experiment.hypothesis),
    choice("Verdict", "status", verdicts, experiment.status),
    field("Result", "result", {
      value: experiment.result,
      rows: 3,
      hint: "What was observed: a number, an exit code, a reply.",
    }),
    field("Accuracy", "accuracy", { value: experiment.accuracy, ...ACCURACY }),
    field("Principle", "principle", { value: experiment.principle, hint: "What it taught." }),
  ];
  const label = ["ongoing", "standing"].includes(experiment.status) ? "Resolve" : "Change verdict";
  return form(label, experiment, `Resolve ${experiment.key}`, fields, "Resolve", async (values) => {
    const accuracy = values.accuracy === "" ? null : Number(values.accuracy);
    const given = { ...edited(values, experiment), status: values.status, accuracy };
    logged(await call("resolve_experiment", { number: experiment.id, ...given }));
  });
}

export function extend(experiment) {
  return action(
    "Extend",
    experiment,
    async () => {
      await call("update_experiment", { number: experiment.id, due: "14d" });
      done(`${experiment.key} is now due in 14 days.`);
    },
    { title: "Give it 14 days from now" },
  );
}

export function editExperiment(experiment) {
  const fields = () => [
    field("Title", "title", { value: experiment.title, required: true }),
    field("Action", "action", { value: experiment.action, rows: 3 }),
    field("Category", "category", { value: experiment.category }),
  ];
  return form(
    "Edit",
    experiment,
    `Edit ${experiment.key}`,
    fields,
    "Save",
    async (values) => {
      const changes = edited(values, experiment);
      if (Object.keys(changes).length)
        await call("update_experiment", { number: experiment.id, ...changes });
      done("Saved.");
    },
    { glyph: "edit" },
  );
}

/** Log a new experiment, or the one that the run of `draft` carried out. */
export function addExperiment(draft) {
  const fields = () => [
    field("Title", "title", { value: draft?.title, required: true }),
    field("Hypothesis", "hypothesis", {
      rows: 3,
      required: true,
      hint: "What you expect to happen. It can never be changed.",
    }),
    field("Category", "category"),
    field("Due", "due", { type: "date", hint: "When a result is expected. Default: in 14 days." }),
  ];
  const label = draft ? "Log" : "New experiment";
  return form(
    label,
    { id: draft?.run ?? "new" },
    "Log an experiment",
    fields,
    "Log",
    async (values) => {
      const source = draft && {
        run: draft.run,
        project: (await call("get", { id_or_key: draft.run })).project ?? "",
      };
      logged(await call("add_experiment", { ...edited(values, {}), ...source }));
    },
    draft ? {} : { glyph: "plus", look: "primary" },
  );
}

function action(label, subject, act, options) {
  if (server.read_only) return null;
  let busy = false; // a double click must not count twice
  async function onclick() {
    if (busy) return;
    busy = true;
    try {
      await act();
    } catch (error) {
      notify(capital(error.message), "bad");
    } finally {
      busy = false;
    }
  }
  // The id lets the focus come back to this button once the view is drawn again.
  return button(label, (event) => event.detail < 2 && onclick(), {
    id: `${label.replaceAll(" ", "-")}-${subject.id}`,
    ...options,
  });
}

function form(label, subject, title, fields, verb, submit, options) {
  return action(label, subject, () => dialog(title, fields(), { verb, submit }), options);
}

/** The values that differ from `before`. A form gives its line ends as it pleases. */
function edited(values, before) {
  const unix = (text) => String(text ?? "").replaceAll("\r\n", "\n");
  const pairs = Object.entries(values).map(([name, value]) => [name, unix(value)]);
  return Object.fromEntries(pairs.filter(([name, value]) => value !== unix(before[name])));
}

function logged(experiment) {
  done(`${experiment.key} is ${experiment.status}.`);
  for (const warning of experiment.warnings) notify(capital(warning), "warn");
}

function done(word) {
  notify(word);
  refresh();
}
