"""What surrounds a grown kernel: where its sizes come from, how often it is launched, and buffers that just fit."""

import math
import random
from dataclasses import replace

from tree import BARRIER, Block, Kernel, Launch, branch, flat, line, lines, loop
from values import Dice


def _from_elsewhere(launch: Launch, dice: Dice) -> Launch:
    """The kernel's own file shows only a harmless size, and another file brings the rest."""
    usual = dice.pick(0, math.prod(launch.shape) or 32, 192)
    if dice.chance(0.5):
        own = f"void usual(const int* in, unsigned* out) {{ launch(in, out, {usual}, {dice.randrange(3)}, 32); }}"
        return replace(launch, after=own, elsewhere="{ENTER} { launch(in, out, n, m, threads); }")
    name = dice.pick("n", "n", "m", *["threads"] * (not launch.shape))
    initial = {"n": usual, "m": dice.randrange(3), "threads": 32}[name]
    change = dice.pick(f"{name}_option = {name};", f"int* option = &{name}_option; *option = {name};")
    return replace(
        launch,
        before=f"int {name}_option = {initial};",
        reading=f"{name} = {name}_option;",
        elsewhere=f"extern int {name}_option;\n{{ENTER}} {{ {change} launch(in, out, n, m, threads); }}",
    )


def _from_symbol(launch: Launch, dice: Dice) -> Launch:
    """The host puts a size into a variable, where the kernel would have had an argument."""
    name = dice.pick("n", "n", "m")
    space = dice.pick("__constant__", "__constant__", "__device__", "__managed__")
    copy = f"cudaMemcpyToSymbol({name}_symbol, &{name}, sizeof {name});"
    store = f"{name}_symbol = {name};" if space == "__managed__" else copy
    before = f"{space} int {name}_symbol{dice.pick('', ' = 64' if name == 'n' else ' = 1')};"
    return replace(launch, before=before, guard=f"{launch.guard}\n{store}", symbol=name)


def _several(launch: Launch, dice: Dice) -> Launch:
    fixed = [
        f"{dice.choice(launch.sizes[:: max(len(launch.sizes) // 7, 1)])}, {dice.pick('m', '0', '3')}" for _ in "123"
    ]
    arguments = [*fixed[: dice.randint(1, 3)], dice.pick("n, m", f"{dice.choice(launch.sizes)}, m")]
    dice.shuffle(arguments)
    return replace(launch, arguments=tuple(arguments))


def _unstartable(launch: Launch, dice: Dice) -> Launch:
    return dice.pick(
        replace(launch, grid=dice.pick("0", "n / 256", "dim3(1, 70000)")),
        replace(launch, dynamic=dice.pick("300000", "49 * 1024 + n")),
    )


class Openings:
    """Patterns that every thread runs first, on buffers of their own. No size that is open decides whether they fit."""

    def __init__(self, dice: Dice, launch: Launch) -> None:
        self.dice = dice
        self.launch = launch
        self.threads = math.prod(launch.shape)

    def snug(self, s: str) -> Block:
        dice = self.dice
        store = dice.near(dice.pick("t", "size - 1 - t"), "t + 1", "size - t", "2 * t")
        slot = dice.near(dice.pick("size - 1 - t", "(t + 1) % size", "0"), "t + 1", "t - 1", "size")
        return lines(f"{s}[{store}] = t;", BARRIER, f"acc += {s}[{slot}];", BARRIER)

    def static(self) -> tuple[Block, Launch]:
        room = self.dice.near(self.threads, self.threads - 1, self.threads // 2)
        return self.snug("s3"), replace(self.launch, room=room)

    def dynamic(self) -> tuple[Block, Launch]:
        count = str(self.threads) if self.launch.shape else "threads"
        size = self.dice.near(f"{count} * sizeof(int)", count, f"({count} - 1) * sizeof(int)")
        return self.snug("dynamic"), replace(self.launch, dynamic=size)

    def warp_sums(self) -> tuple[Block, Launch]:
        warps = (self.threads + 31) // 32
        read = branch(self.dice.near(f"t < {warps}", "t < 32", f"t <= {warps}"), lines("acc += s3[t];"))
        body = (branch("lane == 0", lines("s3[t / 32] = t;")), line(BARRIER), read, line(BARRIER))
        return body, replace(self.launch, room=warps)

    def halo(self) -> tuple[Block, Launch]:
        i, room = "i900", self.threads + 2
        fill = loop(f"int {i} = t", f"{i} {self.dice.near('<', '<=')} {room}", f"{i} += size", lines(f"s3[{i}] = t;"))
        read = line(f"acc += s3[t] + s3[t + {self.dice.near(2, 3)}];")
        return (fill, line(BARRIER), read, line(BARRIER)), replace(self.launch, room=room)

    def copied(self) -> tuple[Block, Launch]:
        """Slots that no thread wrote may be copied, as long as the copies are not used."""
        use = branch(self.dice.near("t < 8", "t < 9", "t < size"), lines("acc += s4[t];"))
        copy = lines(BARRIER, "s4[t] = s3[t];", BARRIER)
        return (branch("t < 8", lines("s3[t] = t;")), *copy, use, line(BARRIER)), self.launch

    def named(self) -> tuple[Block, Launch]:
        """Whole warps may reach one named barrier from different statements."""
        wait = f'asm volatile("bar.sync 2{self.dice.pick("", f", {self.threads}")};" ::: "memory");'
        other = self.dice.near(wait, wait.replace("sync 2", "sync 3"), "")
        arms = branch(self.dice.near("t < 32", "t < 31"), lines("s3[t] = 1;", wait), lines("s3[t] = 2;", other))
        return (arms, *lines("acc += s3[size - 1 - t];", BARRIER)), self.launch

    def all_reduced(self) -> tuple[Block, Launch]:
        """A store of what was computed from the very load that it races with is only a note."""
        result = self.dice.near("__reduce_add_sync(0xffffffff, s3[t ^ 1])", "s3[t ^ 1] + 1")
        return lines("s3[t] = t;", BARRIER, f"s3[t] = {result};", BARRIER, "acc += s3[t];"), self.launch


def _opened(kernel: Kernel, dice: Dice) -> Kernel:
    launch = kernel.launch
    openings = Openings(dice, launch)
    choices = [openings.copied, *[openings.dynamic] * 2 * ("dynamic" not in flat(kernel.body))]
    if launch.shape:
        choices += [openings.static, openings.static, openings.warp_sums, openings.halo]
    if launch.shape and openings.threads % 32 == 0:
        choices += [openings.all_reduced, *[openings.named] * (openings.threads > 32)]
    opening, launch = dice.choice(choices)()
    return replace(kernel, launch=launch, body=(*opening, *kernel.body))


def set_up(kernel: Kernel) -> Kernel:
    """About half of the kernels stay as they were grown."""
    plan = random.Random(f"setting {kernel.seed}")
    dice = Dice(plan.getrandbits(32), [plan.randrange(4)])
    if not kernel.is_sequential and dice.chance(0.2):
        kernel = _opened(kernel, dice)
    ways = {_from_elsewhere: 15, _from_symbol: 10, _several: 10, _unstartable: 1, None: 64}
    way = dice.choices(list(ways), list(ways.values()))[0]
    return replace(kernel, launch=way(kernel.launch, dice)) if way else kernel
