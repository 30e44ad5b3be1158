"""What must hold between `check`, `run` and `fix`, for every kernel."""

import random
import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

from commands import CommandFailed, File, Input, Ran, Result, Text, Verdict, fix, text_of
from tasks import OTHER_BUILD
from tree import OPEN_SIZES, Kernel, meaning, source
from variants import variant

LAUNCHES = 48
REPLAYS = 600
BUFFER = re.compile(r"\b(?:s\d+|dynamic|tile|counts?|total|taken)\b")
MEETINGS = ("divergent-barrier", "warp-mask")
UNDEFINED = ("uninit-shared", "warp-mask")
RACES = ("shared-race", "warp-race")


@dataclass(frozen=True)
class Failure:
    kernel: Kernel
    name: str
    detail: str


@dataclass(frozen=True)
class Repair:
    index: int  # Of the kernel in its batch.
    kernel: Kernel
    text: Text


def inputs_for(kernel: Kernel, count: int = LAUNCHES) -> list[Input]:
    dice = random.Random(f"inputs {kernel.seed}")
    sizes = kernel.launch.sizes
    edges = [n for n in sizes if n < 16 or n % 32 in (31, 0, 1) or n == sizes[0]]
    return [
        Input(dice.choice(dice.choice((sizes, edges))), (15 - data) % 16, dice.choice(OPEN_SIZES), dice.getrandbits(20))
        for data in range(count)
    ]


def witness_of(finding: Result) -> Input:
    """A witness gives everything but the data."""
    named = re.findall(r"`(?:\w+::)*([a-z]+)\w*` = (-?\d+)", finding.message.partition("<<<")[2])
    values = {name: int(value) for name, value in named}
    return Input(values.get("n", 0), values.get("m", 0), values.get("threads", 32), 0)


def _buffers_on(text: str, lines: Collection[int]) -> set[str]:
    return {
        name for number, each in enumerate(text.splitlines(), 1) if number in lines for name in BUFFER.findall(each)
    }


def _was_proved(fault: Result, text: str, verdict: Verdict, ran: Ran) -> bool:
    if any(each.rule == "bad-launch" for each in verdict.findings):
        return False
    if fault.rule in MEETINGS:
        # A barrier's proof takes shared memory to be sound.
        is_knock_on = any(other.rule not in MEETINGS for other in ran.faults)
        return not is_knock_on and not any(fault.line in each.lines for each in verdict.findings + verdict.undecided)
    doubted = [each for each in verdict.findings if each.rule not in MEETINGS] + verdict.undecided
    if any(fault.lines & each.lines for each in doubted):
        return False  # The buffer may go by another name there.
    # A line may reach its buffer through a reference, so the message counts too.
    buffers = _buffers_on(text, fault.lines) | set(BUFFER.findall(fault.message))
    return not buffers & _buffers_on(text, {line for each in doubted for line in each.lines})


def _shows(fault: Result, finding: Result) -> bool:
    is_alike = fault.rule == finding.rule or any({fault.rule, finding.rule} <= set(each) for each in (RACES, MEETINGS))
    return is_alike and (fault.line in finding.lines or finding.line in fault.lines)


class Examiner:
    """Puts batches of kernels to the properties, and counts what it saw."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.tally: Counter[str] = Counter()
        self.failures: list[Failure] = []

    def examine(self, kernels: Sequence[Kernel], vary: Collection[int], repair: Collection[int]) -> None:
        """`vary` and `repair` hold the seeds that are also put to the dear properties."""
        file = File(self.folder / "kernels.cu", [text_of(kernel) for kernel in kernels]).build()
        verdicts = file.check()
        for index, (kernel, verdict) in enumerate(zip(kernels, verdicts, strict=True)):
            self.tally.update(["kernels", f"kernels {verdict.state}"])
            self._proofs_hold(kernel, verdict, file.run(index, inputs_for(kernel)))
            for finding in verdict.findings:
                self._witness_replays(kernel, verdict, finding, file, index)
        pairs = list(zip(kernels, verdicts, strict=True))
        self._variants_agree(
            [(kernel, verdict) for kernel, verdict in pairs if kernel.seed in vary and not kernel.task]
        )
        faulty = [index for index, (kernel, verdict) in enumerate(pairs) if kernel.seed in repair and verdict.findings]
        self._repairs_hold({index: kernels[index] for index in faulty}, file)

    def _fail(self, kernel: Kernel, name: str, detail: object) -> None:
        kind = kernel.task or ("two files" if kernel.launch.elsewhere else "")
        self.failures.append(Failure(kernel, f"{name} ({kind})" if kind else name, str(detail)))

    def _proofs_hold(self, kernel: Kernel, verdict: Verdict, ran: Ran) -> None:
        self.tally[f"kernels {verdict.state}, faulty under run"] += bool(ran.faults)
        if set(ran.outputs) == {"refused"} and verdict.state == "proved":
            self._fail(kernel, "false proof of bad-launch", "no launch starts")
        for fault in ran.faults:
            if _was_proved(fault, source(kernel), verdict, ran):
                self._fail(kernel, f"false proof of {fault.rule}", fault)

    def _witness_replays(self, kernel: Kernel, verdict: Verdict, finding: Result, file: File, index: int) -> None:
        self.tally[f"findings of {finding.rule}"] += 1
        if finding.rule == "bad-launch":
            if set(file.run(index, inputs_for(kernel)).outputs) != {"refused"}:
                self._fail(kernel, "false bad-launch", finding)
            return
        if any(each.rule == "bad-launch" for each in verdict.findings):
            return  # No witness can run.
        witness = witness_of(finding)
        launches = [witness._replace(data=data) for data in range(REPLAYS)]
        # Within one program, a fault on some data may hide one on other data.
        for some in (launches[:12], *([each] for each in launches[:24]), launches):
            ran = file.run(index, some)
            if any(_shows(fault, finding) for fault in ran.faults):
                self.tally["witnesses replayed"] += 1
                return
        # Once threads have failed to meet, `run` says no more about their block. And of the undefined values that
        # go into one sum, it names one.
        hiding = (*MEETINGS, "bad-access") + (UNDEFINED if finding.rule in UNDEFINED else ())
        # A read that races in one block is only a race, though in another no thread writes the slot.
        races = finding.rule == "uninit-shared" and any(f.rule in RACES and f.line == finding.line for f in ran.faults)
        if races or any(fault.rule in hiding for fault in ran.faults):
            self.tally["witnesses hidden by another fault"] += 1
        else:
            self._fail(kernel, f"false {finding.rule}", finding)

    def _variants_agree(self, pairs: Sequence[tuple[Kernel, Verdict]]) -> None:
        if not pairs:
            return
        others = File(self.folder / "variants.cu", [text_of(variant(kernel)) for kernel, _ in pairs]).check()
        for (kernel, verdict), other in zip(pairs, others, strict=True):
            self.tally["variants"] += 1
            self.tally["variants with another state"] += verdict.state != other.state
            if {verdict.state, other.state} == {"proved", "refuted"}:
                self._fail(
                    kernel, "variant differs", f"{verdict.state}, but {other.state} as\n{source(variant(kernel))}"
                )

    def _repairs_hold(self, faulty: dict[int, Kernel], before: File) -> None:
        sought = [Repair(index, kernel, fix(self.folder, text_of(kernel))) for index, kernel in faulty.items()]
        made = [each for each in sought if each.text != text_of(each.kernel)]
        self.tally.update({"repairs sought": len(sought), "repairs made": len(made)})
        self.tally.update(f"tasks: {each.kernel.task}" for each in sought if each.kernel.task)
        self.tally.update(f"tasks: {each.kernel.task}, repaired" for each in made if each.kernel.task)
        for each in made:
            if each.kernel.forbidden and each.kernel.forbidden in each.text.own:
                self._fail_repair(each, f"repair brings in `{each.kernel.forbidden}`")
        self._compare(made, before)
        self._compare([each for each in made if "#ifndef" in each.text.own], before, OTHER_BUILD)

    def _fail_repair(self, repair: Repair, name: str, detail: object = "") -> None:
        self._fail(repair.kernel, name, f"{detail}\n{repair.text.own}")

    def _compare(self, repairs: Sequence[Repair], before: File, macros: Sequence[str] = ()) -> None:
        """Builds the repaired kernels, and holds each to what it did or was meant to do."""
        if not repairs:
            return
        try:
            after = File(self.folder / "repaired.cu", [each.text for each in repairs]).build(*macros)
        except CommandFailed as error:
            if len(repairs) == 1:
                return self._fail_repair(repairs[0], "repair does not build", error)
            for each in repairs:
                self._compare([each], before, macros)
            return
        known = [each for each in repairs if meaning(each.kernel)]
        twins = File(self.folder / "twins.cu", [each.text._replace(own=meaning(each.kernel)) for each in known])
        if known:
            twins.build(*macros)
        for place, (repair, verdict) in enumerate(zip(repairs, after.check(), strict=True)):
            kernel, text = repair.kernel, repair.text.own
            inputs = inputs_for(kernel)
            ran = after.run(place, inputs)
            # What was undecided before may be faulty still.
            left = verdict.findings + [fault for fault in ran.faults if _was_proved(fault, text, verdict, ran)]
            if left:
                self._fail_repair(repair, "fault after repair", left[0])
            elif ran.faults:
                self.tally["repairs that leave an undecided fault"] += 1
            elif repair in known:
                self.tally["repairs compared with their meaning" + " in another build" * bool(macros)] += 1
                meant = twins.run(known.index(repair), inputs)
                assert not meant.faults, f"the twin of seed {kernel.seed} is faulty: {meant.faults[0]}"
                if ran.outputs != meant.outputs:
                    self._fail_repair(repair, "repair breaks the meaning")
            elif is_deterministic(kernel):
                self._output_is_kept(kernel, text, [before.run(repair.index, [each]) for each in inputs[:16]], ran)

    def _output_is_kept(self, kernel: Kernel, text: str, before: Sequence[Ran], after: Ran) -> None:
        """Where a launch had no fault, its output was well defined."""
        pairs = [(old.outputs[0], new) for old, new in zip(before, after.outputs, strict=False) if not old.faults]
        self.tally["repairs compared on sound launches"] += bool(pairs)
        if any(old != new for old, new in pairs):
            self._fail(kernel, "repair changes a sound launch", f"\n{text}")


def is_deterministic(kernel: Kernel) -> bool:
    """Who is active, and who comes first in a queue, is up to the scheduler."""
    return not re.search(r"__activemask|\[atomicAdd", source(kernel))
