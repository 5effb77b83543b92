"""evstat against jfr print, on a fresh recording of a program that allocates, parks and has events of its own."""

import collections
import pathlib
import random
import re
import tempfile

from inputs import Inputs
from measure import text_of
from races import Peer, Race, installed, piped

REQUESTS = 400_000  # about 55 MB
METHODS = 300

# Each request takes one of 2,000 ways through the methods, 8 to 39 deep.
PROGRAM = """
import java.util.concurrent.locks.LockSupport;

public class Shop {
    static class Request extends jdk.jfr.Event { String route; int status; }
    static volatile Object kept;

    static long work(long x) {
        for (int i = 0; i < 5; i++) kept = new long[1 + (int) (x >>> 8 * i & 15)];
        for (int i = 0; i < 2000; i++) x = x * 31 + (x >>> 7);
        return x;
    }
    METHODS
    public static void main(String[] args) {
        for (int n = 0; n < Integer.parseInt(args[0]); n++) {
            Request request = new Request();
            request.begin();
            request.status = (int) step0(n % 2000 * 0x9e3779b97f4a7c15L, 8 + n % 2000 % 32) & 511;
            request.route = n % 3 == 0 ? "/cart" : "/search";
            request.commit();
            if (n % 16 == 0) LockSupport.parkNanos(1);
        }
    }
}
"""
STEP = """
    static long step{}(long x, int depth) {{
        for (int i = 0; i < 20; i++) x = x * 31 + (x >>> 7);
        return depth == 0 ? work(x) : (x & 256) == 0 ? step{}(x, depth - 1) : step{}(x, depth - 1);
    }}
"""
SETTINGS = ["settings=profile", "maxsize=100g", "jdk.ExecutionSample#period=1ms", "jdk.ThreadPark#threshold=0ms",
            "jdk.ObjectAllocationOutsideTLAB#enabled=true"]


def record(path: pathlib.Path, requests: int) -> None:
    """With no TLABs, each allocation is an event with a stack."""
    rng = random.Random(1)
    steps = "".join(STEP.format(i, rng.randrange(METHODS), rng.randrange(METHODS)) for i in range(METHODS))
    with tempfile.TemporaryDirectory() as folder:
        source = pathlib.Path(folder, "Shop.java")
        source.write_text(PROGRAM.replace("METHODS", steps), encoding="utf-8")
        text_of(["javac", source])
        options = ",".join([f"-XX:StartFlightRecording=filename={path}", *SETTINGS])
        text_of(["java", "-XX:-UseTLAB", options, "-cp", folder, "Shop", str(requests)])


def recording_of(inputs: Inputs) -> pathlib.Path:
    return inputs.kept("shop.jfr", lambda path: record(path, REQUESTS * inputs.scale))


def agree(ours: pathlib.Path, theirs: pathlib.Path) -> bool:
    rows = (line.split("\t") for line in ours.read_text().splitlines()[1:])
    leaves = collections.Counter(re.findall(r"stackTrace = \[\n +([^(]+)\(", theirs.read_text()))
    return {row[4]: int(row[0]) for row in rows if row[0] != "0"} == leaves


def flight(inputs: Inputs) -> Race:
    source = recording_of(inputs)
    events = sum(map(int, re.findall(r"(?m)^ \S+ +(\d+) +\d+$", text_of(["jfr", "summary", source]))))
    # It prints twenty times the size of the recording, so only what is compared is kept.
    peer = Peer("jfr print", True, piped(["jfr", "print", source], ["grep", "-FA5", "jdk.ExecutionSample {"]), agree)
    return Race("evstat shop.jfr", source, events, piped(["evstat", "-q", source]), [peer])


RACES = [flight] if installed("jfr") and installed("javac") else []
