// Line icons on a grid of 24.

import { svg } from "./dom.js";

const RING = "M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18z";
const PATHS = {
  overview: "M4 4h6v8H4zM14 4h6v4h-6zM14 12h6v8h-6zM4 16h6v4H4z",
  search: "M11 4a7 7 0 1 0 0 14 7 7 0 0 0 0-14zM16 16l4.5 4.5",
  briefing: "M4 5h16v12H10l-4 3.5V17H4zM8 9.5h8M8 13h5",
  playbook: "M5 19V6a2 2 0 0 1 2-2h12v13H7a2 2 0 0 0 0 4h12M9 8.5h6M9 12h4",
  run: "M5 7l5 5-5 5M13 17h6",
  fix: "M14 4.5a5 5 0 0 0-3.7 6.7L4 17.5 6.5 20l6.3-6.3A5 5 0 0 0 19.5 10l-3 1.5-4-4z",
  skill: "M13 3L5 14h6l-1 7 8-11h-6z",
  experiment: "M9 3h6M10 3v6l-5.5 10a1.3 1.3 0 0 0 1.2 2h12.6a1.3 1.3 0 0 0 1.2-2L14 9V3M7 15h10",
  pin: "M9 4h6M10 4v6l-3.5 5h11L14 10V4M12 15v6",
  injection: "M12 4v10M8 10l4 4 4-4M4 15v5h16v-5",
  effect: "M4 20h16M6.5 20v-8h4v8M13.5 20V5h4v15",
  note: "M6 3h8l5 5v13H6zM14 3v5h5M9.5 13h6M9.5 17h4",
  journal: "M5 5h14v15H5zM5 10h14M9 3v4M15 3v4",
  check: "M5 12.5l4.5 4.5L19 7.5",
  cross: "M6.5 6.5l11 11M17.5 6.5l-11 11",
  up: "M4 11h3v9H4zM7 11l4-7c2 0 2.5 1.5 2 3.5l-.5 2.5H20l-2 10H7",
  down: "M4 13h3V4H4zM7 13l4 7c2 0 2.5-1.5 2-3.5l-.5-2.5H20L18 4H7",
  edit: "M4 20l1-4.5L16 4.5 19.5 8l-11 11zM13.5 7l3.5 3.5",
  forget: "M4 7h16M9 7V4h6v3M6 7l1 13h10l1-13M10 11v5M14 11v5",
  plus: "M12 5v14M5 12h14",
  copy: "M9 9h11v11H9zM5 15H4V4h11v1",
  look: "M2.5 12S6 6 12 6s9.5 6 9.5 6-3.5 6-9.5 6-9.5-6-9.5-6zM12 10a2 2 0 1 0 0 4 2 2 0 0 0 0-4z",
  more: "M6 12h.01M12 12h.01M18 12h.01",
  alert: `${RING}M12 8v5M12 16.5h.01`,
  theme: `${RING}M12 3v18M12 8.5l4.5-4M12 14l8-7M12 19.5l9-8`,
  keys: "M3 6h18v12H3zM7 10h.01M11 10h.01M15 10h2M8 14h8",
  leave: "M10 4H5v16h5M10 12h10M16 8l4 4-4 4",
};

export function icon(name) {
  return svg(
    "svg.icon",
    { viewBox: "0 0 24 24", "aria-hidden": "true" },
    svg("path", { d: PATHS[name] }),
  );
}
