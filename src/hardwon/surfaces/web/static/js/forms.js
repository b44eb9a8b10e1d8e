// Buttons and forms that change the memory. A form sends only what was changed in it, overwrites
// nobody's change unseen, and keeps what was typed until it is sent or cancelled.

import { refresh } from "./address.js";
import { call, server } from "./api.js";
import { dialog, notify } from "./dialogs.js";
import { h } from "./dom.js";
import { capital } from "./format.js";
import { projectLabel } from "./projects.js";
import { unsent } from "./saved.js";
import { abridged, button, muted, stackedFacts } from "./widgets.js";

const LABELS = {
  content: "Text",
  status: "Verdict",
  present_evidence: "Evidence",
  success_pattern: "What worked",
  failure_pattern: "What to avoid",
};
const OPEN_FORM = "open form";
/** The form that was open, with text in it, when the page was reloaded. */
let interrupted = unsent.recall(OPEN_FORM);

export function labelOf(name) {
  return LABELS[name] ?? capital(name.replace("_", " "));
}

export function done(word, look) {
  notify(word, look);
  refresh();
}

/** The condition for a write that is based on this reading of a record. */
export function unchanged(record) {
  return { if_unchanged_since: record.updated };
}

/** A button that acts on `subject`, or nothing if the token can only read. */
export function action(label, subject, act, options) {
  if (server.read_only) return null;
  let busy = false; // a double click must not count twice
  async function onclick() {
    if (busy) return;
    busy = true;
    try {
      await act();
    } catch (error) {
      notify(capital(error.message), "bad");
      if (["conflict", "not_found"].includes(error.code)) refresh(); // the view is out of date
    } finally {
      busy = false;
    }
  }
  // The id lets the focus come back to this button once the view is drawn again.
  return button(label, (event) => event.detail < 2 && onclick(), {
    id: idOf(label, subject),
    ...options,
  });
}

/**
 * A button that opens a form. `describe` gives, or promises:
 *
 * - `title`, `verb`, `danger` and `content`, as for `dialog`;
 * - `record`, if the form changes a stored one, and `project`, to name where it saves;
 * - `read(record)`: the value of each field, and whatever else a person must know to have changed;
 * - `submit(changes, record, values)`.
 */
export function form(label, subject, describe, options) {
  const id = idOf(label, subject);
  const open = async () => openForm(id, await describe());
  const opener = action(label, subject, open, options);
  if (opener && id === interrupted) {
    interrupted = null;
    opener.click();
  }
  return opener;
}

function idOf(label, subject) {
  return `${label.replaceAll(" ", "-")}-${subject.id}`;
}

function openForm(
  id,
  { title, content, record, project = record?.project, read, submit, ...look },
) {
  const texts = (version) =>
    Object.fromEntries(Object.entries(read?.(version) ?? {}).map(([n, v]) => [n, String(v ?? "")]));
  const values = () => Object.fromEntries(new FormData(element));
  const changes = () =>
    Object.fromEntries(Object.entries(values()).filter(([name, text]) => text !== untouched[name]));
  const draft = JSON.parse(unsent.recall(id));
  // The version that the typed text is based on, and what the form's fields held for it.
  let seen = draft?.seen ?? { updated: record?.updated, texts: texts(record) };
  let untouched;

  function show(version, typed) {
    fill(element, texts(version));
    untouched = values(); // read back, since a field may change the line ends that it is given
    fill(element, typed);
  }

  function keep(typed) {
    const isTyped = Object.keys(typed).length > 0;
    unsent.save(id, isTyped && JSON.stringify({ typed, seen }));
    unsent.save(OPEN_FORM, isTyped && id);
  }

  async function send() {
    try {
      await submit(changes(), record && { ...record, updated: seen.updated }, values());
    } catch (error) {
      if (error.code !== "conflict" || !record) throw error;
      const present = await presentVersion(record);
      if (present.updated === seen.updated && present.id === record.id) throw error;
      const theirs = Object.entries(texts(present)).filter(
        ([name, text]) => text !== seen.texts[name],
      );
      const isReplaced = present.id !== record.id;
      [record, seen] = [present, { updated: present.updated, texts: texts(present) }];
      // Nothing that this form shows has changed: a hook read the run again, for instance.
      if (!theirs.length && !isReplaced) return send();
      show(present, changes());
      keep(changes());
      refresh();
      throw conflict(record, theirs, look.verb);
    }
    keep({});
  }

  const where = project !== undefined && h("p.project.muted", placeOf(project));
  const restored =
    draft && h("p.banner.plain", "What you typed earlier is back. Cancel discards it.");
  const element = dialog(title, [where, restored, content], {
    ...look,
    submit: send,
    oncancel: () => keep({}),
    onclose: () => unsent.save(OPEN_FORM, null),
  });
  show(record, draft?.typed ?? {});
  keep(changes());
  element.addEventListener("input", () => keep(changes()));
}

function fill(element, texts) {
  for (const [name, text] of Object.entries(texts)) {
    const control = element.elements.namedItem(name);
    if (control) control.value = text;
  }
}

function placeOf(project) {
  return project
    ? ["In the project ", h("b", projectLabel(project))]
    : "Global: every project sees it";
}

/** The record as it is stored now, or the newer version that has replaced it. */
async function presentVersion(record) {
  const found = await call("get", { id_or_key: record.id });
  return found.status === "superseded"
    ? (await call("history", { id_or_key: found.id }))[0]
    : found;
}

function conflict(record, theirs, verb) {
  const entries = theirs.map(([name, text]) => [
    `${labelOf(name)} is now`,
    text ? abridged(text) : muted("Empty"),
  ]);
  return {
    code: "conflict",
    message: `Conflict: someone else changed this ${record.kind} after you opened it, so nothing was saved. What you entered is kept. Press ${verb} again to overrule them.`,
    details: stackedFacts(Object.fromEntries(entries)),
  };
}
