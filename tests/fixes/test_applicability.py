"""How far a fix reaches: to other names, to other code, and to other projects."""

import json

import pytest

from hardwon import HardwonError, Memory, Step
from hardwon.learn.fixes.finding import advice

NO_MODULE = "ModuleNotFoundError: No module named '{}'"
NO_UPSTREAM = "fatal: The current branch {} has no upstream branch."
UNUSED = "{}.py:1:8: F401 [*] `{}` imported but unused"


def fail(action, output):
    return Step(action, output, failed=True)


def edit(file, change):
    return Step(f"Edit {file}", role="edit", files=[file], change=change)


def cured(action, error, *between):
    steps = [Step(step) if isinstance(step, str) else step for step in between]
    return [fail(action, error), *steps, Step(action)]


def told(memory, error, action):
    return [fix.remedy for fix in memory.fixes(error, action)]


@pytest.mark.parametrize("then", ["main", "topic/pay", "jo/topic/pay"])
@pytest.mark.parametrize("now", ["dev", "fix-tax", "topic/tax", "al/topic/tax"])
def test_the_branch_is_filled_in(file_memory, then, now):
    steps = [fail("git push", NO_UPSTREAM.format(then)), Step(f"git push -u origin {then}")]
    file_memory.record("Push", steps=steps)
    assert told(file_memory, NO_UPSTREAM.format(now), "git push") == [
        f"Add `-u origin {now}`, as in: git push -u origin {now}"
    ]


@pytest.mark.parametrize("branch", ["x;reboot", "$(reboot)", "--force", "+main"])
def test_only_a_plain_name_is_filled_in(file_memory, branch):
    steps = [fail("git push", NO_UPSTREAM.format("pay")), Step("git push -u origin pay")]
    file_memory.record("Push", steps=steps)
    assert branch not in str(told(file_memory, NO_UPSTREAM.format(branch), "git push"))


HINTED = "a.ts(1,1): error TS2580: Cannot find name '{}'. Try `npm i --save-dev @types/node`."


@pytest.mark.parametrize(
    ("action", "error", "cure", "holds"),
    [
        ("tsc", HINTED, "npm i -D @types/node@22", True),
        ("./report", "Error: no such table: {}", "./manage migrate", True),
        ("./report", "Error: no such table: {}", "./make-up-alpha", False),
        ("./report", "Error: no such table: {}", "sqlite3 a.db 'create table alpha (id)'", False),
        ("pytest", NO_MODULE, "pip install alpha", False),
        ("pytest", NO_MODULE, "pip install pillow", False),
        ("pytest", NO_MODULE, "export PYTHONPATH=src", False),
        ("./serve", "Error: {} must be set", "export alpha=1", False),
        ("go build", "a.go:3:2: undefined: {}", "go generate ./...", False),
    ],
)
def test_another_name(file_memory, action, error, cure, holds):
    file_memory.record("Mend", steps=cured(action, error.format("alpha"), cure))
    assert told(file_memory, error.format("alpha"), action) == [f"Run `{cure}`"]
    expected = [f"Run `{cure}`\n(That time it was `alpha`.)"] if holds else []
    assert told(file_memory, error.format("omega"), action) == expected


@pytest.mark.parametrize(
    ("flag", "then", "same_library", "other"),
    [("-lm", "cbrt", "cosf", "cost"), ("-lpthread", "pthread_create", "pthread_join", "join")],
)
def test_a_library_serves_all_its_names(file_memory, flag, then, same_library, other):
    error = "a.c:(.text+0x1): undefined reference to `{}'"
    file_memory.record("Link", steps=[fail("cc a.c", error.format(then)), Step(f"cc a.c {flag}")])
    assert flag in told(file_memory, error.format(same_library), "cc a.c")[0]
    assert told(file_memory, error.format(other), "cc a.c") == []


def test_a_setting_that_the_error_asks_for_serves_another_name(file_memory):
    error = "a.ts(1,9): error TS2550: Property '{}' does not exist. Change the lib compiler option."
    raised = edit("tsconfig.json", '- "lib": ["es5"]\n+ "lib": ["es2022"]')
    file_memory.record("Compile", steps=cured("tsc", error.format("flat"), raised))
    assert "es2022" in told(file_memory, error.format("findLast"), "tsc")[0]


def test_a_linters_mending_is_offered_for_its_rule_and_for_what_it_calls_fixable(file_memory):
    steps = cured("ruff check .", UNUSED.format("a", "os"), "ruff check --fix .")
    file_memory.record("Lint", steps=steps)
    assert told(file_memory, "a.py:1:8: F821 Undefined name `os`", "ruff check .") == []
    unsorted = (
        "b.py:1:1: I001 [*] Import block is un-sorted\n[*] 1 fixable with the `--fix` option."
    )
    for error in (UNUSED.format("b", "sys"), unsorted):
        assert told(file_memory, error, "ruff check .") == ["Run `ruff check --fix .`"]


def test_a_formatter_is_pointed_at_the_new_file(file_memory):
    steps = cured("ruff format --check .", "Would reformat: src/a.py", "ruff format src/a.py")
    file_memory.record("Lint", steps=steps)
    assert told(file_memory, "Would reformat: lib/b.py", None) == ["Run `ruff format lib/b.py`"]


@pytest.mark.parametrize(
    ("error", "change", "reaches"),
    [
        ("{}.go:3:2: undefined: errors", '+ "errors"', True),
        ("{}.go:3:2: undefined: ioutil.Dir", "- ioutil.Dir(p)\n+ os.Dir(p)", True),
        ("{}.go:3:2: too many return values", "- return a, b\n+ return a", False),
        ("{}.go:3:2: missing return", "+ return total", False),
        ("{}_test.go:9: got 3, want 4", "- n - 1\n+ n + 1", False),
    ],
)
def test_an_edit_reaches_other_code_only_if_the_error_tells_it(file_memory, error, change, reaches):
    file_memory.record("Mend", steps=cured("go test", error.format("pay"), edit("pay.go", change)))
    assert told(file_memory, error.format("pay"), "go test")
    assert bool(told(file_memory, error.format("mail"), "go test")) == reaches


def test_the_start_of_an_error_finds_it(memory):
    error = "error: the journal is sealed until month end"
    memory.record("Post", steps=cured("./post", error, "./unseal"))
    assert told(memory, "error: the journal is sealed", None) == ["Run `./unseal`"]
    assert told(memory, "the journal is sealed", None) == ["Run `./unseal`"]
    assert told(memory, "error: the journal is seal", None) == told(memory, "error:", None) == []
    assert told(memory, "error: the journal is sealed", "./other") == []


def corrected(action, error, later):
    return [fail(action, error), Step(later)]


LINKER = "{}.c:(.text+0x1): undefined reference to `cbrt'"


@pytest.mark.parametrize(
    ("steps", "action", "error", "expected"),
    [
        (
            cured(
                "python zeta.py", NO_MODULE.format("yaml"), "/zeta/bin/pip install zeta pyyaml==6"
            ),
            "pytest",
            NO_MODULE.format("yaml"),
            "Run `pip install pyyaml`",
        ),
        (
            cured("ruff format --check zeta", "Would reformat: zeta/a.py", "ruff format zeta"),
            "ruff format --check .",
            "Would reformat: b.py",
            "Run `ruff format <file>`",
        ),
        (
            cured("ruff check .", UNUSED.format("zeta", "zeta"), "uv run ruff check --fix ."),
            "ruff check .",
            UNUSED.format("b", "os"),
            "Run `uv run ruff check --fix .`",
        ),
        (
            corrected("git push", NO_UPSTREAM.format("zeta"), "git push -u origin zeta"),
            "git push",
            NO_UPSTREAM.format("dev"),
            "Add `-u origin dev`",
        ),
        (
            corrected("python zeta.py", "sh: python: not found", "python3 zeta.py"),
            "python b.py",
            "sh: python: not found",
            "Replace `python` with `python3`",
        ),
        (
            cured(
                "make", LINKER.format("zeta"), edit("zeta/Makefile", "- cc zeta.c\n+ cc zeta.c -lm")
            ),
            "make",
            LINKER.format("b"),
            "Add `-lm` to the command, where the project's settings define it",
        ),
    ],
)
def test_a_fix_about_a_tool_crosses_without_anything_of_its_project(
    memory, steps, action, error, expected
):
    run = memory.using(project="blog").record("Zeta work", steps=steps)
    (fix,) = memory.fixes(error, action)
    assert (fix.remedy, fix.shared, fix.project) == (expected, True, "blog")
    assert "of the project blog" in advice([fix])
    everything = json.dumps(fix.to_dict()).lower()
    assert "zeta" not in everything and run.id not in everything


@pytest.mark.parametrize(
    "cure",
    [
        "make deps",
        "sh scripts/install.sh",
        "pip install -r requirements/dev.txt",
        "pip install --index-url https://pypi.zeta.test pyyaml",
        "pip install ../vendor/pyyaml",
        "export PYTHONPATH=vendor",
        edit("yaml.py", "+ def load(): ..."),
    ],
    ids=str,
)
def test_a_fix_about_the_project_stays_in_it(file_memory, cure):
    blog = file_memory.using(project="blog")
    blog.record("Start", steps=cured("pytest", NO_MODULE.format("yaml"), cure))
    assert blog.fixes(NO_MODULE.format("yaml"))
    assert file_memory.fixes(NO_MODULE.format("yaml"), "pytest") == []


YAML = NO_MODULE.format("yaml")
INSTALLED = cured("pytest", YAML, "pip install pyyaml")


def test_a_projects_own_fix_or_dead_end_outweighs_anothers(file_memory):
    file_memory.using(project="blog").record("Start", steps=INSTALLED)
    file_memory.record("Start", steps=[*INSTALLED[:2], INSTALLED[0]])
    assert told(file_memory, YAML, "pytest") == []
    wiki = file_memory.using(project="wiki")
    wiki.record("Start", steps=cured("pytest", YAML, "uv add pyyaml"))
    assert told(wiki, YAML, "pytest") == ["Run `uv add pyyaml`"]


@pytest.mark.parametrize(
    "setting", [{"share_fixes": False}, {"exclude": ["acme/*"]}, {"exclude": ["wiki"]}]
)
def test_sharing_can_be_turned_off_and_excluded_projects_take_no_part(file_memory, setting):
    file_memory.using(project="example.com/acme/blog").record("Start", steps=INSTALLED)
    wiki = file_memory.using(project="wiki")
    assert wiki.fixes(YAML)
    file_memory.configure(**setting)
    assert wiki.fixes(YAML) == []


def test_a_project_without_a_remote_is_not_named_by_its_path(file_memory, tmp_path):
    (tmp_path / "blog" / ".git").mkdir(parents=True)
    file_memory.using(project=str(tmp_path / "blog")).record("Start", steps=INSTALLED)
    assert [fix.project for fix in file_memory.fixes(YAML)] == ["blog"]
    file_memory.configure(exclude=[str(tmp_path)])
    assert file_memory.fixes(YAML) == []


def test_the_setting_is_true_or_false(cli):
    assert cli("config", "share_fixes", "off").stdout.strip() == "false"
    with Memory() as memory, pytest.raises(HardwonError, match="true or false"):
        memory.configure(share_fixes="no")
