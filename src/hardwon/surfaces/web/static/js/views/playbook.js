import { restore, reword, strike } from "../actions/notes.js";
import { recordLink } from "../address.js";
import { call } from "../api.js";
import { h } from "../dom.js";
import { counted } from "../format.js";
import { region } from "../loading.js";
import { row, wrongBadge } from "../rows.js";
import { card, emptyCard, heading, prose } from "../widgets.js";
import { singleProject } from "./single.js";

const KINDS = {
  check: { title: "Checks", glyph: "check" },
  trap: { title: "Traps", glyph: "alert" },
  habit: { title: "Habits", glyph: "briefing" },
};

export function playbook() {
  const { name: project, remark } = singleProject("Each project has its own playbook.");
  return [
    heading("Playbook", "What a veteran would tell a newcomer. Every session starts with it."),
    remark,
    region(async () => {
      const { lines, struck } = await call("playbook", { project });
      const kinds = Object.entries(KINDS).map(([kind, { title }]) =>
        section(
          title,
          lines.filter((line) => line.kind === kind),
          (line) => [reword(line), strike(line)],
        ),
      );
      return h(".stack", lines.length > 0 ? kinds : nothing(), section("Struck", struck, restore));
    }),
  ];
}

function nothing() {
  const advice =
    "A check, a trap or a wish comes here once it has come up in several sessions, unless AGENTS.md says it already. `hardwon ingest` reads the sessions that you have.";
  return emptyCard("No lines yet", advice, "playbook");
}

function section(title, lines, tools) {
  const rows = lines.map((line) =>
    row({
      glyph: KINDS[line.kind].glyph,
      title: prose(line.text),
      href: recordLink(line.id),
      facts: [line.sessions && counted(line.sessions, "session"), evidence(line)],
      side: [wrongBadge(line), tools(line)],
    }),
  );
  return rows.length > 0 && card(title, h("ul.rows", rows));
}

function evidence(line) {
  const link = (id, at) => [
    " ",
    h("a", { href: recordLink(id), "aria-label": `Run ${at + 1}` }, at + 1),
  ];
  return line.evidence.length > 0 && h("span", "latest runs", line.evidence.map(link));
}
