"""What Claude Code and Gemini CLI say of a command, read alike in a transcript and in a hook.

The tool hook uses this, so it imports nothing heavy.
"""

from __future__ import annotations

import re

from hardwon.capture import saved_outputs

_EXIT_CODE = r"(?:Error: )?Exit code (-?\d{1,9})\n?"
_NOTHING = ("(Bash completed with no output)", "(No content)")
_BACKGROUND = r"Command [^\n]{0,80}?background[^\n]{0,20}?\bID: ([\w-]++)"
_AROUND_A_PREVIEW = r"\A<persisted-output>\n.*+\n++Preview .*+\n|(?:\.\.\.\n)?</persisted-output>\Z"
_TRUNCATED = r"\.\.\. \[\d++ (?:lines|characters) truncated\] \.\.\.(?:\nShell cwd was .*+)?\s*+\Z"
_GEMINI_TRAILER = (
    r"Exit Code: (?:(-?\d{1,9})|\(none\))|Signal: (.*)|Error: \(none\)"
    r"|Background PIDs: .*|Process Group PGID: .*"
)


class ShellReport:
    """A command's own output and how it ended. The fields are those of `events.Result`."""

    def __init__(self, output: str, exit_code: int | None = None) -> None:
        self.output, self.exit_code = output, exit_code
        self.error: bool | None = None if exit_code is None else exit_code != 0
        self.partial = self.cut = self.interrupted = False
        self.process: str | None = None


def of_claude_error(text: str) -> ShellReport:
    """The answer to a call that Claude Code flags as an error.

    "Exit code 2\\nNo rule to make target" -> "No rule to make target", and the exit code 2
    """
    code = re.match(_EXIT_CODE, text)
    report = ShellReport(text[code.end() :] or text, int(code[1])) if code else ShellReport(text)
    report.error = True
    report.interrupted = report.output.startswith("[Request interrupted")
    return report


def of_claude_success(
    text: str, transcript: str, *, saved_to: str = "", start: str = "", hid_failure: bool = False
) -> ShellReport:
    """The answer to a call that Claude Code does not flag. It may be a preview, or a promise.

    `saved_to`, `start` and `hid_failure` are its `persistedOutputPath`, `stdout` and
    `hiddenRunFailure`.
    """
    report = ShellReport("" if text in _NOTHING else text, 0)
    if text.startswith("Command ") and (task := re.match(_BACKGROUND, text)):
        report = ShellReport("")
        report.partial, report.process = True, task[1]
    elif saved_to or text.startswith("<persisted-output>"):
        named = re.search(r"Full output saved to: (.++)", text[:5_000])
        whole = saved_outputs.of_claude_code(saved_to or (named[1] if named else ""), transcript)
        preview = re.sub(_AROUND_A_PREVIEW, "", text)
        report.output, report.cut = whole or start or preview, not whole
    elif "truncated]" in text[-600:]:
        report.cut = re.search(_TRUNCATED, text[-600:]) is not None
    if hid_failure:  # it has read all of the output, and the exit code is another program's
        report.exit_code, report.error = None, True
    return report


def of_gemini(text: str, transcript: str, session: str) -> ShellReport:
    """Gemini CLI calls every command a success. Only this text tells how it ended.

    "Output: no such table\\nExit Code: 1\\nProcess Group PGID: 7" -> "no such table", and 1
    """
    text = without_envelope(text)
    if text.startswith("Output too large."):  # its start and its end follow
        notice, _, shown = text.partition("\n")
        whole = saved_outputs.of_gemini(notice.partition(" see: ")[2], transcript, session)
        text = without_envelope(whole or shown)
    if not text.startswith(("Command: ", "Output: ")):
        report = ShellReport(text)
        report.partial = text.startswith(("Command moved to back", "Command is running in back"))
        report.cut = text.startswith("<tool_output_masked>")
        report.interrupted = text.startswith("Command was cancelled by user")
        report.error = text.startswith("Command was automatically cancelled") or None
        return report
    lines = ("\n" + text).partition("\nOutput: ")[2].split("\n")
    code, is_killed = None, False
    while len(lines) > 1 and (trailer := re.fullmatch(_GEMINI_TRAILER, lines[-1])):
        lines.pop()
        code = trailer[1] if code is None else code
        is_killed = is_killed or trailer[2] not in (None, "0", "(none)")
    output = "" if lines == ["(empty)"] else "\n".join(lines)
    report = ShellReport(output, int(code) if code else None if is_killed else 0)
    report.error = is_killed or bool(report.exit_code)
    return report


def without_envelope(text: str) -> str:
    text = text.strip().removeprefix("<untrusted_context>")
    return text.removesuffix("</untrusted_context>").strip()
