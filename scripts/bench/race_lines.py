"""Lines and inlined functions of optimized C++ and Rust, against perf's own reports of them."""

import collections
import functools
import pathlib
import re

import race_perf
from inputs import HERE, Inputs
from measure import Command, Pipeline, run
from races import Peer, Race, count, installed, piped

SAMPLES = 50_000
PERIOD_NS = 250_000

# Like inlined.cpp, it runs for so many seconds.
RUST = """
use std::collections::{BTreeMap, HashMap};
fn summarize(text: &str) -> usize {
    let mut values: HashMap<String, Vec<u32>> = HashMap::new();
    for (key, value) in text.split_whitespace().filter_map(|pair| pair.split_once('=')) {
        values.entry(key.to_uppercase()).or_default().push(value.parse().unwrap());
    }
    let medians = values.into_iter().map(|(key, mut list)| { list.sort(); (list[list.len() / 2], key) });
    medians.collect::<BTreeMap<_, _>>().len()
}
fn main() {
    let seconds: f64 = std::env::args().nth(1).unwrap().parse().unwrap();
    let (start, mut dice, mut sum) = (std::time::Instant::now(), 1u64, 0);
    let mut roll = |sides: u64| { dice = dice * 16807 % 2147483647; dice % sides };
    while start.elapsed().as_secs_f64() < seconds {
        sum += summarize(&(0..20000).map(|_| format!("key{}={} ", roll(3000), roll(100000))).collect::<String>());
    }
    assert!(sum > 0);
}
"""
COMPILERS = {"C++": "g++", "Rust": "rustc"}


def record(path: pathlib.Path, language: str, samples: int) -> None:
    program = path.with_name(f"inlined-{COMPILERS[language]}")
    if language == "Rust":
        source = path.with_name("inlined.rs")
        source.write_text(RUST)
        run(Pipeline([["rustc", "-O", "-g", "-o", program, source]]))
    else:
        run(Pipeline([["g++", "-O2", "-g", "-o", program, HERE / "inlined.cpp"]]))
    recorder: Command = ["perf", "record", "-e", "cpu-clock", "-c", str(PERIOD_NS), "--call-graph", "dwarf"]
    run(Pipeline([[*recorder, "-m", "32M", "-o", path, program, str(samples * PERIOD_NS / 1e9)]]))


def recording_of(inputs: Inputs, language: str) -> pathlib.Path:
    return inputs.kept(f"{language}.data", lambda path: record(path, language, SAMPLES * inputs.scale))


def mostly_same(ours: collections.Counter[str], theirs: collections.Counter[str]) -> bool:
    """perf names a function by its DWARF and we by its symbol, and it has no line 0."""
    return (ours & theirs).total() >= 0.9 * theirs.total() > 0


def same_lines(table: pathlib.Path, report: pathlib.Path) -> bool:
    ours: collections.Counter[str] = collections.Counter()
    theirs: collections.Counter[str] = collections.Counter()
    for row in table.read_text().splitlines()[1:]:
        samples, line = row.split("\t")
        ours[line.rsplit("/", 1)[-1]] += int(samples)
    for samples, line in re.findall(r"^ *(\d+) +(\S+:[1-9]\d*) *$", report.read_text(), re.MULTILINE):
        theirs[line] += int(samples)
    return mostly_same(ours, theirs)


def same_depths(text: pathlib.Path, script: pathlib.Path) -> bool:
    with text.open() as lines:
        ours = [line.split("\t")[6].count(";") + 1 for line in lines if line.startswith("I")]
    # perf marks where the copied stack ran out with a frame at the last address.
    samples = script.read_text().replace("\n\tffffffffffffffff ", "").split("\n\n")
    theirs = [sample.count("\n\t") for sample in samples if sample.strip()]
    return len(ours) == len(theirs) and sum(a == b for a, b in zip(ours, theirs)) >= 0.9 * len(theirs)


def lines(inputs: Inputs, language: str) -> Race:
    source = recording_of(inputs, language)
    report: Command = ["perf", "report", "--stdio", "--no-children", "-g", "none", "-s", "srcline"]
    peer = Peer("perf report -s srcline", True, piped([*report, "-F", "sample,srcline", "-i", source]), same_lines)
    ours = piped(["evstat", "-b", "source_line", "-c", "count", source])
    return Race(f"evstat -b source_line, {language}", source, count("^I", ["perf2ev", source]), ours, [peer])


def inlined(inputs: Inputs, language: str) -> Race:
    source = recording_of(inputs, language)
    peer = Peer("perf script --inline", True, piped(["perf", "script", "--inline", "-i", source]), same_depths)
    ours = piped(["perf2ev", "-l", source])
    return Race(f"perf2ev -l, {language}", source, count("^I", ["perf2ev", source]), ours, [peer])


RACES = [
    functools.update_wrapper(functools.partial(race, language=language), race)
    for language, compiler in COMPILERS.items()
    for race in (lines, inlined)
    if race_perf.RACES and installed(compiler)
]
