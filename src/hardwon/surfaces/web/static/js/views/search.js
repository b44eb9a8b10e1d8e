import { NOTE_TYPES } from "../actions/notes.js";
import { amend, changed, link, param } from "../address.js";
import { call, EVERY_PROJECT, pagesOf, project } from "../api.js";
import { h } from "../dom.js";
import { capital, headed, oneLine, score } from "../format.js";
import { region } from "../loading.js";
import { projectOf, recordRow, rowsFor, snippet, titleOf, utility } from "../rows.js";
import { AGES, empty, filter, heading, paged, pagedFromTop, tabs, time } from "../widgets.js";
import { queryBox } from "./query.js";

const KINDS = {
  "": "All",
  run: "Runs",
  note: "Notes",
  fix: "Fixes",
  experiment: "Experiments",
  journal: "Journal",
};
const EXCERPT_CHARS = 260;
/** A search with operators goes by words alone, so they are asked for only when they are used. */
const OPERATOR = /"|(?:^|\s)-[^\s-]|\*(?:\s|$)/;
/** `./x` or `--flag`: the query is a pasted command, so its dashes and quotes are only text. */
const COMMAND = /(?:^|\s)(?:\.{1,2}\/|--\w)/;
const PIECES = /(-(?!-))?("[^"]*"?|\S+)/g;
const ID = /^[0-9a-hjkmnp-tv-z]{12}$/i;

export function search() {
  const box = queryBox("Search", 'Words, "a phrase", -without, prefix*', () => results.reload(), {
    eager: true,
  });
  const results = region(() => find(box.text()));
  const oninput = ({ target }) => {
    amend({ agent: target.value.trim() });
    results.reload();
  };
  return [
    heading("Search", "Runs, notes, fixes, experiments and the journal."),
    box.element,
    h(
      ".filters",
      tabs("kind", KINDS),
      filter("type", "Note type", { "": "Any type", ...NOTE_TYPES }),
      filter("since", "Age", AGES),
      h("input", {
        id: "agent",
        "aria-label": "Agent",
        placeholder: "Any agent",
        value: param("agent"),
        oninput,
      }),
    ),
    h(".card", results),
  ];
}

/** A hit, with the words that it shares with `query` marked. */
export function hitRow(hit, query, overrides) {
  const words = [
    ...hit.matched,
    ...query
      .toLowerCase()
      .split(/[^\p{L}\p{N}_]+/u)
      .slice(0, 20)
      .filter((word) => word.length > 3),
  ];
  const title = oneLine(titleOf(hit));
  const [first, rest] = headed(hit.text);
  const repeats = title.startsWith(oneLine(first).slice(0, 60)) && (first.length <= 200 || rest);
  const text = oneLine((repeats ? rest : hit.text).replace(/\n+/g, " · "), 2000);
  const kind = capital(hit.type ?? hit.kind);
  const attempts = hit.attempts > 1 && `${hit.successes} of ${hit.attempts} attempts worked`;
  return recordRow(hit, {
    title: marked(title, words),
    body: snippet(text && marked(around(text, words), words)),
    facts: [
      kind,
      attempts,
      time(hit.created),
      projectOf(hit),
      hit.agent,
      `relevance ${score(hit.relevance)}`,
      utility(hit),
    ],
    ...overrides,
  });
}

async function find(query) {
  const only = {
    kind: param("kind"),
    type: param("type"),
    agent: param("agent"),
    since: param("since"),
  };
  const isFiltered = Object.values(only).some(Boolean);
  if (!query) {
    const nothing = isFiltered
      ? empty("No record passes these filters", "Loosen one of them.", "search")
      : empty(
          "Nothing is remembered here yet",
          "Run `hardwon ingest` to read your agents' history.",
          "search",
        );
    return paged(pagesOf("list", only), recordRow, nothing);
  }
  const advice = `Try other words${isFiltered ? ", or fewer filters" : ""}.`;
  const href = link("/search", { q: query, project: EVERY_PROJECT });
  const onward = project() !== EVERY_PROJECT && h("a", { href }, "Search all projects");
  const nothing = empty("Nothing matches", advice, "search", onward);
  const isLiteral = param("as") === "typed" || COMMAND.test(query);
  const ask = (text, limit) =>
    call("search", { ...only, query: text, limit, operators: !isLiteral && OPERATOR.test(text) });
  // The last word may be half typed: if it matches nothing as it stands, take it as a prefix.
  const fetch = async (limit) => {
    const hits = await ask(query, limit);
    const last = /(?:^|\s)([\p{L}\p{N}_]{2,})$/u.exec(query.slice(-80))?.[1].toLowerCase();
    const isWhole =
      isLiteral ||
      !last ||
      hits[0]?.id === last ||
      hits.some((hit) => hit.matched.some((term) => last.startsWith(term.slice(0, -1))));
    const longer = isWhole ? [] : await ask(`${query}*`, limit);
    return longer.length ? longer : hits;
  };
  const list = await pagedFromTop(fetch, (hit) => hitRow(hit, query), null);
  // An id means the same in every project, and under every filter.
  const named = !list && ID.test(query) ? await rowsFor([query.toLowerCase()]) : [];
  return [reading(query), list ?? (named.length > 0 ? h("ul.rows", named) : nothing)];
}

/** Says what the query leaves out, with the way to read it otherwise. */
function reading(query) {
  const excluded = [...query.matchAll(PIECES)].filter(
    ([, minus, text]) => minus && /[\p{L}\p{N}]/u.test(text),
  );
  if (!excluded.length || COMMAND.test(query)) return null;
  const words = excluded.map(([, , text]) => [" ", h("code", text)]);
  const other = (as, label) => h("a", { href: changed({ as }) }, label);
  return param("as") === "typed"
    ? h("p.banner.plain", "Searching as typed. ", other(null, ["Leave out", words]))
    : h("p.banner.plain", "Excluding records with", words, ". ", other("typed", "Search as typed"));
}

function pattern(words) {
  const escaped = words
    .filter(Boolean)
    .map((word) => word.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&").replace(/i$/, "[iy]"));
  // Terms are stems, so the usual endings are marked with them.
  return escaped.length
    ? new RegExp(
        `((?:${escaped.sort((a, b) => b.length - a.length).join("|")})(?:ing|ion|e[drs]?|s)?)`,
        "i",
      )
    : null;
}

function marked(text, words) {
  const found = pattern(words.filter((word) => word.length > 2 || /[^\0-\x7f]/.test(word)));
  return found ? text.split(found).map((part, at) => (at % 2 ? h("mark", part) : part)) : [text];
}

function around(text, words) {
  const at = text.search(pattern(words) ?? /^/);
  const start = at < EXCERPT_CHARS / 2 ? 0 : text.lastIndexOf(" ", at - 40) + 1 || at - 40;
  return (start ? "…" : "") + oneLine(text.slice(start), EXCERPT_CHARS);
}
