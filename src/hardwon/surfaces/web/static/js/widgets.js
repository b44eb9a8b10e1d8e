// The pieces that views are made of.

import { beside, changed, go, pageParams, param } from "./address.js";
import { h } from "./dom.js";
import { capital, instant, number, when } from "./format.js";
import { icon } from "./icons.js";

const PAGE = 25;
export const AGES = {
  "": "Any time",
  "1d": "Past day",
  "7d": "Past week",
  "30d": "Past month",
  "365d": "Past year",
};

const TONES = {
  good: ["success", "verified", "confirmed", "fixed", "passed", "pin", "helps", "better"],
  bad: ["failure", "dead_end", "refuted", "crashed", "struck", "hurts", "worse"],
  warn: ["partial", "flaky", "overdue", "unpin", "weak", "doubted", "mixed"],
  info: ["open", "running", "ongoing", "pinned", "merge"],
};

export function tone(status) {
  return Object.keys(TONES).find((name) => TONES[name].includes(status)) ?? "plain";
}

export function badge(status, label = capital(status.replace("_", " "))) {
  return h(`span.badge.${tone(status)}`, label);
}

export function heading(title, about, ...tools) {
  return h(
    "header.heading",
    h("", h("h1", title), about && h("p.muted", about)),
    h(".tools", tools),
  );
}

export function card(title, content, aside) {
  return h("section.card", h("header", h("h2", title), aside), content);
}

/** A card for content that, unlike rows and tables, has no margin of its own. */
export function paddedCard(title, content, aside) {
  return card(title, h(".padded", content), aside);
}

export function muted(...content) {
  return h("span.muted", content);
}

/** A list with a row for each item. */
export function rowList(items, draw, look = "") {
  const rows = items.map((item) => draw(item));
  return h(`ul.rows.${look}`, rows);
}

export function button(label, onclick, { glyph, look = "", ...attributes } = {}) {
  return h(
    `button.button.${look}`,
    { type: "button", onclick, ...attributes },
    glyph && icon(glyph),
    label,
  );
}

/** Text in which `these` are code. */
export function prose(text) {
  return text
    .split(/(`[^`\n]+`)/)
    .map((part, at) => (at % 2 ? h("code", part.slice(1, -1)) : part));
}

/** Says that there is nothing to show. `onward` is a link to try instead. */
export function empty(title, advice, glyph, onward) {
  const words = [h("strong", title), advice && h("p", prose(advice))];
  return h(".empty", glyph && icon(glyph), words, onward);
}

/** `empty`, for where no card surrounds it yet. */
export function emptyCard(...parts) {
  return h(".card", empty(...parts));
}

export function problem(error) {
  if (!error.code) reportError(error); // a fault of the page's own
  return h(".problem", { role: "alert" }, icon("alert"), h("span", prose(capital(error.message))));
}

export function time(moment) {
  return h("time", { datetime: moment, title: instant(moment) }, when(moment));
}

/** Short facts in a line. */
export function meta(...facts) {
  return h(
    ".meta",
    facts
      .flat()
      .filter(Boolean)
      .map((fact) => h("span", fact)),
  );
}

/** Labelled facts. Those without a value are left out. */
export function facts(entries, look = "") {
  const known = Object.entries(entries).filter(([, value]) => value || value === 0);
  return h(
    `dl.facts.${look}`,
    known.map(([label, value]) => [h("dt", label), h("dd", value)]),
  );
}

/** Labelled texts, each below its label. */
export function stackedFacts(entries) {
  return facts(entries, "stacked");
}

/** One large number, and what it counts. */
export function headline(value, meaning) {
  return h("p.figure", h("strong", value), muted(meaning));
}

export function tile(label, value, detail, href) {
  return h(
    href ? "a.tile" : ".tile",
    { href },
    muted(label),
    h("strong", value),
    h("small.muted", detail),
  );
}

/** The start of a long text, and a button for the rest. */
export function abridged(text, draw = paragraph, lines = 12) {
  const start = text
    .slice(0, 100 * lines)
    .split("\n")
    .slice(0, lines)
    .join("\n");
  if (text.length - start.length < 100) return draw(text);
  const more = button(
    `Show all ${number(text.length)} characters`,
    () => box.replaceChildren(draw(text)),
    { look: "link" },
  );
  const box = h("", draw(`${start.trimEnd()}…`), more);
  return box;
}

export function paragraph(text) {
  return h("p.text", prose(text));
}

export function code(text) {
  return h("pre.code", text);
}

/** A remedy or an edit, with its added and removed lines coloured. */
export function diff(text) {
  const looks = { "+": "added", "-": "removed" };
  return h(
    "pre.code",
    text
      .split("\n")
      .map((line) =>
        h(`span.line.${looks[/^ *([+-])(?: |$)/.exec(line)?.[1]] ?? ""}`, `${line}\n`),
      ),
  );
}

export function options(choices, chosen) {
  return Object.entries(choices).map(([value, label]) =>
    h("option", { value, selected: value === (chosen ?? "") }, label),
  );
}

/** A menu that sets the parameter `name`. */
export function filter(name, label, choices) {
  const chosen = param(name);
  const all =
    chosen && !Object.hasOwn(choices, chosen) ? { ...choices, [chosen]: chosen } : choices;
  const onchange = (event) => go(changed({ [name]: event.target.value }));
  return h("select", { id: `filter-${name}`, "aria-label": label, onchange }, options(all, chosen));
}

/** Links that set the parameter `name`. */
export function tabs(name, choices, chosen = param(name) ?? "") {
  const tab = ([value, label]) => {
    // Typing changes the address without drawing the tabs again.
    const renew = () => anchor.setAttribute("href", changed({ [name]: value }));
    const attributes = { id: `tab-${name}-${value}`, "aria-current": value === chosen && "true" };
    const anchor = h("a", { ...attributes, onpointerdown: renew, onfocus: renew }, label);
    renew();
    return anchor;
  };
  return h("nav.tabs", { "aria-label": capital(name) }, Object.entries(choices).map(tab));
}

/** One page of a list. `fetch` is given a limit and an offset; `name` is the page's parameter. */
export async function paged(fetch, draw, nothing, { name = "page", size = PAGE } = {}) {
  pageParams.add(name);
  const page = Math.max(1, Number.parseInt(param(name)) || 1);
  const offset = (page - 1) * size;
  const found = await fetch(size + 1, offset); // one more tells whether there is a next page
  const shown = found.slice(0, size);
  // A view's main list starts again at the top. A smaller one turns where it stands.
  const look = name === "page" ? "" : "in-place";
  const turn = (label, to, possible, rel) => {
    const attributes = { id: rel && `${name}-${rel}`, rel, href: beside({ [name]: to > 1 && to }) };
    return possible ? h(`a.button.${look}`, attributes, label) : h("span.button.disabled", label);
  };
  if (!shown.length)
    return page > 1
      ? [empty("The list ends before this page"), h(".pager", turn("First page", 1, true))]
      : nothing;
  const isPart = page > 1 || found.length > size;
  return [
    rowList(shown, draw),
    isPart &&
      h(
        "nav.pager",
        { "aria-label": "Pages" },
        muted(`${number(offset + 1)}–${number(offset + shown.length)}`),
        turn("Previous", page - 1, page > 1, "prev"),
        turn("Next", page + 1, found.length > size, "next"),
      ),
  ];
}

/** `paged` for a `fetch` that is given a count but no offset. */
export function pagedFromTop(fetch, ...rest) {
  return paged(async (limit, offset) => (await fetch(limit + offset)).slice(offset), ...rest);
}

/** A short list that turns its pages where it stands, by the parameter `name`; or null. */
export function sideList(name, size, fetch, draw) {
  return pagedFromTop(fetch, draw, null, { name, size });
}

/** A `sideList` below its title, for a card that holds several. */
export async function group(title, ...list) {
  const rows = await sideList(...list);
  return rows && [h("h3", title), rows];
}
