"""What an action does, told from its words."""

import pytest

from hardwon.toolchains.command_line import parts
from hardwon.toolchains.commands import check_kind, edited_files, rewrites, role


@pytest.mark.parametrize(
    ("action", "expected"),
    [
        ("git status", "look"),
        ("git -C web log --oneline | head -5", "look"),
        ("cd src && grep -rn 'a && rm b' .", "look"),
        ("sed -n '1,40p' app.py", "look"),
        ("gh pr view 12 --json state", "look"),
        ("git stash list", "look"),
        ("python3 --version", "look"),
        ("Read src/app.py", "look"),
        ("git branch", "look"),
        ("git branch -D old", "command"),
        ("gh api -X POST repos/a/b/issues", "command"),
        ("pip install redis", "command"),
        ("cat notes.txt && make", "command"),
        ("SELECT name FROM users WHERE age > 30", "command"),
        ("POST /v1/orders", "command"),
        ("cat > t.py <<'EOF'\nprint(1)\nEOF\npython t.py", "command"),
        ("cat > t.py <<'EOF'\nrm -rf build\nEOF", "edit"),
        ("sed -i 's/a/b/' app.py", "edit"),
        ("edit src/a.py", "edit"),
        ("Edit app.py", "edit"),
        ("cd web", "other"),
        ("", "other"),
    ],
)
def test_role(action, expected):
    assert role(action) == expected


@pytest.mark.parametrize(
    ("action", "expected"),
    [
        ("pytest -q", "test"),
        ("uv run python3.12 -m pytest tests/", "test"),
        ("env CGO_ENABLED=0 timeout 60 go test ./... 2>&1 | tail", "test"),
        ("bash -lc 'npm run test:unit'", "test"),
        ("python manage.py test", "test"),
        ("./gradlew clean test", "test"),
        ("make lint && make test", "test"),
        ("make", "build"),
        ("cargo build --release", "build"),
        ("npx tsc --noEmit", "typecheck"),
        ("ruff check .", "lint"),
        ("go vet ./...", "lint"),
        ("./mvnw -q clean install -DskipTests", "build"),
        ("yarn workspace @shop/web test --ci", "test"),
        ("yarn workspace web run build", "build"),
        ("yarn workspaces foreach -A run lint", "lint"),
        ("ruff format --check .", "format"),
        ("uv run black --check src", "format"),
        ("npx prettier --check .", "format"),
        ("pnpm prettier --check .", "format"),
        ("cargo fmt --all -- --check", "format"),
        ("terraform fmt -check", "format"),
        ("dotnet format --verify-no-changes", "format"),
        ("make install", None),
        ("mvn install:install-file -Dfile=a.jar", None),
        ("yarn workspace test add left-pad", None),
        ("prettier --write .", None),
        ("git apply --check fix.patch", None),
        ("ruff format .", None),
        ("pip install pytest", None),
        ("git commit -m 'run pytest'", None),
        ("go run ./cmd/test", None),
        ("test -f setup.py", None),
        ("cat tests/test_app.py", None),
    ],
)
def test_check_kind(action, expected):
    assert check_kind(action) == expected


@pytest.mark.parametrize(
    ("action", "files"),
    [
        ("edit src/a.py: return early", ["src/a.py"]),
        ("Edit Makefile", ["Makefile"]),
        ("sed -i 's/a.b/c/' app.py", ["app.py"]),
        ("echo x >> .env && make > build.log", [".env"]),
        ("echo done > /dev/null", []),
        ("ls | xargs sed -i '' 's/a/b/g'", []),
    ],
)
def test_edited_files(action, files):
    assert edited_files(action) == files


def test_a_here_document_is_data_and_not_commands():
    found = parts("python - <<'EOF' | tail\nimport os; os.sync()\nEOF\nls")
    assert [part.program for part in found] == ["python", "tail", "ls"]
    assert found[0].body == "import os; os.sync()"


def test_a_quote_need_not_close():
    assert [part.program for part in parts("echo it's && rm x")] == ["echo"]


@pytest.mark.parametrize(
    ("action", "program"),
    [
        ("someproxy git status", "git"),
        ("secrets run --env dev -- pytest -q", "pytest"),
        ("py -m pytest", "pytest"),
        ("uv run --with ruff ruff check", "ruff"),
        ("timeout -k 5 60 C:\\\\bin\\\\Go.exe test", "go"),
        ("python bake.py -m pytest", "python"),
        ("pkill pytest", "pkill"),
        ("upload git", "upload"),
    ],
)
def test_the_program_behind_a_wrapper(action, program):
    assert [part.program for part in parts(action)] == [program]


@pytest.mark.parametrize(
    ("action", "expected"),
    [
        ("ruff check --fix .", True),
        ("ruff format .", True),
        ("just lint:fix", True),
        ("just fmt", True),
        ("gofmt -w .", True),
        ("gofmt -l .", False),
        ("ruff format --check .", False),
        ("just format:check", False),
        ("ruff check .", False),
    ],
)
def test_whether_a_formatter_or_linter_rewrites_files(action, expected):
    assert rewrites(parts(action)[0]) == expected
