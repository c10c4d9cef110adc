"""Past each limit there is a clear refusal, from a process that has little memory and little time."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from commands import RULEC

import rulec
from rulec.build import build_file

resource = pytest.importorskip("resource", reason="memory can't be capped on this system")


def rows(count):
    return "table T {\n| |\n" + "".join(f"| r{n} |\n" for n in range(count)) + "}\n"


def chain(first, line, count):
    return "\n".join([first, *(line.format(n=n, before=n - 1) for n in range(1, count))])


CASES = {
    "file size": ("# " + "x" * 5_000_000, "check", "5,000,000 bytes"),
    "brackets": ("value x = " + "(" * 50_000 + "1" + ")" * 50_000, "check", "nested more than 100"),
    "terms": ("value x = " + "1 + " * 5000 + "1", "check", "nested more than 100"),
    "blocks": ("sheet {" + " row {" * 5000 + "}" * 5001, "check", "nested more than 100"),
    "rule depth": (chain("value v0 = 1", "value v{n} = v{before} + 1", 300), "check", "50 rules"),
    "rule depth, backwards": (
        chain("value v299 = 1", "value v{before} = v{n} + 1", 300),
        "check",
        "50 rules",
    ),
    "doubling rules": (
        chain("field v0: 0..1", "value v{n} = max(v{before}, v{before})", 45),
        "check",
        "steps",
    ),
    "doubling rolls": (
        chain("roll r0 { result x = 1 }", "roll r{n} {{ let a = r{before}; let b = r{before} }}", 25),
        "check",
        "2,000 steps",
    ),
    "doubling pools": (
        "roll r {\n"
        + chain("ask n: 0..9 = 9\nlet p0 = (n)d6", "let p{n} = p{before} + p{before}", 60)
        + "\n}",
        "roll r",
        "100,000 items",
    ),
    "doubling texts": (
        "roll r {\n" + chain('let t0 = "ab"', 'let t{n} = "{{t{before}}}{{t{before}}}"', 60) + "\n}",
        "roll r",
        "100,000 characters",
    ),
    "squared fractions": (
        "roll r {\n" + chain("let f0 = 1 / 3", "let f{n} = f{before} * f{before}", 60) + "\n}",
        "check",
        "too fine",
    ),
    "loops": (
        "value x = sum(sum(sum(c for c in 1..9000) for b in 1..9000) for a in 1..9000)",
        "check",
        "steps",
    ),
    "loops over a field": (
        "field n: 0..9000 = 9000\nvalue x = sum(sum(sum(c for c "
        "in 1..n) for b in 1..n) for a in 1..n)\n> {x}",
        "check",
        "steps",
    ),
    "dice": ("roll r { result x = sum(10001d6) }", "check", "10,000"),
    "dice, worked out": ("roll r(n: number) { result x = sum((n)d6) }", "roll r n=999999999", "10,000 dice"),
    "explosions": ("roll r { result x = sum(explode(explode(explode(100d1)))) }", "roll r", "10,000 dice"),
    "sides": ("roll r { result x = sum(d1000001) }", "check", "1,000,000"),
    "digits": ("value x = " + "9" * 100_000, "check", "too long"),
    "number": ("value x = 1000000000 * 1000000000", "check", "too large"),
    "track": ("field x[1..1000000]: flag", "check", "200"),
    "fields": (rows(500) + "".join(f"field f{n}[T]: flag\n" for n in range(50)), "check", "20,000"),
    "buttons": (
        rows(500) + "roll r(a: T, b: T) { result x = 1 }\nsheet { grid r(rows: a, columns: b) }",
        "compile",
        "buttons",
    ),
    "sweep": ("roll r(n: number) { result x = d6 + n }", "odds r n=1..999999999", "sweep"),
}


def capped():
    resource.setrlimit(resource.RLIMIT_CPU, (10, 10))
    if sys.platform == "linux":
        resource.setrlimit(resource.RLIMIT_AS, (500 << 20, 500 << 20))


@pytest.mark.parametrize("case", CASES)
def test_refusal(folder, case):
    text, line, words = CASES[case]
    (folder / "game.rules").write_text(text)
    command, *rest = line.split()
    done = subprocess.run(
        [*RULEC, command, "game.rules", *rest], capture_output=True, encoding="utf-8", preexec_fn=capped
    )
    assert (done.returncode, words in done.stderr, "Traceback" in done.stderr) == (1, True, False), (
        done.stderr[-2000:]
    )


def test_a_library_call_leaves_the_recursion_limit_as_it_found_it(tmp_path):
    deep = chain("value v48 = 1", "value v{before} = " + "1 + " * 90 + "v{n}", 49)
    (path := tmp_path / "deep.rules").write_text(deep)
    before = sys.getrecursionlimit()
    with ThreadPoolExecutor(3) as threads:
        assert all(threads.map(rulec.load, [path] * 3))
    assert build_file(path).files("python") and rulec.odds("d6" + " + 1" * 90)
    with pytest.raises(rulec.RulesError):
        rulec.odds("d6 +")
    assert sys.getrecursionlimit() == before < 10_000
