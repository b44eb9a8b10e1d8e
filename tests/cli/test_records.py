import json
import os

import pytest

from hardwon.surfaces.cli import load


def test_write_search_get_and_list(cli):
    id = cli(
        "write", "Use pnpm", "-t", "insight", "-k", "tool", "-a", "ann", "-m", '{"v": 9}'
    ).stdout
    assert id.strip() in cli("search", "pnpm", "-t", "insight", "-a", "ann", "-n", 1).stdout
    assert cli.json("get", "tool")["metadata"] == {"v": 9}
    assert "Use pnpm" in cli("get", "-k", "tool").stdout
    assert cli.json("ls") == json.loads(cli("ls", "--json").stdout) == [cli.json("get", "tool")]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_text_comes_from_standard_input(cli, encoding):
    assert cli.json("write", input="Đà Nẵng ✓\r\n".encode(encoding))["text"] == "Đà Nẵng ✓"


def test_many_notes_are_stored_all_or_none(cli):
    result = cli("write", "--many", input='{"content": "one"}\n{"content": ', exit_code=1)
    assert "line 2 is not valid JSON" in result.stderr and cli.json("ls") == []
    cli("write", "--many", "-t", "result", input='{"content": "one"}\n\n{"content": "two"}\n')
    assert [note["type"] for note in cli.json("ls")] == ["result", "result"]


def test_an_empty_result_says_why(cli):
    assert "hardwon ingest" in cli("recall", "webhook signatures").stderr
    cli("write", "Webhook signatures expire", "-p", "blog")
    result = cli("recall", "webhook signatures", "-p", "shop")
    assert result.stdout == "" and "1 hit in blog" in result.stderr
    assert "expire" in cli("recall", "webhook signatures", "--all-projects").stdout
    assert "no words" in cli("search", "?!").stderr


def test_errors_are_one_message_and_a_non_zero_exit(cli, tmp_path):
    assert "'observation'" in cli("write", "x", "-t", "rumour", exit_code=2).stderr
    assert cli.json("get", "nothing", exit_code=1)["error"]["code"] == "not_found"
    (tmp_path / "prose").write_text("Dear diary, " * 100)
    result = cli("ls", "--store", tmp_path / "prose", exit_code=1)
    assert result.stderr == f"Error: {tmp_path / 'prose'} is not a hardwon store\n"


def test_stored_text_cannot_steer_the_terminal_and_a_pipe_gets_no_colour(cli):
    id = cli("write", "a\x1b]0;title\x07b\x1b[2Jc").stdout.strip()
    assert "\x1b" not in cli("get", id).stdout + cli("ls").stdout


def test_a_narrow_encoding_loses_nothing(cli, spawn):
    narrow = os.environ | {"PYTHONIOENCODING": "cp1252"}
    for arguments in (["write", "Đ and ✓"], ["ls"], ["search", "Đ"]):
        process = spawn("-m", "hardwon", *arguments, env=narrow)
        assert (process.communicate()[1], process.returncode) == ("", 0)
    assert cli.json("ls")[0]["text"] == "Đ and ✓"


def test_completion(spawn):
    asked = {"_HARDWON_COMPLETE": "bash_complete", "COMP_WORDS": "hardwon reca", "COMP_CWORD": "1"}
    assert spawn("-m", "hardwon", env=os.environ | asked).communicate()[0] == "plain,recall\n"


@pytest.mark.parametrize("verb", sorted(load().commands))
def test_every_verb_has_help_with_an_example(cli, verb):
    assert verb in cli("--help").stdout
    assert f"hardwon {verb}" in cli(verb, "--help").stdout.partition("Example")[2]


@pytest.mark.parametrize(
    "text", ["- buy flour", "--- FAIL: TestPush", "-bash: mise: not found", "--force is a trap"]
)
def test_text_that_opens_with_a_dash_is_text(cli, text):
    note = cli.json("write", text, "-k", "- a key", '-m{"a": 1}', "--agent=night shift")
    assert (note["text"], note["key"]) == (text, "- a key")
    assert (note["metadata"], note["agent"]) == ({"a": 1}, "night shift")
    assert [hit["id"] for hit in cli.json("search", text, "-n", 1)] == [note["id"]]
    assert "No such option" in cli("write", "--forse", exit_code=2).stderr


def test_a_refused_argument_is_json_too_if_that_was_asked_for(cli):
    for arguments in (["--json", "write", "x"], ["write", "x", "--json"]):
        error = json.loads(cli(*arguments, "-t", "rumour", exit_code=2).stdout)["error"]
        assert error["code"] == "invalid_input" and "rumour" in error["message"]
    assert cli("write", "-t", "rumour", "--", "--json", exit_code=2).stdout == ""


def test_a_rewritten_key_keeps_its_pin_unless_told(cli):
    cli("write", "Use npm", "-k", "tool", "--pin")
    cli("write", "Use pnpm", "-k", "tool")
    assert "Use pnpm" in cli("orient").stdout
    cli("write", "--many", input='{"content": "Use bun", "key": "tool"}')
    assert "Use bun" in cli("orient").stdout
    cli("write", "Use yarn", "-k", "tool", "--unpin")
    assert not cli.json("write", "Use deno", "-k", "tool")["pinned"]
    assert "Use" not in cli("orient").stdout


def test_the_help_says_that_all_projects_writes_global_records(cli):
    assert cli.json("write", "-A", "Staging is read-only")["project"] is None
    assert "write global records" in " ".join(cli("write", "--help").stdout.split())
