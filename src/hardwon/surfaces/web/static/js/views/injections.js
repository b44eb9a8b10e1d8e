import { param, recordLink } from "../address.js";
import { call, pagesOf } from "../api.js";
import { bars, outcomeBar } from "../charts.js";
import { h } from "../dom.js";
import { counted, number, sum } from "../format.js";
import { loadingCard, region } from "../loading.js";
import { EVENTS, injectionRow, row, utility } from "../rows.js";
import {
  AGES,
  card,
  empty,
  filter,
  heading,
  headline,
  muted,
  paddedCard,
  paged,
  rowList,
} from "../widgets.js";

export function injections() {
  const since = param("since");
  const nothing = since
    ? empty("Nothing was injected in that time", "Choose a longer one.", "injection")
    : empty(
        "Nothing has been injected yet",
        "Run `hardwon install`, and your agents will be briefed as they work.",
        "injection",
      );
  return [
    heading(
      "Injections",
      "What was put into prompts, what it cost, and how those runs ended.",
      filter("since", "Age", AGES),
    ),
    region(() => totals(since)),
    loadingCard("Latest", () => paged(pagesOf("injections", { since }), injectionRow, nothing)),
  ];
}

async function totals(since) {
  const {
    count,
    tokens,
    events,
    outcomes,
    most_shown: mostShown,
  } = (await call("stats", { since })).injections;
  if (!count) return null;
  const costs = Object.entries(events).map(([event, cost]) => ({
    label: EVENTS[event] ?? event,
    value: cost.tokens,
    said: [h("b", number(cost.tokens)), ` in ${number(cost.count)}`],
  }));
  const mean = number(Math.round(tokens / count));
  const runs = sum(Object.values(outcomes));
  const mention = (one) =>
    row({
      glyph: one.kind,
      title: one.title,
      href: recordLink(one.id),
      side: muted(`${number(one.times)}× · `, utility(one)),
    });
  return h(
    ".halves",
    h(
      ".stack",
      paddedCard("Cost", [
        headline(number(tokens), `tokens in ${counted(count, "injection")}, ${mean} on average`),
        bars(costs, Math.max(...costs.map(({ value }) => value))),
      ]),
      card(
        "How the briefed runs ended",
        runs ? h(".padded", outcomeBar(outcomes)) : empty("None has ended yet"),
        muted(counted(runs, "run")),
      ),
    ),
    card("Shown most often", rowList(mostShown, mention, "compact")),
  );
}
