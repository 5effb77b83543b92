"""Running pipelines, and what they cost."""

import atexit
import dataclasses
import functools
import os
import pathlib
import shutil
import statistics
import subprocess
import tempfile

Command = list[str | pathlib.Path]


@dataclasses.dataclass
class Cost:
    wall: float
    cpu: float
    megabytes: float  # the peaks of all its processes, added up


def median(costs: list[Cost]) -> Cost:
    return Cost(*(float(statistics.median(column)) for column in zip(*map(dataclasses.astuple, costs))))


@dataclasses.dataclass
class Pipeline:
    commands: list[Command]
    output: pathlib.Path = pathlib.Path(os.devnull)


class Failed(Exception):
    def __init__(self, messages: str, status: int) -> None:
        super().__init__(messages)
        self.status = status


@functools.cache
def cost_program() -> pathlib.Path:
    folder = tempfile.mkdtemp()
    atexit.register(shutil.rmtree, folder)
    program = pathlib.Path(folder, "cost")
    subprocess.run(["cc", "-O2", "-o", program, pathlib.Path(__file__).with_name("cost.c")], check=True)
    return program


def run(*pipelines: Pipeline) -> Cost:
    """Runs the pipelines side by side."""
    for pipeline in pipelines:
        if pipeline.output.is_file():
            pipeline.output.unlink()
    os.sync()
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile() as messages:
        children: list[subprocess.Popen[bytes]] = []
        for pipeline in pipelines:
            source = os.open(os.devnull, os.O_RDONLY)
            for command in pipeline.commands:
                if command is pipeline.commands[-1]:
                    following, sink = -1, os.open(pipeline.output, os.O_WRONLY | os.O_CREAT, 0o666)
                else:
                    following, sink = os.pipe()
                timed: Command = [cost_program(), f"{folder}/{len(children)}", *command]
                children.append(subprocess.Popen(timed, stdin=source, stdout=sink, stderr=messages))
                os.close(source)
                os.close(sink)
                source = following
        if status := max([abs(child.wait()) for child in children]):
            messages.seek(0)
            raise Failed(messages.read().decode(errors="replace").strip()[-400:], status)
        starts, ends, cpu, kibibytes = zip(*(map(float, p.read_text().split()) for p in pathlib.Path(folder).iterdir()))
    return Cost(max(ends) - min(starts), sum(cpu), sum(kibibytes) * 1024 / 1e6)


def warm_memory(megabytes: float, folder: pathlib.Path) -> None:
    """A virtual machine's host takes back pages that lie free, and whoever uses them next pays for that."""
    with tempfile.TemporaryFile(dir=folder, buffering=0) as file:
        for _ in range(int(megabytes) + 1):
            file.write(bytes(1 << 20))


def text_of(*commands: Command) -> str:
    with tempfile.TemporaryDirectory() as folder:
        output = pathlib.Path(folder, "output")
        run(Pipeline(list(commands), output))
        return output.read_text()


def works(command: Command) -> bool:
    try:
        run(Pipeline([command]))
    except Failed:
        return False
    return True
