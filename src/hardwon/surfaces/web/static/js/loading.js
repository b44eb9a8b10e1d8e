// Parts of a view load on their own, so that a slow one holds up no other.

import { h, replace } from "./dom.js";
import { card, problem } from "./widgets.js";

const TYPING_PAUSE_MS = 120;
const pending = new WeakMap();

/** A region filled by `load`. Its `reload()` fills it again; an answer that is overtaken is dropped. */
export function region(load) {
  const element = h(".region", h(".skeleton"));
  let latest = 0;
  const start = (pause) => {
    const turn = ++latest;
    element.setAttribute("aria-busy", "true");
    const work = (async () => {
      if (pause) await new Promise((resolve) => setTimeout(resolve, pause));
      if (turn !== latest) return;
      const content = await load().catch(problem);
      if (turn !== latest) return;
      replace(element, content);
      element.removeAttribute("aria-busy");
    })();
    pending.set(element, work);
  };
  element.reload = () => start(TYPING_PAUSE_MS);
  start(0);
  return element;
}

/** A card whose content is a region. */
export function loadingCard(title, load, aside) {
  return card(title, region(load), aside);
}

/** Wait until every region in `root` is filled, with those that they bring. */
export async function loaded(root) {
  for (let busy; (busy = [...root.querySelectorAll(".region[aria-busy]")]).length;) {
    await Promise.all(busy.map((element) => pending.get(element)));
  }
}
