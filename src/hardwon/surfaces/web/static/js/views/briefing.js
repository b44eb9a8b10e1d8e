import { rate } from "../actions/records.js";
import { changed, param } from "../address.js";
import { call, EVERY_PROJECT, findProject } from "../api.js";
import { notify } from "../dialogs.js";
import { h } from "../dom.js";
import { counted, score } from "../format.js";
import { region } from "../loading.js";
import { projectLabel } from "../projects.js";
import { recordRow, row, snippet, utility } from "../rows.js";
import { button, card, empty, emptyCard, heading, muted, rowList, tabs } from "../widgets.js";
import { queryBox } from "./query.js";
import { hitRow } from "./search.js";
import { singleProject } from "./single.js";

const NEAR = 5;
const HITS_SURVEYED = 100;
const OTHER_PROJECTS = 8;

export function briefing() {
  const { name: project, remark } = singleProject("A session is briefed from its own project.");
  const top = [
    heading(
      "Briefing",
      "The exact text that an agent would be given, and why. Looking here changes nothing.",
      tabs("for", { "": "For a prompt", start: "At session start" }),
    ),
    remark,
  ];
  if (param("for") === "start") return [top, region(() => atStart(project))];
  const box = queryBox("Prompt", "Type or paste a prompt", reload, { rows: 3, eager: true });
  const answer = region(() => forPrompt(box.text(), project));
  const elsewhere = remark && region(() => otherProjects(box.text(), project));
  function reload() {
    answer.reload();
    if (elsewhere) elsewhere.reload();
  }
  return [top, box.element, elsewhere, answer];
}

/** The projects besides `shown` that have records close to the prompt, the closest first. */
async function otherProjects(task, shown) {
  if (!task) return null;
  const hits = await call("search", { query: task, project: EVERY_PROJECT, limit: HITS_SURVEYED });
  const names = new Set(hits.map(({ project }) => findProject(project)?.name ?? project));
  const others = [...names].filter((name) => name && name !== shown).slice(0, OTHER_PROJECTS);
  const rows = await Promise.all(
    others.map(async (project) => {
      const told = (await call("recall", { task, project })).hits.length;
      return row({
        title: projectLabel(project),
        href: changed({ project }),
        side: muted(told ? `briefs with ${counted(told, "record")}` : "close, but left out"),
      });
    }),
  );
  return rows.length > 0 && card("Hits in other projects", h("ul.rows.compact", rows));
}

async function atStart(project) {
  const found = await call("orient", { project });
  if (!found.text)
    return emptyCard(
      "A session would be told nothing",
      "Open tasks, today's journal and pinned notes go here. Pin a note under Curation.",
      "briefing",
    );
  return [
    wording(found),
    found.hits.length > 0 && card("Its records", rowList(found.hits, recordRow)),
  ];
}

async function forPrompt(task, project) {
  if (!task)
    return emptyCard("Try a prompt", "Type a task as you would give it to an agent.", "briefing");
  const [found, hits] = await Promise.all([
    call("recall", { task, project }),
    call("search", { query: task, project, limit: 4 * NEAR }),
  ]);
  const chosen = new Set(found.hits.map((hit) => hit.id));
  const near = hits.filter((hit) => !chosen.has(hit.id) && hit.kind !== "fix").slice(0, NEAR);
  const silence = empty(
    "The agent would be told nothing",
    "No record is close enough to this prompt. Wrong memory is worse than none.",
    "briefing",
  );
  const told = rowList(found.hits, (hit) => explained(hit, task, rate(hit)));
  const leftOut = rowList(near, (hit) => explained(hit, task));
  return [
    found.text ? wording(found) : h(".card", silence),
    found.hits.length > 0 && card("Why these", told),
    near.length > 0 &&
      card("Close, but left out", leftOut, muted("Not relevant enough, a repeat, or no room")),
  ];
}

function wording({ text, tokens }) {
  const copy = () =>
    navigator.clipboard.writeText(text).then(
      () => notify("Copied."),
      () => notify("The browser refused to copy.", "bad"),
    );
  return card(
    "What the agent is given",
    h("pre.briefing", text),
    h(
      ".tools",
      muted(counted(tokens, "token")),
      navigator.clipboard && button("Copy", copy, { glyph: "copy" }),
    ),
  );
}

function explained(hit, task, side) {
  // A term is a stem, such as "strategi". The prompt has the word as people know it.
  const words = task.toLowerCase().split(/[^\p{L}\p{N}_]+/u);
  const spelled = (term) =>
    words.find((word) => word === term) ??
    words.find((word) => word.startsWith(term.replace(/i$/, ""))) ??
    term;
  return hitRow(hit, "", {
    body: snippet(
      hit.matched.length
        ? ["Shares ", hit.matched.slice(0, 8).map((term) => [h("code", spelled(term)), " "])]
        : "Close in meaning",
    ),
    facts: [
      h("b", `score ${score(hit.score)}`),
      `relevance ${score(hit.relevance)}`,
      hit.similarity != null && `meaning ${score(hit.similarity)}`,
      utility(hit),
      hit.attempts > 1 && `${hit.successes} of ${hit.attempts} attempts worked`,
    ],
    ...(side?.some(Boolean) && { side }),
  });
}
