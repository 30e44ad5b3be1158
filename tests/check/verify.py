"""Runs `warpsafe check --strict` and compares its results with the comments in the source.

A line that ends in `// expect: LEVEL RULE` or `// expect: undecided` must get that result, and no other line may get
any: everything else is proved. Notes count only under `--notes`. Each `cuda` block of a Markdown page is one source.
"""

import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path


def differences(source, flags):
    lines = enumerate(source.read_text().splitlines(), 1)
    expected = sorted(
        (n, each) for n, line in lines for m in re.findall(r"// expect: (.*)", line) for each in m.split(", ")
    )
    done = subprocess.run(
        ["warpsafe", "check", "--strict", "--no-repairs", "--format=sarif", *flags, source],
        stdout=subprocess.PIPE,
        check=False,
    )
    run = json.loads(done.stdout)["runs"][0]
    assert run["properties"]["files"]["failed"] == 0, "it does not compile"
    assert any(sum(states.values()) for states in run["properties"]["summary"].values()), "it has no site"
    messages = {}
    found = []
    for result in run["results"]:
        rule = result["ruleId"]
        key = (
            result["locations"][0]["physicalLocation"]["region"]["startLine"],
            rule if rule == "undecided" else f"{result['level']} {rule}",
        )
        found.append(key)
        messages[key] = result["message"]["text"]
    if sorted(found) == expected:
        return []
    missing = [f"{source.name}:{n}: missing: {what}" for n, what in expected if (n, what) not in found]
    extra = [
        f"{source.name}:{n}: unexpected: {what}: {messages[n, what]}" for n, what in found if (n, what) not in expected
    ]
    return missing + extra or [f"{source.name}: a result is repeated"]


def main(path, *flags):
    if not path.endswith(".md"):
        return differences(Path(path), flags)
    examples = re.findall(r"```cuda\n(.*?)```", Path(path).read_text(), re.DOTALL)
    assert examples, "the page has no example"
    problems = []
    with tempfile.TemporaryDirectory() as folder:
        for number, example in enumerate(examples, 1):
            source = Path(folder) / f"example{number}.cu"
            source.write_text(example)
            problems += differences(source, flags)
    return problems


sys.exit("\n".join(main(*sys.argv[1:])) or None)
