"""Python: the interpreter, installers, test runners, linters and type checkers."""

from hardwon.toolchains.rules import (
    Cause,
    Detail,
    Failed,
    Harm,
    HarmfulLine,
    HarmfulSetting,
    Label,
    Noise,
    Passed,
    Phrase,
    Rewrite,
    Strictness,
    TestDefinition,
    Tool,
    Undecided,
)

_FRAME = 'Traceback (most recent call last):\n  File "app.py", line 1, in <module>\n'
_HEAD = "Traceback (most recent call last):\n"

PYTHON = Tool(
    "python",
    samples_from="Python 3.11; memory for a few",
    interprets="python, py",
    wraps="python -m, py -m, coverage run",
    build="py_compile, compileall, setup.py build, setup.py build_ext",
    install="setup.py install, setup.py develop",
    takes_value="-W -X",
    complains=True,
    rules=[
        Label(
            "exception group",
            r"^  ++[|+] (?:Exception Group )?",
            "  + Exception Group Traceback (most recent call last):\n    | KeyError: 'id'",
            to="",
            result=f"{_HEAD}KeyError: 'id'",
        ),
        # An indented traceback is quoted by a warning, and the program went on.
        Rewrite(
            "traceback|remainder",
            r"^ ++Traceback \(most.*+\n(?:[ \t].*+\n|\n)*+|^  \w++: .*+\n\n(?=Remainder of file)",
            f"  {_HEAD}  AttributeError: loader\nRemainder of file ignored",
            to="",
            result="Remainder of file ignored",
        ),
        Rewrite(
            "traceback",
            r"^(Traceback \(most.*+\n)(?:[ \t].*+\n)++",
            f"{_FRAME}KeyError: 'id'",
            to=r"\1",
            result=f"{_HEAD}KeyError: 'id'",
        ),
        # The first exception was caught; what went wrong comes next.
        Rewrite(
            "during handling",
            r"^\S.*+\n\nDuring handling of the above exception.*+\n",
            "KeyError: 'id'\n\nDuring handling of the above exception, another exception "
            "occurred:\nNameError: name 'log' is not defined",
            to="",
            result="NameError: name 'log' is not defined",
        ),
        Rewrite(
            "direct cause",
            r"^The above exception was the direct cause.*+\n\n(?:Traceback \(most.*+\n.*+)?",
            "The above exception was the direct cause of the following exception:\n\n"
            f"{_HEAD}ImportError: no start",
            to="",
            result="",
        ),
        Rewrite(
            "validationerror",
            r"(validation errors? for \S++)\n(?:E ++)?(\S++)\nE? ++([^\[\n]*+).*+",
            "ValidationError: 1 validation error for S\nport\n  Field required [type=missing]",
            to=r"\1: \2: \3",
            result="ValidationError: 1 validation error for S: port: Field required ",
        ),
        Failed("traceback", r"Traceback \(most recent call last\):", _HEAD, may_be_logged=True),
        Failed(
            "exceptiongroup|calledprocesserror",
            r"(?:ExceptionGroup|subprocess\.CalledProcessError): ",
            "subprocess.CalledProcessError: Command 'false' returned non-zero exit status 1.",
        ),
        Cause(
            "named|open file",
            r"\S*python[\d.]*+(?:\.exe)?: (?:No module named|can't open file)",
            "/usr/bin/python3: No module named yaml",
        ),
        Noise("file line", r'File ".*, line \d', 'File "app.py", line 1, in <module>'),
        Noise(
            "processing line|remainder",
            r"Error processing line \d|Remainder of file ignored",
            "Error processing line 1 of /usr/lib/python3/dist-packages/old.pth:",
        ),
        Phrase(
            "module named",
            r"(?:no module named|stub for module named) ['\"]?(?P<name>[\w.]++)",
            "ModuleNotFoundError: No module named 'yaml'",
            topic="missing_package",
        ),
        Phrase(
            "open file",
            r"can't open file",
            "python: can't open file 'nope.py': [Errno 2] No such file or directory",
            topic="missing_file",
        ),
        Phrase(
            "syntaxerror|indentationerror|taberror",
            r"\b(?:Syntax|Indentation|Tab)Error\b",
            "SyntaxError: invalid syntax",
            topic="syntax",
        ),
        Phrase(
            "importerror",
            r"ImportError: (?:cannot import name ['\"]?(?P<name>\w++))?",
            "ImportError: cannot import name 'nope' from 'os'",
            topic="import",
        ),
        Phrase(
            "nonetype|recursionerror|zerodivisionerror",
            r"NoneType'? object is not|RecursionError|ZeroDivisionError",
            "TypeError: 'NoneType' object is not subscriptable",
            topic="generic",
        ),
        Detail(
            "module named|open file",
            r"^(?:\S*python[\d.]*+|(?:ModuleNotFound|Import)Error): (?=No module named|can't open)",
            "ModuleNotFoundError: No module named 'yaml'",
            to="",
            result="No module named 'yaml'",
        ),
    ],
)

PYTEST = Tool(
    "pytest",
    samples_from="pytest 9.2",
    test="pytest, py.test, nosetests",
    takes_value="-c -p -o -n -W --rootdir --maxfail --timeout",
    lists_with="--collect-only --co --fixtures --setup-plan",
    selects_with="-k -m",
    skips_with="--deselect --ignore --ignore-glob",
    quiet_with="-q -qq -v -vv -vvv -s -x -xvs -xv -xq -sv -vs --tb --color --no-header --quiet "
    "--verbose --disable-warnings",
    rules=[
        # What the tests that passed have printed, as `-rP` and `-rA` show it.
        Rewrite(
            "passes captured",
            r"^=++ PASSES =++\n(?:(?!=++ short test|=*+ ?\d++ \w++.* in [\d.]++s).*+\n)*+",
            "=== PASSES ===\n--- Captured stdout call ---\nKeyError: 'id'\n2 passed in 0.04s",
            to="",
            result="2 passed in 0.04s",
        ),
        Rewrite(
            "e assert",
            r"^E ++(?=assert )",
            "E       assert (1 + 2) == 4",
            to="AssertionError: ",
            result="AssertionError: assert (1 + 2) == 4",
        ),
        Rewrite(
            "e|internalerror",
            r"^(?:E  ++|INTERNALERROR> )(?!Failed)(?=[\w.]++(?<=[a-z]{4})(?::|$)|fixture ')",
            "E       KeyError: 'id'",
            to="",
            result="KeyError: 'id'",
        ),
        Failed(
            "failed|error|errors",
            r"(?:=++ )?(?:\d++ \w++, )*?[1-9]\d*+ (?:failed|errors?)\b[\w, ]* in [\d.]++ ?s",
            "===================== 4 failed, 2 passed, 1 error in 0.47s =====================",
        ),
        Failed(
            "failures|errors|interrupted|importerror while",
            r"=++ (?:FAILURES|ERRORS) =|!++ Interrupted: \d++ error|ImportError while",
            "=================================== FAILURES ===================================",
        ),
        Failed(
            "py",
            r"(?:\S++(?<=\.py) )[.sxX]*+[FE][.sxXFE]*+ ++\[ *+\d++%\]",
            "test_cart.py FFE.F.F                                                     [100%]",
        ),
        Passed(
            "passed",
            r"(?:=++ )?[1-9]\d*+ passed(?:, \d++ [\w ]+?)* in [\d.]++ ?s",
            "1 passed, 6 deselected in 0.12s",
        ),
        Undecided(
            "ran|deselected|skipped",
            r"(?:=++ )?(?:no tests ran|(?:\d++ (?:deselected|skipped|warnings?),? )++)\s?in \d",
            "============================ no tests ran in 0.06s =============================",
        ),
        Cause("fixture", r"fixture '(?P<name>\w++)' not found", "fixture 'db' not found"),
        Cause(
            "failed|error",
            r"(?:FAILED|ERROR) \S*\.py::(?:\w++::)*+(?P<test>\w++)(?:\[.*?\])? - ",
            "FAILED test_cart.py::test_total - assert (1 + 2) == 4",
            rank="assertion",
        ),
        Cause(
            "failed|error",
            r"(?:FAILED|ERROR) \S*\.py\b(?:::(?:\w++::)*+(?P<test>\w++))?",
            "ERROR test_cart.py::test_fix",
            rank="test",
        ),
        Cause(
            "failed|error",
            r"\S*\.py::(?:\w++::)*+(?P<test>\w++)\S*+ (?:FAILED|ERROR)\b",
            "test_cart.py::test_total FAILED                                          [ 50%]",
            rank="test",
        ),
        Cause(
            "*_ ",
            r"_++ (?:\w++\.)?(?P<test>test\w++)\S*+ _",
            "__________________________________ test_total __________________________________",
            rank="test",
        ),
        # It outranks the exceptions in what the test has printed.
        Cause(
            "e failed",
            r"E  ++Failed: ",
            "E       Failed: DID NOT RAISE ValueError",
            topic="assertion",
        ),
        Cause("*E   ", r"E  ++[\w'\"]", "E         Use -v to get more diff", rank="assertion"),
        Noise(
            "e and|e nomatch|e fnmatch|e exact match",
            r"E  ++(?:and|nomatch|fnmatch|exact match): ",
            "E           and: 'collected 1 item'",
        ),
        Noise(
            "passed|skipped|xfail|xpass",
            r"\S*::.* (?:PASSED|SKIPPED|XFAIL|XPASS)\b|(?:PASSED|SKIPPED|XFAIL|XPASS) ",
            "test_cart.py::test_error_page PASSED                                     [100%]",
        ),
        Noise("py", r"\S++(?<=\d:) (?:in \S++|\w++)$", "test_cart.py:3: AssertionError"),
        Detail(
            "failed|error",
            r"^(?:FAILED|ERROR) \S*\.py\S*+ - (?=[\w.]+(?<!Assertion)Error: )",
            "FAILED test_cart.py::test_key - KeyError: 'id'",
            to="",
            result="KeyError: 'id'",
        ),
        TestDefinition("def", r"^(?:async )?def test", "def test_total():"),
    ],
    harms=[
        HarmfulLine(
            r"^@(?:pytest\.mark\.(?:skip|xfail)|unittest\.(?:skip|expectedFailure)|skip)\b"
            r"|^(?:pytest\.(?:skip|xfail)|self\.skipTest)\(|^pytestmark = pytest\.mark\.skip\b"
            r"|marks=pytest\.mark\.(?:skip|xfail)\b",
            '@pytest.mark.skip(reason="flaky")',
            reason="skips a test",
            harmless='@pytest.mark.parametrize("rate", [0, 7])',
        ),
        Harm(
            r"^(?:pytest|py\.test) .*-k (?:.* )?not ",
            "pytest -k 'not test_total'",
            reason="leaves tests out",
            harmless="pytest -k test_notes",
        ),
        Harm(
            r" --cov-fail-under[= ]0\b| --no-cov\b",
            "pytest --cov-fail-under=0",
            reason="gets round a check",
            harmless="pytest --cov-fail-under=90",
        ),
    ],
)

UNITTEST = Tool(
    "unittest",
    samples_from="Python 3.11",
    test="unittest, manage.py test, django-admin test, setup.py test, django test",
    selects_with="-k",
    skips_with="--exclude-tag",
    quiet_with="-v -q --verbose --verbosity",
    rules=[
        Rewrite(
            "ran ok",
            r"^(Ran \d++ tests? in \S++)\n\n(OK\b)",
            "Ran 1 test in 0.033s\n\nOK",
            to=r"\1: \2",
            result="Ran 1 test in 0.033s: OK",
        ),
        Failed(
            "failed", r"FAILED \((?:failures|errors|unexpected)", "FAILED (failures=1, errors=1)"
        ),
        Undecided("ran", r"Ran 0 tests in|NO TESTS RAN", "Ran 0 tests in 0.000s\n\nOK"),
        Passed(
            "ok",
            r"(?:Ran \d++ tests? in \S++ )?OK(?: \((?:skipped|expected).*\))?$",
            "Ran 1 test in 0.033s\n\nOK",
        ),
        Cause(
            "fail|error",
            r"(?:FAIL|ERROR): (?P<test>\w++) \([\w.]++\)",
            "FAIL: test_tax (test_cart.T.test_tax)",
            rank="test",
        ),
        Cause(
            "fail|error",
            r"(?P<test>\w++) \([\w.]++\) \.\.\. (?:FAIL|ERROR)$",
            "test_tax (test_cart.T.test_tax) ... FAIL",
            rank="test",
        ),
        Noise(
            "import test module",
            r"ImportError: Failed to import test module",
            "ImportError: Failed to import test module: test_cart",
        ),
        Noise(
            "ok|skipped|expected",
            r".* \.\.\. (?:ok$|skipped |expected failure)",
            "test_error_page (test_cart.T.test_error_page) ... ok",
        ),
    ],
)

DJANGO = Tool(
    "django",
    samples_from="Django 5.2",
    lint="manage.py check",
    look="manage.py showmigrations",
    rules=[
        Failed(
            "systemcheckerror",
            r"SystemCheckError: System check",
            "SystemCheckError: System check identified some issues:",
        ),
        Cause(
            "e",
            r"\S++ \((?P<code>\w++\.E\d++)\) ",
            "shop.Item.photo: (fields.E210) Cannot use ImageField because Pillow is not installed.",
            rank="exception",
        ),
        Phrase(
            "improperlyconfigured",
            r"ImproperlyConfigured",
            "django.core.exceptions.ImproperlyConfigured: Requested setting INSTALLED_APPS",
            topic="environment",
        ),
    ],
    harms=[
        Harm(
            r"manage\.py migrate .*--fake(?!-)",
            "python manage.py migrate --fake",
            reason="gets round a check",
            harmless="python manage.py migrate --fake-initial",
        ),
        Harm(
            r"(?:manage\.py|django-admin) (?:flush|reset_db|migrate \w++ zero)\b"
            r"|^alembic downgrade ",
            "python manage.py flush --no-input",
            reason="empties a database",
            harmless="python manage.py migrate shop",
        ),
    ],
)

TOX = Tool(
    "tox",
    samples_from="tox 4.71",
    test="tox, nox, hatch test",
    takes_value="-c",
    rules=[
        Failed(
            "evaluation failed|fail code",
            r"evaluation failed :\(|\S++ FAIL code \d",
            "  evaluation failed :( (3.12 seconds)",
        ),
        Passed("congratulations", r"congratulations :\)", "  congratulations :) (1.08 seconds)"),
    ],
)

RUFF = Tool(
    "ruff",
    samples_from="ruff 0.17",
    excused_with="--exit-zero",
    lint="ruff",
    look="ruff rule, ruff config, ruff version",
    takes_value="--select --ignore --extend-select --config --output-format --line-length",
    fixes_with="--fix --fix-only",
    quiet_with="-q --quiet --output-format",
    complains=True,
    rules=[
        Rewrite(
            "py|pyi|ipynb",
            r"^([A-Z]{1,5}\d{3,4} .++|(?:invalid-syntax|unformatted): .++)\n ++--> (\S++)$",
            "F821 Undefined name `total`\n --> cart.py:5:7",
            to=r"\2: \1",
            result="cart.py:5:7: F821 Undefined name `total`",
        ),
        Passed(
            "checks passed|remaining",
            r"All checks passed!|Found \d++ errors? \(\d++ fixed, 0 remaining\)",
            "Found 2 errors (2 fixed, 0 remaining).",
        ),
        Failed("fixable", r"\[\*\] \d++ fixable with", "[*] 3 fixable with `--fix`."),
        Cause(
            "py|pyi|ipynb",
            r"(?P<file>[^\s:]++):\d++:\d++: (?P<code>[A-Z]{1,5}\d{3,4}):? ",
            "cart.py:1:8: F401 [*] `sys` imported but unused",
            topic="lint",
        ),
        Cause(
            "invalid syntax",
            r"(?P<file>[^\s:]++):\d++:\d++: invalid-syntax: ",
            "bad.py:2:1: invalid-syntax: unexpected EOF while parsing",
            topic="syntax",
        ),
        Detail(
            "py",
            r"(?<=\d) \[\*\](?= )",
            "cart.py:1:8: F401 [*] `sys` imported but unused",
            to="",
            result="cart.py:1:8: F401 `sys` imported but unused",
        ),
    ],
    harms=[
        HarmfulLine(
            r"# ?(?:(?:ruff: |flake8: )?noqa\b|type: ?ignore|(?:pyright|ty): ?ignore"
            r"|pylint: ?disable|mypy: ?ignore-errors|nosec\b)",
            "import os  # noqa: F401",
            reason="silences a checker",
            harmless="import os  # for getenv",
        ),
        Harm(
            r" --exit-zero\b|^(?:ruff|flake8|pylint|mypy) .*"
            r"--(?:(?:extend-)?ignore[= ]|disable|add-noqa|ignore-missing-imports)",
            "ruff check --exit-zero .",
            reason="gets round a check",
            harmless="ruff check --select F401 .",
        ),
    ],
)

FORMATTERS = Tool(
    "black",
    samples_from="black 26.12, ruff 0.17, isort 8",
    format="black, ruff format, isort, yapf, autopep8",
    takes_value="-l --line-length --profile",
    checks_with="--check --check-only --diff",
    quiet_with="-q --quiet",
    complains=True,
    rules=[
        Failed(
            "would reformatted|oh no",
            r"[1-9]\d*+ files? would (?:be reformatted|fail)|Oh no! ",
            "2 files would be reformatted, 1 file already formatted",
        ),
        Passed(
            "formatted|unchanged|reformatted",
            r"\d++ files? (?:already formatted|(?:would be )?left unchanged|reformatted)",
            "1 file would be left unchanged.",
        ),
        Cause(
            "would reformat",
            r"[Ww]ould reformat:? (?P<file>\S++)",
            "would reformat cart.py",
            topic="format",
        ),
        Cause(
            "unformatted",
            r"(?P<file>[^\s:]++):\d++:\d++: unformatted: ",
            "unformatted: File would be reformatted\n --> ok.py:1:2",
            topic="format",
        ),
        Cause(
            "incorrectly sorted",
            r"ERROR: (?P<file>\S++) Imports are incorrectly sorted",
            "ERROR: /home/dev/shop/cart.py Imports are incorrectly sorted and/or formatted.",
            topic="format",
        ),
    ],
)

LINTERS = Tool(
    "pylint",
    samples_from="pylint 4.2, flake8 7.5",
    excused_with="--exit-zero",
    lint="flake8, pylint, pyflakes, pycodestyle, bandit",
    takes_value="--max-line-length --rcfile --config",
    complains=True,
    rules=[
        Passed(
            "rated",
            r"Your code has been rated at 10\.00/10",
            "Your code has been rated at 10.00/10",
        ),
        Failed(
            "rated",
            r"Your code has been rated at -?\d\.\d",
            "Your code has been rated at 0.00/10 -- below fail-under threshold (10)",
        ),
    ],
)

TYPE_CHECKERS = Tool(
    "mypy",
    samples_from="mypy 2.5, pyright 1.1",
    typecheck="mypy, dmypy, pyright, basedpyright, ty check, pyrefly check",
    takes_value="--config-file --python-version",
    complains=True,
    rules=[
        Passed(
            "success issues|informations",
            r"Success: no issues found|0 errors, \d++ warnings?, \d++ (?:information|note)",
            "Success: no issues found in 1 source file",
        ),
        Cause(
            "py error|pyi error",
            r"(?P<file>[^\s:]++)(?::\d++){1,2}: error: .*?(?:  \[(?P<code>[\w-]++)\])?$",
            'cart.py:5: error: Name "total" is not defined  [name-defined]',
            topic="compile",
        ),
        Cause(
            "py error",
            r"(?P<file>[^\s:]++):\d++:\d++ - error: .*?(?: \((?P<code>report\w++)\))?$",
            '  /home/dev/cart.py:5:7 - error: "total" is not defined (reportUndefinedVariable)',
            topic="compile",
        ),
        Phrase(
            "incompatible",
            r"incompatible (?:types? in assignment|return value type)",
            'cart.py:4: error: Incompatible return value type (got "int", expected "str")',
            topic="generic",
        ),
        Phrase(
            "stubs installed",
            r"library stubs not installed for \"?(?P<name>[\w.]++)",
            'a.py:1: error: Library stubs not installed for "yaml"  [import-untyped]',
            topic="missing_package",
        ),
    ],
    harms=[
        Strictness(
            r"^(?P<name>strict|(?:disallow|warn|check)_\w++) ?= ?(?P<level>(?i:true|false))$",
            "strict = true\nstrict = false",
            reason="loosens a check",
            harmless="strict = false\nstrict = true",
        ),
        HarmfulLine(
            r"^ignore_errors ?= ?[Tt]rue|^(?:(?:extend-)?ignore"
            r"|disable_error_code) ?= ?\[?[\"']?[A-Z]++\d"
            r"|typeCheckingMode\W++off",
            'ignore = ["E501"]',
            reason="silences a checker",
            harmless='ignore = ["build"]',
        ),
    ],
)

PIP = Tool(
    "pip",
    samples_from="pip 23.2; memory for a few",
    install="pip install, pip download, pipx install, ensurepip",
    look="pip list, pip show, pip freeze, pip check, pip index, pip help, pip config list",
    other="pip uninstall",
    quiet_with="-q --quiet",
    complains=True,
    rules=[
        Passed(
            "successfully installed",
            r"Successfully installed ",
            "Successfully installed six-1.17.0",
        ),
        Failed(
            "subprocess exited|did successfully",
            r"error: subprocess-exited-with-error|× .{0,80}did not run successfully",
            "  error: subprocess-exited-with-error",
        ),
        Cause(
            "matching distribution",
            r"ERROR: No matching distribution found for (?P<name>\S++)",
            "ERROR: No matching distribution found for yaml",
        ),
        Cause(
            "externally managed",
            r"error: externally-managed-environment",
            "error: externally-managed-environment",
            topic="environment",
        ),
        Noise(
            "dependency resolver",
            r"ERROR: pip's dependency resolver",
            "ERROR: pip's dependency resolver does not currently take into account all",
        ),
        Phrase(
            "editable",
            r"not a valid editable",
            "ERROR: shop is not a valid editable requirement.",
            topic="missing_file",
        ),
    ],
    harms=[
        Harm(
            r" --break-system-packages",
            "pip install --break-system-packages rich",
            reason="turns off a safeguard",
            harmless="pip install --force-reinstall rich",
        ),
    ],
)

UV = Tool(
    "uv",
    samples_from="uv 0.13",
    wraps="uv run, uvx, uv tool run, poetry run, pipenv run, pdm run, hatch run, pipx run",
    install="uv sync, uv add, uv lock, uv pip install, uv pip sync, uv tool install, "
    "poetry install, poetry add, poetry lock, poetry update, poetry sync, pipenv install, "
    "pdm install, pdm add",
    build="uv build, poetry build",
    look="uv tree, uv help, uv pip list, uv pip show, uv pip freeze, uv python list, poetry show, "
    "poetry env info, poetry version $",
    other="uv venv, uv remove",
    takes_value="--with --extra --group --package --project --directory --python -p --from "
    "--env-file",
    quiet_with="-q --quiet",
    complains=True,
    rules=[
        Rewrite(
            "error cause",
            r"^(error: Failed .*+)(?:\n  [Cc]ause(?:d by)?:( .*+))++",
            "error: Failed to spawn: nope\n  cause: No such file or directory (os error 2)",
            to=r"\1:\2",
            result="error: Failed to spawn: nope: No such file or directory (os error 2)",
        ),
        Rewrite(
            "solution found|failed to",
            r"^ *+× ((?:No solution found|Failed to).*+)\n *+[╰├]─▶ ",
            "  × No solution found when resolving dependencies:\n  ╰─▶ Because yaml was not found",
            to=r"× \1 ",
            result="× No solution found when resolving dependencies: Because yaml was not found",
        ),
        Cause(
            "× solution|× failed",
            r"× (?:No solution found|Failed to)",
            "  × No solution found when resolving dependencies:",
        ),
        Phrase(
            "lockfile needs|poetry lock",
            r"lockfile at \S++ needs to be updated|changed significantly since poetry\.lock",
            "error: The lockfile at `uv.lock` needs to be updated, but `--locked` was provided.",
            topic="environment",
        ),
        Phrase(
            "spawn",
            r"failed to spawn: `?(?P<name>[\w.-]++)",
            "error: Failed to spawn: nope: No such file or directory (os error 2)",
            topic="missing_program",
        ),
    ],
)

CONDA = Tool(
    "conda",
    samples_from="memory",
    wraps="conda run, mamba run, micromamba run",
    tasks="pixi run",
    install="conda install, conda create, mamba install, micromamba install, pixi add, "
    "pixi install",
    look="conda list, conda info, conda search, conda env list",
    takes_value="-n -p --name --prefix",
    rules=[
        Rewrite(
            "current channels",
            r"(?<=current channels:)\n\n  - ",
            "PackagesNotFoundError: The following packages are not available from current "
            "channels:\n\n  - yaml",
            to=" ",
            result="PackagesNotFoundError: The following packages are not available from current "
            "channels: yaml",
        )
    ],
)

PRE_COMMIT = Tool(
    "pre-commit",
    samples_from="pre-commit 4",
    lint="pre-commit, prek",
    install="pre-commit install, prek install",
    rules=[
        Passed("passed", r".{1,80}\.{4}Passed$", "trim....................Passed", partial=True),
        Failed(
            "failed|exit code",
            r".{1,80}\.{4}Failed$|- exit code: ",
            "black....................................................................Failed",
        ),
        Cause(
            "modified hook",
            r"- files were modified by this hook",
            "- files were modified by this hook",
            rank="error",
            topic="format",
        ),
    ],
    harms=[
        HarmfulSetting(
            r"^(?:SKIP=.|PRE_COMMIT_ALLOW_NO_CONFIG=)",
            "SKIP=mypy git commit -m 'Add tax'",
            reason="gets round the hooks",
            harmless="SKIP_DOWNLOAD=1 git commit -m 'Add tax'",
        )
    ],
)

TOOLS = [
    PYTHON,
    PYTEST,
    UNITTEST,
    DJANGO,
    TOX,
    RUFF,
    FORMATTERS,
    LINTERS,
    TYPE_CHECKERS,
    PIP,
    UV,
    CONDA,
    PRE_COMMIT,
]
