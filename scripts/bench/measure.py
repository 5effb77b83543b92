"""Running pipelines, and what they cost."""

import dataclasses
import os
import pathlib
import statistics
import subprocess
import tempfile
import time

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


def run(*pipelines: Pipeline) -> Cost:
    """Runs the pipelines side by side."""
    for pipeline in pipelines:
        if pipeline.output.is_file():
            pipeline.output.unlink()
    os.sync()
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile() as messages:
        children: list[subprocess.Popen[bytes]] = []
        start = time.perf_counter()
        for pipeline in pipelines:
            source = os.open(os.devnull, os.O_RDONLY)
            for command in pipeline.commands:
                if command is pipeline.commands[-1]:
                    following, sink = -1, os.open(pipeline.output, os.O_WRONLY | os.O_CREAT, 0o666)
                else:
                    following, sink = os.pipe()
                # A child of this process would start from this process's peak; one of time's does not.
                timed: Command = ["time", "-f", "%M", "-o", f"{folder}/{len(children)}", *command]
                children.append(subprocess.Popen(timed, stdin=source, stdout=sink, stderr=messages))
                os.close(source)
                os.close(sink)
                source = following
        ends = [os.wait4(child.pid, 0) for child in children]
        wall = time.perf_counter() - start
        for child, (_, status, _) in zip(children, ends):
            child.returncode = os.waitstatus_to_exitcode(status)
        if status := max(abs(child.returncode) for child in children):
            messages.seek(0)
            raise Failed(messages.read().decode(errors="replace").strip()[-400:], status)
        kibibytes = sum(int(path.read_text()) for path in pathlib.Path(folder).iterdir())
    cpu = sum(usage.ru_utime + usage.ru_stime for _, _, usage in ends)
    return Cost(wall, cpu, kibibytes * 1024 / 1e6)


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
