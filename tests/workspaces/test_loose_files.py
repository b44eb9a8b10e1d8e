"""A file as people type and save it gives the clean file's records, or says where and why not."""

import json
import re
import textwrap

import bakery
import pytest
from bakery import DAY, EPISODE, FILES, INDEX, LOG, TASK

from hardwon import Memory
from hardwon.errors import InvalidInput

LABEL = r"(?m)^- ([A-Za-z_]+|P\d): (?=\S)"
TEMPLATE = """
## Template

```markdown
## EXP-NNN: [title]
- Hypothesis: [what you expect]
- Result:
- Status: ongoing | confirmed | refuted
```
"""


def replacing(pattern, new):
    return lambda text: re.sub(pattern, new, text)


def wrapped(indent):
    def wrap(line):
        fits = not line.startswith(("- ", "1. ", "2. "))
        return line if fits else textwrap.fill(line, 42, subsequent_indent=indent)

    return lambda text: "\n".join(map(wrap, text.split("\n")))


SAVED = {
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "utf-16 without a bom": lambda text: text.encode("utf-16-be"),
    "windows-1252 where it can": lambda text: text.encode("utf-8" if "✅" in text else "cp1252"),
    "trailing spaces": lambda text: text.replace("\n", "  \n"),
    "no final newline": str.rstrip,
}
TYPED = {
    "**label:**": replacing(LABEL, r"- **\1:** "),
    "**label**:": replacing(LABEL, r"- **\1**: "),
    "bold labels without bullets": replacing(LABEL, r"**\1:** "),
    "labels without bullets": replacing(LABEL, r"\1: "),
    "space before the colon": replacing(LABEL, r"- \1 : "),
    "upper-case labels": replacing(LABEL, lambda match: match[0].upper()),
    "lower-case labels": replacing(LABEL, lambda match: match[0].lower()),
    "upper-case choices": replacing("confirmed|ongoing|grind", lambda match: match[0].upper()),
    "marked status": replacing("confirmed", "✅ **Confirmed**"),
    "lower-case numbers": replacing("EXP-|EP-", lambda match: match[0].lower()),
    "short numbers": replacing(r"EXP-00(\d):", r"Experiment #\1 —"),
    "deeper headings": replacing("(?m)^##", "###"),
    "bold headings": replacing("(?m)^## (EXP.*)", r"**\1**"),
    **{f"{mark} bullets": replacing("(?m)^- ", f"{mark} ") for mark in "*+•–"},
    "indented bullets": replacing("(?m)^- ", "  - "),
    "1) numbers": replacing(r"(?m)^(\d)\. (?=Order|Get|Export|Upload)", r"\1) "),
    "blank lines between items": replacing("\n- ", "\n\n- "),
    "rules between entries": replacing("\n## (?=EXP)", "\n---\n\n## "),
    "wrapped": wrapped("  "),
    "wrapped without an indent": wrapped(""),
    "value on the next line": replacing("(Hypothesis|Result): ", r"\1:\n  "),
    "no-break spaces": replacing(": ", ":\xa0"),
    "a title above": replacing(r"\A(?=# )", "Corner bakery, kept by its agent\n\n"),
    "a title over the day": replacing(r"\A(?=- 05)", "# Tuesday, 21 April 2026\n\n"),
    "a template first": replacing("# Experiment log\n", rf"\g<0>{TEMPLATE}"),
    "a template last": replacing("Status: ongoing\n", rf"\g<0>{TEMPLATE}"),
    **{
        score: replacing("8/10", score)
        for score in ("8", "8 / 10", "8 out of 10", "80%", "4/5", "8,0/10", "**8**/10")
    },
    **{
        day: replacing("2026-03-16", day)
        for day in ("2026/3/16", "16.03.2026", "03/16/2026", "16 March 2026", "Mar 16th, 2026")
    },
    "[times]": replacing(r"- (\d\d:\d\d):", r"- [\1]"),
    "bold times": replacing(r"- (\d\d:\d\d):", r"- **\1** —"),
    "times without bullets": replacing(r"- (\d\d:\d\d):", r"\1"),
    "am and pm": lambda text: text.replace("05:10", "5:10 AM").replace("14:45", "2:45pm"),
    "decimal commas": replacing(r"0\.(?=7|61)", "0,"),
}
JSON = {
    "comments": replacing(r"\A\{", "// kept by the agent\n{ /* see http://example.com */"),
    "trailing commas": replacing(r"(\n *[]}])", r",\1"),
    "a code fence": lambda text: f"```json\n{text}\n```\n",
    "camel case": replacing("next_step", "nextStep"),
    "numbers as text": replacing(r"0\.61", '"0.61"'),
    "padded values": replacing('"(spring-menu|price-them|list-recipes)"', r'" \1 "'),
    "another date": replacing("2026-04-21T15:00:00", "21 Apr 2026, 3:00 PM"),
}


def imported(folder, files):
    """What the files say. The line of an undated note stands in for its time, and may move."""
    with Memory(folder / "memory.db", project="shop") as memory:
        memory.import_(bakery.write(folder / "bakery", files))
        found = bakery.exported_fields(memory)
    return {id: one | {"created": f"{one['created']:%F %R}"} for id, one in found.items()}


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    return imported(tmp_path_factory.mktemp("clean"), FILES)


@pytest.mark.parametrize("name", [*SAVED, *TYPED, *JSON])
def test_a_variant_gives_the_clean_result(clean, tmp_path, name):
    change = (SAVED | TYPED | JSON)[name]
    endings = (".md",) * (name not in JSON) + (".json",) * (name not in TYPED)
    files = {path: change(text) if path.endswith(endings) else text for path, text in FILES.items()}
    assert files != FILES
    assert imported(tmp_path, files) == clean


@pytest.mark.parametrize(
    ("name", "old", "new", "message"),
    [
        (LOG, "8/10", "high", "8: the accuracy 'high' is not a score"),
        (LOG, "8/10", "12/10", "8: the accuracy '12/10' is not a score"),
        (LOG, "8/10", "-3/10", "8: the accuracy '-3/10' is not a score"),
        (LOG, "confirmed", "shelved", "11: the status 'shelved' is none of"),
        (LOG, "- Status: confirmed\n", "", "3: read as ongoing, for want of a status: EXP-001"),
        (LOG, "2026-03-16", "03/04/2026", "4: 03/04/2026 may have the day or the month first"),
        (LOG, "2026-03-16", "2026-02-30", "4: 2026-02-30 is not a day in the calendar"),
        (LOG, "Category:", "Result:", "10: a second result was kept among the details"),
        (LOG, "Hypothesis: A Sun", "Hunch: A Sun", "13: imported without a hypothesis: EXP-002"),
        (LOG, "EXP-002", "EXP-001", "13: EXP-001 is taken, so this is EXP-002"),
        (LOG, "\n## EXP-002", "```\n## EXP-002", "12: this code fence is never closed"),
        (LOG, "log\n", f"log\n{TEMPLATE}", "3: left out a blank template"),
        ("MEMORY.md", "# Memory", "Draft\n\n# Memory", "1: left out what stands above the title"),
        (EPISODE, "reward: 0.7", "reward: 7", "20: the reward '7' is not a number from -1 to 1"),
        (EPISODE, "reward: 0.7", "reward: **", "20: the reward '**' is not a number from -1 to 1"),
        (INDEX, "0.61", '"n/a"', "4: the q 'n/a' is not a number"),
        (TASK, "2026-04-21T15:00:00", "lately", "4: 'lately' is not a date"),
    ],
)
def test_what_cannot_be_understood_is_named(file_memory, folder, name, old, new, message):
    bakery.edit(folder / name, old, new)
    report = file_memory.import_(folder)
    assert [w.startswith(f"{folder / name}:{message}") for w in report.warnings] == [True]
    assert sum(report.added.values()) == 17


def test_what_is_no_field_is_kept_among_the_details(file_memory, folder):
    bakery.edit(folder / LOG, "- Accuracy: 8/10", "- Accuracy: high\n- Weather: wet")
    file_memory.import_(folder)
    assert file_memory.get("EXP-001").details == "- Accuracy: high\n- Weather: wet"


def test_a_files_other_dates_show_whether_the_day_comes_first(file_memory, folder):
    bakery.edit(folder / LOG, "2026-03-16", "04/03/2026")
    bakery.edit(folder / LOG, "2026-03-28", "28/03/2026")
    assert file_memory.import_(folder).warnings == []
    assert f"{file_memory.get('EXP-001').created:%F}" == "2026-03-04"


@pytest.mark.parametrize("text", ['{"task": "menu"}\n/* left open\n', "{task: 'menu',} // mine"])
def test_a_task_file_may_have_comments_and_loose_quotes(file_memory, folder, text):
    (folder / TASK).write_text(text)
    file_memory.import_(folder / TASK)
    assert file_memory.resume().run.task == "menu"


def test_json_strings_are_not_mistaken_for_slips(file_memory, folder):
    (folder / TASK).write_text('{"task": "Read http://example.com/*a*/ [1,]",}')
    file_memory.import_(folder / TASK)
    assert file_memory.resume().run.task == "Read http://example.com/*a*/ [1,]"


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("MEMORY.md", "- a\n<<<<<<< ours\n- b\n=======\n>>>>>>> theirs\n", "2: .* merge conflict"),
        ("MEMORY.md", "- one\n- two\0\n" + "- more\n" * 5, "2: there is a NUL byte"),
        ("MEMORY.md", "- café\n".encode() + b"- caf\xe9\n", "2: this mixes UTF-8 with another"),
        ("memory/03-04-2026.md", "- Baked\n", "1: .* the day or the month first"),
        (LOG, "- Hypothesis: Soup sells\n", "1: an experiment needs a heading"),
        (TASK, '{\n"task": "menu",\n"completed_steps": 3}', "3: 'completed_steps' must be a list"),
        (TASK, '// note\n{\n"task": menu}', "3: this is not valid JSON"),
        (TASK, "[]", "1: this must be a JSON object"),
        (INDEX, '{"episodes": [{}]}', "1: episode 1 names no file"),
    ],
)
def test_what_cannot_be_read_is_refused(file_memory, folder, name, content, message):
    with pytest.raises(InvalidInput, match=f"{re.escape(str(folder / name))}:{message}"):
        file_memory.import_(bakery.write(folder, {name: content}))


def test_a_file_that_is_not_utf_8_draws_a_warning(file_memory, folder):
    bakery.write(folder, {"MEMORY.md": "- Rye sells\n- The café opens at 7\n".encode("cp1252")})
    (warning,) = file_memory.import_(folder).warnings
    assert warning.endswith("MEMORY.md:2: this is not UTF-8, so it was read as Windows-1252")


def test_a_day_is_dated_by_its_name_in_any_spelling(file_memory, folder):
    (folder / DAY).rename(folder / "memory" / "21 April 2026.md")
    file_memory.import_(folder)
    assert len(file_memory.journal("2026-04-21")) == 3


def test_an_episode_whose_name_no_file_could_have_is_missing(file_memory, tmp_path):
    (folder := tmp_path / "memory" / "episodes").mkdir(parents=True)
    (folder / "index.json").write_text(json.dumps({"episodes": [{"file": "x" * 300 + ".md"}]}))
    assert "is missing" in "".join(file_memory.import_(folder / "index.json").warnings)
