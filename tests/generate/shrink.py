"""Cuts a failing kernel down until no statement can go."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from properties import Examiner, Failure
from tree import Block, Kernel, Node, flat, free_names, jumps_out, walk

Cut = tuple[Node, Block]  # A node, and what takes its place.


def _cuts(body: Block) -> Iterator[Cut]:
    for node in walk(body):
        yield node, ()
        if node.kind != "tile":
            yield from ((node, inner) for inner in node.blocks if inner)


def _without(block: Block, cuts: list[Cut]) -> Block:
    nodes: list[Node] = []
    for node in block:
        rest = next((rest for target, rest in cuts if target is node), None)
        nodes += [node.map(lambda inner: _without(inner, cuts))] if rest is None else _without(rest, cuts)
    return tuple(nodes)


def _compiles(body: Block) -> bool:
    is_scoped = not any(name[0] in "ivk" and name != "in" for name in free_names(body))
    return is_scoped and jumps_out(body) <= {"return;"} and "out[" in flat(body)


def shrink(failure: Failure, folder: Path) -> Failure:
    """Each round tries every cut in one batch, and then ever fewer of the good ones together."""
    if failure.kernel.task:
        return failure  # It is small, and a cut would not reach its twin.

    def failures_of(choices: list[list[Cut]]) -> list[tuple[list[Cut], Failure]]:
        kernels: dict[Kernel, list[Cut]] = {}
        for cuts in choices:
            if _compiles(body := _without(failure.kernel.body, cuts)):
                kernels.setdefault(replace(failure.kernel, body=body), cuts)
        examiner, seed = Examiner(folder), [failure.kernel.seed]
        if kernels:
            examiner.examine(list(kernels), seed * ("variant" in failure.name), seed * ("repair" in failure.name))
        found = {each.kernel: each for each in examiner.failures if each.name == failure.name}
        return [(cuts, found[kernel]) for kernel, cuts in kernels.items() if kernel in found]

    while single := failures_of([[cut] for cut in _cuts(failure.kernel.body)]):
        single.sort(key=lambda each: len(flat(each[1].kernel.body)))
        good = [cuts[0] for cuts, _ in single]
        several = failures_of([good[: len(good) >> halvings] for halvings in range(len(good).bit_length() - 1)])
        failure = (several or single)[0][1]
    return failure
