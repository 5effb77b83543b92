"""strace's log against a sum in mawk, and a profile of cProfile against pstats."""

import pathlib
import sys

from inputs import Inputs
from measure import Command, Pipeline, run, works
from races import Peer, Race, count, installed, piped, same_table

LOG_BYTES = 50_000_000

# Two processes search a tree side by side, so that many calls are unfinished and resumed.
WALK = """for i in 1 2; do
    while [ "$(wc -c <"$0")" -lt "$1" ]; do grep -r 'no such text' /usr/include; done &
done; wait"""

SUM = r"""/[0-9]>$/ { k = $3 == "<..." ? $4 : substr($3, 1, index($3, "(") - 1); n[k]++; t[k] += substr($NF, 2) }
END { for (k in n) printf "%d\t%.0f\t%s\n", n[k], t[k] * 1e9, k }"""

# Nested imports and recursion are what is hard to make stacks of.
DOCUMENT = """
import ast, importlib, inspect, pydoc
for name in "argparse asyncio doctest email.message http.server logging.handlers tarfile unittest.mock".split():
    module = importlib.import_module(name)
    pydoc.render_doc(module)
    ast.unparse(ast.parse(inspect.getsource(module)))
"""

PRINT_STATS = "import pstats, sys; pstats.Stats(sys.argv[1]).sort_stats('tottime').print_stats()"


def log_of(inputs: Inputs) -> pathlib.Path:
    """Tracing is slow, so a larger scale has the same log several times."""

    def record(path: pathlib.Path) -> None:
        strace: Command = ["strace", "-f", "-ttt", "-T", "-o", path]
        run(Pipeline([[*strace, "sh", "-c", WALK, path, str(LOG_BYTES)]]))

    once = Inputs(inputs.folder, 1).kept("walk.strace", record)
    return inputs.kept("walk.strace", piped(["cat", *[once] * inputs.scale]))


def same_calls_and_times(ours: pathlib.Path, theirs: pathlib.Path) -> bool:
    """exit_group has no length in the log, and signals and exits are no calls."""
    rest = ours.with_suffix(".rest")
    piped(["grep", "-Ev", "exit_group$|SIGCHLD|exited with", ours])(rest)
    return same_table(rest, theirs)


def strace(inputs: Inputs) -> Race:
    source = log_of(inputs)
    peer = Peer("mawk", installed("mawk"), piped(["mawk", SUM, source]), same_calls_and_times)
    events = count("^X", ["strace2ev", source])
    return Race("evstat x.strace", source, events, piped(["evstat", "-q", source]), [peer], close=True)


def profile_of(inputs: Inputs) -> pathlib.Path:
    """A profile grows with the functions of a program and not with its time, so it has one scale."""

    def record(path: pathlib.Path) -> None:
        script = path.with_name("document.py")
        script.write_text(DOCUMENT)
        run(Pipeline([[sys.executable, "-m", "cProfile", "-o", path, script]]))

    return Inputs(inputs.folder, 1).kept("document.prof", record)


def same_calls(ours: pathlib.Path, theirs: pathlib.Path) -> bool:
    calls = sum(int(row.split("\t")[4]) for row in ours.read_text().splitlines()[1:])
    return f" {calls} function calls" in theirs.read_text()


def cprofile(inputs: Inputs) -> Race:
    source = profile_of(inputs)
    peer = Peer("pstats", True, piped([sys.executable, "-c", PRINT_STATS, source]), same_calls)
    events = count("^I", ["pstats2ev", "-q", source])
    return Race("evstat x.prof", source, events, piped(["evstat", "-q", source]), [peer])


CAN_TRACE = installed("strace") and works(["strace", "-o", "/dev/null", "true"])
RACES = [cprofile, strace] if CAN_TRACE else [cprofile]
