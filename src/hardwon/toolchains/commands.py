"""What an action does: run something, change a file, or only look."""

from __future__ import annotations

import re
from functools import lru_cache

from hardwon.toolchains.command_line import Part, base_name, parts, unquote


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


# Each set holds programs, and the names that agents and programs give to their tools.
_LOOKS = _set(
    """ls ll dir cat bat head tail less more nl wc grep egrep fgrep rg ag ack find fd tree pwd which
    whereis type file stat du df ps pgrep lsof top printenv whoami id uname hostname date awk sed
    cut sort uniq tr column jq yq diff cmp comm xxd od hexdump strings realpath readlink basename
    dirname man test [ [[ command shasum sha256sum md5sum get-content get-childitem select-string
    read view open glob search list show describe desc inspect look browse webfetch websearch
    read_file read_many_files view_file list_dir list_files list_directory search_files grep_search
    search_file_content codebase_search web_search web_fetch notebookread"""
)
_EDITS = _set(
    """edit multiedit write notebookedit apply_patch patch str_replace str_replace_editor edit_file
    write_file create_file replace modify rewrite tee vi vim nano"""
)
_IDLE = _set(
    """cd pushd popd echo printf sleep wait true false : exit set for done fi esac } clear todowrite
    todoread update_plan think task agent askuserquestion exitplanmode enterplanmode"""
) | {""}
_LOOKING_VERBS = _set(
    """status log logs diff show list ls view describe inspect info version help doc env freeze
    blame grep ps search outdated why checks watch rev-parse rev-list ls-files ls-tree ls-remote
    cat-file merge-base show-ref for-each-ref shortlog reflog check-ignore diff-tree"""
)
_WITH_VERBS = _set(
    """git gh go cargo npm pnpm yarn pip uv poetry conda brew apt docker podman kubectl helm mise
    gem systemctl terraform"""
)
_LISTS_UNLESS_TOLD = _set("branch tag remote config")
_TAKES_VALUE = _set("-C -c -R --repo --prefix --dir --filter -f --file --git-dir --namespace")

_CHECKERS = {
    "test": _set(
        """pytest py.test unittest nosetests tox nox jest vitest mocha ava rspec phpunit ctest bats
        gotestsum"""
    ),
    "build": _set(
        "tsc gcc g++ cc clang clang++ rustc javac ninja cmake webpack msbuild xcodebuild"
    ),
    "lint": _set(
        """ruff flake8 pylint mypy pyright eslint biome golangci-lint staticcheck shellcheck rubocop
        stylelint hadolint actionlint pre-commit"""
    ),
}
CHECKERS_BY_NAME = frozenset().union(*_CHECKERS.values())
_TASK_RUNNERS = _set(
    """make just task mise npm pnpm yarn bun deno go cargo dotnet mvn mvnw gradle gradlew rake mix
    swift bazel sbt turbo nx docker zig flutter composer rails playwright manage.py setup.py artisan
    stack cabal dart meson vite next ng hatch pixi"""
)
_TAKES_GOALS = _set("make mvn mvnw gradle gradlew")
_GOALS = {"verify": "test", "package": "build", "assemble": "build", "all": "build"}
_MAVEN_GOALS = _GOALS | {"install": "build"}  # to `make`, it only copies files
_FORMATTERS = _set(
    """black isort prettier rustfmt clang-format yapf autopep8 stylua dprint taplo oxfmt fmt format
    csharpier nixfmt mdformat"""
)
_ONLY_CHECKS = _set(
    "--check -check --check-only --verify-no-changes --set-exit-if-changed --Werror"
)
_CONFIGURED = _WITH_VERBS | _TASK_RUNNERS | _CHECKERS["test"] | _CHECKERS["lint"]
INTERPRETERS = _set("python node ruby bash sh zsh php perl")
_TASKS = {
    "test": _set("test tests runtests spec e2e nextest"),
    "build": _set("build compile"),
    "lint": _set("lint vet clippy check typecheck"),
}


@lru_cache(maxsize=512)
def role(action: str) -> str:
    """``command``, ``edit``, ``look`` or ``other``; of a compound action, the weightiest."""
    roles = {part_role(part) for part in parts(action)}
    return next((name for name in ("command", "edit", "look") if name in roles), "other")


@lru_cache(maxsize=512)
def check_kind(action: str) -> str | None:
    """``test``, ``build`` or ``lint`` if the action runs such a check."""
    kinds = {part_check(part) for part in parts(action)}
    return next((kind for kind in _TASKS if kind in kinds), None)


@lru_cache(maxsize=512)
def part_role(part: Part) -> str:
    program, arguments = part.program, part.arguments
    if program in _EDITS:
        return "look" if program == "tee" and not part.body and part.after == "|" else "edit"
    if program in ("sed", "perl") and any(a.startswith(("-i", "-pi", "-0pi")) for a in arguments):
        return "edit"
    if part.writes and program in ("cat", "echo", "printf"):
        return "edit"
    if program in _IDLE:
        return "other"
    if program in _LOOKS or arguments[-1:] in (("--version",), ("--help",)):
        return "look"
    return "look" if program in _WITH_VERBS and _only_asks(part) else "command"


@lru_cache(maxsize=512)
def part_check(part: Part) -> str | None:
    if part_role(part) != "command":
        return None
    program, names = part.program, operands(part)
    if program == "yarn" and names[:1] == ["workspace"]:
        names = names[2:]
    elif program == "yarn" and names[:1] == ["workspaces"]:
        names = names[names.index("run") :] if "run" in names else names[2:]
    if not _ONLY_CHECKS.isdisjoint(part.arguments):
        subject = names[:2] if program in _CONFIGURED else []
        if not _FORMATTERS.isdisjoint([program, *subject]):
            return "lint"
    if kind := _kind_of(program):
        return None if names[:1] in (["format"], ["install"]) else kind
    if program == "node" and "--test" in part.arguments:
        return "test"
    if program in INTERPRETERS and names and "-c" not in part.arguments:
        program, names = base_name(names[0]), names[1:]
    if program in _TASK_RUNNERS:
        names = [name for name in names if not (name.isdigit() or name.startswith("+"))]
        if not names:
            return "build" if program == "make" else None
        by_script = names[0] == "run" and program not in ("go", "cargo", "docker", "dotnet")
        if program in _TAKES_GOALS:
            # Gradle spells a task like `testDebugUnitTest`.
            goals = _MAVEN_GOALS if program.startswith("mvn") else _GOALS
            tasks = [goals.get(name) or re.sub(r"(?=[A-Z][a-z])", " ", name) for name in names]
        else:  # a script, or a package's own program, as in `pnpm vitest`
            tasks = [_kind_of(name) or name for name in names[by_script:][:1]]
    elif part.words[0].startswith("/tmp/") and "." not in program:
        return None  # a trial build, such as /tmp/app-test
    else:
        tasks = [program]
    words = set(re.split(r"[\W_]+", " ".join(tasks).lower()))
    return next((kind for kind, known in _TASKS.items() if words & known), None)


def _kind_of(checker: str) -> str | None:
    return next((kind for kind, programs in _CHECKERS.items() if checker in programs), None)


def operands(part: Part) -> list[str]:
    """A command's arguments without its options: subcommands and targets."""
    before = ("", *part.arguments)
    # To other programs these bring the very thing to work on: `gcc -c a.c`, `psql -f a.sql`.
    skipped = _TAKES_VALUE if part.program in _CONFIGURED else frozenset()
    return [
        unquote(word)
        for word, previous in zip(part.arguments, before, strict=False)
        if not word.startswith("-") and previous not in skipped
    ]


def has_verbs(part: Part) -> bool:
    """Whether the program's first operand is a subcommand."""
    return part.program in _WITH_VERBS


def edited_files(action: str) -> list[str]:
    """The files that an action's own words say that it changes."""
    edits = (part for part in parts(action) if part_role(part) == "edit")
    return list(dict.fromkeys(file for part in edits for file in files_of(part)))


def files_of(edit: Part) -> list[str]:
    names = operands(edit)
    if edit.writes or edit.program in ("sed", "perl"):
        return list(edit.writes) or names[-1:]
    words = (name.rstrip(":,.") for name in names)
    paths = [word for word in words if re.fullmatch(r"[\w./\\:~@-]++", word)]
    return [path for path in paths if "." in path or "/" in path] or paths[:1]


def _only_asks(part: Part) -> bool:
    verbs = operands(part)
    if not verbs:
        return False
    if part.program == "gh" and verbs[0] == "api":
        return not {"-X", "--method", "-f", "-F"} & set(part.arguments)
    if part.program == "git" and verbs[0] in _LISTS_UNLESS_TOLD:
        return len(verbs) == 1 or bool({"--list", "--get", "--contains"} & set(part.arguments))
    nested = part.program == "gh" or verbs[0] in ("stash", "worktree", "pip", "compose")
    return verbs[0] in _LOOKING_VERBS or (nested and not _LOOKING_VERBS.isdisjoint(verbs[1:2]))
