"""The long run: `make oracle`. PLAYS says how many plays there are, and SEED which game is the first."""

import gc
import os
import sys
from concurrent.futures import ProcessPoolExecutor

from .trials import PLAYS_A_GAME, Report, shrunk, try_odds, try_plays

BATCH, SHOWN = 25, 3


def batch(seeds):
    gc.set_threshold(100_000)
    return try_plays(seeds) + try_odds(seeds[::10])


def main():
    first = int(os.environ.get("SEED", "0"))
    seeds = range(first, first + max(1, int(os.environ.get("PLAYS", "20000")) // PLAYS_A_GAME))
    with ProcessPoolExecutor() as pool:
        report = sum(
            pool.map(batch, [seeds[at : at + BATCH] for at in range(0, len(seeds), BATCH)]), Report()
        )
    for fault in list({fault.seed: fault for fault in report.faults}.values())[:SHOWN]:
        print(shrunk(fault), end="\n\n")
    print(report)
    return 1 if report.faults else 0


if __name__ == "__main__":
    sys.exit(main())
