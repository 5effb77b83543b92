"""The benchmark's inputs: real captures where their makers are installed, else seeded ones."""

import functools
import json
import os
import pathlib
import random
import struct
import subprocess
import sys
from collections.abc import Callable
from typing import Any

from measure import Command, Pipeline, run, works

HERE = pathlib.Path(__file__).resolve().parent
FIXTURES = HERE.parent.parent / "fixtures"
sys.path.append(str(FIXTURES))

import make_fxt as fxt
import make_xspace as xspace

CORPUS = pathlib.Path(os.environ["EVTOOLS_CORPUS"]) if os.environ.get("EVTOOLS_CORPUS") else None
JAX_PYTHON = os.environ.get("JAX_PYTHON", "python3")
NODE_MODULES = pathlib.Path(os.environ.get("NODE_MODULES", "node_modules")).resolve()

JAX_STEPS = 4870  # about 550,000 events


@functools.cache
def has_jax() -> bool:
    return works([JAX_PYTHON, "-c", "import jax"])


def seeded_xspace(path: pathlib.Path, scale: int) -> None:
    rng = random.Random(1)
    block = b"".join(
        xspace.event(
            rng.randrange(1, 200),
            10**9 + 10**7 * i,
            1000 * rng.randrange(20000),
            xspace.stat(1, xspace.REF, 3),
            xspace.stat(2, xspace.INT, rng.randrange(4000)),
        )
        for i in range(50_000)
    )
    lines = [xspace.line(1 + i % 10, "worker", i // 10 * 10**9, block) for i in range(10 * scale)]
    names = xspace.event_names(*(f"fusion.{i}" for i in range(200)))
    path.write_bytes(xspace.plane(0, "/host:CPU", *lines, names, xspace.stat_names("hlo", "run", "jit")))


def seeded_fxt(path: pathlib.Path, scale: int) -> None:
    """Calls and returns on four threads, as magic-trace has them; a quarter have an argument."""
    rng = random.Random(1)
    records: list[bytes] = []
    stack: list[int] = []
    while len(records) < 100_000:
        who = 1 + len(records) // 25_000
        if stack and (len(stack) >= 25_000 - len(records) % 25_000 or rng.randrange(40) < len(stack)):
            records.append(fxt.event(fxt.END, 0, stack.pop(), who=who, category=1))
        else:
            stack.append(rng.randrange(3, 1000))
            args = [fxt.arg(fxt.POINTER, 2, rng.getrandbits(47))] * (rng.random() < 0.25)
            records.append(fxt.event(fxt.BEGIN, 0, stack[-1], *args, who=who, category=1))
    names = ["call", "address", *(f"module{i % 31}.function_{i}" for i in range(1000))]
    pack = struct.Struct("<Q").pack
    with path.open("wb") as file:
        file.write(fxt.MAGIC + b"".join(fxt.string(i, name) for i, name in enumerate(names, 1)))
        file.write(b"".join(fxt.thread(i, 4000, 4000 + i) for i in range(1, 5)))
        for start in range(10**10, 10**10 + scale * 10**8, 10**7):
            file.write(b"".join(r[:8] + pack(start + 97 * i) + r[16:] for i, r in enumerate(records)))


def seeded_profile() -> dict[str, Any]:
    rng = random.Random(1)
    nodes: list[dict[str, Any]] = []
    stack: list[dict[str, Any]] = []
    samples = []
    for _ in range(60_000):
        del stack[max(1, min(len(stack) - rng.randrange(20), 150)) :]
        for _ in range(rng.randrange(1, 20)):
            function = rng.randrange(3000)
            frame = {
                "functionName": f"check{function}" if nodes else "(root)",
                "scriptId": "1",
                "url": "file:///src/compiler.js",
                "lineNumber": function * 40,
                "columnNumber": 2,
            }
            nodes.append({"id": len(nodes) + 1, "callFrame": frame, "hitCount": 0, "children": []})
            if stack:
                stack[-1]["children"].append(len(nodes))
            stack.append(nodes[-1])
        samples.append(len(nodes))
    return {"nodes": nodes, "startTime": 0, "endTime": 1, "samples": samples, "timeDeltas": [250] * 60_000}


def write_repeated_profile(path: pathlib.Path, profile: dict[str, Any], times: int) -> None:
    """One run after another, each with a call tree of its own under the one root."""
    root, *rest = profile["nodes"]
    shifts = [i * max(node["id"] for node in rest) for i in range(times)]
    special = {node["id"] for node in rest if node["callFrame"]["functionName"].startswith("(")}
    special &= set(root["children"])

    def moved(ids: list[int], shift: int) -> list[int]:
        return [i if i in special else i + shift for i in ids]

    def compact(value: object) -> str:
        return json.dumps(value, separators=(",", ":"))

    children = list(dict.fromkeys(i for shift in shifts for i in moved(root["children"], shift)))
    with path.open("w") as file:
        file.write('{"nodes":[' + compact(root | {"children": children}))
        for shift in shifts:
            copies = [node | {"id": node["id"] + shift} for node in rest if not shift or node["id"] not in special]
            for node in copies:
                if "children" in node:
                    node["children"] = moved(node["children"], shift)
            file.write("," + compact(copies)[1:-1])
        deltas = profile["timeDeltas"] * times
        tail = {
            "startTime": profile["startTime"],
            "endTime": profile["startTime"] + sum(deltas),
            "samples": [i for shift in shifts for i in moved(profile["samples"], shift)],
            "timeDeltas": deltas,
        }
        file.write("]," + compact(tail)[1:])


class Inputs:
    """Each is made once, and kept in the folder."""

    def __init__(self, folder: pathlib.Path, scale: int) -> None:
        self.folder, self.scale = folder, scale

    def kept(self, name: str, make: Callable[[pathlib.Path], object]) -> pathlib.Path:
        path = self.folder / f"{self.scale}x-{name}"
        if not path.exists():
            print(f"making {path}", file=sys.stderr)
            draft = self.folder / "draft"
            make(draft)
            draft.rename(path)
        return path

    def xspace(self) -> pathlib.Path:
        if not has_jax():
            return self.kept("seeded.xplane.pb", lambda path: seeded_xspace(path, self.scale))
        capture: Command = [JAX_PYTHON, HERE / "with_jax.py", "capture", str(JAX_STEPS * self.scale)]
        return self.kept("jax.xplane.pb", lambda path: run(Pipeline([[*capture, path]])))

    def fxt(self) -> pathlib.Path:
        return self.kept("seeded.fxt", lambda path: seeded_fxt(path, self.scale))

    def spe(self) -> pathlib.Path:
        make: Command = [sys.executable, FIXTURES / "make_spe.py", str(1_000_000 * self.scale)]
        return self.kept("seeded.data", lambda path: run(Pipeline([[*make, path]])))

    def cpuprofile(self) -> pathlib.Path:
        typescript = NODE_MODULES / "typescript/lib"

        def capture(path: pathlib.Path) -> None:
            # The compiler checks itself, and finds type errors: its exit status means nothing.
            profiled = [
                "--cpu-prof",
                "--cpu-prof-interval=100",
                f"--cpu-prof-dir={path.parent}",
                f"--cpu-prof-name={path.name}",
            ]
            check = ["--allowJs", "--checkJs", "--noEmit", "--target", "esnext", f"{typescript}/_tsc.js"]
            subprocess.run(["node", *profiled, f"{typescript}/tsc.js", *check], stdout=subprocess.DEVNULL, check=False)

        def repeat(path: pathlib.Path) -> None:
            once = Inputs(self.folder, 1).kept("tsc.cpuprofile", capture)
            write_repeated_profile(path, json.loads(once.read_bytes()), self.scale)

        if typescript.exists():
            return self.kept("tsc.cpuprofile", capture if self.scale == 1 else repeat)
        return self.kept("seeded.cpuprofile", lambda path: write_repeated_profile(path, seeded_profile(), self.scale))
