"""Remove secrets from text.

All stored text passes here, so each pattern waits behind clues: plain substrings that are far
cheaper to look for. A pattern is compiled only when one of its clues is first seen.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from hardwon.text.shorten import one_line

REDACTED = "[redacted]"

_START = r"(?:(?<![A-Za-z0-9])|(?<=\\[nrt]))"  # also after a line break that is escaped, as in JSON

# Clues (in lower case), a pattern, and an example. If the pattern has a group named `secret`, only
# that is removed. The examples are split with a `~`, so that scanners leave this file alone.
SHAPES: tuple[tuple[tuple[str, ...], str, str], ...] = (
    (
        # A block may have lost its end, or its start, to a tool that cuts long output.
        ("private key",),
        r"-----BEGIN [A-Z ]{0,30}PRIVATE KEY(?: BLOCK)?-----"
        r"(?:(?:(?!-----)[\s\S])*+-----END [A-Z ]{0,30}PRIVATE KEY(?: BLOCK)?-----"
        r"|(?:(?:\s|\\[nr])++(?:\d+[\t→])?[A-Za-z0-9+/=]{16,})*+)",
        "-----BEGIN OPENSSH PRIVATE~ KEY-----\nb3BlbnNzaC1rZXktdjEAAAAABG5vbmU\n"
        "-----END OPENSSH PRIVATE KEY-----",
    ),
    (
        ("private key",),
        r"(?m)^(?:[A-Za-z0-9+/=]{16,80}\r?\n){1,100}+(?:[A-Za-z0-9+/=]{1,15}\r?\n)?"
        r"-----END [A-Z ]{0,30}PRIVATE KEY-----",
        "MIIEvQIBADANBgkqhkiG9w0BAQEFAASC\n-----END RSA PRIVATE~ KEY-----",
    ),
    (
        ("sk-",),
        _START + r"sk-(?:(?:ant|proj|or|svcacct|admin)-[\w-]{12,}|(?=[\w-]{0,60}\d)[\w-]{20,})",
        "sk-~ant-api03-Zx8kQ2mV7pLr4tYw9bNc",
    ),
    (
        ("k_live_", "k_test_", "whsec_"),
        r"(?:[sr]k_(?:live|test)|whsec)_[A-Za-z0-9]{12,}",
        "sk_~live_4eC39HqLyjWDarjtT1zdp7dc",
    ),
    (
        ("ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"),
        _START + r"(?:gh[pousr]_[A-Za-z0-9]{20,}|github_pat_\w{20,})",
        "ghp_~16C7e42F292c6912E7710c838347Ae178B4a",
    ),
    (("glpat-",), r"glpat-[\w.-]{19,}\w", "glpat-~Xy7Kq2Lm9Pw4Rt6Vb8Nc"),
    (("akia", "asia"), _START + r"A[KS]IA[A-Z0-9]{16}\b", "AKIA~Q3EGRZ7XK4TW2M6P"),
    (
        ("aiza", "ya29.", "gocspx-"),
        r"(?:AIza|ya29\.|GOCSPX-)[\w-]{24,}",
        "AIza~SyD4kQ9xW2mLp7Rt5Vb8Nc3Hj6Fg1Zs0EaU",
    ),
    (("xox", "xapp-"), r"(?:xox[a-z]|xapp)-[A-Za-z0-9-]{10,}", "xoxb-~2048-4096-Zx8kQ2mV7pLr4tYw"),
    (
        ("hooks.slack", "/webhooks/"),
        r"(?:hooks\.slack\.com/services|discord(?:app)?\.com/api/webhooks)/(?P<secret>[\w/-]{20,})",
        "https://hooks.slack.com/services/~T0001/B0002/Zx8kQ2mV7pLr4tYw9bNc",
    ),
    (
        ("hf_", "npm_", "gsk_", "xai-", "pplx-", "r8_", "dop_v1_", "shpat_", "lin_api_"),
        _START + r"(?:hf_|npm_|gsk_|xai-|pplx-|r8_|dop_v1_|shpat_|lin_api_)[A-Za-z0-9]{30,}",
        "hf_~Zx8kQ2mV7pLr4tYw9bNc3Hj6Fg1Zs0EaUq",
    ),
    (("pypi-ag",), r"pypi-Ag[\w-]{30,}", "pypi-~AgEIcHlwaS5vcmcCJDk4ZTQ1YjEyLTM0NTYtNzg5"),
    (
        ("sg.",),
        _START + r"SG\.[\w-]{16,40}\.[\w-]{16,}",
        "SG.~Zx8kQ2mV7pLr4tYw9bNc3H.j6Fg1Zs0EaUqZx8kQ2mV7pLr4tYw9bNc",
    ),
    (
        ("eyj",),
        r"(?:(?<![\w-])|(?<=\\[nrt]))eyJ[\w-]{8,}+\.[\w-]{8,}+(?:\.[\w-]*+)*+",
        "eyJ~hbGciOiJIUzI1NiJ9.eyJzdWIiOiI0MiJ9.dBjftJeZ4CVPmB92K27uhbUJU1p1r",
    ),
    (
        ("://",),
        r"://[^\s/:]{0,200}+:(?P<secret>(?![$<{]|\d+/|\[redacted]@)[^\s\"'`]{1,300})@(?=[\w\[%/])",
        "postgresql://app:~s3cr@t@db.internal/shop",
    ),
    (
        ("://",),
        r"://(?P<secret>[\w-]{24,300})@",
        "https://~9f8e7d6c5b4a39281706f5e4d3c2b1a0@errors.example/7",
    ),
    (
        ("bearer ",),
        r"(?i)bearer (?P<secret>(?=[\w.~+/-]{0,60}\d)[\w.~+/-]{12,}=*)",
        "Bearer ~Zx8kQ2mV7pLr4tYw",
    ),
    (
        ("authorization",),
        r"(?i)authorization[\"']?: ?[\"']?(?:basic|token|bearer) (?P<secret>[\w.~+/-]{8,}=*)",
        "Authorization: Basic ~YWRtaW46aHVudGVy",
    ),
    (
        ("curl ",),
        r" (?:-u|--user)[ =]?[\"']?[\w.@-]{1,100}:(?P<secret>(?![$<])[^\s\"']+)",
        "curl -u admin:~hunter2 https://example.org",
    ),
    (
        ("mysql",),
        r"mysql\w{0,8} [^\n|;&]{0,200}?(?<= )-p[\"']?(?P<secret>(?![$<])[^\s\"']{3,})",
        "mysql -u root -p~hunter2 shop",
    ),
    (
        ("--pass", "--token", "--secret", "--api-key"),
        r"--(?:pass(?:word|phrase)|token|secret|api-key) [\"']?"
        r"(?P<secret>(?![$<-])(?=[^\s\"']{0,60}\d)[^\s\"']{6,})",
        "login --password ~hunter2",
    ),
    (
        ("password",),
        r"(?i)password is [\"'`]?(?P<secret>(?=[^\s\"'`]{0,60}\d)[^\s\"'`]{5,}\w)",
        "the password is ~hunter2",
    ),
    (
        ("password", "identified by"),
        r"(?i)(?:\b(?:user|role|with|login|encrypted) (?:\S{1,80} )?password|identified by) '"
        r"(?P<secret>(?![$<{%]|\[redacted])[^'\n]{1,200})'",
        "CREATE USER app WITH PASSWORD '~hunter2'",
    ),
    (
        ("password",),
        r"(?i)<\w{0,20}password>(?P<secret>(?![$\[{])[^<\n]{1,200}+)</",
        "<password>~hunter2</password>",
    ),
    (
        ("password",),
        r"machine \S{1,200}+\s++login \S{1,200}+\s++password (?P<secret>(?![$<])\S++)",
        "machine example.org login jo password ~hunter2",
    ),
    (
        ("-p ", "sshpass -p", "redis-cli"),
        r"(?:sshpass -p ?|(?:docker|podman|az|oc|registry) login [^\n|;&]{0,200}?(?<= )-p "
        r"|redis-cli [^\n|;&]{0,200}?(?<= )-a )[\"']?(?P<secret>(?![$<])[^\s\"']{3,})",
        "docker login -u jo -p ~hunter2 registry.example",
    ),
    (
        # A name and its value with no sign between them: two arguments, or Kubernetes' two lines.
        ("_password", "_secret", "_token", "api_key", "access_key"),
        r"_(?:PASSWORD|SECRET(?:_KEY)?|TOKEN|(?<=API_)KEY|ACCESS_KEY|secret_access_key)"
        r"(?:[\"']?\r?\n *+value: [\"']?|[\"'], ?[\"'](?=[^\s\"']{0,60}\d)(?![A-Z\d_]++[\"'])"
        r"| [\"']?(?=[\w+/-]{0,60}\d)(?=\w[\w+/-]{15}))(?P<secret>(?![$<{])[^\s\"']{4,})",
        "define('DB_PASSWORD', '~hunter2');",
    ),
    (
        (":aa",),
        r"(?<=\d{8}):(?P<secret>AA[\w-]{30,})",
        "https://api.telegram.org/bot204840968:~AAZx8kQ2mV7pLr4tYw9bNc3Hj6Fg1Zs0EaU/getMe",
    ),
    (
        ("age-secret-key-", "client-key-data"),
        r"(?:AGE-SECRET-KEY-|client-key-data: )(?P<secret>[\w+/]{30,}=*)",
        "AGE-SECRET-KEY-~1ZX8KQ2MV7PLR4TYW9BNC3HJ6FG1ZS0EAUQ",
    ),
)

_CLUES = tuple(dict.fromkeys(clue for clues, _, _ in SHAPES for clue in clues))
_MARKED_CLUES = {mark: tuple(clue for clue in _CLUES if mark in clue) for mark in "_-"}
_UNMARKED_CLUES = tuple(clue for clue in _CLUES if "_" not in clue and "-" not in clue)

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
_ASSIGNMENT = (
    rf"(?i)(?P<name>{_NAME})(?:\\?[\"']\]?)?(?P<sign>[ \t]{{0,3}}(?::=|=>|[:=])[ \t]{{0,3}})"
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
                text = re.sub(pattern, _redact, text)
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
    seen = {clue for clue in _UNMARKED_CLUES if clue in lower}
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
    if secret:
        return _without(match, "bare")
    # The value may itself hold an assignment, as the rest of a URL's query does.
    head = match[0].removesuffix(value)
    return head + re.sub(
        rf"(?i)([?&;,(]\w{{0,30}}{_NAME}=)[\w%.~+/-]{{8,}}", rf"\1{REDACTED}", value
    )


def _is_secret(value: str, even_if_short: bool) -> bool:
    if re.fullmatch(_STAND_IN, value[:200]):
        return False
    return even_if_short or (len(value) >= 8 and " " not in value and not value.isdigit())


def _holds_secret(name: str, value: object) -> bool:
    if not isinstance(value, str) or not any(map(name.lower().__contains__, _NAME_CLUES)):
        return False
    if re.fullmatch(_CURSOR, name) and not name.isupper():
        return False
    named = re.search(rf"(?i){_NAME}$", name[-60:])
    return bool(named and value and _is_secret(value, bool(named["password"])))
