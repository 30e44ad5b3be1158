"""Writes correct kernels out as programs for nvcc, each with the output that `run` gives."""

from collections.abc import Sequence
from pathlib import Path

from commands import File, Text, argument, program, text_of
from properties import inputs_for, is_deterministic
from tree import Kernel


def export(kernels: Sequence[Kernel], folder: Path, target: Path) -> int:
    """A kernel counts as correct if `check` finds nothing in it, and `run` nothing in its launches."""
    file = File(folder / "kernels.cu", [text_of(kernel) for kernel in kernels]).build()
    texts: list[Text] = []
    expected = ""
    for index, (kernel, verdict) in enumerate(zip(kernels, file.check(), strict=True)):
        inputs = inputs_for(kernel)
        ran = file.run(index, inputs)
        if verdict.findings or ran.faults or "refused" in ran.outputs or not is_deterministic(kernel):
            continue
        for launch, output in zip(inputs, ran.outputs, strict=True):
            expected += f"{argument(len(texts), launch)} {output}\n"
        text = text_of(kernel)
        texts.append(text._replace(own=f"// seed {kernel.seed}\n{text.own}"))
    target.with_suffix(".cu").write_text("".join(program(texts)))
    target.with_suffix(".txt").write_text(expected)
    return len(texts)
