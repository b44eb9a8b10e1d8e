import json
import os
import stat
import sys
import tomllib
from pathlib import Path

import needs
import pytest

from hardwon.store.location import data_folder
from hardwon.surfaces.installer import launch, settings_file, wiring
from hardwon.surfaces.installer.diagnosis import diagnose
from hardwon.text import jsonc
from hardwon.upkeep.doctor import Finding

THEIRS = {"type": "command", "command": "notify-send 'hardwon hook done'"}
SETTINGS = {
    ".claude/settings.json": json.dumps(
        {"model": "opus", "hooks": {"Stop": [{"hooks": [THEIRS]}]}}, indent=2
    ),
    ".claude.json": '{"numStartups": 3, "mcpServers": {"db": {"env": {"KEY": "their-key"}}}}',
    ".codex/config.toml": '# mine\nmodel = "x"  # fast\n\n[mcp_servers.db]\ncommand = "db"\n',
    ".gemini/settings.json": '\ufeff{\r\n\t// dark is best\r\n\t"theme": "Đ" /* ✓ */\r\n}\r\n',
    ".cursor/hooks.json": '{"version": 1, "hooks": {"postToolUse": [{"command": "./audit.sh"}]}}',
}


@pytest.fixture(autouse=True)
def _machine(monkeypatch, tmp_path):
    """No host is on the PATH, and the MCP extra is there."""
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    monkeypatch.setattr(wiring, "has_mcp", lambda: True)


@pytest.fixture
def settled(home):
    for name, text in SETTINGS.items():
        write(home / name, text)
    return snapshot(home)


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())
    return path


def read(path):
    text = path.read_text("utf-8-sig")
    return tomllib.loads(text) if path.suffix == ".toml" else jsonc.Document(text).get([])


def snapshot(home, *, backups=True):
    return {
        path.relative_to(home).as_posix(): path.read_bytes()
        for top in (".claude", ".codex", ".gemini", ".cursor")
        for path in [*home.glob(f"{top}.*"), *home.glob(f"{top}/*")]
        if backups or not path.name.endswith(settings_file.BACKUP_SUFFIX)
    }


def commands(path, event):
    entries = read(path)["hooks"][event]
    return [handler["command"] for entry in entries for handler in entry.get("hooks", [entry])]


def test_every_host_that_is_found_is_wired(cli, home, settled):
    output = cli("install").output
    program = launch.program()
    for name, host, event in [
        (".claude/settings.json", "claude-code", "PostToolUseFailure"),
        (".codex/hooks.json", "codex", "UserPromptSubmit"),
        (".gemini/settings.json", "gemini", "BeforeAgent"),
        (".cursor/hooks.json", "cursor", "postToolUse"),
    ]:
        assert launch.split(commands(home / name, event)[-1]) == [*program, "hook", host]
    for name in (".claude.json", ".codex/config.toml", ".gemini/settings.json", ".cursor/mcp.json"):
        settings = read(home / name)
        server = (settings.get("mcpServers") or settings["mcp_servers"])["hardwon"]
        assert [server["command"], *server["args"]] == [*program, "mcp"]
    assert "/hooks" in output
    assert "hardwon ingest" in output


def test_a_host_that_is_absent_is_left_out_unless_named(cli, home):
    assert "no coding agent was found" in cli("install", exit_code=1).output
    (home / ".gemini").mkdir()
    assert {change["host"] for change in cli.json("install")} == {"gemini"}
    assert {change["host"] for change in cli.json("install", "cursor")} == {"cursor"}
    assert read(home / ".cursor/hooks.json")["version"] == 1


def test_the_users_settings_stay_and_are_backed_up(cli, home, settled):
    cli("install")
    assert commands(home / ".claude/settings.json", "Stop")[0] == THEIRS["command"]
    assert (home / ".codex/config.toml").read_text().startswith(SETTINGS[".codex/config.toml"])
    gemini = (home / ".gemini/settings.json").read_bytes().decode()
    assert gemini.startswith('\ufeff{\r\n\t// dark is best\r\n\t"theme": "Đ", /* ✓ */\r\n')
    assert gemini.count("\n") == gemini.count("\r\n")
    for name, before in settled.items():
        assert (home / (name + settings_file.BACKUP_SUFFIX)).read_bytes() == before


def test_twice_changes_nothing(cli, home, settled):
    cli("install")
    once = snapshot(home)
    assert {change["status"] for change in cli.json("install")} == {"unchanged"}
    assert snapshot(home) == once


def test_uninstall_gives_back_every_byte(cli, home, settled):
    cli("install")
    cli("uninstall")
    assert snapshot(home, backups=False) == settled
    assert cli.json("uninstall") == []


def test_a_dry_run_shows_the_changes_and_makes_none(cli, home, settled):
    output = cli("install", "--dry-run").output
    assert "would change ~/.codex/config.toml" in output
    assert "+ mcp_servers.hardwon.command" in output
    assert "their-key" not in output
    assert snapshot(home) == settled
    assert not os.path.exists(data_folder())
    cli("install")
    installed = snapshot(home)
    assert "- mcp_servers.hardwon.command" in cli("uninstall", "--dry-run").output
    assert snapshot(home) == installed


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (".gemini/settings.json", '{"theme": '),
        (".gemini/settings.json", "[1]"),
        (".gemini/settings.json", '{"hooks": [1]}'),
        (".gemini/settings.json", '{"hooks": {"AfterAgent": "x"}}'),
        (".gemini/settings.json", '{"mcpServers": 3}'),
        (".gemini/settings.json", "[" * 100_000),
        (".codex/config.toml", "model = "),
        (".codex/config.toml", 'mcp_servers = "x"'),
    ],
    ids=range(8),
)
def test_a_file_that_does_not_parse_is_left_alone(cli, home, settled, name, text):
    write(home / name, text)
    output = cli("install", exit_code=1).output
    assert f"left alone ~/{name}, as it does not parse" in output
    assert (home / name).read_text() == text
    assert commands(home / ".claude/settings.json", "SessionStart")


@pytest.mark.parametrize(
    "text",
    [
        "",
        'model = "x"',
        'model = "x"\r\n[tui]\r\ntheme = "y"\r\n',
        'mcp_servers = { db = { command = "db" } }\n',
        'mcp_servers.db.command = "db"\nmodel = "x"\n',
        '[mcp_servers.a]\ncommand = "a"\n\n# look\n[tui]\nx = 1\n\n[mcp_servers.b]\nurl = "b"\n',
        '[mcp_servers.a]\ncommand = "a"\n\n# the look\n[tui]\nx = 1\n',
    ],
)
def test_toml_in_any_style_keeps_its_meaning_and_comments(cli, home, text):
    config = write(home / ".codex/config.toml", text)
    cli("install", "codex")
    after = read(config)
    assert after["mcp_servers"].pop("hardwon")["args"][-1] == "mcp"
    assert after == {"mcp_servers": {}} | tomllib.loads(text)
    cli("uninstall")
    assert config.read_text().split() == text.split()


def test_what_the_user_adds_after_our_table_survives_uninstall(cli, home):
    cli("install", "codex")
    config = home / ".codex/config.toml"
    write(config, config.read_text() + "\n# the look\n[tui]\nx = 1\n")
    cli("uninstall")
    assert config.read_text().strip() == "# the look\n[tui]\nx = 1"


@needs.posix("POSIX modes")
def test_a_link_stays_a_link_and_a_mode_is_kept(cli, home):
    real = write(home / "dotfiles/gemini.json", "{}")
    real.chmod(0o640)
    link = home / ".gemini/settings.json"
    link.parent.mkdir()
    link.symlink_to(real)
    cli("install")
    assert link.is_symlink()
    assert "hooks" in read(real)
    assert os.listdir(real.parent) == [real.name]
    for path in (real, link.with_name(link.name + settings_file.BACKUP_SUFFIX)):
        assert stat.S_IMODE(path.stat().st_mode) == 0o640


def test_a_read_only_file_is_left_alone(cli, home):
    path = write(home / ".gemini/settings.json", "{}")
    path.chmod(0o444)
    assert "read-only" in cli("install", exit_code=1).output
    assert path.read_text() == "{}"


def test_a_write_that_fails_leaves_the_file_whole(cli, home, settled, monkeypatch):
    def full(descriptor):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    assert "no space left" in cli("install", exit_code=1).output
    assert snapshot(home) == settled


def test_a_file_that_changed_meanwhile_is_not_overwritten(home):
    path = write(home / "settings.json", "{}")
    file = settings_file.SettingsFile(path)
    file.document.set(["a"], 1)
    write(path, '{"theirs": 1}')
    with pytest.raises(settings_file.Conflict):
        file.save()
    assert read(path) == {"theirs": 1}


def test_an_older_installation_is_replaced_where_it_stands(cli, home):
    old = {"type": "command", "command": "/old/bin/python -m hardwon hook codex"}
    events = {
        "Stop": [{"hooks": [old]}, {"hooks": [THEIRS]}, {"hooks": [old]}],
        "SessionStart": [{"hooks": [old, THEIRS]}],
        "PreToolUse": [{"hooks": [old]}],
    }
    path = write(home / ".codex/hooks.json", json.dumps({"hooks": events}))
    cli("install")
    ours = launch.join([*launch.program(), "hook", "codex"])
    assert commands(path, "Stop") == [ours, THEIRS["command"]]
    assert commands(path, "SessionStart") == [THEIRS["command"], ours]
    cli("uninstall")
    assert read(path)["hooks"] == {name: [{"hooks": [THEIRS]}] for name in ("Stop", "SessionStart")}


def test_another_server_of_our_name_is_not_touched(cli, home):
    text = '{"mcpServers": {"hardwon": {"command": "docker", "args": ["run"]}}}'
    path = write(home / ".cursor/mcp.json", text)
    assert "runs another command" in cli("install", exit_code=1).output
    cli("uninstall")
    assert path.read_text() == text


def test_the_server_is_registered_only_if_it_can_run(cli, home, monkeypatch):
    monkeypatch.setattr(wiring, "has_mcp", lambda: False)
    assert "'mcp' extra" in cli("install", "gemini", "--mcp", exit_code=1).output
    assert "'mcp' extra" in cli("install", "gemini").output
    assert list(read(home / ".gemini/settings.json")) == ["hooks"]


def test_a_server_that_can_no_longer_run_is_taken_out(cli, home, monkeypatch):
    cli("install", "gemini")
    monkeypatch.setattr(wiring, "has_mcp", lambda: False)
    assert "'mcp' extra" in diagnose()[0].detail
    cli("install")
    assert diagnose()[0].status == "ok"


@pytest.mark.parametrize("by_variable", [False, True])
def test_a_chosen_store_is_carried_into_hooks_and_server(cli, home, monkeypatch, by_variable):
    if by_variable:
        monkeypatch.setenv("HARDWON_STORE", "my $tore.db")
    cli("install", "codex", *([] if by_variable else ["--store", "my $tore.db"]))
    options = ["--store", (home / "work" / "my $tore.db").as_posix()]
    assert launch.split(commands(home / ".codex/hooks.json", "Stop")[0])[-2:] == options
    assert read(home / ".codex/config.toml")["mcp_servers"]["hardwon"]["args"][-2:] == options


@pytest.mark.parametrize(
    "url",
    [
        "postgresql://me:hunter2@db.invalid/memory",
        "postgresql://me:a/hunter2@db.invalid/memory",
        "postgresql://me:a#hunter2@db.invalid/memory",
        "postgresql://me@db.invalid/memory?sslpassword=hunter2",
    ],
)
def test_a_password_is_never_written_into_settings(cli, monkeypatch, url):
    refusal = cli("install", "codex", "--dry-run", "--store", url, exit_code=1).output
    assert ".pgpass" in refusal
    monkeypatch.setenv("HARDWON_STORE", url)
    assert "hunter2" not in refusal + cli("install", "codex", "--dry-run").output


def test_installing_again_hands_the_server_the_variables_that_it_lacks(cli, home):
    entry = {"command": "hardwon", "args": ["mcp"], "env": {"PGPASSWORD": "$MINE"}}
    gemini = write(home / ".gemini/settings.json", json.dumps({"mcpServers": {"hardwon": entry}}))
    table = '[mcp_servers.hardwon]\ncommand = "hardwon"\nargs = ["mcp"]\nenv_vars = ["MINE"]\n'
    codex = write(home / ".codex/config.toml", table)
    cli("install")
    variables = read(gemini)["mcpServers"]["hardwon"]["env"]
    assert variables == {"HARDWON_STORE": "$HARDWON_STORE", "PGPASSWORD": "$MINE"}
    assert {"MINE", "PGPASSWORD"} <= set(read(codex)["mcp_servers"]["hardwon"]["env_vars"])


def test_a_bad_store_stops_the_install(cli, home):
    write(home / "bad.db", "not a database, though long enough to be taken for one" * 9)
    cli("install", "codex", "--store", home / "bad.db", exit_code=1)
    assert not (home / ".codex").exists()


def test_project_scope_writes_in_the_repository(cli, home, monkeypatch):
    root = home / "work"
    (root / ".git").mkdir()
    (root / "src").mkdir()
    monkeypatch.chdir(root / "src")
    cli("install", "claude-code", "codex", "gemini", "cursor", "--scope", "project")
    assert set(snapshot(root)) == {
        ".claude/settings.local.json",
        ".codex/hooks.json",
        ".codex/config.toml",
        ".gemini/settings.json",
        ".cursor/hooks.json",
        ".cursor/mcp.json",
    }
    assert "hardwon" in read(home / ".claude.json")["projects"][root.as_posix()]["mcpServers"]
    assert cli.json("uninstall") == []
    cli("uninstall", "--scope", "project")
    assert snapshot(root) == snapshot(home) == {}


def test_the_hosts_own_variables_are_followed(cli, home, monkeypatch):
    for name in ("CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME"):
        monkeypatch.setenv(name, str(home / name))
    written = {change["file"] for change in cli.json("install", "claude-code", "codex", "gemini")}
    assert {Path(file).relative_to(home).as_posix() for file in written} == {
        "CLAUDE_CONFIG_DIR/settings.json",
        "CLAUDE_CONFIG_DIR/.claude.json",
        "CODEX_HOME/hooks.json",
        "CODEX_HOME/config.toml",
        "GEMINI_CLI_HOME/.gemini/settings.json",
    }


def test_without_its_script_hardwon_is_started_as_a_module(cli, home, monkeypatch):
    monkeypatch.setattr(launch.sysconfig, "get_path", lambda name: str(home))
    cli("install", "gemini")
    words = launch.split(commands(home / ".gemini/settings.json", "AfterAgent")[0])
    assert words == [Path(sys.executable).as_posix(), "-P", "-m", "hardwon", "hook", "gemini"]
    cli("uninstall")
    assert snapshot(home) == {}


def problems():
    return [f"{found.detail}. {found.remedy}" for found in diagnose() if found.status != "ok"]


def test_diagnosis_of_a_host_that_is_not_connected(cli, home):
    assert diagnose() == []
    (home / ".gemini").mkdir()
    assert problems() == ["not connected. Run `hardwon install gemini`."]
    assert cli.json("doctor")[-1]["status"] == "warning"
    cli("install")
    assert diagnose() == [Finding(name="Gemini CLI", detail="hooks and MCP server, for this user")]
    assert "another store" in diagnose("other.db")[0].detail


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda text: text.replace('"AfterTool"', '"BeforeTool"'), "no hook on AfterTool"),
        (lambda text: text.replace(launch.program()[0], "/gone/hardwon"), "/gone/hardwon"),
        (lambda text: text[:-3], "does not parse"),
        (lambda text: '{"hooksConfig": {"enabled": false},' + text[1:], "hooksConfig.enabled"),
    ],
)
def test_diagnosis_names_what_is_wrong(cli, home, spoil, words):
    cli("install", "gemini")
    path = home / ".gemini/settings.json"
    write(path, spoil(path.read_text()))
    (problem,) = problems()
    assert words in problem
    cli("doctor", exit_code=1)


def test_diagnosis_asks_for_trust_in_codex(cli, home):
    cli("install", "codex")
    events = ("session_start", "subagent_start", "user_prompt_submit", "post_tool_use")
    for event in (*events, "stop", "session_end"):
        assert "/hooks" in problems()[0]
        with (home / ".codex/config.toml").open("a") as config:
            key = f"{home.as_posix()}/.codex/hooks.json:{event}:0:0"
            config.write(f'[hooks.state."{key}"]\ntrusted_hash = "sha256:0"\n')
    assert problems() == []
