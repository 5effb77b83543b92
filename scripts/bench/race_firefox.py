"""evstat on fresh profiles from samply and from Firefox, against Python merely loading them."""

import json
import math
import pathlib
import sys
import tempfile
from collections.abc import Callable, Iterator
from typing import Any

import race_perf
from inputs import Inputs
from measure import Command, Pipeline, run, works
from races import Peer, Race, installed, piped

LEAST_BYTES = 50_000_000
RATE = 100_000
COPIES = 2  # of the workload, side by side

PAGE = """<div id="list"></div><script>
for (const end = Date.now() + %d; Date.now() < end;) {
    list.innerHTML = Array.from({length: 50}, Math.random).sort().map(x => `<p>${x}`).join("");
    performance.measure("rows " + list.offsetHeight);
}
</script>"""

# It leaves without freeing anything.
LOAD = "import json, os, sys; profile = json.load(open(sys.argv[1])); os._exit(0)"

# Firefox would call home, so it runs where there is no network.
OFFLINE: Command = ["unshare", "--map-root-user", "--net"]


def record_with_perf(path: pathlib.Path, seconds: int) -> None:
    program = path.with_name("samply-workload")
    data = program.with_suffix(".data")
    program.with_suffix(".c").write_text(race_perf.workload(seconds))
    run(Pipeline([["cc", "-O1", "-fno-inline", "-fno-omit-frame-pointer", "-o", program, program.with_suffix(".c")]]))
    record: Command = ["perf", "record", "--no-bpf-event", "-N", "-e", "cpu-clock", "-F", str(RATE), "-g", "-o", data]
    run(Pipeline([[*record, "sh", "-c", '"$0" & ' * COPIES + "wait", program]]))
    run(Pipeline([["samply", "import", "--save-only", "-o", path, data]]))
    data.unlink()


def record_with_firefox(path: pathlib.Path, seconds: int) -> None:
    with tempfile.TemporaryDirectory() as home:
        page = pathlib.Path(home, "page.html")
        page.write_text(PAGE % (1000 * seconds))
        pathlib.Path(home, "user.js").write_text('user_pref("dom.max_script_run_time", 0);')
        settings = [f"HOME={home}", "MOZ_PROFILER_STARTUP=1", "MOZ_PROFILER_STARTUP_FILTERS=*"]
        browser = ["firefox-esr", "--headless", "--profile", home, "--screenshot", f"{home}/page.png", page.as_uri()]
        run(Pipeline([[*OFFLINE, "env", *settings, f"MOZ_PROFILER_SHUTDOWN={path.resolve()}", *browser]]))


def large_enough(path: pathlib.Path, record: Callable[[pathlib.Path, int], None], seconds: int) -> None:
    """How much a second gives depends on the machine."""
    for _ in range(3):
        record(path, seconds)
        if path.stat().st_size >= LEAST_BYTES:
            return
        seconds = math.ceil(1.2 * seconds * LEAST_BYTES / path.stat().st_size)
    raise RuntimeError(f"{path} stays under {LEAST_BYTES} bytes")


def samply_profile_of(inputs: Inputs) -> pathlib.Path:
    return inputs.kept("samply.json", lambda path: large_enough(path, record_with_perf, 16 * inputs.scale))


def cpu_times(profile: dict[str, Any]) -> Iterator[int | None]:
    """Of each sample, in the profile's unit; None where it was not measured."""
    for thread in profile["threads"]:
        samples = thread["samples"]
        if "schema" in samples:
            place = samples["schema"]["threadCPUDelta"]
            yield from (row[place] if place < len(row) else None for row in samples["data"])
        else:
            yield from samples["threadCPUDelta"]
    for process in profile.get("processes", []):
        yield from cpu_times(process)


def against_python(name: str, source: pathlib.Path) -> Race:
    profile = json.loads(source.read_bytes())
    unit = 1 if profile["meta"]["sampleUnits"]["threadCPUDelta"] == "ns" else 1000
    times = list(cpu_times(profile))
    least = unit * sum(time or 0 for time in times)
    most = least + times.count(None) * profile["meta"]["interval"] * 10**6

    def agree(ours: pathlib.Path, _: pathlib.Path) -> bool:
        """The functions' own times add up to the CPU time that Python finds."""
        return bool(least <= sum(int(row.split("\t")[0]) for row in ours.read_text().splitlines()[1:]) <= most)

    peer = Peer("json.load", True, piped([sys.executable, "-c", LOAD, source]), agree)
    return Race(name, source, len(times), piped(["evstat", source]), [peer])


def samply(inputs: Inputs) -> Race:
    return against_python("evstat samply.json", samply_profile_of(inputs))


def firefox(inputs: Inputs) -> Race:
    source = inputs.kept("firefox.json", lambda path: large_enough(path, record_with_firefox, 4 * inputs.scale))
    return against_python("evstat firefox.json", source)


HAS_SAMPLY = bool(race_perf.RACES) and installed("samply")
RACES = [samply] * HAS_SAMPLY + [firefox] * (installed("firefox-esr") and works([*OFFLINE, "true"]))
