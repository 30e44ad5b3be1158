"""A generated kernel as a tree of source lines, and its text."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Literal

Block = tuple["Node", ...]
Kind = Literal["plain", "loop", "switch", "lambda", "helper", "tile"]
BARRIER = "__syncthreads();"
JUMPS = ("break;", "continue;", "return;")


@dataclass(frozen=True)
class Node:
    """Lines, and the blocks between them. A helper's lines stand for its calls, and its one block is its body."""

    parts: tuple[str | Block, ...]
    kind: Kind = "plain"
    alone: str | None = None  # What its first line becomes for a thread that runs by itself.
    label: str = ""  # The one that it ends with.

    @property
    def blocks(self) -> list[Block]:
        return [part for part in self.parts if not isinstance(part, str)]

    def map(self, change: Callable[[Block], Block]) -> "Node":
        return replace(self, parts=tuple(part if isinstance(part, str) else change(part) for part in self.parts))


@dataclass(frozen=True)
class Launch:
    grid: str
    shape: tuple[int, ...]  # Empty where the size is an argument: any of OPEN_SIZES.
    guard: str  # Host code ahead of the launch.
    sizes: tuple[int, ...]  # The values of `n` that get past it.
    reads_size: bool  # Whether the kernel asks blockDim for what it could know.
    arguments: tuple[str, ...] = ("n, m",)  # Of each launch.
    dynamic: str = ""  # The bytes of dynamic shared memory, if not ample.
    room: int = 320  # The length of `s3`.
    symbol: str = ""  # The size that the kernel takes from a variable, and not from its argument.
    before: str = ""  # Declarations ahead of the kernel.
    reading: str = ""  # Host code ahead of all guards.
    after: str = ""  # Functions after `launch`.
    elsewhere: str = ""  # The text of a second file, in which `{ENTER}` opens the function that the driver calls.


@dataclass(frozen=True)
class Kernel:
    seed: int
    launch: Launch
    body: Block
    is_sequential: bool = False  # Its threads share nothing but copies of global memory.
    suffix: str = ""  # Of every variable's name.
    task: str = ""  # The kind of wrong repair that it invites.
    twin: "Kernel | None" = None  # What a task was meant to be.
    forbidden: str = ""  # Text that no repair may bring in.


OPEN_SIZES = (32, 64, 96)
PARAMETERS = {"in": "const int*", "out": "unsigned*", "n": "int", "m": "int"}
SIGNATURE = ", ".join(f"{kind} {name}" for name, kind in PARAMETERS.items())
VARIABLE = re.compile(r"(?<![\w.])(?:in|out|n|m|size|t|lane|g|acc|own|same|dynamic|[uwxsivk]\d+)\b")
DECLARED = re.compile(r"\b(?:int|unsigned) ([ivk]\d+)\b")


def line(text: str, alone: str | None = None) -> Node:
    return Node((text,), alone=alone)


def lines(*texts: str) -> Block:
    return tuple(line(text) for text in texts if text)


def branch(condition: str, then: Block, otherwise: Block = ()) -> Node:
    return Node((f"if ({condition}) {{", then, *(("} else {", otherwise) if otherwise else ()), "}"))


def loop(start: str, condition: str, step: str, body: Block) -> Node:
    return Node((f"for ({start}; {condition}; {step}) {{", body, "}"), "loop")


def let(declaration: str, scope: Block) -> Node:
    return Node((declaration, scope))


def helper(body: Block, calls: int = 1) -> Node:
    return Node((*["call"] * calls, body), "helper")


def walk(block: Block) -> Iterator[Node]:
    for node in block:
        yield node
        for inner in node.blocks:
            yield from walk(inner)


def flat(block: Block) -> str:
    return "\n".join(part for node in walk(block) for part in node.parts if isinstance(part, str))


def free_names(block: Block) -> list[str]:
    return sorted(set(VARIABLE.findall(flat(block))) - set(DECLARED.findall(flat(block))))


def jumps_out(block: Block) -> set[str]:
    """The jumps in the block whose target lies outside it."""
    caught = {"loop": JUMPS[:2], "switch": JUMPS[:1], "lambda": JUMPS[2:], "helper": JUMPS[2:]}
    found = {text for node in block if (text := str(node.parts[0])) in JUMPS or text.startswith("goto ")}
    for node in block:
        for inner in node.blocks:
            found |= jumps_out(inner) - {*caught.get(node.kind, ()), f"goto {node.label};"}
    return found


def _parameter(name: str) -> str:
    by_name = {**PARAMETERS, "acc": "unsigned&", "own": "int*", "same": "int*", "dynamic": "int*", "size": "int"}
    by_letter = {"u": "int&", "w": "int&", "x": "int&", "s": "int*", "k": "unsigned"}
    return f"{by_name.get(name) or by_letter.get(name[0], 'int')} {name}"


def _statements(block: Block, helpers: list[str], alone: bool) -> Iterator[str]:
    for node in block:
        if node.kind == "helper":
            body, names = list(_statements(node.blocks[0], helpers, alone)), free_names(node.blocks[0])
            name = f"helper{len(helpers)}"
            helpers.append("\n".join([f"__device__ void {name}({', '.join(map(_parameter, names))}) {{", *body, "}"]))
            yield from [f"{name}({', '.join(names)});"] * (len(node.parts) - 1)
            continue
        for part in (node.alone, *node.parts[1:]) if alone and node.alone is not None else node.parts:
            if not isinstance(part, str):
                yield from _statements(part, helpers, alone)
            elif not (alone and part == BARRIER):
                yield part


def _declarations(kernel: Kernel) -> list[str]:
    shape = kernel.launch.shape
    rank = ["threadIdx.x", "threadIdx.y * blockDim.x + threadIdx.x"]
    rank.append("(threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x")
    axes = [f"blockDim.{axis}" for axis in "xyz"[: len(shape) or 1]]
    fixed = {
        "size": " * ".join(axes if kernel.launch.reads_size else map(str, shape)),
        "t": rank[len(axes) - 1],
        "g": "blockIdx.x * size + t",
        "lane": "t % 32",
    }
    special = {
        "acc": "unsigned acc = 0;",
        "own": "int own[4] = {0, 1, 2, 3};",
        "same": "int same[2] = {1, 2};",
        "dynamic": "extern __shared__ int dynamic[];",
    }
    by_letter = {"u": "int {} = m;", "w": "int {} = 1;", "x": "int {} = t & 3;", "s": "__shared__ int {}[320];"}
    special["s3"] = f"__shared__ int s3[{kernel.launch.room}];"
    used = free_names(kernel.body)
    text = [f"const int {name} = {value};" for name, value in fixed.items() if name in used or name in ("size", "t")]
    others = [name for name in used if name not in fixed and name not in PARAMETERS]
    return text + [special.get(name) or by_letter[name[0]].format(name) for name in others]


def _indented(text: str) -> str:
    depth, done = 0, []
    for each in filter(None, map(str.strip, text.splitlines())):
        depth -= each.startswith("}")
        done.append("  " * depth + each)
        depth += each.endswith("{") and not each.startswith("namespace")
        depth = max(depth, 0)
    return "\n".join(done) + "\n"


def source(kernel: Kernel, alone: bool = False) -> str:
    """The kernel, and a function `launch`. With `alone`, its sequential meaning: no barrier and no shared memory."""
    helpers: list[str] = []
    body = list(_statements(kernel.body, helpers, alone))
    launch = kernel.launch
    symbol = [f"{launch.symbol} = {launch.symbol}_symbol;"] * bool(launch.symbol)
    opening = [f"__global__ void kernel({SIGNATURE}) {{", *symbol, *_declarations(kernel)]
    device = "\n".join([*helpers, *opening, *body, "}"])
    block = f"dim3({', '.join(map(str, launch.shape))})" if launch.shape else "threads"
    size = launch.dynamic or ("320 * sizeof(int)" if "dynamic" in device else "")
    shape = ", ".join(filter(None, (launch.grid, block, size)))
    host = [
        f"void launch({SIGNATURE}, int threads) {{",
        launch.reading,
        "if (n < 0 || n > 200 || m < 0 || m > 15) return;",
        "" if launch.shape else "if (threads < 32 || threads > 96 || threads % 32 != 0) return;",
        launch.guard,
        *(f"kernel<<<{shape}>>>(in, out, {each});" for each in launch.arguments),
        "}",
        launch.after,
    ]
    return _indented("\n".join([launch.before, VARIABLE.sub(lambda name: name[0] + kernel.suffix, device), *host]))


def second_file(kernel: Kernel) -> str:
    """Empty if the kernel's own file says all."""
    text = kernel.launch.elsewhere.replace("{ENTER}", f"void enter({SIGNATURE}, int threads)")
    return f"void launch({SIGNATURE}, int threads);\n{text}\n" if text else ""


def meaning(kernel: Kernel) -> str:
    """The source of a correct kernel that gives what a repair of this one must; empty if none is known."""
    return source(kernel.twin) if kernel.twin else source(kernel, alone=True) if kernel.is_sequential else ""
