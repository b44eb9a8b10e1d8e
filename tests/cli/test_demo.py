def test_the_demo_leads_with_the_playbook_briefs_replays_and_leaves_nothing(cli, home):
    text = cli("demo").stdout
    playbook, _, rest = text.partition("$ hardwon recall")
    briefing, _, replay = rest.partition("$ hardwon replay")
    assert "uv run mypy" in playbook and "changelog entry" in playbook
    assert "Traps" in playbook
    assert "# Past relevant runs" in briefing and "uploaded twice" in briefing
    assert "uv run" in replay and "no run is related" in replay
    assert list(home.rglob("*")) == [home / "work"]
    assert cli.json("demo")["replay"]["matched"] == 2
