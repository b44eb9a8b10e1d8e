"""Run the command of `hardwon once`, and tell a failure from an end that proves nothing."""

from __future__ import annotations

import os
import signal
import subprocess
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import IO, TextIO

from hardwon.errors import Uncertain
from hardwon.text.secrets import scrub
from hardwon.toolchains import failures

KEPT_BYTES = 16_000
"""The end of the command's output is its stored result, or its stored error."""
DRAIN_SECONDS = 2
"""A program that the command left in the background may hold its output open for ever."""

_PASSED_ON = [getattr(signal, n) for n in ("SIGHUP", "SIGINT", "SIGTERM") if hasattr(signal, n)]
# How a shell reports a child ended by HUP, INT, KILL or TERM, and how `timeout` reports its own.
_CUT_SHORT = (124, 129, 130, 137, 143)


class Failed(Exception):
    """The command could not start, or said that it failed."""

    def __init__(self, ending: str, exit_code: int, printed: str = "") -> None:
        """The message is the `ending` with its cause on one line, and then all that was printed."""
        printed = scrub(printed).strip()
        cause = failures.cause(printed) or printed.rpartition("\n")[2]
        rest = "" if printed == cause else f"\n{printed}"
        super().__init__(f"{ending}: {cause}{rest}" if printed else ending)
        self.ending = ending
        self.exit_code = exit_code


def run(command: Sequence[str], *, show: bool) -> str:
    """Run a command and return the end of its output, which `show` also passes on as it comes."""
    try:
        child = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
    except OSError as error:
        code = 127 if isinstance(error, FileNotFoundError) else 126
        raise Failed(f"{command[0]} could not be started: {error.strerror}", code) from None
    output, errors = bytearray(), bytearray()
    streams = [
        (child.stdout, output, sys.stdout if show else None),
        (child.stderr, errors, sys.stderr),
    ]
    readers = [threading.Thread(target=_read, args=stream, daemon=True) for stream in streams]
    with _passing_signals_to(child) as received:
        for reader in readers:
            reader.start()
        code = child.wait()
        for reader in readers:
            reader.join(DRAIN_SECONDS / len(readers))
    if code < 0:
        raise Uncertain(f"{command[0]} was ended by signal {-code}")
    if code in _CUT_SHORT or (code and received):
        raise Uncertain(f"{command[0]} was cut short, with status {code}")
    if code:
        raise Failed(f"{command[0]} exited with status {code}", code, _text(errors or output))
    return _text(output)


def _text(kept: bytearray) -> str:
    return bytes(kept).decode("utf-8", "replace").rstrip("\r\n")


def _read(pipe: IO[bytes], kept: bytearray, echo: TextIO | None) -> None:
    with pipe:
        while chunk := os.read(pipe.fileno(), 65_536):
            kept += chunk
            if len(kept) > KEPT_BYTES:
                # Cut between lines if there are any: half a secret would not be recognised.
                cut = len(kept) - KEPT_BYTES
                del kept[: kept.find(b"\n", cut, -1) + 1 or cut]
            if echo:
                with suppress(OSError, ValueError):  # a closed pipe must not stop the action
                    echo.buffer.write(chunk)
                    echo.buffer.flush()


@contextmanager
def _passing_signals_to(child: subprocess.Popen[bytes]) -> Iterator[list[int]]:
    """Outlive the command, so that its ending is recorded."""
    received: list[int] = []

    def pass_on(number: int, frame: object) -> None:
        received.append(number)
        with suppress(OSError, ValueError):
            child.send_signal(number)

    main = threading.current_thread() is threading.main_thread()
    heard = [n for n in _PASSED_ON if main and signal.getsignal(n) != signal.SIG_IGN]
    before = {number: signal.signal(number, pass_on) for number in heard}
    try:
        yield received
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
