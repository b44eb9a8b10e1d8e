import { param } from "../address.js";
import { pagesOf } from "../api.js";
import { h } from "../dom.js";
import { region } from "../loading.js";
import { recordRow } from "../rows.js";
import { AGES, empty, filter, heading, paged, tabs } from "../widgets.js";

const SHOWN = {
  "": "All",
  success: "Success",
  partial: "Partial",
  failure: "Failure",
  unknown: "Unknown",
  open: "Open",
};

export function runs() {
  const show = param("show");
  const only = {
    kind: "run",
    since: param("since"),
    ...(show === "open" ? { status: show } : { outcome: show }),
  };
  const nothing =
    show || only.since
      ? empty("No run passes these filters", "Loosen one of them.", "run")
      : empty("No runs yet", "Run `hardwon ingest` to read your agents' history.", "run");
  return [
    heading(
      "Runs",
      "Each attempt at a task. An outcome comes from evidence; without any, it is unknown.",
    ),
    h(".filters", tabs("show", SHOWN), filter("since", "Age", AGES)),
    h(
      ".card",
      region(() => paged(pagesOf("list", only), recordRow, nothing)),
    ),
  ];
}
