import { addExperiment } from "../actions/experiments.js";
import { param, recordLink } from "../address.js";
import { call } from "../api.js";
import { bars } from "../charts.js";
import { h } from "../dom.js";
import { capital, counted, fixed } from "../format.js";
import { loadingCard, region } from "../loading.js";
import { projectOf, recordRow, row } from "../rows.js";
import { badge, empty, group, heading, headline, pagedFromTop, tabs, time } from "../widgets.js";
import { overdueGroup } from "./overview.js";

const STATUSES = {
  "": "All",
  ongoing: "Ongoing",
  confirmed: "Confirmed",
  partial: "Partial",
  refuted: "Refuted",
  standing: "Standing",
};
const QUEUED = 3;

export function experiments() {
  const status = param("status");
  const nothing = status
    ? empty(`No experiment is ${status}`, null, "experiment")
    : empty(
        "No experiments yet",
        "Log a prediction before its result is known, here or with `hardwon experiment add`.",
        "experiment",
      );
  const list = () =>
    pagedFromTop((count) => call("experiments", { status, count }), recordRow, nothing);
  return [
    heading(
      "Experiments",
      "Predictions, and the outside results that judged them.",
      addExperiment(),
    ),
    h(
      ".halves",
      loadingCard("Review queue", queue),
      loadingCard("Calibration by category", calibration),
    ),
    h(".filters", tabs("status", STATUSES)),
    h(".card", region(list)),
  ];
}

async function queue() {
  const drafts = (limit) => call("experiment_drafts", { limit });
  const groups = await Promise.all([
    overdueGroup("Overdue", QUEUED),
    group("Runs that look like experiments", "drafts", QUEUED, drafts, draftRow),
  ]);
  const advice = "Overdue experiments come here, and runs that look like tests.";
  return groups.some(Boolean) ? groups : empty("Nothing to review", advice, "check");
}

function draftRow(draft) {
  return row({
    glyph: "run",
    status: draft.outcome,
    title: draft.title,
    href: recordLink(draft.run),
    facts: [capital(draft.outcome), time(draft.created), projectOf(draft)],
    side: addExperiment(draft),
  });
}

async function calibration() {
  const { overall, categories } = await call("calibration");
  if (!overall.scored)
    return empty(
      "No prediction is scored yet",
      "Give an accuracy when you resolve an experiment.",
      "experiment",
    );
  const bar = (group) => ({
    label: [
      group.name === "(none)" ? "No category" : group.name,
      group.weak && [" ", badge("weak")],
    ],
    value: group.accuracy,
    look: group.weak ? "warn" : "info",
    said: [h("b", fixed(group.accuracy, 1)), ` from ${group.scored}`],
  });
  const meaning = `out of 10: the mean accuracy of ${counted(overall.scored, "prediction")}`;
  return h(
    ".padded",
    headline(fixed(overall.accuracy, 1), meaning),
    bars(categories.filter((group) => group.scored).map(bar), 10),
  );
}
