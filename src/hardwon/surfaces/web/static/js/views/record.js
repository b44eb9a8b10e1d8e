// One record in full, with what can be done to it.

import { editExperiment, extend, resolve } from "../actions/experiments.js";
import { editNote, pin } from "../actions/notes.js";
import { forget, rate, undoFeedback } from "../actions/records.js";
import { correct, finish, undoCorrections } from "../actions/runs.js";
import { beside, link, recordLink } from "../address.js";
import { call, EVERY_PROJECT, findRecord, pagesOf, project } from "../api.js";
import { utilityCurve } from "../charts.js";
import { h } from "../dom.js";
import {
  capital,
  counted,
  day,
  duration,
  headed,
  instant,
  number,
  oneLine,
  score,
  when,
} from "../format.js";
import { labelOf } from "../forms.js";
import { icon } from "../icons.js";
import { loadingCard, region } from "../loading.js";
import { isChosen, projectLabel } from "../projects.js";
import {
  deadline,
  glyphOf,
  injectionRow,
  isStruck,
  recordRow,
  rowsFor,
  stateBadge,
  STATES,
  statusOf,
  titleOf,
  warning,
  wrongBadge,
} from "../rows.js";
import {
  abridged,
  badge,
  card,
  code,
  diff,
  empty,
  emptyCard,
  facts,
  muted,
  paddedCard,
  paged,
  paragraph,
  prose,
  sideList,
  stackedFacts,
  tone,
} from "../widgets.js";
import { setbackRow, SHORT_RUN, timeline } from "./timeline.js";

const TITLE_CHARS = 140;
const LISTED = 10;
const ROLES = ["priority", "principle", "digest"];
const KINDS = { run, fix, experiment, note, journal: (line) => ({ content: text(line) }) };

export function record() {
  return region(async () => {
    const id = decodeURIComponent(location.pathname.split("/")[2] ?? "");
    const found = await findRecord(id);
    if (found) return page(found, await KINDS[found.kind](found));
    const advice = "It may have been forgotten, or be in another store.";
    const onward = h("a", { href: link("/search") }, "Search the memory");
    return emptyCard("There is no such record", advice, "search", onward);
  });
}

function page(found, { content, tools, about, badges }) {
  const metadata = ownMetadata(found);
  const status = statusOf(found);
  const title = oneLine(titleOf(found), TITLE_CHARS);
  const isRated = found.kind !== "journal";
  return [
    elsewhere(found),
    h(
      "header.subject",
      h(
        ".kind",
        icon(glyphOf(found)),
        capital(found.type ?? found.kind),
        found.key && h("code", found.key),
        status && badge(status),
        badges,
        wrongBadge(found),
        h("span.project", { title: found.project }, projectLabel(found.project)),
      ),
      found.kind === "fix" ? h("h1.mono", title) : h("h1", prose(title)),
      h(".tools", isRated && rate(found), tools, forget(found)),
    ),
    h(
      ".split-view",
      h(
        ".stack",
        content,
        isRated && injections("Where it was shown", { record: found.id }, "shown"),
      ),
      h(
        ".stack",
        paddedCard(
          "Details",
          facts({
            Created: instant(found.created),
            Project: found.project ?? "global",
            Agent: found.agent,
            ...about,
            Id: h("code", found.id),
          }),
        ),
        isRated && loadingCard("Utility", () => rewards(found), h("b", `q ${score(found.q)}`)),
        Object.keys(metadata).length > 0 && paddedCard("Metadata", json(metadata)),
      ),
    ),
  ];
}

/** A remark for a record of another project than the one in the menu. */
function elsewhere(found) {
  if (!found.project || project() === EVERY_PROJECT || isChosen(found.project)) return null;
  return h(
    "p.banner.info",
    `This ${found.kind} belongs to another project, `,
    h("b", projectLabel(found.project)),
    ". ",
    h("a", { href: beside({ project: found.project }) }, "Switch to it"),
  );
}

/** The metadata less what hardwon keeps there for itself, which the page shows in words. */
function ownMetadata(found) {
  if (isDerived(found)) return {};
  const hidden = correctedFields(found).length
    ? ["corrected"]
    : roleOf(found)
      ? ["curated", "rank"]
      : [];
  return Object.fromEntries(
    Object.entries(found.metadata).filter(([name]) => !hidden.includes(name)),
  );
}

function roleOf({ kind, metadata }) {
  return kind === "note" && ROLES.includes(metadata.curated) && capital(metadata.curated);
}

function isDerived({ kind, metadata }) {
  return kind === "note" && Boolean(metadata.derived && (metadata.intent || metadata.topic));
}

function correctedFields({ kind, metadata }) {
  return kind === "run" && Array.isArray(metadata.corrected) ? metadata.corrected : [];
}

/** What a run's corrections replaced, and the way back. */
async function corrections(found) {
  const before = await call("uncorrected", { id: found.id });
  const names = new Set(correctedFields(found));
  if (names.has("outcome")) names.add("evidence");
  const shown = [...names].sort((a, b) => (b === "outcome") - (a === "outcome"));
  const was = (name) =>
    name === "outcome" ? badge(before[name]) : said(String(before[name] ?? ""));
  const entries = shown.map((name) => [labelOf(name), was(name) || muted("None")]);
  return paddedCard(
    "Before it was corrected",
    facts(Object.fromEntries(entries)),
    undoCorrections(found),
  );
}

async function run(found) {
  const setbacks = await call("setbacks", { id: found.id });
  const isOpen = found.status === "open";
  const state = isOpen && (await call("run_states", { project: EVERY_PROJECT }))[found.id];
  const story = {
    Task:
      oneLine(found.task, TITLE_CHARS) !== found.task.trim() && abridged(found.task, paragraph, 4),
    Done: found.completed.length > 0 && said(found.completed.join(", ")),
    "Next step": said(found.next_step),
    Context: found.context != null && json(found.context),
    "What worked": said(found.success_pattern),
    "What to avoid": said(found.failure_pattern),
  };
  const words = {
    "The user added": found.followups.length > 0 && said(found.followups.join("\n\n")),
    "The agent said": said(found.conclusion),
    "The user replied": said(found.reaction),
  };
  return {
    tools: isOpen ? finish(found, state) : correct(found),
    badges: stateBadge(state),
    about: {
      Corrected: correctedFields(found).map(labelOf).join(", "),
      Took: found.ended > found.created && duration(found.created, found.ended),
      Tokens: found.tokens && number(found.tokens),
      Branch: found.branch,
      Intent: found.stated.includes("intent") && found.intent,
      Source: found.source,
      Session: found.session && h("code", found.session),
    },
    content: [
      state &&
        h(
          `.outcome.${tone(state)}`,
          h("span", STATES[state]),
          state === "crashed" && found.errors[0] && code(found.errors[0]),
        ),
      !isOpen &&
        h(
          `.outcome.${tone(found.outcome)}`,
          h("strong", found.outcome === "unknown" ? "Outcome unknown" : capital(found.outcome)),
          h(
            "span",
            prose(
              found.evidence ||
                "There is no evidence either way. The agent's own word does not count.",
            ),
          ),
          found.stated.includes("outcome") &&
            h("small.muted", "Stated by a person or program, not derived from the steps."),
        ),
      correctedFields(found).length > 0 && (await corrections(found)),
      Object.values(story).some(Boolean) && h(".card.padded", stackedFacts(story)),
      injections("Briefed with", { run: found.id }, "briefed"),
      setbacks.length > 0 &&
        found.steps.length > SHORT_RUN &&
        card("Errors met", await sideList("errors", LISTED, () => setbacks, setbackRow)),
      found.steps.length > 0 &&
        card(
          "Timeline",
          timeline(found.steps, setbacks),
          muted(counted(found.steps.length, "step")),
        ),
      Object.values(words).some(Boolean) && paddedCard("Conversation", stackedFacts(words)),
      found.files.length > 0 && paddedCard("Files changed", abridged(found.files.join("\n"), code)),
    ],
  };
}

function fix(found) {
  const remedy = {
    verified: "What worked",
    dead_end: "What did not help",
    flaky: "What happened",
    retired: "What used to work",
  }[found.status];
  const runs = found.worked || found.failed;
  const proofs =
    runs > found.runs.length
      ? `Proof: the latest ${found.runs.length} of ${number(runs)} runs`
      : "Proof";
  return {
    about: { Worked: found.worked, Failed: found.failed, By: found.way },
    content: [
      h(
        ".card.padded",
        warning(found),
        stackedFacts({
          Error: found.error.length > TITLE_CHARS && code(found.error),
          "The step that failed": found.action && code(found.action),
          [remedy]: found.remedy && diff(found.remedy),
          "The step that then passed": found.proof && code(found.proof),
          Files: found.files.length > 0 && code(found.files.join("\n")),
        }),
      ),
      linked(proofs, found.runs, (one) => ({ href: recordLink(one.id, { fix: found.id }) })),
    ],
  };
}

function experiment(found) {
  const isOngoing = found.status === "ongoing";
  return {
    tools: [resolve(found), isOngoing && extend(found), editExperiment(found)],
    about: {
      Category: found.category,
      Due: isOngoing && h("span", { title: instant(deadline(found)) }, day(deadline(found))),
      Resolved: found.resolved && day(found.resolved),
      Accuracy: found.accuracy != null && `${found.accuracy} of 10`,
      Formerly: found.former.join(", "),
    },
    content: [
      h(
        ".card.padded",
        stackedFacts({
          Hypothesis: said(found.hypothesis),
          Action: said(found.action),
          Result: said(found.result),
          Principle: said(found.principle),
          Notes: said(found.details),
        }),
      ),
      linked("Runs", found.evidence),
    ],
  };
}

async function note(found) {
  const versions = found.key
    ? (await call("history", { id_or_key: found.id })).filter(({ id }) => id !== found.id)
    : [];
  const others = () => sideList("versions", LISTED, () => versions, recordRow);
  return {
    tools: found.status !== "superseded" && [editNote(found), pin(found)],
    about: { Role: roleOf(found) },
    content: [
      found.status === "superseded" &&
        h(
          "p.banner.plain",
          "No session is told this version. ",
          h("a", { href: recordLink(versions[0].id) }, "Open the present one"),
        ),
      text(found),
      linked(isDerived(found) ? "Source runs" : "Evidence", found.evidence),
      versions.length > 0 && loadingCard("Other versions", others),
    ],
  };
}

function text(found) {
  const [first, rest] = headed(found.text);
  const untold = first.length <= TITLE_CHARS ? rest : found.text;
  return untold && h(".card.padded", abridged(untold, paragraph, 40));
}

function said(words) {
  return words && abridged(words);
}

function json(value) {
  return abridged(JSON.stringify(value, null, 2), code);
}

function linked(title, ids, overrides) {
  const fetch = (limit, offset) => rowsFor(ids.slice(offset, offset + limit), overrides);
  return (
    ids.length > 0 &&
    loadingCard(title, () =>
      paged(fetch, (row) => row, empty("They have been forgotten"), {
        name: "linked",
        size: LISTED,
      }),
    )
  );
}

function injections(title, only, name) {
  return region(async () => {
    const list = await paged(
      pagesOf("injections", only),
      (one) => injectionRow(one, "run" in only),
      null,
      { name, size: LISTED },
    );
    return list && card(title, list);
  });
}

async function rewards(found) {
  const points = await call("rewards", { id: found.id });
  if (!points.length)
    return h(
      "p.padded.muted",
      "No rewards yet. Feedback moves it, and so do the outcomes of the runs that it briefs.",
    );
  const latest = points.findLast((point) => !point.run);
  return h(
    ".padded",
    utilityCurve(found, points),
    isStruck(found) && h("p.muted", "Agents are not told it while two marks stand."),
    latest &&
      h(
        ".feedback",
        muted(`Latest feedback: ${score(latest.reward)}, ${when(latest.at)}`),
        undoFeedback(found),
      ),
  );
}
