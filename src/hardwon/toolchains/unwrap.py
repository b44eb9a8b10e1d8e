"""Undo the ways in which tools lay an error out, so that one line says what went wrong."""

from __future__ import annotations

import re

# Words to look for first, a pattern, and what takes its place.
Rule = tuple[str, str, str]

# What a program puts before each line of another one, or round its own.
_LABELS: tuple[Rule, ...] = (
    ("Z ", r"(?m)^[^\t\n]++\t[^\t\n]++\t\ufeff?[\d-]{10}T[\d:.]++Z ", ""),  # GitHub Actions
    (" | ", r"(?m)^[a-z][\w.-]*+(?<=[-_]\d) ++\| ", ""),  # Docker Compose
    ("did not complete successfully", r"(?m)^(?:#\d++ (?:\d++\.\d++ )?|\d++\.\d++ )", ""),
    ("run failed: command", r"(?m)^[@\w/.-]++(?::[\w-]++)++: ", ""),  # Turborepo
    ("Exception Group", r"(?m)^  ++[|+] (?:Exception Group )?", ""),
    ("╭─ Error", r"╭─ Error ─++╮\n│ ", "Error: "),
    ("│", r"(?m)^│ | │$", ""),
    ("= note: ", r"= note: (?=\S{0,80}?ld: )", ""),  # the linker, as rustc quotes it
)
# Where a message goes on in a later line, without which all errors of its kind would look alike.
_CONTINUED: tuple[Rule, ...] = (
    (
        "panicked at",
        r"(?m)^(thread '[^'\n]*+') (?:\(\d++\) )?panicked at \S++\n",
        "\\1\npanicked: ",
    ),
    ("CMake Error", r"(?m)^(CMake Error at .{1,200}:)\n ++", r"\1 "),
    (
        "cannot find symbol",
        r"cannot find symbol(?:\n.*+){0,2}?\n(?:\[ERROR\])? ++symbol: ++",
        "cannot find symbol: ",
    ),
    # Gradle nests its reasons, and the innermost is the cause.
    ("* What went wrong:", r"\* What went wrong:\n(?:.++\n(?= *+> )){0,20}+ *+(?:> )?", "error: "),
    ("\nCaused by:\n", r"\n\nCaused by:\n ++(?:0: )?", ": "),
    ("Error:\n ", r"(?<=[a-z]Error:)\n ++", " "),
    (
        "validation error",
        r"(validation errors? for \S++)\n(?:E ++)?(\S++)\nE? ++([^\[\n]*+).*+",
        r"\1: \2: \3",
    ),
    ("current channels:", r"(?<=current channels:)\n\n  - ", " "),
    ("╰─▶", r"× (No solution found[^\n]{0,200}+)\n *+╰─▶ ", r"error: \1 "),
)


def unwrap(text: str) -> str:
    """`text` without the labels and boxes round its lines, and with each message on one line."""
    text = text.replace("\r\n", "\n")
    for words, pattern, replacement in _LABELS + _CONTINUED:
        if words in text:
            text = re.sub(pattern, replacement, text)
    return text
