"""Hands many kernels at once to `check`, `fix` and `run`, and sorts what they say by kernel."""

import bisect
import json
import re
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from tree import SIGNATURE, Kernel, second_file, source

DRIVER = Path(__file__).with_name("driver.cuh")
TIME_LIMIT = 600  # Seconds. Only a command that hangs gets near it.


class CommandFailed(Exception):
    pass


class Input(NamedTuple):
    n: int
    m: int
    threads: int
    data: int


@dataclass(frozen=True)
class Result:
    """A finding, or a site that is undecided. Lines count from the start of the kernel's source."""

    rule: str
    level: str
    line: int
    message: str
    lines: frozenset[int] = frozenset()

    def __str__(self) -> str:
        return f"line {self.line}: {self.level}: {self.message} [{self.rule}]"


@dataclass
class Verdict:
    findings: list[Result] = field(default_factory=list)
    undecided: list[Result] = field(default_factory=list)

    @property
    def state(self) -> str:
        return "refuted" if self.findings else "undecided" if self.undecided else "proved"


class Text(NamedTuple):
    """A kernel's own file, and its second one if it has any."""

    own: str
    second: str = ""


def text_of(kernel: Kernel) -> Text:
    return Text(source(kernel), second_file(kernel))


class Ran(NamedTuple):
    faults: list[Result]
    outputs: list[str]


def _call(*words: str | Path, good: Sequence[int] = (0, 1)) -> subprocess.CompletedProcess[str]:
    try:
        done = subprocess.run(words, capture_output=True, text=True, timeout=TIME_LIMIT, check=False)
    except subprocess.TimeoutExpired as error:
        raise CommandFailed(f"{words[0]} hangs") from error
    if done.returncode not in good:
        raise CommandFailed(f"{words[0]} {words[1]} exits with {done.returncode}\n{done.stderr[-2000:]}")
    return done


def _in_namespaces(texts: Sequence[str]) -> str:
    return "".join(f"namespace case{index} {{\n{text}}}\n" for index, text in enumerate(texts))


def program(texts: Sequence[Text]) -> Text:
    """`check` does not see the driver, so every argument stays open."""
    entry = f"void enter({SIGNATURE}, int threads);\n"
    kernels = _in_namespaces([text.own + entry * bool(text.second) for text in texts])
    table = ", ".join(f"case{index}::{'enter' if text.second else 'launch'}" for index, text in enumerate(texts))
    launches = f"void (*const kLaunches[])(const int*, unsigned*, int, int, int) = {{{table}}};"
    own = f"{kernels}#ifdef DRIVER\n{launches}\n{DRIVER.read_text()}#else\nint main() {{}}\n#endif\n"
    return Text(own, _in_namespaces([text.second for text in texts]) if any(text.second for text in texts) else "")


def _write(path: Path, text: Text) -> list[Path]:
    path.write_text(text.own)
    if not text.second:
        return [path]
    second = path.with_stem(f"{path.stem}_second")
    second.write_text(text.second)
    return [path, second]


def argument(index: int, launch: Input) -> str:
    return ",".join(map(str, (index, *launch)))


class File:
    def __init__(self, path: Path, texts: Sequence[Text]) -> None:
        self.path = path
        text = program(texts)
        self.paths = _write(path, text)
        numbered = enumerate(text.own.splitlines(), 1)
        self.starts = [number for number, each in numbered if each.startswith("namespace case")]

    def check(self) -> list[Verdict]:
        done = _call("warpsafe", "check", "--strict", "--no-repairs", "--format=sarif", *self.paths)
        verdicts = [Verdict() for _ in self.starts]

        def line_of(place: dict[str, Any]) -> int:
            return int(place["physicalLocation"]["region"]["startLine"])

        def is_own(place: dict[str, Any]) -> bool:
            return str(place["physicalLocation"]["artifactLocation"]["uri"]).endswith(self.path.name)

        for each in json.loads(done.stdout)["runs"][0]["results"]:
            places = each["locations"] + each.get("relatedLocations", [])
            lines = [line_of(place) for place in places if is_own(place)]
            if each["level"] == "note" and each["ruleId"] != "undecided":
                continue
            index = bisect.bisect(self.starts, lines[0]) - 1
            lines = [number - self.starts[index] for number in lines]
            result = Result(
                each["ruleId"], each["level"], lines[0], each["message"]["text"].split("\nhelp:")[0], frozenset(lines)
            )
            (verdicts[index].undecided if result.rule == "undecided" else verdicts[index].findings).append(result)
        return verdicts

    def build(self, *macros: str) -> "File":
        _call("warpsafe-nvcc", "-DDRIVER", *macros, *self.paths, "-o", self.path.with_suffix(""), good=(0,))
        return self

    def run(self, index: int, inputs: Sequence[Input]) -> Ran:
        done = _call(self.path.with_suffix(""), *(argument(index, each) for each in inputs))
        faults = []
        for text in re.split(r"^(?=\S+:\d+:\d+: (?:error|warning): )", done.stderr, flags=re.MULTILINE)[1:]:
            head = re.match(r"\S+:(\d+):\d+: (\w+): (.*) \[(.*)\]", text)
            assert head, text
            lines = frozenset(int(each) - self.starts[index] for each in re.findall(r"^ *(\d+) \|", text, re.MULTILINE))
            faults.append(Result(head[4], head[2], int(head[1]) - self.starts[index], head[3], lines))
        if bool(faults) != bool(done.returncode):
            raise CommandFailed(f"the program exits with {done.returncode}\n{done.stderr[-2000:]}")
        return Ran(faults, [each.split()[1] for each in done.stdout.splitlines()])


def fix(folder: Path, text: Text) -> Text:
    """Each trial of a repair checks a whole file, so here each kernel has its own."""
    path = folder / "faulty.cu"
    _call("warpsafe", "fix", *_write(path, text))
    return text._replace(own=path.read_text())
