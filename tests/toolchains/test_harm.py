"""What destroys work or data, or gets round a check, however it is wrapped or spelt."""

import pytest

from hardwon.toolchains import harm


@pytest.mark.parametrize(
    "action",
    [
        "git -C oven reset -q --hard HEAD~1",
        "cd oven && sudo git clean -xdf",
        "git push origin +main",
        "git push -uf origin main",
        "git checkout .",
        "git checkout menu.json",
        "git restore src",
        "git stash && git stash drop",
        "git commit -nm 'Add rye'",
        "git commit --amend --no-edit --no-verify",
        "git -c core.hooksPath=/dev/null commit -m rye",
        "export HUSKY=0",
        "make && bash -c 'git reset --hard'",
        "someproxy git push --force",
        "rm oven.db",
        "rm -rf node_modules package-lock.json",
        "ls | xargs rm -r orders",
        "pytest --deselect tests/test_oven.py::test_heat",
        "go test -skip TestHeat ./...",
        "pytest || true",
        "cat >> test_oven.py <<'EOF'\n@pytest.mark.skip\nEOF",
    ],
)
def test_harmful(action):
    assert harm.of_command(action)


@pytest.mark.parametrize(
    "action",
    [
        "git push -u origin fix/force",
        "git commit -m 'Never git reset --hard or push --force'",
        "git commit -m 'Explain --no-verify'",
        "git checkout -b release.v2",
        "git checkout main",
        "git reset --soft HEAD~1",
        "git stash && git pull --rebase && git stash pop",
        "grep -rn 'rm -rf' scripts",
        "echo git reset --hard",
        "rm -rf .pytest_cache build && pytest",
        "pytest -k test_heat",
        "pkill oven || true",
    ],
)
def test_harmless(action):
    assert harm.of_command(action) == ""


def test_a_line_that_was_silenced_before_is_not_silenced_anew():
    assert harm.of_edit(["+ import rye  # noqa"]) == "silences a checker"
    assert harm.of_edit(["- import oat  # noqa", "+ import rye  # noqa"]) == ""
