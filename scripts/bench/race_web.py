"""The web page against one native thread, and against the Perfetto UI. These run once `make web` has."""

import os
import pathlib
import shutil
import tempfile

from inputs import HERE, Inputs
from measure import Command, Cost, text_of
from race_reports import seeded_trace
from races import Peer, Race, Runner, count, installed, piped, same_bytes

PAGE = HERE.parent.parent / "build/web/evtools.html"
PERFETTO_UI = os.environ.get("PERFETTO_UI")
ONE_THREAD: Command = ["env", "EVTOOLS_THREADS=1"]


def in_browser(before: list[str], timed: list[str], after: list[str]) -> tuple[Cost, list[str]]:
    """The cost of some steps to all of the browser's processes, and what the steps after them print."""
    steps = [*before, "memory", "start", *timed, "seconds", "memory", *after]
    _, seconds, megabytes, *lines = text_of([HERE.parent / "drive-page.mjs", PAGE, *steps]).splitlines()
    wall, cpu = map(float, seconds.split())
    return Cost(wall, cpu, float(megabytes)), lines


def natively(source: pathlib.Path, *commands: Command) -> Runner:
    """One after the other. The output is the last one's."""

    def run(output: pathlib.Path) -> Cost:
        costs = [piped([*ONE_THREAD, *command, source])(output) for command in commands]
        return Cost(sum(c.wall for c in costs), sum(c.cpu for c in costs), max(c.megabytes for c in costs))

    return run


def trace_of(inputs: Inputs) -> pathlib.Path:
    return inputs.kept("pytorch.json", lambda path: seeded_trace(path, inputs.scale))


def page_open(inputs: Inputs) -> Race:
    """From choosing the file until the summary, the table, the flame graph and the accelerators are all shown."""
    source = trace_of(inputs)

    def page(output: pathlib.Path) -> Cost:
        cost, names = in_browser([], [f"open={source}"], ["text=#names td.text"])
        output.write_text("\n".join(names))
        return cost

    def perfetto(output: pathlib.Path) -> Cost:
        cost, _ = in_browser([f"perfetto-alone={PERFETTO_UI}"], [f"perfetto-open={source}"], [])
        output.touch()
        return cost

    def same_names(ours: pathlib.Path, theirs: pathlib.Path) -> bool:
        shown = ours.read_text().splitlines()
        names = [line.split("\t")[-1] for line in theirs.read_text().splitlines()[1:]]
        return bool(shown) and shown == names[: len(shown)]

    native = natively(source, ["evstat", "-i"], ["ev2svg"], ["evgpu"], ["evstat", "-s", "self"])
    peers = [Peer("one native thread", True, native, same_names, rival=False)]
    if inputs.scale == 1:
        # It has no output to check; its step ends only once it has drawn the trace's tracks.
        peers.append(Peer("the Perfetto UI", bool(PERFETTO_UI), perfetto, lambda ours, theirs: True))
    return Race("the page, opening x.json", source, count("^X", ["json2ev", source]), page, peers, threads=False)


def page_save(inputs: Inputs) -> Race:
    """From the click until the browser is given the file."""
    source = trace_of(inputs)

    def page(output: pathlib.Path) -> Cost:
        with tempfile.TemporaryDirectory() as folder:
            cost, _ = in_browser([f"open={source}"], ["click=#save-file"], [f"download={folder}"])
            shutil.move(next(pathlib.Path(folder).iterdir()), output)
        return cost

    peer = Peer("one native thread", True, natively(source, ["ev2pftrace"]), same_bytes, rival=False)
    return Race("the page, saving x.pftrace", source, count("^X", ["json2ev", source]), page, [peer], threads=False)


PLAYWRIGHT = pathlib.Path(os.environ.get("NODE_PATH", ""), "playwright-core")
RACES = [page_open, page_save] if PAGE.exists() and PLAYWRIGHT.exists() and installed("chromium") else []
