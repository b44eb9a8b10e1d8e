"""Sessions of a made-up project, one a day."""

from itertools import count

import pytest
from transcripts import Claude


class History:
    def __init__(self, memory, folder):
        self.memory, self.folder = memory, folder
        self._days = count(1)

    def session(self, task=None, **fields):
        day = next(self._days)
        session = Claude(f"s{day}", **fields).wait(days=day)
        return session.ask(task or f"Look into ticket {day}")

    def add(self, *sessions, into=None):
        (into or self.memory).ingest(*(one.say("Done.").save(self.folder) for one in sessions))

    def run(self, *steps, times=1):
        """Sessions of commands. A step is a command that passes, or a failed one and its output."""
        sessions = [self.session() for _ in range(times)]
        for session in sessions:
            for step in steps:
                session.run(step, "ok") if isinstance(step, str) else session.run(*step, code=1)
        self.add(*sessions)

    def say(self, *followups):
        """One session for each of these words, typed after some work was done."""
        sessions = [self.session().edit("app.py").say("Edited.").ask(text) for text in followups]
        self.add(*sessions)

    def lines(self, kind):
        return [line.text for line in self.memory.playbook() if line.kind == kind]


@pytest.fixture
def history(file_memory, tmp_path):
    return History(file_memory, tmp_path / "logs")


@pytest.fixture
def stored_history(memory, tmp_path):
    """The same on each database."""
    return History(memory, tmp_path / "logs")
