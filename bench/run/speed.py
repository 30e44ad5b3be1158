#!/usr/bin/env python3
"""Time `warpsafe run`: its kernels beside Oclgrind's or racecheck's, and source to result beside nvcc's build.

oclgrind   both tools on one core; Oclgrind's start-up, timed on a single group, is taken off
kernels    one core and two, and racecheck too where compute-sanitizer and a GPU are at hand
build      `warpsafe run` on each FILE beside `nvcc` building it, with the header cache warm
"""

import argparse
import os
import shutil
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

HERE = Path(__file__).parent
BIN = HERE.parents[1] / "build/bin"
CORES = sorted(os.sched_getaffinity(0))
SIZES = {"tiled_matmul": 1024, "tree_sum": 1 << 24, "shuffle_scan": 1 << 22, "histogram": 1 << 24, "cub_sort": 1 << 20}
Words = list[str | Path]


def on_cores(count: int) -> Words:
    return ["taskset", "-c", ",".join(map(str, CORES[-count:]))]


def wall_seconds(command: Words) -> float:
    start = time.perf_counter()
    subprocess.run(command, check=True, capture_output=True)
    return time.perf_counter() - start


def kernel_seconds(command: Words, repeats: int) -> float:
    outputs = (subprocess.run(command, check=True, capture_output=True, text=True).stdout for _ in range(repeats))
    return min(float(output.split("kernel_seconds=")[1].split()[0]) for output in outputs)


def build(compiler: str | Path, name: str, folder: Path) -> Path:
    program = folder / f"{name}.{Path(compiler).name}"
    subprocess.run([compiler, "-O2", "-arch=native", HERE / f"{name}.cu", "-o", program], check=True)
    return program


def oclgrind_seconds(name: str, size: int, folder: Path) -> float:
    if name == "tiled_matmul":
        buffer = f"<size={4 * size * size} float fill=1>"
        launch = ["matmul", f"{size} {size} 1", "16 16 1", buffer, buffer, buffer, f"<size=4 int> {size}"]
    else:
        launch = ["block_sums", f"{size} 1 1", "256 1 1", *[f"<size={4 * n} int fill=1>" for n in (size, size // 256)]]
    script = folder / "launch.sim"
    script.write_text("\n".join([str(HERE / "kernels.cl"), *launch, ""]))
    return wall_seconds([*on_cores(1), "oclgrind-kernel", "--data-races", "--num-threads", "1", script])


def against_oclgrind(folder: Path, repeats: int) -> None:
    for name, size, one_group in (("tiled_matmul", 256, 16), ("tree_sum", 1 << 20, 256)):
        theirs = oclgrind_seconds(name, size, folder) - oclgrind_seconds(name, one_group, folder)
        ours = kernel_seconds([*on_cores(1), build(BIN / "warpsafe-nvcc", name, folder), str(size)], repeats)
        print(f"{name} {size}: Oclgrind {theirs:.2f} s, warpsafe {ours:.4f} s, {theirs / ours:.0f}x")


def kernels(folder: Path, repeats: int) -> None:
    for name, size in SIZES.items():
        program = build(BIN / "warpsafe-nvcc", name, folder)
        one, two = (kernel_seconds([*on_cores(count), program, str(size)], repeats) for count in (1, 2))
        line = f"{name} {size}: one core {one:.3f} s, two {two:.3f} s, {one / two:.2f}x"
        if shutil.which("compute-sanitizer"):
            theirs = kernel_seconds(
                ["compute-sanitizer", "--tool=racecheck", build("nvcc", name, folder), str(size)], 1
            )
            line += f"; racecheck {theirs:.3f} s, {theirs / two:.1f}x the time of two cores"
        print(line, flush=True)


def against_nvcc(files: list[Path], folder: Path) -> None:
    ratios = []
    for file in files:
        first, warm = (wall_seconds([BIN / "warpsafe", "run", file]) for _ in range(2))
        theirs = wall_seconds(["nvcc", "-arch=sm_80", file, "-o", folder / "a.out"])
        ratios.append(theirs / warm)
        print(f"{file.name}: nvcc {theirs:.2f} s, warpsafe run {warm:.2f} s ({first:.2f} s the first time)", flush=True)
    print(f"nvcc takes {statistics.median(ratios):.1f}x as long at the median, and {min(ratios):.1f}x at least")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("what", choices=["oclgrind", "kernels", "build"])
    parser.add_argument("files", nargs="*", type=Path, metavar="FILE")
    parser.add_argument("--repeats", type=int, default=3, help="take the least of this many runs of a kernel")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        if args.what == "oclgrind":
            against_oclgrind(Path(name), args.repeats)
        elif args.what == "kernels":
            kernels(Path(name), args.repeats)
        else:
            against_nvcc(args.files or [HERE / "tree_sum.cu"], Path(name))


if __name__ == "__main__":
    main()
