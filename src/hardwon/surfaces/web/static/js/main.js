// Start the page, and draw the view that the address names.

import { beside, go, link } from "./address.js";
import {
  connect,
  EVERY_PROJECT,
  findProject,
  fullName,
  project,
  refreshProjects,
  takeToken,
} from "./api.js";
import { notices } from "./dialogs.js";
import { h, replace } from "./dom.js";
import { projectMenu, sidebar, signIn, signInAgain, unknownProject } from "./frame.js";
import { listenForKeys } from "./keys.js";
import { loaded } from "./loading.js";
import { recall } from "./saved.js";
import { briefing } from "./views/briefing.js";
import { curation } from "./views/curation.js";
import { effect } from "./views/effect.js";
import { experiments } from "./views/experiments.js";
import { fixes } from "./views/fixes.js";
import { injections } from "./views/injections.js";
import { overview } from "./views/overview.js";
import { playbook } from "./views/playbook.js";
import { record } from "./views/record.js";
import { runs } from "./views/runs.js";
import { search } from "./views/search.js";
import { skills } from "./views/skills.js";
import { button, emptyCard, problem } from "./widgets.js";

const VIEWS = [
  { path: "/", name: "Overview", glyph: "overview", key: "o", draw: overview },
  { path: "/playbook", name: "Playbook", glyph: "playbook", key: "p", draw: playbook },
  { path: "/search", name: "Search", glyph: "search", key: "s", draw: search },
  { path: "/briefing", name: "Briefing", glyph: "briefing", key: "b", draw: briefing },
  { path: "/runs", name: "Runs", glyph: "run", key: "r", draw: runs },
  { path: "/fixes", name: "Fixes", glyph: "fix", key: "f", draw: fixes },
  { path: "/skills", name: "Skills", glyph: "skill", key: "k", draw: skills },
  { path: "/experiments", name: "Experiments", glyph: "experiment", key: "e", draw: experiments },
  { path: "/curation", name: "Curation", glyph: "pin", key: "c", draw: curation },
  { path: "/injections", name: "Injections", glyph: "injection", key: "i", draw: injections },
  { path: "/effect", name: "Effect", glyph: "effect", key: "t", draw: effect },
];
/** The old view stays this long while the new one loads, which spares most views a flicker. */
const PATIENCE_MS = 200;

const side = h("aside.sidebar");
const main = h("main", { id: "main", tabindex: -1 });
let shown = { path: null, search: null };
let latest = 0;

async function start() {
  takeToken();
  const path = location.pathname.replace(/\/+$/, "");
  if (path && path !== location.pathname && !path.startsWith("//"))
    history.replaceState(null, "", path + location.search);
  try {
    await connect();
  } catch (error) {
    if (error.code === "unauthorized") return askForToken();
    return replace(document.body, h(".gate", problem(error), button("Try again", start)));
  }
  const skip = button("Skip to the content", () => main.focus(), { look: "skip" });
  replace(document.body, skip, side, main, notices);
  await draw();
}

function askForToken() {
  replace(document.body, signIn(start, Boolean(recall("token"))));
  document.querySelector("input").focus();
}

/** Go on with a new token, leaving any open form as it is. */
async function reconnect() {
  if (!main.isConnected) return start();
  await connect();
  document.querySelector("dialog:has(#field-token)")?.close();
  draw({ inPlace: true });
}

/** Put a project's full name in the place of a short or former one. */
async function resolveProject() {
  const name = project();
  if ([EVERY_PROJECT, ""].includes(name) || findProject(name)?.name === name) return;
  const [full] = await Promise.all([fullName(name), refreshProjects()]);
  if (full && full !== name && name === project())
    history.replaceState(history.state, "", beside({ project: full }));
}

/** Projects come and go while the page is open. */
async function renewProjectMenu(view) {
  if (await refreshProjects())
    replace(side.querySelector("#project"), [...projectMenu(view).children]);
}

function noSuchView() {
  const onward = h("a", { href: link("/") }, "Go to the overview");
  return emptyCard("There is no such page", "The menu has every view.", "search", onward);
}

/**
 * With `inPlace`, the view is swapped only when it is whole, so that nothing jumps.
 * With `isBack`, the focus returns to the link that was followed, and not to a field.
 */
async function draw({ inPlace = false, isBack = false } = {}) {
  if (!main.isConnected) return;
  const turn = ++latest;
  const path = location.pathname;
  const view = VIEWS.find((one) => one.path === path);
  main.setAttribute("aria-busy", "true");
  await resolveProject().catch(ignore);
  if (turn !== latest) return;
  const other = /^\/record\/[^/]+$/.test(path) ? record : noSuchView;
  const content = h(".view", unknownProject(), (view?.draw ?? other)());
  const whole = loaded(content);
  // A field must be there at once, or the first letters typed would be lost.
  const isNewForm = path !== shown.path && content.querySelector(".eager");
  if (!isNewForm)
    await Promise.race([
      whole,
      ...(inPlace ? [] : [new Promise((resolve) => setTimeout(resolve, PATIENCE_MS))]),
    ]);
  if (turn !== latest) return;

  const isSame = path === shown.path;
  const focused = document.activeElement.id;
  const turnedPage =
    isSame &&
    new URLSearchParams(location.search).get("page") !==
      new URLSearchParams(shown.search).get("page");
  const typed = inPlace && isSame ? main.querySelector("#query")?.value : undefined;
  replace(side, sidebar(VIEWS, view));
  replace(main, content);
  const box = content.querySelector("#query");
  if (typed !== undefined && box.value !== typed) {
    box.value = typed; // it was typed while this view loaded
    box.dispatchEvent(new Event("input"));
  }
  shown = { path, search: location.search };
  const target = isSame ? document.getElementById(focused) : content.querySelector(".eager");
  ((!isBack && target) || main).focus({ preventScroll: true });
  side.querySelector("[aria-current]")?.scrollIntoView({ block: "nearest", inline: "center" });
  if (!isSame || turnedPage) scrollTo(0, 0);

  await whole;
  if (turn !== latest) return;
  document.title = `${content.querySelector("h1")?.textContent.slice(0, 80) ?? "Not found"} · hardwon`;
  const links = isBack ? [...content.querySelectorAll("a[href]")] : [];
  links.find((a) => a.getAttribute("href") === history.state?.link)?.focus({ preventScroll: true });
  if (!inPlace && history.state?.scroll) scrollTo(0, history.state.scroll);
  else if (!inPlace) content.querySelector(".wanted")?.scrollIntoView({ block: "center" });
  main.removeAttribute("aria-busy");
  renewProjectMenu(view).catch(ignore);
}

/** For calls that a view does not depend on. Its own calls will show what is wrong. */
function ignore() {}

addEventListener("click", (event) => {
  const anchor = event.target.closest("a[href^='/']");
  if (!anchor || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
  event.preventDefault();
  go(anchor.href, { inPlace: anchor.classList.contains("in-place") });
});
addEventListener("navigated", () => draw());
addEventListener("popstate", () =>
  takeToken() ? reconnect().catch(ignore) : draw({ isBack: true }),
);
addEventListener("changed", () => draw({ inPlace: true }));
addEventListener("unauthorized", () => main.isConnected && signInAgain(reconnect));
history.scrollRestoration = "manual";
listenForKeys(VIEWS);
start();
