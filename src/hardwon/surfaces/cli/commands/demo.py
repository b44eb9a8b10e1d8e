"""demo."""

from __future__ import annotations

import tempfile
from pathlib import Path

import click

from hardwon.learn.replay_sessions import Briefings
from hardwon.memory import Memory
from hardwon.surfaces.cli.app import App, command
from hardwon.surfaces.cli.commands.fixes import replay_text
from hardwon.surfaces.cli.commands.playbook import shown
from hardwon.surfaces.cli.style import bold, dim

HISTORY = Path(__file__).parents[1] / "demo_history"
TASK = "add retry to the push command"
UNRELATED_TASK = "design a logo"


@command("recall")
def demo(app: App) -> None:
    """Show what hardwon does, on example transcripts.

    It uses a throw-away store, and reads nothing of yours.

    \b
    Examples:
      hardwon demo
    """
    with (
        tempfile.TemporaryDirectory() as folder,
        Memory(Path(folder, "demo.db"), project="parcel", semantic=False) as memory,
    ):
        memory.ingest(HISTORY)
        runs = memory.list(kind="run")
        playbook = memory.playbook()
        briefing = memory.recall(TASK)
        silence = memory.recall(UNRELATED_TASK)
        replay = memory.replay()
    sessions = len({run.session for run in runs})
    scenes = [
        _scene(
            "ingest", f"{len(runs)} runs from {sessions} example sessions of Claude Code and Codex"
        ),
        _scene("playbook", f"{shown(playbook)}\n\n{dim('Every session starts with these lines.')}"),
        _scene(f'recall "{TASK}"', str(briefing)),
        # So few tasks give no figures on briefings that are worth showing.
        _scene("replay", replay_text(replay.replace(briefings=Briefings()))),
        _scene(f'recall "{UNRELATED_TASK}"', str(silence) or dim("(nothing: no run is related)")),
        f"Now try your own history: {bold('hardwon ingest')}, then {bold('hardwon install')}.",
    ]
    answer = {"runs": len(runs), "playbook": playbook, "briefing": briefing, "replay": replay}
    app.answer(answer, "\n\n".join(scenes))


def _scene(arguments: str, output: str) -> str:
    return f"{click.style(f'$ hardwon {arguments}', fg='cyan', bold=True)}\n{output}"
