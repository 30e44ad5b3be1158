"""Tests warpsafe against itself on generated kernels. `warpsafe` and `warpsafe-nvcc` must be on PATH."""

import argparse
import os
import sys
import tempfile
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

from commands import CommandFailed, text_of
from gpu import export
from grow import grow, is_task
from properties import Examiner
from shrink import shrink
from tree import Kernel

BATCH = 50


def seeds(text: str) -> range:
    first, _, last = text.partition("-")
    return range(int(first), int(last or first) + 1)


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="tests/generate", description=__doc__)
    parser.add_argument("seeds", type=seeds, nargs="+", help="as in 7 or 0-999")
    parser.add_argument("--vary", type=int, default=1, metavar="N", help="check a variant of every Nth kernel; 0: none")
    parser.add_argument(
        "--fix",
        type=int,
        default=1,
        metavar="N",
        help="repair every task, and every Nth of the other kernels; 0: none",
    )
    parser.add_argument("--only-tasks", action="store_true", help="leave out the seeds of the other kernels")
    parser.add_argument("-j", "--jobs", type=int, default=len(os.sched_getaffinity(0)), metavar="N")
    parser.add_argument("--no-shrink", action="store_true", help="show a failing kernel as it was generated")
    parser.add_argument("--print", action="store_true", help="only print the kernels")
    parser.add_argument("--export", type=Path, metavar="FOLDER", help="only write the correct ones out for a GPU")
    return parser.parse_args()


def listing(kernel: Kernel) -> str:
    text = text_of(kernel)
    return text.own + (f"// In a second file:\n{text.second}" if text.second else "")


def examine(batch: list[Kernel], folder: Path, options: argparse.Namespace) -> Counter[str]:
    def every(step: int) -> list[int]:
        return [kernel.seed for kernel in batch if step and kernel.seed % step == 0]

    examiner = Examiner(folder)
    try:
        tasks = [kernel.seed for kernel in batch if kernel.task and options.fix]
        examiner.examine(batch, every(options.vary), every(options.fix) + tasks)
    except CommandFailed as error:
        if len(batch) == 1:
            print(f"seed {batch[0].seed}: {error}\n{listing(batch[0])}", flush=True)
            return Counter(failures=1)
        middle = len(batch) // 2
        return examine(batch[:middle], folder, options) + examine(batch[middle:], folder, options)
    for failure in {(each.kernel.seed, each.name): each for each in examiner.failures}.values():
        shown = failure if options.no_shrink else shrink(failure, folder)
        print(f"seed {shown.kernel.seed}: {shown.name}: {shown.detail}\n{listing(shown.kernel)}", flush=True)
        examiner.tally.update(["failures", f"failures: {failure.name}"])
    return examiner.tally


def work(options: argparse.Namespace, chosen: list[int]) -> Counter[str]:
    batch = [grow(seed) for seed in chosen]
    with tempfile.TemporaryDirectory() as folder:
        if not options.export:
            return examine(batch, Path(folder), options)
        options.export.mkdir(parents=True, exist_ok=True)
        return Counter(exported=export(batch, Path(folder), options.export / f"from{chosen[0]}"))


def main() -> int:
    options = parse()
    chosen = [seed for each in options.seeds for seed in each if is_task(seed) or not options.only_tasks]
    if options.print:
        print(*(f"// seed {seed}\n{listing(grow(seed))}" for seed in chosen), sep="\n")
        return 0
    tally: Counter[str] = Counter(failures=0)
    batches = [chosen[first : first + BATCH] for first in range(0, len(chosen), BATCH)]
    with ProcessPoolExecutor(options.jobs) as pool:
        for counts in pool.map(partial(work, options), batches):
            tally.update(counts)
    print(*(f"{count:7} {name}" for name, count in sorted(tally.items())), sep="\n", file=sys.stderr)
    return 1 if tally["failures"] else 0


if __name__ == "__main__":
    sys.exit(main())
