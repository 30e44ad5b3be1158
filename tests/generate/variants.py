"""Rewrites that keep what a kernel means."""

import random
import re
from dataclasses import replace

from tree import DECLARED, Block, Kernel, Node, flat, helper, jumps_out, line


def _stepping(block: Block, step: str) -> Block:
    """Puts a loop's step ahead of each of its own `continue`s."""
    nodes: list[Node] = []
    for node in block:
        if node.parts == ("continue;",):
            nodes.append(line(step))
        nodes.append(node if node.kind == "loop" else node.map(lambda inner: _stepping(inner, step)))
    return tuple(nodes)


def _as_while(node: Node) -> Node:
    header = re.fullmatch(r"for \((int \w+ = (?:\{.*?\}|[^;{])*); (.*); ([^;]*)\) \{", str(node.parts[0]))
    if not header:
        return node
    start, test, step = header.groups()
    body = (*_stepping(node.blocks[0], f"{step};"), line(f"{step};"))
    return Node((f"{start};", f"while ({test}) {{", body, "}"), "loop")


def _can_move(block: Block) -> bool:
    """A helper gets counters and masks by value, so it must not change one that it did not declare."""
    text = flat(block)
    changed = re.findall(r"\b([ivk]\d+) [-+*/>^]*= ", text)
    return not jumps_out(block) and set(changed) <= set(DECLARED.findall(text))


def _outlined(block: Block, dice: random.Random) -> Block:
    block = tuple(node.map(lambda inner: _outlined(inner, dice)) for node in block)
    begin, end = sorted(dice.randint(0, len(block)) for _ in range(2))
    moved = block[begin:end]
    return (*block[:begin], helper(moved), *block[end:]) if moved and _can_move(moved) else block


def _without_for(block: Block) -> Block:
    return tuple(_as_while(node.map(_without_for)) for node in block)


def variant(kernel: Kernel) -> Kernel:
    """Renamed, with pieces moved into helpers, with a `while` for each `for`, and its launches the other way round."""
    dice = random.Random(f"variant {kernel.seed}")
    body = _without_for(_outlined(kernel.body, dice))
    launch = replace(kernel.launch, arguments=kernel.launch.arguments[::-1])
    return replace(kernel, launch=launch, body=(helper(body),) if dice.random() < 0.3 else body, suffix="_renamed")
