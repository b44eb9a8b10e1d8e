"""Remove secrets from text.

All stored text passes here, so each pattern waits behind clues: plain substrings that are far
cheaper to look for. A pattern is compiled only when one of its clues is first seen.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from hardwon.text.secret_shapes import COOKIES, SHAPES
from hardwon.text.shorten import one_line

REDACTED = "[redacted]"

_CLUES = tuple(dict.fromkeys(clue for clues, _, _ in SHAPES for clue in clues))
_MARKED_CLUES = {mark: tuple(clue for clue in _CLUES if mark in clue) for mark in "_-"}
# One character is found far faster than a word, so each other clue waits behind its rarest.
_UNMARKED_CLUES = tuple(
    (next((rare for rare in 'zjq="x:k/wy.' if rare in clue), clue[0]), clue)
    for clue in _CLUES
    if "_" not in clue and "-" not in clue
)

_SIGN = r"\w{0,12}\\?[\"']?\]?[ \t]{0,3}[:=]"
_NAME_CLUES = ("pass", "pwd", "secret", "token", "key", "credential")
# A test's "PASS:" and a bare "key =" are common, and name no secret.
_ASSIGNED = {name: name + _SIGN for name in _NAME_CLUES} | {
    "pass": f"pass(?:w|ph|(?<=_pass)){_SIGN}",
    "key": f"key(?<=[-_a-z]key){_SIGN}",
}
_PASSWORD = r"pass(?:word|wd|phrase)|(?<=[a-z]_)(?:pass|pwd)"
_NAME = (
    rf"(?:(?P<password>{_PASSWORD})|secret(?:[_-]?key(?:_base)?)?|token|credentials?"
    r"|(?:api|access|account|auth|private|signing|encryption|license|master)[_-]?key)(?:_?\d)?"
)
# The look-ahead lists the names' first letters, and spares trying each of them at every other one.
_ASSIGNMENT = (
    rf"(?i)(?=[acelmpst])(?P<name>{_NAME})(?:\\?[\"']\]?)?"
    r"(?P<sign>[ \t]{0,3}(?::=|=>|[:=])[ \t]{0,3})"
    r"(?:(?P<quote>\\?[\"'`])(?P<quoted>[^\n]{1,4000}?)(?P=quote)"
    r"|[\"']?(?P<bare>[^\s\"'`=][^\s\"'`]*+))"
)
# A place in a listing, which a checkpoint needs in order to go on.
_CURSOR = r"(?i)(?:(?:next|start|page|continuation|pagination|sync|resume)[_-]?){1,2}token"
# What stands where a secret would, but is not one.
_STAND_IN = (
    r"(?i)\$[{(]?[A-Z_].*|\$\{\{.*|\{\{.*|\{\w*\}|<.*>|%[sqv]|%\w+%|\[redacted\].*|redacted"
    r"|[*x.…]+|true|false|null|nil|none|undefined|str|string|bytes|required|yes|no"
)
_CODE = r"[&*]?[A-Za-z_][A-Za-z_.]*+(?:\w*+[(\[{].*|[,;)\]}]*)"


def scrub(value: Any, patterns: Sequence[str] = ()) -> Any:
    """A copy of a text or a JSON value that is fit to store.

    Secrets, and whatever matches `patterns`, are replaced; so are the NULs and lone surrogates
    that databases refuse.
    """
    if isinstance(value, str):
        text = _scrub_short(value) if len(value) <= 2_000 else _scrub_text(value)
        for pattern in patterns:
            text = re.sub(pattern, _redact, text)
        return text
    if value is None:
        return None
    if isinstance(value, dict):
        return {
            scrub(name, patterns): REDACTED if _holds_secret(name, item) else scrub(item, patterns)
            for name, item in value.items()
        }
    if isinstance(value, list | tuple):
        return [scrub(item, patterns) for item in value]
    return value


def scrubbed_line(text: str, most: int) -> str:
    """`one_line`, with the secrets removed first: one that was cut in two would not be known."""
    return one_line(scrub(text), most)


def _scrub_text(text: str) -> str:
    if "\0" in text:
        text = text.replace("\0", "\ufffd")
    if not text.isascii():
        text = text.encode("utf-8", "replace").decode()
    lower = text.lower()
    if seen := _clues_in(lower):
        for own, pattern, _ in SHAPES:
            if not seen.isdisjoint(own):
                text = re.sub(pattern, _redact_shape, text)
    if "=" in text or ":" in text:
        signs = [s for name, s in _ASSIGNED.items() if name in lower and re.search(s, lower)]
        if signs:  # the full pattern is slow, and never spans lines
            is_assigned = re.compile("|".join(signs)).search
            text = "\n".join(
                re.sub(_ASSIGNMENT, _redact_assigned, line) if is_assigned(line.lower()) else line
                for line in text.split("\n")
            )
    return text


def _clues_in(lower: str) -> set[str]:
    seen = {clue for rare, clue in _UNMARKED_CLUES if rare in lower and clue in lower}
    for mark, clues in _MARKED_CLUES.items():
        if mark in lower and (len(lower) < 200 or _marked(mark).search(lower)):
            seen.update([clue for clue in clues if clue in lower])
    if seen and "@" not in lower:
        seen.discard("://")
    return seen


@lru_cache(maxsize=2)
def _marked(mark: str) -> re.Pattern[str]:
    """One search from each ``_`` or ``-`` stands in for twenty through the whole text."""
    pieces = (map(re.escape, clue.partition(mark)) for clue in _MARKED_CLUES[mark])
    return re.compile(f"{mark}(?:{'|'.join(f'(?<={a}{mark}){z}' for a, _, z in pieces)})")


# Names, commands and their output come by again and again.
_scrub_short = lru_cache(maxsize=4096)(_scrub_text)


def _redact(match: re.Match[str]) -> str:
    return _without(match, "secret") if match.groupdict().get("secret") else REDACTED


def _redact_shape(match: re.Match[str]) -> str:
    login = match.groupdict().get("login")
    return match[0] if login and not _is_login(login) else _redact(match)


def _is_login(value: str) -> bool:
    """Whether it is ``user:password`` in Base64, as against a word such as "required"."""
    from binascii import a2b_base64

    try:
        return bool(re.match(rb"[!-9;-~]++:[ -~]++\n?\Z", a2b_base64(value[:200] + "==")))
    except ValueError:
        return False


def _without(match: re.Match[str], group: str) -> str:
    text = match.string
    return (
        text[match.start() : match.start(group)] + REDACTED + text[match.end(group) : match.end()]
    )


def _redact_assigned(match: re.Match[str]) -> str:
    """Tell ``DB_PASSWORD=hunter`` from code such as ``token = lexer.next()``."""
    is_password = bool(match["password"])
    if match["quoted"]:
        secret = _is_secret(match["quoted"], is_password or match["name"].isupper())
        return _without(match, "quoted") if secret else match[0]
    value = match["bare"]
    tight = match["sign"] == "="
    in_environment = match["name"].isupper() and (tight or is_password)
    secret = _is_secret(value, is_password or in_environment)
    if secret and not in_environment and re.fullmatch(_CODE, value):
        # A plain word is a password only where a config file or a connection string would put it.
        word = value.rstrip(";")
        ends_line = match.string[match.end() : match.end() + 1] in ("", "\n", "\r")
        placed = tight or (ends_line and match["sign"].strip() == ":")
        secret = placed and word.isalpha() and (is_password or len(word) >= 20)
        secret = secret and match["name"].lower() not in word.lower()
    if secret and not _is_cursor_in_url(match):
        return _without(match, "bare")
    # The value may itself hold an assignment, as the rest of a URL's query does.
    head = match[0].removesuffix(value)
    return head + re.sub(
        rf"(?i)[?&;,(]\w{{0,30}}(?P<name>{_NAME})=(?P<secret>[\w%.~+/-]{{8,}})",
        lambda inner: inner[0] if _is_cursor_in_url(inner) else _redact(inner),
        value,
    )


def _is_cursor_in_url(match: re.Match[str]) -> bool:
    end = match.end("name")
    parameter = re.search(r"[?&]([\w-]++)$", match.string[max(end - 40, 0) : end])
    return bool(parameter and _is_cursor(parameter[1]))


def _is_cursor(name: str) -> bool:
    return re.fullmatch(_CURSOR, name) is not None and not name.isupper()


def _is_secret(value: str, even_if_short: bool) -> bool:
    if re.fullmatch(_STAND_IN, value[:200]):
        return False
    return even_if_short or (len(value) >= 8 and " " not in value and not value.isdigit())


def _holds_secret(name: str, value: object) -> bool:
    if not isinstance(value, str):
        return False
    lower = name.lower()
    if lower == "auth":
        return _is_login(value)
    if lower in ("cookie", "set-cookie"):
        return bool(re.match(COOKIES, value))
    if not any(map(lower.__contains__, _NAME_CLUES)):
        return False
    if _is_cursor(name):
        return False
    named = re.search(rf"(?i){_NAME}$", name[-60:])
    return bool(named and value and _is_secret(value, bool(named["password"])))
