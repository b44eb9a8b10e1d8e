"""The build systems of C and C++, which other projects use too: make, CMake, Ninja and Meson."""

from hardwon.toolchains.rules import *

_MAKE = r"(?:g|mingw32-)?make(?:\[\d++\])?: "

MAKE = Tool(
    "make",
    samples_from="GNU Make 4.3",
    build="make $, gmake $, mingw32-make $",
    look="make help",
    looks_if=r"(?:^| )(?:-n|--dry-run)(?: |$)",
    other="make install",
    goals="make, gmake, mingw32-make",
    takes_value="-C -f --directory --file",
    quiet_with="-s --silent --no-print-directory",
    complains=True,
    rules=[
        Exited(
            "make|gmake",
            rf"{_MAKE}\*\*\* (?:\[.*\] Error \d|Waiting for)",
            "make: *** [Makefile:4: test] Error 1",
        ),
        Cause(
            "make|gmake",
            rf"{_MAKE}\*\*\* \[.*\] (?!Error \d)",
            "make: *** [Makefile:3: test] Segmentation fault",
            rank="error",
        ),
        Cause(
            "make stop|gmake stop|make rule|gmake rule",
            rf"{_MAKE}\*\*\* No (?:rule to make target \S++(?<!,)(?: |$)|targets specified)",
            "make: *** No rule to make target 'tset'.  Stop.",
            topic="usage",
        ),
        Cause(
            "rule needed",
            rf"{_MAKE}\*\*\* No rule to make target [`'](?P<name>[^']++)', needed by",
            "make: *** No rule to make target 'y.o', needed by 'x'.  Stop.",
            topic="missing_file",
        ),
        Cause(
            "make such|gmake such|make command",
            rf"{_MAKE}(?P<name>[\w.+-]++): (?:No such file or directory|Command not found)",
            "make: cppchek: No such file or directory",
            topic="missing_program",
        ),
        Cause(
            "stop",
            r"(?P<file>[^\s:]++)(?::\d++|\[\d++\])?: \*\*\* (?!No ).*Stop\.$",
            "Makefile:2: *** missing separator.  Stop.",
        ),
        Phrase(
            "missing separator",
            r"\*\*\* missing separator",
            "Makefile:2: *** missing separator.  Stop.",
            topic="syntax",
        ),
        Noise(
            "make|gmake",
            rf"{_MAKE}(?:\[.*\(ignored\)$|(?:Enter|Leav)ing directory|Target .* not remade)",
            "make: [Makefile:6: ign] Error 1 (ignored)",
        ),
        Detail(
            "make|gmake",
            rf"^{_MAKE}",
            "gmake[2]: *** No rule",
            to="make: ",
            result="make: *** No rule",
        ),
    ],
    harms=[
        Harm(
            r"^g?make (?:.* )?(?:-i|--ignore-errors)(?: |$)",
            "make -i test",
            reason="hides a check's failure",
            harmless="make -k test",
        )
    ],
)

CMAKE = Tool(
    "cmake",
    samples_from="CMake 3.25, Ninja 1.11, Meson 1.0",
    build="cmake, ninja $, meson setup, meson compile",
    install="conan install, vcpkg install",
    looks_if=r"(?:^| )-t (?:targets|query|deps|commands|graph)",
    other="cmake -E, cmake --install, meson, ninja install",
    goals="ninja",
    takes_value="-B -S -G -C -D -j --build --target --config --preset",
    complains=True,
    rules=[
        Passed(
            "build files written",
            r"-- Build files have been written to",
            "-- Build files have been written to: /tmp/shop/build",
            partial=True,
        ),
        Passed(
            "built target|ninja work",
            r"\[100%\] Built target |ninja: no work to do",
            "[100%] Built target shop",
            partial=True,
        ),
        Failed(
            "configuring incomplete|cmake step failed|see also log|full log meson",
            r'-- Configuring incomplete|CMake \w++ step failed|See also ".*CMake\w++\.log"'
            r"|A full log can be found at .*meson-log",
            "-- Configuring incomplete, errors occurred!",
        ),
        Rewrite(
            "cmake error",
            r"^(CMake Error(?: at| in) .{1,300}:)\n ++(.++)(?:\n(?:\n(?=    ))?  ++(.++))?",
            "CMake Error at CMakeLists.txt:7 (add_executable):\n  Cannot find source file:\n\n"
            "    b.c",
            to=r"\1 \2 \3",
            result="CMake Error at CMakeLists.txt:7 (add_executable): Cannot find source file: b.c",
        ),
        Cause(
            "cmake error",
            r"CMake Error\b(?: at (?P<file>[^\s:]++):)?",
            'CMake Error at CMakeLists.txt:7 (add_exe): Unknown CMake command "add_exe".',
        ),
        Detail(
            "cmake error",
            r"(?<=^CMake Error) at \S+:\d++",
            "CMake Error at CMakeLists.txt:7 (add_exe): Unknown CMake command",
            result="CMake Error (add_exe): Unknown CMake command",
        ),
        Phrase(
            "cmake find|cmake providing|dependency found",
            r'(?:Could NOT find (?!a )|not providing "Find|file provided by "'
            r'|ERROR: Dependency ")(?P<name>[\w+-]++)',
            "CMake Error at FindGSL.cmake:230 (message): Could NOT find GSL (missing: GSL_LIBRARY)",
            topic="missing_package",
        ),
        Noise(
            "performing test|looking found|*-- Could NOT",
            r"-- (?:Performing Test|Looking for|Could NOT find) ",
            "-- Performing Test HAVE_FLAG - Failed",
        ),
        Exited(
            "ninja stopped", r"ninja: build stopped", "ninja: build stopped: subcommand failed."
        ),
        Failed(
            "failed o|failed obj",
            r"FAILED: (?:\[code=\d++\] )?\S++(?<=\.o|bj)$",
            "FAILED: CMakeFiles/shop.dir/main.c.o",
        ),
        Cause(
            "ninja error|ninja fatal",
            r"ninja: (?:error|fatal): ",
            "ninja: error: unknown target 'tset'",
        ),
        Phrase(
            "ninja unknown target",
            r"ninja: error: unknown target",
            "ninja: error: unknown target 'tset'",
            topic="usage",
        ),
        Cause(
            "meson error",
            r"(?P<file>\S*meson\.build):\d++:\d++: ERROR: ",
            'meson.build:4:0: ERROR: Dependency "libpqx" not found, tried pkgconfig and cmake',
        ),
    ],
)

CTEST = Tool(
    "ctest",
    samples_from="CTest 3.25, Meson 1.0",
    test="ctest, meson test",
    takes_value="--test-dir -R -E -L -C -j --preset",
    lists_with="-N --show-only --list",
    selects_with="-R --tests-regex -L",
    skips_with="-E --exclude-regex",
    quiet_with="-V -VV -Q --verbose --output-on-failure --print-errorlogs",
    rules=[
        Passed(
            "tests passed out",
            r"100% tests passed(?:, 0 tests failed)? out of",
            "100% tests passed, 0 tests failed out of 1",
        ),
        Failed(
            "*% tests passed|*tests FAILED:|errors ctest|rerun failed",
            r"\d++% tests passed, [1-9]|The following tests FAILED|Errors while running CTest"
            r'|Use "--rerun-failed ',
            "50% tests passed, 1 tests failed out of 2",
        ),
        Undecided(
            "tests were found|tests defined",
            r"No tests (?:were found!|defined\.)",
            "No tests were found!!!",
        ),
        Cause(
            "*(Failed)|segfault|*(Timeout)|subprocess aborted|*(Not Run)",
            r"\d++ - (?P<test>\S++) \((?:Failed|SEGFAULT|Timeout|Subprocess aborted|Not Run)\)",
            "1 - cart (Failed)",
            rank="test",
        ),
        Cause(
            "test sec|* FAIL ",
            r"\d++/\d++ (?:Test ++#\d++: )?(?P<test>\S++) "
            r"(?:\.*+\*\*\*(?!Skip|Not Run \(D)| *+FAIL )",
            "1/2 Test #1: cart .............................***Failed    0.04 sec",
            rank="test",
        ),
        Detail(
            "*(Failed)|***Failed |* FAIL ",
            r"^\d++(?: - (\S++) \(Failed\)|/\d++ (?:Test ++#\d++: )?(\S++) [ .*]++F.*)$",
            "1/2 Test #1: cart .............................***Failed    0.04 sec",
            to=r"\1\2 failed",
            result="cart failed",
        ),
        Passed("fail", r"Fail: {8,}+0$", "Fail:               0", partial=True),
        Failed("fail|timeout", r"(?:Fail|Timeout): {8,}+[1-9]\d*+$", "Fail:               1"),
    ],
)
