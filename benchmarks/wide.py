"""`rulec test` and `rulec diff` against `rulec compile`, on games with 300 fields and 100 rolls."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

FIELDS, ROLLS, RUNS = 300, 100, 3
SHARED = """
table Stance {
  |          | edge |
  | careful  | -1   |
  | steady   | 0    |
  | reckless | 1    |
}
resource luck: 0..3 = 3
threshold Outcome(total) { ..6: miss; 7..9: weak; 10..: strong }
"""
PLAIN = """
roll r{n} {{
  result total = 2d6 + f{a} + f{b} - f{c} + {bonus}
  result outcome = Outcome(total)
}}
example "Roll {n}" {{ given f{a} = 2; roll r{n} showing 6, 5; expect outcome == strong }}
"""
RICH = """
roll r{n}(stance: Stance = steady) {{
  ask help: 0..3 = 0
  let pool = 2d6
  result total = pool + f{a} + f{b} - f{c} + stance.edge + help + {bonus}
  result outcome = Outcome(total)
  lose 1 f{a} when outcome == miss
  then push {{ spend 1 luck; reroll pool }}
}}
example "Roll {n}" {{
  given f{a} = 2
  roll r{n} showing 1, 1
  then push showing 6, 5
  expect outcome == strong
}}
"""
EXPLODING = """
roll r{n} {{
  result total = sum(highest(explode((f{a} + 3)d10), 3)) + {bonus}
  result success = total >= 20
}}
example "Roll {n}" {{ roll r{n} showing 1, 2, 3, 4; expect not success }}
"""
JOBS = {
    "`rulec compile`": "compile game.rules --out out{run}",
    "`rulec test`": "test game.rules",
    "`rulec diff`, one roll changed": "diff game.rules one.rules",
    "`rulec diff`, all changed": "diff game.rules all.rules",
}


def game(roll, changed):
    fields = "".join(f"field f{n}: 0..10 = 1\n" for n in range(FIELDS))
    rolls = (
        roll.format(n=n, a=3 * n, b=3 * n + 1, c=3 * n + 2, bonus=1 + (n < changed)) for n in range(ROLLS)
    )
    return f'system "Wide"\n{SHARED}{fields}{"".join(rolls)}'


def seconds(line, folder):
    start = time.perf_counter()
    subprocess.run(
        [sys.executable, "-m", "rulec", *line.split()], cwd=folder, check=True, capture_output=True
    )
    return time.perf_counter() - start


def column(roll):
    with tempfile.TemporaryDirectory() as folder:
        for name, changed in (("game", 0), ("one", 1), ("all", ROLLS)):
            Path(folder, f"{name}.rules").write_text(game(roll, changed), encoding="utf-8")
        runs = [[seconds(line.format(run=run), folder) for line in JOBS.values()] for run in range(RUNS)]
    times = [median(job) for job in zip(*runs, strict=True)]
    return [f"{taken:.2f} s ({taken / times[0]:.1f}x)" for taken in times]


def main():
    print("| | Plain rolls | With an input, a change and a follow-up | Exploding pools |\n|---|--:|--:|--:|")
    for row in zip(JOBS, *map(column, (PLAIN, RICH, EXPLODING)), strict=True):
        print(f"| {' | '.join(row)} |")


if __name__ == "__main__":
    main()
