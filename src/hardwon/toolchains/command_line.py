"""Split a command line into its simple commands, well enough to tell what it does.

Any text is accepted: an action may as well be a query or a sentence, and its quotes need not close.
"""

from __future__ import annotations

import re
from functools import lru_cache
from typing import NamedTuple

LONGEST = 20_000

# One token, in four groups: an operator, a here-document's delimiter, a redirection or a word.
_TOKEN = (
    r"""(?s)[ \t]*+(?:\\\r?\n[ \t]*+)*+(?:\#[^\n]*+|(&&|\|\||\|&?|[;\n()]|&(?!>))"""
    r"""|<<-?[ \t]*+['"\\]?(\w++)['"]?|([\d&]?>>?&?|<++)"""
    r"""|((?:[^\s'"\\;&|<>()$]++|\$\((?:[^()]++|\([^()]*+\))*+\)?|\$|\\.|'[^']*+'?"""
    r"""|"(?:[^"\\]++|\\.)*+"?)++)|.|\Z)"""
)
_LAUNCHERS = frozenset(
    """sudo env time timeout nice nohup exec xargs npx bunx uvx xvfb-run do then else if elif while
    until ! {""".split()
)
_RUNNERS = frozenset("uv poetry pipenv pdm hatch conda bundle pnpm yarn npm mise coverage".split())
_RUNNERS_OPTIONS = frozenset("--with --extra --group --package --project --directory".split())
_CONTAINERS = ("docker", "docker-compose", "podman", "kubectl")
# What is run in a container cannot be told from the image or its options, except by its name.
_CONTAINED = frozenset(
    """pytest tox mypy ruff python python3 npm npx pnpm yarn jest vitest go cargo make mvn mvnw
    gradle gradlew bundle rspec rails phpunit dotnet""".split()
)


class Part(NamedTuple):
    """One simple command."""

    program: str
    """In lower case, without its folder, launchers such as ``sudo``, or a Python's version."""
    arguments: tuple[str, ...]
    words: tuple[str, ...]
    """All of it as typed, less redirections."""
    after: str
    """The operator in front of it: ``&&``, ``|``, ``;`` and so on; empty for the first."""
    writes: tuple[str, ...]
    """Where its output is redirected."""
    body: str
    """Its here-document."""
    typed: str
    """The words on one line, with the parentheses of a call or a query, which they leave out."""


@lru_cache(maxsize=512)
def parts(action: str) -> tuple[Part, ...]:
    found: list[Part] = []
    words: list[str] = []
    writes: list[str] = []
    after = redirect = delimiter = ""
    typed: list[str] = []
    reader = at = depth = 0
    text = action[:LONGEST] + "\n"
    token = _token().match
    while at < len(text) and (match := token(text, at)):
        at = match.end()
        operator, heredoc, arrow, word = match.groups()
        gap = " " if match[0][:1] in " \t" else ""
        # After a word, it is a call, as in a query, and not a subshell.
        if (operator == "(" and words) or (operator == ")" and depth):
            typed.append(gap + operator)
            operator, depth = "", depth + (1 if operator == "(" else -1)
        if word and redirect:
            if redirect in (">", ">>", "1>") and not word.startswith("/dev/"):
                writes.append(unquote(word))
            redirect = ""
        elif word:
            words.append(word.rstrip("\n"))
            typed.append((gap if typed and typed[-1].strip() in "()" else " ") + words[-1])
        elif arrow:
            redirect = arrow
        elif heredoc:
            delimiter, reader = heredoc, len(found)
        if operator or at == len(text):
            if words:
                line = "".join(typed).lstrip(") ")
                found.append(Part(*_launched(words), tuple(words), after, tuple(writes), "", line))
                words, writes, typed = [], [], []
                after = ";" if operator == "\n" else operator or ""
            elif operator and operator not in "\n()":
                after = operator
            if delimiter and operator == "\n" and reader < len(found):
                end = text.find(f"\n{delimiter}\n", at - 1)
                end = len(text) if end < 0 else end
                found[reader] = found[reader]._replace(body=text[at:end])
                at, delimiter = end + len(delimiter) + 2, ""
    if len(found) == 1 and (script := _script(found[0])):
        return parts(script)
    return tuple(found)


def unquote(word: str) -> str:
    return word[1:-1] if len(word) > 1 and word[0] == word[-1] and word[0] in "'\"" else word


def base_name(path: str) -> str:
    return path.rstrip("/\\").rpartition("/")[2].rpartition("\\")[2]


def is_assignment(word: str) -> bool:
    return "=" in word and word.partition("=")[0].isidentifier()


@lru_cache(maxsize=1)
def _token() -> re.Pattern[str]:
    return re.compile(_TOKEN)


def _launched(words: list[str]) -> tuple[str, tuple[str, ...]]:
    """The program that does the work, and its arguments."""
    at = 0
    while at < len(words):
        word, following = words[at], words[at + 1 : at + 2]
        name = base_name(unquote(word)).lower().removesuffix(".exe")
        if name.startswith(("python", "pip")) and name.rstrip("0123456789.").isalpha():
            name = name.rstrip("0123456789.")
        if at and (word in _RUNNERS_OPTIONS or (word == "-n" and words[at - 1] == "run")):
            at += 2
        elif name in _CONTAINERS and (inside := _contained(words, at)):
            at = inside
        elif is_assignment(word) or name in _LAUNCHERS or (at and word[:1] in "-0123456789"):
            at += 1
        elif (name == "python" and following == ["-m"]) or (
            name in _RUNNERS
            and following in (["exec"], ["dlx"], ["run"])
            and not (following == ["run"] and name in ("pnpm", "yarn", "npm", "mise"))
        ):
            at += 2
        else:
            return name, tuple(words[at + 1 :])
    return "", ()


def _contained(words: list[str], at: int) -> int:
    """Where a known tool begins in the likes of ``docker exec web pytest``; 0 if none does."""
    verb = next((n for n in range(at, len(words)) if words[n] in ("exec", "run")), len(words))
    for n in range(verb + 2, len(words)):
        if base_name(words[n]) in _CONTAINED and not words[n - 1].startswith("--name"):
            is_image = any(base_name(word) in _CONTAINED for word in words[n + 1 : n + 2])
            return n + is_image
    return 0


def _script(part: Part) -> str:
    """What ``bash -c`` was given."""
    if part.program in ("bash", "sh", "zsh") and len(part.arguments) == 2:
        return unquote(part.arguments[1]) if part.arguments[0] in ("-c", "-lc") else ""
    return ""
