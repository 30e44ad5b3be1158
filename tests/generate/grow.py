"""Grows the kernel of a seed. What is right or wrong with it is for warpsafe to say; the levels only steer the odds."""

import math
import random
from collections.abc import Callable
from dataclasses import replace

from decisions import Decisions
from settings import set_up
from sharing import Sharing
from tasks import task_kernel
from tree import BARRIER, Block, Kernel, Launch, Node, branch, flat, helper, let, line, lines, loop
from values import Dice, Level, Place, Values
from warp_calls import WarpCalls

SHAPES: tuple[tuple[int, ...], ...] = (
    *[(64,)] * 6,
    *[(32,), (96,), (128,), (48,), (40,), (20,)],
    *[(8, 8), (16, 4), (32, 2), (12, 4), (4, 4, 4), (), ()],
)
TASK_EVERY = 25
STORE = "out[g] += acc + x0 + 8 * x1;"


def _launch(dice: Dice) -> Launch:
    shape = dice.choice(SHAPES)
    size = math.prod(shape) if shape else 32
    guard, sizes = dice.pick(
        *[("", range(201))] * 3,
        (f"if (n % {size} != 0) return;", range(0, 201, size)),
        ("if (n % 32 != 0) return;", range(0, 201, 32)),
        (f"if (n < {size}) return;", range(size, 201)),
        ("n = 100;", range(100, 101)),
    )
    grid = dice.pick("1", "2", "3", f"n / {size} + 1")
    return Launch(grid, shape, guard, tuple(sizes), reads_size=not shape or dice.chance(0.5))


class Grower:
    def __init__(self, dice: Dice, is_sequential: bool) -> None:
        self.dice = dice
        self.is_sequential = is_sequential
        self.launch = _launch(dice)
        self.values = Values(dice, self.launch)
        self.sharing = Sharing(self.values, lambda place: self.block(place, 0, 1))
        self.warp_calls = WarpCalls(self.values)
        self.decisions = Decisions(self.values)
        self.left = dice.randint(4, 11)
        # Each kernel leans on a few features, which brings them together more often than even odds would.
        self.leaning = [dice.pick(0.2, 1, 1, 3) for _ in range(9)]

    def block(self, place: Place, least: int = 1, most: int = 3) -> Block:
        nodes: list[Node] = []
        for index in range(self.dice.randint(least, most)):
            if self.left > 0 or index < least:
                self.left -= 1
                nodes += self.statement(place)
        return tuple(nodes)

    def statement(self, place: Place) -> Block:
        nests = (self.left > 0) * (0, 0.5, 1, 2, 3)[max(4 - place.depth, 0)]
        together = place.level == Level.BLOCK
        options: list[tuple[Callable[[Place], Block], float]] = [
            (self.assignment, 2),
            (self.choice, nests),
            (self.repetition, nests * (place.loops < 2)),
            (self.call, nests / 3),
            (self.exit, 2 if place.loops else 0.4),
            (self.barrier, 2 * together),
            (self.tile, 3 * together) if self.is_sequential else (self.sharing.pattern, (2, 1, 0)[place.level]),
            (self.warp_calls.pattern, 0 if self.is_sequential else (2, 4, 0.2)[place.level]),
            (self.decisions.pattern, 0 if self.is_sequential else (2, 1, 0)[place.level]),
        ]
        weights = [weight * leaning for (_, weight), leaning in zip(options, self.leaning, strict=True)]
        return self.dice.choices(options, weights)[0][0](place)

    def level(self) -> Level:
        return self.dice.choices(list(Level), (6, 0 if self.is_sequential else 3, 2))[0]

    def inner(self, place: Place, level: Level) -> Place:
        """The place under a condition, which a slip takes to hold for more threads than it does."""
        return place.under(Level(level - 1) if level > place.level and self.slips() else level)

    def slips(self) -> bool:
        """A tile that only some threads fill has no sequential meaning, so such kernels slip in other ways."""
        return not self.is_sequential and self.dice.slips()

    def test(self, place: Place, level: Level) -> str:
        if self.is_sequential and level == Level.BLOCK:
            return f"{self.dice.pick('n', 'm', 'in[1]', *self.counters(place))} % 3 != {self.dice.randrange(3)}"
        if level >= place.level and level < Level.THREAD and self.dice.chance(0.15):
            vote = self.dice.pick("__syncthreads_or(", "!__syncthreads_and(", "2 < __syncthreads_count(")
            return f"{vote if level == Level.BLOCK else '__any_sync(0xffffffff, '}{self.values.test(place, Level(2))})"
        return self.values.test(place, level)

    def counters(self, place: Place) -> list[str]:
        return [name for name, level in place.names if level == Level.BLOCK and name[0] == "i"]

    def assignment(self, place: Place) -> Block:
        dice = self.dice
        level = max(dice.choice(list(Level)), place.level)
        value = self.values.number(place, level)
        if dice.chance(0.2) and place.depth < 3:
            v = dice.fresh("v")
            scope = (*self.block(place.knowing(v, level), 1, 2), line(f"acc = acc * 5 + {v};"))
            return (let(f"{dice.pick('const ', '')}int {v} = {value} & 63;", scope),)
        if level == Level.THREAD and not self.slips():
            return lines(
                dice.pick(
                    f"acc = acc * 7 + {value};",
                    f"x{dice.randrange(2)} = {value} & 15;",
                    STORE,
                    f"own[{value} & 3] = lane;",
                )
            )
        if level != Level.WARP and dice.chance(0.2):
            return lines(f"same[{self.values.leaf(place, level)} & 1] = {dice.pick(value, '3')} & 15;")
        name = "w0" if level == Level.WARP and not self.slips() else dice.pick("u0", "u0", "u1", *["w0"] * (level == 2))
        return lines(
            dice.pick(f"{name} = {value} & 15;", f"{name} = ({name} + 1) & 15;", f"{name} = {dice.randrange(3)};")
        )

    def choice(self, place: Place) -> Block:
        dice, level = self.dice, self.level()
        inside = self.inner(place, level)
        if self.is_sequential and level == Level.THREAD and dice.slips():
            arm = (*self.block(inside, 0, 2), line(BARRIER), *self.block(inside, 0, 2))
            return (branch(self.test(place, level), arm, self.block(inside, 0, 1)),)
        if dice.chance(0.12) and not self.is_sequential:
            arms = [self.block(inside, 1, 1) for _ in range(3)]
            first = ("case 0: {", arms[0], *dice.pick(("break;", "}"), ("}",)))
            rest = ("case 1: {", arms[1], "break;", "}", "default: {", arms[2], "}", "}")
            return (Node((f"switch ({self.values.number(place, level)} % 3) {{", *first, *rest), "switch"),)
        return (
            branch(self.test(place, level), self.block(inside), self.block(inside, 1, 2) if dice.chance(0.3) else ()),
        )

    def header(self, place: Place, level: Level, i: str) -> tuple[str, str, str, Level]:
        """A loop's start, test and step, and the level of its counter."""
        dice = self.dice
        plain = dice.pick("2", "3", "m", "m", "14", "(in[0] & 3)", *["n"] * (place.loops == 0))
        if self.is_sequential:
            ragged = level == Level.THREAD or dice.slips()
            return "0", f"{i} < {dice.pick('(in[g] & 3)', 't % 5') if ragged else plain}", f"++{i}", Level.BLOCK
        if dice.chance(0.3):
            step, first = ("32", "lane") if level == Level.WARP else ("size", "t")
            bound = dice.pick(f"2 * {step}", f"(m & 3) * {step}", *["n"] * ("%" in self.launch.guard))
            below = "<=" if level == Level.THREAD else dice.near("<", "<=", "+ 1 <")
            return first, f"{i} {below} {bound}", f"{i} += {step}", Level.THREAD
        bound = plain if level == Level.BLOCK and dice.chance(0.6) else f"({self.values.number(place, level, 1)} & 3)"
        return dice.pick(
            *[("0", f"{i} < {bound}", f"++{i}", Level.BLOCK)] * 4,
            (bound, f"{i} > 0", dice.pick(f"--{i}", f"{i} /= 2"), level),
            ("1", f"{i} <= {bound}", f"{i} *= 2", Level.BLOCK),
            ("0", f"{i} < 5 && ({self.test(place.knowing(i, Level.BLOCK), level)})", f"++{i}", Level.BLOCK),
        )

    def repetition(self, place: Place) -> Block:
        dice, level, i = self.dice, self.level(), self.dice.fresh("i")
        start, test, step, own = self.header(place, level, i)
        inside = self.inner(place, level).knowing(i, own)
        # A loop that calls for nothing but whole warps may let warps leave it one by one.
        if not self.is_sequential and dice.chance(0.15):
            inside = replace(inside, level=max(inside.level, dice.pick(Level.WARP, Level.THREAD)))
        if dice.chance(0.1) and not place.label:
            name = dice.fresh("done")
            rounds = self.repetition(replace(place, label=(name, place.level)))
            return (Node(("{", rounds, "}", f"{name}:;"), label=name),)
        body = self.block(replace(inside, loop_level=inside.level, loops=place.loops + 1), 2, 4)
        if dice.chance(0.15) and step == f"++{i}" and "&&" not in test:
            return (let(f"int {i} = 0;", (Node(("do {", body, f"}} while (++{test});"), "loop"),)),)
        return (loop(f"int {i} = {start}", test, step, body),)

    def call(self, place: Place) -> Block:
        body = self.block(replace(place, depth=place.depth + 1, loop_level=None, label=None))
        return (self.dice.pick(helper(body), helper(body), helper(body, 2), Node(("[&] {", body, "}();"), "lambda")),)

    def exit(self, place: Place) -> Block:
        dice = self.dice
        jump = dice.pick("break;", "break;", "continue;", "return;") if place.loop_level is not None else "return;"
        level = place.loop_level if jump != "return;" and place.loop_level is not None else Level.BLOCK
        if place.label and dice.chance(0.7):
            jump, level = f"goto {place.label[0]};", place.label[1]
        if place.level > level and not self.slips():
            return self.assignment(place)
        if dice.slips() or (jump == "return;" and dice.chance(0.25)):
            level = Level.THREAD
        test = self.test(place, level)
        if level == Level.THREAD and dice.chance(0.3):
            test = dice.pick("g >= n", "t >= 32", f"({self.values.rarely(place)}) && ({test})", "(acc & 7) == 3")
        return (branch(test, lines(dice.pick("", STORE if jump == "return;" else "acc += 11;"), jump)),)

    def barrier(self, place: Place) -> Block:
        if self.is_sequential or self.dice.chance(0.7):
            return lines(BARRIER)
        vote = self.dice.pick("or", "and", "count")
        return lines(f"u{self.dice.randrange(2)} = __syncthreads_{vote}({self.values.test(place, Level.THREAD)}) & 15;")

    def tile(self, place: Place) -> Block:
        """The block copies a piece of global memory, which a thread by itself would read in place."""
        dice, s = self.dice, self.dice.fresh("s")
        start = " + ".join([f"{name} * size" for name in self.counters(place)] or ["m"])
        j, slot = dice.fresh("i"), dice.pick("size - 1 - t", "(t + 1) % size", "t ^ 1", "m")

        def read(slot: str) -> Node:
            return line(f"acc = acc * 3 + {s}[{slot}];", f"acc = acc * 3 + in[({start} + ({slot})) & 1023];")

        inside = replace(place, depth=place.depth + 1)
        reads = dice.pick(read(slot), read(slot), loop(f"int {j} = 0", f"{j} < size", f"{j} += 7", (read(j),)))
        body = (*self.block(inside, 0, 1), reads, *self.block(inside, 0, 1))
        fill = f"{s}[t] = in[({start} + t) & 1023];"
        return (Node((fill, dice.near(BARRIER, ""), body, dice.near(BARRIER, "")), "tile", alone=""),)


def is_task(seed: int) -> bool:
    return seed % TASK_EVERY == TASK_EVERY - 1


def grow(seed: int) -> Kernel:
    if is_task(seed):
        return task_kernel(seed)
    plan = random.Random(f"plan {seed}")
    is_sequential = plan.random() < 0.15

    def attempt(slip_at: list[int]) -> tuple[Kernel, int]:
        grower = Grower(Dice(seed, slip_at), is_sequential)
        body = grower.block(Place(), 2, 4)
        if "_sync" not in flat(body):
            body += grower.tile(Place()) if is_sequential else grower.sharing.pattern(Place())
        last = grower.dice.pick(
            (), lines(BARRIER), (branch("u0 + u1 & 1", lines(BARRIER)),) if not is_sequential else ()
        )
        return Kernel(seed, grower.launch, (*body, *last, line(STORE)), is_sequential), grower.dice.chances

    # Many slips turn out harmless, so it takes about two to make half of the kernels faulty.
    chances = attempt([])[1]
    return set_up(attempt(plan.sample(range(chances), min(chances, plan.choice((0, 1, 1, 2, 2, 3)))))[0])
