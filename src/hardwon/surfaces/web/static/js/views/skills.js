import { link, param } from "../address.js";
import { call, server } from "../api.js";
import { sparkline } from "../charts.js";
import { h } from "../dom.js";
import { counted, headed, number } from "../format.js";
import { region } from "../loading.js";
import { projectOf, recordRow, statusOf, utility, wrongBadge } from "../rows.js";
import { badge, empty, heading, paged, prose, tabs, time } from "../widgets.js";

const LINES_SHOWN = 6;
const NOTHING = {
  retired: ["No retired skills", "A skill is retired when it keeps failing."],
  avoid: [
    "Nothing to avoid yet",
    "A kind of task that keeps failing is noted here, as are notes of the type error.",
  ],
};

export function skills() {
  const show = param("show") ?? "";
  const only = {
    kind: "note",
    type: show === "avoid" ? "error" : "skill",
    status: show === "retired" ? show : "active",
  };
  const fetch = (limit, offset) => withRewards({ ...only, limit, offset });
  const list = async () =>
    (await paged(fetch, skillRow, null)) ??
    (Object.hasOwn(NOTHING, show) ? empty(...NOTHING[show], "skill") : whyNoSkills());
  return [
    heading(
      "Skills",
      "Procedures that have worked more than once, and how useful they have been since.",
    ),
    h(".filters", tabs("show", { "": "Active", retired: "Retired", avoid: "To avoid" })),
    h(".card", region(list)),
  ];
}

async function whyNoSkills() {
  const { kinds, outcomes } = await call("stats");
  const rule = `A skill is made when ${server.skill_runs} runs at one kind of task succeed by the same steps.`;
  const runs = `${number(outcomes.success)} of ${counted(kinds.run ?? 0, "run")} succeeded`;
  const here =
    outcomes.success < server.skill_runs
      ? `Here ${runs}.`
      : `Here ${runs}, but no procedure stands: coding tasks seldom repeat step for step.`;
  const advice = `${rule} ${here} To write one yourself: \`hardwon write --type skill\`.`;
  const onward = h("a", { href: link("/playbook") }, "See what these runs teach in the playbook");
  return empty("No skills yet", advice, "skill", onward);
}

async function withRewards(only) {
  const found = await call("list", only);
  return Promise.all(
    found.map(async (skill) => ({ skill, rewards: await call("rewards", { id: skill.id }) })),
  );
}

function skillRow({ skill, rewards }) {
  const lines = headed(skill.text)[1].slice(0, 2000).split("\n").filter(Boolean);
  const more = lines.length > LINES_SHOWN ? "\n…" : "";
  const status = statusOf(skill);
  return recordRow(skill, {
    body:
      lines.length > 0 && h("p.text.muted", prose(lines.slice(0, LINES_SHOWN).join("\n") + more)),
    facts: [
      skill.metadata.derived
        ? `from the latest ${counted(skill.evidence.length, "run")}`
        : "written",
      rewards.length && counted(rewards.length, "reward"),
      time(skill.created),
      projectOf(skill),
    ],
    side: [
      wrongBadge(skill),
      status && badge(status),
      rewards.length > 0 && sparkline(skill, rewards),
      h("b", utility(skill)),
    ],
  });
}
