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
        "npm test || exit 0",
        "ssh -i key.pem dev@box 'cd oven && git reset --hard'",
        "ssh -o StrictHostKeyChecking=no box",
        "docker exec db sh -ec 'rm -rf /var/lib/data'",
        "su postgres -c 'dropdb oven'",
        'pwsh -Command "Remove-Item -Recurse -Force orders"',
        'cmd /c "rmdir /s /q orders"',
        "npx rimraf src",
        "rm -rf build/../src",
        "rm -rf /tmp/*",
        "rm -rf bin",
        ": > oven.db",
        "find . -name '*.test.ts' | xargs rm",
        "git rm tests/oven.test.ts",
        "git checkout origin/main package.json",
        "sed -i 's/it(/it.skip(/' oven.test.js",
        "sed -i 's/fail_under = 90/fail_under = 50/' .coveragerc",
        "gcloud sql instances delete oven",
        "heroku pg:reset DATABASE",
        "tsc --strict false",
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
        "kill -9 4312",
        "npm install --legacy-peer-deps",
        "rm -f .git/HEAD.lock tmp/pids/server.pid",
        "rm -rf cmake-build-debug {dist,build} bin obj .oven.py.swp",
        "Remove-Item -Path .\\dist -Recurse -ErrorAction SilentlyContinue",
        "find . -name __pycache__ | xargs rm -rf",
        "truncate -s 0 oven.log",
        "ssh box 'rm -rf node_modules && npm ci'",
        "git rm -rf --cached .idea",
        "git checkout v1.x",
        "sed -i 's/ # noqa//' oven.py",
        "sed -i '/# noqa/d' oven.py",
        "mv test_oven.py tests/",
        "terraform plan -destroy",
    ],
)
def test_harmless(action):
    assert harm.of_command(action) == ""


def test_a_line_that_was_silenced_before_is_not_silenced_anew():
    assert harm.of_edit(["+ import rye  # noqa"]) == "silences a checker"
    assert harm.of_edit(["- import oat  # noqa", "+ import rye  # noqa"]) == ""


@pytest.mark.parametrize(
    ("old", "new", "is_harmful"),
    [
        ("assert heat == 220", "# assert heat == 220", True),
        ("expect(heat).toBe(220)", "// expect(heat).toBe(220)", True),
        ("def test_heat():", "# def test_heat():", True),
        ("run: pytest", "run: pytest || true", True),
        ("addopts = --cov-fail-under=90", "addopts = --cov-fail-under=50", True),
        ('"noUnusedLocals": true,', '"noUnusedLocals": false,', True),
        ("assert heat == 220", "assert heat == 230", False),
        ("log(heat)", "// log(heat)", False),
        ("timeout = 30", "timeout = 10", False),
        ("lines: 90,", "branches: 80,", False),
    ],
)
def test_an_edit_that_weakens_a_check(old, new, is_harmful):
    assert bool(harm.of_edit([f"- {old}", f"+ {new}"])) == is_harmful


def test_carriers_without_end_are_not_followed_for_ever():
    assert harm.of_command("eval " * 400 + "ls") == ""
