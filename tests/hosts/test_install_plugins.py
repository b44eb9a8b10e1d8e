"""Hosts that load JavaScript get a plugin in place of hooks."""

import json
import shutil
import subprocess

import needs
import pytest

from hardwon import hosts
from hardwon.surfaces.installer import launch, plugin_files, wiring
from hardwon.surfaces.installer.diagnosis import diagnose
from hardwon.text import jsonc

PLUGINS = {
    "openclaw": ".openclaw/hardwon-plugin/index.js",
    "opencode": ".config/opencode/plugins/hardwon.js",
    "pi": ".pi/agent/extensions/hardwon.js",
}
SETTINGS = {
    ".openclaw/openclaw.json": """\
// It's mine
{
  plugins: {
    allow: ['memory-core',],
    slots: { memory: "memory-core" },
  },
}
""",
    ".config/opencode/opencode.jsonc": '{\n  "model": "a/b", // fast\n}\n',
    ".pi/agent/mcp.json": '{"mcpServers": {"db": {"command": "db"}}}',
}
NODE = shutil.which("node")


@pytest.fixture(autouse=True)
def _machine(monkeypatch, tmp_path, home):
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    monkeypatch.setattr(wiring, "has_mcp", lambda: True)
    for name, text in SETTINGS.items():
        (home / name).parent.mkdir(parents=True)
        (home / name).write_text(text)


def files_of_hosts(home):
    tops = (home / top for top in (".openclaw", ".config", ".pi"))
    paths = (path for top in tops for path in top.rglob("*") if "backup" not in path.name)
    return {
        path.relative_to(home).as_posix(): path.read_text("utf-8")
        for path in paths
        if path.is_file()
    }


def read(path):
    return jsonc.Document(path.read_text(), json5=True).get([])


def test_install_twice_and_uninstall(cli, home):
    assert "+ runs: " in cli("install", "--dry-run").output
    assert files_of_hosts(home) == SETTINGS
    cli("install", "--project", 'a "shop" $&')
    for name, path in PLUGINS.items():
        command = [*launch.program(), "hook", name, "--project", 'a "shop" $&']
        assert plugin_files.command(home / path) == command
    assert [found.detail for found in diagnose()] == ["plugin and MCP server, for this user"] * 3
    again = cli.json("install", "--project", 'a "shop" $&')
    assert {change["status"] for change in again} == {"unchanged"}
    cli("uninstall")
    assert files_of_hosts(home) == SETTINGS
    assert cli.json("uninstall") == []


def test_openclaw_keeps_its_memory_and_its_list_of_allowed_plugins(cli, home):
    settings = home / ".openclaw/openclaw.json"
    cli("install", "openclaw")
    plugins = read(settings)["plugins"]
    assert plugins["slots"] == {"memory": "memory-core"}
    assert plugins["allow"] == ["memory-core", "hardwon"]

    settings.write_text('{plugins: {allow: ["hardwon"]}}')
    cli("uninstall", "openclaw")
    assert read(settings)["plugins"]["allow"] == ["hardwon"]  # without it, all would be allowed
    settings.write_text("{}")
    cli("install", "openclaw")
    assert "allow" not in read(settings)["plugins"]


def test_a_plugin_stays_while_settings_that_cannot_be_edited_name_it(cli, home):
    cli("install", "openclaw")
    (home / ".openclaw/openclaw.json").chmod(0o444)
    assert "read-only" in cli("uninstall", "openclaw", exit_code=1).output
    assert (home / PLUGINS["openclaw"]).exists()


def test_a_file_of_that_name_which_is_not_ours_is_left_alone(cli, home):
    theirs = home / PLUGINS["pi"]
    theirs.parent.mkdir()
    theirs.write_text("export default () => {};")
    assert "hardwon did not write it" in cli("install", "pi", exit_code=1).output
    cli("uninstall", "pi")
    assert theirs.read_text() == "export default () => {};"


def test_openclaw_has_no_project_scope(cli, home):
    assert "--scope" in cli("install", "openclaw", "--scope", "project", exit_code=1).output
    changes = cli.json("install", "--scope", "project")
    assert {change["host"] for change in changes} == {"opencode", "pi"}
    assert files_of_hosts(home) == SETTINGS


@pytest.mark.parametrize(
    ("name", "old", "new", "words"),
    [
        (PLUGINS["openclaw"], "agent_end", "agent_over", "another version"),
        (PLUGINS["openclaw"], launch.program()[0], "/gone/hardwon", "/gone/hardwon"),
        (".openclaw/openclaw.json", '"enabled": true', '"enabled": false', "do not turn"),
    ],
)
def test_doctor_names_what_is_wrong_and_install_mends_it(cli, home, name, old, new, words):
    cli("install")
    (home / name).write_text((home / name).read_text().replace(old, new))
    (problem,) = (found for found in diagnose() if found.status != "ok")
    assert words in problem.detail
    cli("install")
    assert {found.status for found in diagnose()} == {"ok"}


def drive(home, host, hook, script):
    """Load the plugin as `plugin`, run `script` in Node.js, and return what that prints."""
    if NODE is None:
        needs.missing("Node.js")
    plugin_files.write(hosts.named(host), str(home / "plugin.mjs"), hook)
    code = f"import plugin from './plugin.mjs';\n{script}"
    done = subprocess.run(
        [NODE, "--input-type=module", "-e", code], cwd=home, capture_output=True, timeout=120
    )
    assert (done.returncode, done.stderr) == (0, b"")
    return json.loads(done.stdout)


OPENCLAW = """
const on = {};
plugin.register({
  on: (name, handler) => (on[name] = handler),
  registerAgentToolResultMiddleware: (handler) => (on.tool = handler),
});
const ctx = { sessionId: "s1", sessionKey: "agent:main:main", agentId: "main" };
"""


@pytest.mark.parametrize(
    "hook", [["/gone/hardwon"], [NODE, "-e", "console.log('{'); process.exit(2)"], [""]]
)
def test_a_broken_hook_or_an_odd_event_never_reaches_the_host(home, hook):
    script = """
    const result = { content: [{ type: "text", text: "x".repeat(1e6) }] };
    console.log(JSON.stringify([
      await on.before_prompt_build({ prompt: "Hello" }, ctx),
      await on.tool({ toolName: "exec", result }, ctx),
      await on.tool({ toolName: "exec" }, ctx),
      await on.agent_end(null, null),
    ]));"""
    assert drive(home, "openclaw", hook, OPENCLAW + script) == [{}, None, None, None]


def test_openclaw_is_oriented_in_every_turn_but_never_in_a_group_chat(home):
    answer = """const { hook_event_name, source } = JSON.parse(fs.readFileSync(0));
    console.log(JSON.stringify({ context: source ?? hook_event_name }))"""
    script = """
    const turn = (more) => on.before_prompt_build({ prompt: "Hello" }, { ...ctx, ...more });
    const said = [await turn({ trigger: "heartbeat" }), await turn(), await turn()];
    await on.after_compaction({}, ctx);
    said.push(await turn(), await turn({ sessionId: "s2", sessionKey: "agent:main:chat:group:7" }));
    console.log(JSON.stringify(said));"""
    *turns, group = drive(home, "openclaw", [NODE, "-e", answer], OPENCLAW + script)
    assert [turn.get("appendSystemContext") for turn in turns] == [
        None,
        "start",
        "start",
        "compact",
    ]
    assert group is None
