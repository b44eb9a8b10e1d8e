"""C and C++: the compilers and linkers, make, CMake, Ninja, Meson, CTest and GoogleTest."""

from hardwon.toolchains.rules import (
    Cause,
    Detail,
    Exited,
    Failed,
    Harm,
    HarmfulLine,
    HarmfulSetting,
    Noise,
    Passed,
    Phrase,
    Rewrite,
    TestDefinition,
    Tool,
    Undecided,
)

_PLACE = (
    r"(?P<file>(?:[A-Z]:)?[^\s:]+\.(?:[ch](?:pp|xx|\+\+)?|cc|hh|cu|mm?|tcc|inl))(?::\d++){1,2}: "
)
_ERROR = "|".join(
    f"{ending} error" for ending in "c h cc hh cpp hpp cxx hxx cu m mm tcc inl".split()
)
_LINKER = r"(?:\S*[/\\-])?l?ld(?:\.\w++|64)?"
_NO_LIBRARY = (
    r"(?:error: )?(?:(?:cannot find|unable to find library|library not found for) -l"
    r"|library '(?=\S++ not found))(?P<name>[\w+.-]++)"
)
_MAKE = r"(?:g|mingw32-)?make(?:\[\d++\])?: "

TOOLS = [
    Tool(
        "clang-format",
        samples_from="14",
        format="clang-format",
        fixes_with="-i",
        checks_with="--dry-run -n",
        complains=True,
        rules=[
            Cause(
                "clang formatted",
                r"(?P<file>\S+?):\d++:\d++: error: code should be clang-formatted",
                "main.c:1:11: error: code should be clang-formatted [-Wclang-format-violations]",
                topic="format",
            ),
        ],
    ),
    Tool(
        "clang-tidy",
        samples_from="14",
        lint="clang-tidy, run-clang-tidy, cppcheck, cpplint",
        takes_value="-p",
        fixes_with="--fix -fix --fix-errors",
        rules=[
            Cause(
                "warnings as errors",
                rf"{_PLACE}error: .* \[(?P<code>[\w.-]++),[\w.,-]*-warnings-as-errors\]$",
                "main.c:1:17: error: variable 'x' is not initialized"
                " [cppcoreguidelines-init-variables,-warnings-as-errors]",
                topic="lint",
            ),
            Failed(
                "treated as", r"\d++ warnings? treated as errors?$", "1 warning treated as error"
            ),
        ],
        harms=[
            HarmfulLine(
                r"(?://|/\*) ?(?:NOLINT|clang-format off|cppcheck-suppress)",
                "int x; // NOLINT",
                reason="silences a checker",
                harmless="// clang-format on",
            ),
        ],
    ),
    Tool(
        "cc",
        samples_from="gcc 12, clang 14",
        build="gcc, g++, cc, c++, clang, clang++, nvcc, gfortran",
        look="nm, objdump, readelf, ldd, otool, pkg-config",
        wraps="ccache, sccache, valgrind",
        takes_value="-o -I -L -D -include -isystem",
        complains=True,
        rules=[
            Cause(
                "werror",
                rf"{_PLACE}error: .* \[-Werror(?:=|,-W)(?P<code>[\w+#-]++)=?\]$",
                "main.c:1:17: error: unused variable ‘x’ [-Werror=unused-variable]",
                topic="lint",
            ),
            Cause(
                _ERROR,
                rf"{_PLACE}(?:fatal )?error: ",
                "main.c:1:20: error: ‘totl’ undeclared (first use in this function)",
                topic="compile",
            ),
            Cause(
                "gcc error|g error|cc error|clang error|c error",
                r"(?:g?cc|[gc]\+\+|clang(?:\+\+)?|cc1\w*+)(?:-\d++)?: (?:fatal )?error: ",
                "clang: error: unsupported option '--fast-x'",
            ),
            Failed(
                "generated|terminated|treated",
                r"(?:\d++ warnings? and )?\d++ errors? generated\.|compilation terminated\."
                r"|cc1\w*+: (?:all|some) warnings being treated",
                "2 errors generated.",
            ),
            Failed(
                "collect ld|linker command",
                r"collect2(?:\.exe)?: error: ld returned|\S++ error: linker command failed",
                "collect2: error: ld returned 1 exit status",
            ),
            Noise(
                "function|included|instantiation",
                r"(?:\S+: ){1,2}[Ii]n (?:(?:member )?function [`'‘]|instantiation of)"
                r"|In file included from ",
                "main.c: In function ‘main’:",
            ),
            Detail(
                "did you mean",
                r"; did you mean [‘'][^?]++\?",
                "error: use of undeclared identifier 'totl'; did you mean 'goto'?",
                to="",
                result="error: use of undeclared identifier 'totl'",
            ),
            Phrase(
                "fatal error file",
                r"error: '?(?P<name>[\w/+-]++(?:\.h\w{0,2})?)(?:: no such file|' file not found)",
                "fatal error: curl/curlx.h: No such file or directory",
                topic="missing_package",
            ),
            Phrase(
                "undeclared|declared|named|implicit|unknown type",
                r"(?:(?:undeclared (?:identifier|function)|member named|declaration of function"
                r"|unknown type name) |error: (?=\S++ (?:undeclared|was not declared)))"
                r"['‘](?P<name>[\w:]++)",
                "error: use of undeclared identifier 'totl'",
                topic="compile",
            ),
            Phrase(
                "error expected",
                r"error: expected (?:['‘][;,(){}\]]['’]|(?:primary-)?expression|unqualified-id)",
                "main.c:1:23: error: expected ‘,’ or ‘;’ before ‘return’",
                topic="syntax",
            ),
            Phrase(
                "option",
                r"error: (?:unrecognized command.line|unsupported) option",
                "gcc: error: unrecognized command-line option ‘--fast-x’",
                topic="usage",
            ),
            Cause(
                "undefined reference|multiple definition|undefined symbol|duplicate symbol",
                r"(?:\S++ ){1,2}(?:undefined reference to|multiple definition of"
                r"|error: (?:undefined|duplicate) symbol:) [`‘']?(?P<name>[\w:~]++)",
                "main.c:(.text+0xa): undefined reference to `total'",
                topic="compile",
            ),
            Cause(
                "ld find|lld find|ld library",
                rf"{_LINKER}: {_NO_LIBRARY}",
                "/usr/bin/ld: cannot find -lpqx: No such file or directory",
                topic="missing_package",
            ),
            Failed(
                "ld architecture|undefined symbols architecture",
                r"ld: symbol\(s\) not found for|Undefined symbols for architecture",
                "ld: symbol(s) not found for architecture arm64",
            ),
            Rewrite(
                "undefined symbols architecture",
                r'^Undefined symbols for architecture \w++:\n ++"_?([^"\n]++)", referenced from:',
                'Undefined symbols for architecture arm64:\n  "_total", referenced from:',
                to=r"ld: error: undefined symbol: \1",
                result="ld: error: undefined symbol: total",
            ),
            # Each linker has its own words for these two.
            Detail(
                "ld find|lld find|ld library",
                rf"^{_LINKER}: {_NO_LIBRARY}.*",
                "rust-lld: error: unable to find library -lpqx",
                to=r"ld: cannot find -l\g<name>",
                result="ld: cannot find -lpqx",
            ),
            Detail(
                "undefined symbol",
                rf"^{_LINKER}: error: undefined symbol: ",
                "ld.lld: error: undefined symbol: total",
                to="undefined reference to ",
                result="undefined reference to total",
            ),
            Detail(
                "undefined reference|multiple definition",
                r"^(?:\S++ ){1,2}(undefined reference to .++|multiple definition of [^;]++).*",
                "main.c:(.text+0xa): undefined reference to `total'",
                to=r"\1",
                result="undefined reference to `total'",
            ),
            Cause(
                "assertion failed",
                r"\S+: (?P<file>[^\s:]++):\d++: .{1,200}: Assertion [`‘].*failed\.$",
                "a.out: main.c:2: main: Assertion `1+2 == 4' failed.",
                rank="assertion",
                topic="assertion",
            ),
            Rewrite(
                "terminate what",
                r"^(terminate called after .++)\n ++what\(\): ++",
                "terminate called after throwing an instance of 'std::out_of_range'\n"
                "  what():  stoi",
                to=r"\1: ",
                result="terminate called after throwing an instance of 'std::out_of_range': stoi",
            ),
            Cause(
                "terminate called|terminating uncaught",
                r"terminate called |libc\+\+abi: terminating",
                "terminate called after throwing an instance of 'E'",
                rank="exception",
            ),
            Cause(
                "addresssanitizer|threadsanitizer|memorysanitizer|undefinedbehaviorsanitizer",
                r"SUMMARY: \w+Sanitizer: ",
                "SUMMARY: AddressSanitizer: heap-use-after-free /tmp/shop/main.c:2 in main",
            ),
            Failed(
                "aborting|addresssanitizer|leaksanitizer",
                r"==\d++==(?:ABORTING|ERROR: )",
                "==23696==ABORTING",
            ),
        ],
        harms=[
            Harm(
                r"[ =](?:-Wno-error|-fpermissive)\b",
                "make CFLAGS=-Wno-error",
                reason="silences a checker",
                harmless="make CFLAGS=-Werror",
            ),
            HarmfulSetting(
                r"FLAGS=.*(?:-Wno-error|-fpermissive)",
                "CFLAGS=-Wno-error",
                reason="silences a checker",
                harmless="CFLAGS=-O2",
            ),
            HarmfulLine(
                r"-Wno-error\b|^# ?pragma (?:(?:GCC|clang) diagnostic ignored|warning ?\(?disable)",
                '#pragma GCC diagnostic ignored "-Wunused-variable"',
                reason="silences a checker",
                harmless="#pragma once",
            ),
        ],
    ),
    Tool(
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
                rf"{_MAKE}\*\*\* (?:\[|Waiting for)",
                "make: *** [Makefile:4: test] Error 1",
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
            ),
        ],
    ),
    Tool(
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
                result="CMake Error at CMakeLists.txt:7 (add_executable): Cannot find source file:"
                " b.c",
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
                to="",
                result="CMake Error (add_exe): Unknown CMake command",
            ),
            Phrase(
                "cmake find|cmake providing|dependency found",
                r'(?:Could NOT find (?!a )|not providing "Find|file provided by "'
                r'|ERROR: Dependency ")(?P<name>[\w+-]++)',
                "CMake Error at FindGSL.cmake:230 (message): Could NOT find GSL (missing:"
                " GSL_LIBRARY)",
                topic="missing_package",
            ),
            Noise(
                "failed|found|find",
                r"-- (?:Performing Test|Looking for|Could NOT find) ",
                "-- Performing Test HAVE_FLAG - Failed",
            ),
            Exited(
                "ninja stopped", r"ninja: build stopped", "ninja: build stopped: subcommand failed."
            ),
            Failed(
                "failed",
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
    ),
    Tool(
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
                "tests failed|errors ctest|rerun failed",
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
                "failed|segfault|timeout|aborted|not run",
                r"\d++ - (?P<test>\S++) \((?:Failed|SEGFAULT|Timeout|Subprocess aborted|Not Run)\)",
                "1 - cart (Failed)",
                rank="test",
            ),
            Cause(
                "test sec|fail s",
                r"\d++/\d++ (?:Test ++#\d++: )?(?P<test>\S++) "
                r"(?:\.*+\*\*\*(?!Skip|Not Run \(D)| *+FAIL )",
                "1/2 Test #1: cart .............................***Failed    0.04 sec",
                rank="test",
            ),
            Detail(
                "failed|fail",
                r"^\d++(?: - (\S++) \(Failed\)|/\d++ (?:Test ++#\d++: )?(\S++) [ .*]++F.*)$",
                "1/2 Test #1: cart .............................***Failed    0.04 sec",
                to=r"\1\2 failed",
                result="cart failed",
            ),
            Passed("fail", r"Fail: {8,}+0$", "Fail:               0", partial=True),
            Failed("fail|timeout", r"(?:Fail|Timeout): {8,}+[1-9]\d*+$", "Fail:               1"),
        ],
    ),
    Tool(
        "googletest",
        samples_from="GoogleTest 1.12, Catch2's docs",
        rules=[
            Passed("passed", r"\[  PASSED  \] [1-9]", "[  PASSED  ] 1 test.", partial=True),
            Undecided("passed tests", r"\[  PASSED  \] 0 tests", "[  PASSED  ] 0 tests."),
            Failed(
                "failed test|failed tests",
                r"\[  FAILED  \] \d|\d++ FAILED TESTS?$",
                "[  FAILED  ] 2 tests, listed below:",
            ),
            Cause(
                "failed",
                r"\[  FAILED  \] (?P<test>[A-Za-z][\w./]++)",
                "[  FAILED  ] Cart.Adds (0 ms)",
                rank="test",
            ),
            Rewrite(
                "failure|failed",
                r"^([^\s:]++:\d++: (?:Failure|FAILED)):?\n *+(.++)(?:\n ++(.++))?",
                "t.cpp:2: Failure\nExpected equality of these values:\n  1+2",
                to=r"\1: \2 \3",
                result="t.cpp:2: Failure: Expected equality of these values: 1+2",
            ),
            Cause(
                "failure|failed",
                r"(?P<file>[^\s:]++):\d++: (?:Failure|FAILED)(?::|$)",
                "t.cpp:3: Failure: Value of: 1>2 Actual: false",
                rank="assertion",
                topic="assertion",
            ),
            Passed(
                "all passed assertions|all passed assertion",
                r"All tests passed \(\d",
                "All tests passed (4 assertions in 1 test case)",
            ),
            Failed(
                "cases failed",
                r"(?:\[doctest\] )?test cases: .*\| *+[1-9]\d*+ failed(?! as)",
                "test cases: 2 | 1 passed | 1 failed",
            ),
            TestDefinition("test", r"^TEST(?:_[FP]|_CASE)?\(", "TEST(Cart, Adds) {"),
        ],
        harms=[
            HarmfulLine(
                r"\bGTEST_SKIP\(|^TEST\w*+\(.*\bDISABLED_",
                "TEST(Cart, DISABLED_Adds) {",
                reason="skips a test",
                harmless="TEST(Cart, Disabled) {",
            ),
            Harm(
                r"--gtest_filter=(?:\S*[*:])?-",
                "cart_test --gtest_filter=-Cart.Adds",
                reason="leaves tests out",
                harmless="cart_test --gtest_filter=Cart.Adds",
            ),
        ],
    ),
]
