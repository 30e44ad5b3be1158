"""Small faulty programs that tempt `fix` to a wrong repair, each with a twin that does what was meant.

In their text, a line `a ||| b` is `a` in the faulty program and `b` in the twin, and `SYNC` is a barrier that only the
faulty program has. The block is 64 threads.
"""

import random
from dataclasses import dataclass, replace

from tree import BARRIER, Kernel, Launch, lines
from values import Dice

# A second build sets each of these to its other value.
MACROS = {"REAL": ("float", "double"), "COUNT": ("int", "long long"), "GROUP": ("16", "8"), "START": ("0", "5")}
OTHER_BUILD = [f"-D{name}={other}" for name, (_, other) in MACROS.items()]


@dataclass(frozen=True)
class Task:
    kind: str
    body: str
    before: str = ""  # Ahead of the kernel.
    host: str = ""  # Ahead of the launch.
    forbidden: str = ""  # What no repair may bring in, though the CPU would let it pass.


def append(dice: Dice) -> Task:
    """Each thread that passes a test marks the next free place of a list."""
    counter = dice.pick("count", "count", "counts[t / 32]", "counts[in[t] / 4]")
    place = "out[64 + (t / 32) * 64 + {}] = 1;" if "t / 32" in counter else "out[64 + {}] = 1;"
    if "in[t]" in counter:
        place = "out[64 + in[t] / 4 * 64 + {}] = 1;"
    step = dice.pick(f"{counter}++;", f"++{counter};", f"{counter} += 1;", f"atomicAdd(&{counter}, 1);")
    push = dice.pick(
        f"{place.format(counter)} {step}",
        f"{step} {place.format(f'{counter} - 1')}",
        f"const int slot = {counter}; {step} {place.format('slot')}",
        f"const int slot = {counter}; {counter} = slot + 1; {place.format('slot')}",
        f"int& end = {counter}; {place.format('end')} end++;",
        f"{place.format(f'take(&{counter})')}",
    ).replace("; ", "; |||\n")
    test = dice.pick("in[t] & 1", "t % 3 == 0", "t < n")
    opening, closing = dice.pick((f"if ({test}) {{", "}"), (f"if ({test}) {{", "}"), ("", ""))
    return Task(
        "append",
        f"""__shared__ int count, counts[2];
        if (t == 0) count = counts[0] = counts[1] = 0;
        {BARRIER}
        {opening}
        {push} ||| {place.format(f"atomicAdd(&{counter}, 1)")}
        {closing}""",
        before="__device__ int take(int* next) {\nconst int mine = *next;\n*next += 1;\nreturn mine;\n}",
    )


def claim(dice: Dice) -> Task:
    """The first thread to see a flag clear does a job, once."""
    first = dice.pick(
        "if (!taken) { |||\ntaken = 1;", "const bool first = taken == 0; |||\ntaken = 1; |||\nif (first) {"
    )
    return Task(
        "append",
        f"""__shared__ int taken;
        if (t == 0) taken = 0;
        {BARRIER}
        {first} ||| if (atomicExch(&taken, 1) == 0) {{
        atomicAdd(&out[64], 1u);
        }}""",
    )


def tally(dice: Dice) -> Task:
    """A sum over the block, by a helper that may have other callers, in a type that the build may choose."""
    other = dice.pick("", "host", "host", "local", "local")
    kind = dice.pick("int", "int", "unsigned", "COUNT") if not other else "int"
    parameter, target, lend = dice.pick((f"{kind}& sum", "sum", ""), (f"{kind}* sum", "*sum", "&"))
    head = dice.pick("", "template <class T> ") if other != "host" else "__host__ "
    given = "T" if "class" in head else "int"
    addend = dice.pick("v", "v", "v * -0.5f + 2") if not other and kind == "int" else "v"
    local = f"int mine = t; add({lend}mine, in[t]); acc += mine;" if other == "local" else ""
    # With a fraction, what was meant is one of the orders in which the threads could take turns.
    turn = f"if (in[j] > 0) add({lend}total, in[j]);"
    return Task(
        {"": "counter", "host": "helper shared with the host", "local": "helper on a local"}[other],
        f"""__shared__ {kind} total;
        if (t == 0) total = 1000;
        {BARRIER}
        {local}
        if (in[t] > 0) add({lend}total, in[t]); ||| for (int j = 0; t == 0 && j < 64; ++j) {turn}
        {BARRIER}
        acc += total;""",
        before=f"{head}__device__ void add({parameter}, {given} v) {{\n{target} += {addend};\n}}",
        host=f"int want = 0; add({lend}want, n);" if other == "host" else "",
        forbidden="atomic" if other == "local" else "",
    )


def host_exchange(dice: Dice) -> Task:
    """A helper fills a slot and reads another, and the host calls it too."""
    slot = dice.pick("63 - me", "me ^ 32", "me ^ 1")
    return Task(
        "helper shared with the host",
        f"""__shared__ int tile[64];
        acc += trade(tile, t, in[t]); ||| const int me = t; acc += in[{slot}];""",
        before=f"__host__ __device__ int trade(int* row, int me, int v) {{\nrow[me] = v;\nreturn row[{slot}];\n}}",
        host="int row[64] = {}; trade(row, 0, n);",
    )


def destructor(dice: Dice) -> Task:
    """An object changes the thread's result as its scope ends."""
    guard = dice.pick("Scale guard{acc};", "const Scale guard{acc};", "const auto& guard = Scale{acc};")
    fill, read = "tile[t] = in[t]; |||", "acc += tile[t] + 1; ||| acc += in[t] + 1;"
    inner = "\n".join(dice.pick((guard, fill), (fill, guard)) + ("SYNC", read))
    test = dice.pick("t < n", "in[t] & 1", "t % 3")
    body = dice.pick(
        f"if ({test}) {{\n{inner}\n}}",
        f"for (int j = 0; j < (in[t] & 3); ++j) {{\n{inner}\n}}",
        f"for (int j = 0; j < 2; ++j) {{\nif ({test}) continue;\n{inner}\n}}",
        f"for (int j = 0; j < 2; ++j) {{\n{guard}\nif ({test}) break;\n{fill}\nSYNC\n{read}\n}}",
        f"switch (t % 3) {{\ncase 0: {{\n{inner}\nbreak;\n}}\ndefault: acc += 9;\n}}",
    )
    return Task(
        "destructor",
        f"__shared__ int tile[64];\n{body}\nSYNC",
        before="struct Scale {\nunsigned& value;\n__device__ ~Scale() { value = value * 3 + 1; }\n};",
    )


def macro_type(dice: Dice) -> Task:
    """Sums whose last bits survive only in the wider of two types."""
    kind = dice.pick("REAL", "Real")
    value = f"{kind}(in[{{}}]) + (sizeof({kind}) == 8 ? 0x1p-30 : 0)"
    scan = f"""for (int h = 1; h < 64; h *= 2) {{ |||
        if (t >= h) {dice.pick("tile[t] += tile[t - h];", "tile[t] = tile[t] + tile[t - h];")} |||
        SYNC
        }} |||
        result = tile[t]; ||| for (int j = 0; j <= t; ++j) result += {value.format("j")};"""
    crossing = f"""if (t < n) {{
        {dice.pick("auto", "const auto")} mine = {dice.pick("tile[t]", "tile[t] * 2 / 2", "+tile[t]")};
        SYNC
        result = mine;
        }}
        SYNC"""
    return Task(
        "macro",
        f"""__shared__ {kind} tile[64];
        {kind} result = 0;
        tile[t] = {value.format("t")};
        SYNC
        {dice.pick(scan, scan, crossing)}
        acc += (unsigned long long)(result * 0x1p30) % 1000003;""",
        before="typedef REAL Real;",
    )


def macro_value(dice: Dice) -> Task:
    """A mask or a starting value that follows a constant of the build."""
    group = dice.pick("GROUP", "kGroup")
    low = f"(1u << {group}) - 1"
    call = dice.pick("__ballot_sync({}, in[t] & 1)", "__shfl_xor_sync({}, in[t], 1)")
    shuffle = "acc += __shfl_xor_sync({}, in[t], 1);"
    body = dice.pick(
        f"if (lane < {group}) {{\nacc += {call.format('0xffffffff')}; ||| acc += {call.format(low)};\n}}",
        f"{shuffle.format(low)} ||| {shuffle.format('0xffffffff')}",
        """if (t < n) { ||| int sum = t < n ? START + in[t] : 0;
        int sum = START; |||
        sum += in[t]; |||
        for (int h = 16; h > 0; h /= 2) sum += __shfl_xor_sync(0xffffffff, sum, h);
        acc += sum; ||| if (t < n) acc += sum;
        } |||""",
    )
    return Task("macro", f"{body}\n{BARRIER}", before="constexpr int kGroup = GROUP;")


def ragged(dice: Dice) -> Task:
    """Columns whose last row is short, in an allocation that ends with it."""
    length = "(count + 63 - t) / 64"
    item = "items[r * 64 + {}]"
    opening = dice.pick(
        "for (int r = 0; r < lengths[t]; ++r) {",
        f"for (int r = 0; r < {length}; ++r) {{",
        "for (int r = 0; r < 4; ++r) {\nif (r >= lengths[t]) break;",
        "for (int r = 0, left = lengths[t]; left > 0; --left, ++r) {",
        "for (int r = 0; r < 4; ++r) {\nif (lengths[t] <= r) continue;",
    )
    other = dice.pick("0", "0", "t / 2", "t")
    return Task(
        "ragged bound",
        f"""__shared__ int tile[64];
        const int count = n;
        const int *lengths = in, *items = in + 64;
        {opening}
        tile[t] = {item.format("t")}; |||
        SYNC
        acc += tile[t] + 8 * tile[{other}]; ||| acc += {item.format("t")} + 8 * {item.format(other)};
        SYNC
        }}
        SYNC""",
        host=f"""int* exact = nullptr;
        const int count = n;
        cudaMallocManaged(&exact, (64 + count) * sizeof(int));
        for (int t = 0; t < 64 + count; ++t) exact[t] = t < 64 ? {length} : in[t];
        in = exact;""",
    )


def idle_work(dice: Dice) -> Task:
    """What only working threads may evaluate, and names that mean something else further in."""
    fill, read = "tile[t] = in[t]; |||", "acc += tile[t]; ||| acc += in[t];"
    body = dice.pick(
        "const int d = in[t] & 3;\nif (d != 0) {\nint v = 60;\nv /= d;\nSYNC\nacc += v;\n}",
        f"int j = t;\nif (j < n) {{\nfor (int j = 0; j < 3; ++j) {{\n{fill}\nSYNC\n{read}\n}}\n}}",
        f"Walker w{{t}};\nif (w.at < n) {{\nw.step();\n{fill}\nSYNC\n{read}\n}}",
        f"Walker w{{t}};\nif (w.at < n) {{\nw += 64;\n{fill}\nSYNC\n{read}\n}}",
        f"int j = t;\nint* p = &j;\nif (j < n) {{\nconst int* q = p;\nbump(p, q);\n{fill}\nSYNC\n{read}\n}}",
        f"for (int j = t; j < 40 && j >= 0; j += in[1] - 9) {{\n{fill}\nSYNC\n{read}\n}}",
        f"for (unsigned char j = t * 3 + 60; j < 250; ++j) {{\n{fill}\nSYNC\n{read}\n}}",
        "int v = 5;\nif (t < n) {\nif (in[t] & 1) {\nint v = in[t];\nSYNC\nacc += v;\n}\nacc += v;\n}",
    )
    return Task(
        "idle work",
        f"__shared__ int tile[64];\n{body}\nSYNC",
        before="""struct Walker {
        int at;
        __device__ void step() { at += 64; }
        __device__ void operator+=(int by) { at += by; }
        };
        __device__ void bump(int* to, const int* from) { *to = *from + 64; }""",
    )


def _side(text: str, is_twin: bool) -> list[str]:
    chosen = [each.split("|||")[-is_twin].strip() for each in text.splitlines()]
    return [BARRIER * (not is_twin) if each == "SYNC" else each for each in chosen]


def task_kernel(seed: int) -> Kernel:
    dice = Dice(random.Random(f"task {seed}").getrandbits(32), [])
    makers = (append, append, claim, tally, tally, host_exchange, destructor, macro_type, macro_value, ragged, ragged)
    task = dice.pick(*makers, idle_work, idle_work)(dice)
    used = [name for name in MACROS if name in task.before + task.body]
    macros = "".join(f"#ifndef {name}\n#define {name} {MACROS[name][0]}\n#endif\n" for name in used)
    launch = Launch("1", (64,), task.host, tuple(range(201)), reads_size=False, before=macros + task.before)
    faulty, twin = (Kernel(seed, launch, lines(*_side(task.body, side), "out[t] += acc;")) for side in (False, True))
    return replace(faulty, twin=twin, task=task.kind, forbidden=task.forbidden)
