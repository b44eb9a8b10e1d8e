"""Tell whether a step passed or failed, or that nothing shows which."""

from __future__ import annotations

from hardwon.toolchains import failures

PASSED, FAILED, UNKNOWN = "passed", "failed", "unknown"


def judge(action: str, output: str, exit_code: int | None) -> str:
    if failures.has_failed(action, output, exit_code):
        return FAILED
    is_idle = failures.is_undecided(action, output) or failures.only_lists_tests(action)
    return UNKNOWN if is_idle else PASSED
