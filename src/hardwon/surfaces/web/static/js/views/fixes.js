import { param, recordLink } from "../address.js";
import { call } from "../api.js";
import { h } from "../dom.js";
import { region } from "../loading.js";
import { projectOf, recordRow, tally, warning } from "../rows.js";
import { diff, empty, heading, paged, pagedFromTop, tabs, time } from "../widgets.js";
import { costRow, NO_ERRORS } from "./overview.js";
import { queryBox } from "./query.js";

const STATUSES = {
  "": "Verified",
  dead_end: "Dead ends",
  flaky: "Flaky",
  retired: "Retired",
  costly: "Costliest errors",
};
const NOTHING = {
  verified: [
    "No fixes yet",
    "A fix is learned when a step fails, something changes, and the same check passes. Run `hardwon ingest` to learn from your history.",
  ],
  dead_end: ["No dead ends", "A dead end is what was tried against an error that never went away."],
  flaky: ["Nothing flaky", "A check is flaky if it fails and then passes with nothing changed."],
  retired: [
    "No retired fixes",
    "A fix is retired when it stops working, or is marked wrong twice.",
  ],
  costly: NO_ERRORS,
};

export function fixes() {
  const box = queryBox("Error", "Paste an error to see what cured it", () => list.reload(), {
    rows: 1,
  });
  const statuses = h(".filters", tabs("status", STATUSES));
  const list = region(() => {
    statuses.hidden = Boolean(box.text());
    return box.text() ? forError(box.text()) : listed(param("status") ?? "verified");
  });
  return [
    heading("Fixes", "What cured an error, with the proof; and what did not."),
    box.element,
    statuses,
    h(".card", list),
  ];
}

function forError(error) {
  const nothing = empty(
    "No fix is known for this error",
    "Only the same error counts. Search finds ones that are merely like it.",
    "fix",
  );
  return pagedFromTop((limit) => call("fixes", { error, limit, dead_ends: true }), fixRow, nothing);
}

function listed(status) {
  const nothing = empty(...(NOTHING[status] ?? NOTHING.verified), "fix");
  if (status === "costly")
    return pagedFromTop((limit) => call("costly_errors", { limit }), costRow, nothing);
  return paged(
    async (limit, offset) =>
      harmlessFirst(await call("list", { kind: "fix", status, limit, offset }), limit - 1),
    fixRow,
    nothing,
  );
}

/** Only the `shown` fixes are sorted: one beyond them belongs to the next page. */
function harmlessFirst(fixes, shown) {
  const byHarm = (one, other) => Boolean(one.warning) - Boolean(other.warning);
  return [...fixes.slice(0, shown).sort(byHarm), ...fixes.slice(shown)];
}

function fixRow(fix) {
  const proof =
    fix.runs.length > 0 &&
    h("a", { href: recordLink(fix.runs[0], { fix: fix.id }) }, "See the proof");
  return recordRow(fix, {
    body: [warning(fix), fix.remedy && diff(fix.remedy)],
    facts: [
      ...tally(fix).map((count) => count && h("b", count)),
      time(fix.created),
      fix.shared ? `from the project ${fix.project}` : projectOf(fix),
      proof,
    ],
  });
}
