import { decide, editNote, loadedAtStart, newNote, pin } from "../actions/notes.js";
import { recordLink } from "../address.js";
import { call, pagesOf } from "../api.js";
import { h } from "../dom.js";
import { capital, oneLine } from "../format.js";
import { loadingCard } from "../loading.js";
import { isStruck, recordRow, row, snippet } from "../rows.js";
import { badge, empty, heading, paged, pagedFromTop, prose } from "../widgets.js";
import { singleProject } from "./single.js";

const LINKS_SHOWN = 10;

export function curation() {
  const { name: project, remark } = singleProject("Each project has its own pinned notes.");
  const proposals = () =>
    pagedFromTop(
      () => call("proposals", { project }),
      (proposal) => proposalRow(proposal, project),
      empty(
        "Nothing to propose",
        "Notes that prove useful, recur, repeat each other or go stale come here.",
        "check",
      ),
      { name: "proposals", size: 10 },
    );
  const pinned = async () => {
    const loaded = await loadedAtStart(project);
    return paged(
      pagesOf("list", { project, pinned: true }),
      (note) =>
        recordRow(note, {
          side: [!loaded.has(note.id) && unloaded(note), editNote(note), pin(note)],
        }),
      empty(
        "Nothing is pinned",
        "Pin the facts and principles that every session should start with.",
        "pin",
      ),
    );
  };
  return [
    heading(
      "Curation",
      "Every session loads the pinned notes, so keep them few and true.",
      newNote(project),
    ),
    remark,
    loadingCard("Proposals", proposals),
    loadingCard("Pinned notes", pinned),
  ];
}

function unloaded(note) {
  const why = note.status !== "active" ? note.status : isStruck(note) ? "marked wrong" : "no room";
  return badge("doubted", `Not loaded: ${why}`);
}

function proposalRow(proposal, project) {
  const links = (label, ids) =>
    ids.length > 0 &&
    h(
      "span",
      label,
      ids.slice(0, LINKS_SHOWN).map((id, at) => [" ", h("a", { href: recordLink(id) }, at + 1)]),
      ids.length > LINKS_SHOWN && ` and ${ids.length - LINKS_SHOWN} more`,
    );
  return row({
    glyph: "pin",
    status: proposal.action,
    title: prose(oneLine(proposal.text, 500)),
    href: proposal.notes[0] && recordLink(proposal.notes[0]),
    body: snippet([badge(proposal.action), ` ${capital(proposal.reason)}.`]),
    facts: [links("would retire", proposal.notes.slice(1)), links("evidence", proposal.evidence)],
    side: decide(proposal, project),
  });
}
