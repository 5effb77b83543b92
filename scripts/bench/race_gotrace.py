"""evstat against go tool trace -pprof, on a fresh trace of a server that starts goroutines for each request."""

import pathlib
import re
import tempfile

from inputs import Inputs
from measure import Command, Pipeline, run, text_of, works
from races import Peer, Race, count, parse_totals, installed, piped, same_totals

LEAST_MEGABYTES = 50
MEGABYTES_FOR_SCALE = 5  # about a million events

SERVER = """package main

import ("os"; "runtime/trace"; "strconv"; "sync"; "time")

var lock sync.Mutex
var cache [256][]byte

func fetch(key int, replies chan<- int) {
    page := make([]byte, 64+key%2048)
    lock.Lock()
    cache[key%len(cache)] = page
    lock.Unlock()
    replies <- len(page)
}

func serve(requests <-chan int, log *os.File) {
    for key := range requests {
        replies := make(chan int)
        for part := 0; part < 3; part++ {
            go fetch(key*7+part, replies)
        }
        log.WriteString(strconv.Itoa(<-replies + <-replies + <-replies))
    }
}

func main() {
    size, _ := strconv.ParseInt(os.Args[1], 10, 64)
    log, _ := os.OpenFile(os.DevNull, os.O_WRONLY, 0)
    requests := make(chan int, 16)
    trace.Start(os.Stdout)
    for i := 0; i < 64; i++ {
        go serve(requests, log)
    }
    go func() {
        for key := 0; ; key++ {
            requests <- key
        }
    }()
    for file, _ := os.Stdout.Stat(); file.Size() < size; file, _ = os.Stdout.Stat() {
        time.Sleep(10 * time.Millisecond)
    }
    trace.Stop()
}
"""


def record(path: pathlib.Path, megabytes: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        source = pathlib.Path(folder, "server.go")
        source.write_text(SERVER)
        run(Pipeline([["env", "GOTOOLCHAIN=local", "GOPROXY=off", "go", "run", source, str(megabytes * 10**6)]], path))


def trace_of(inputs: Inputs, least: int = 0) -> pathlib.Path:
    megabytes = max(least, MEGABYTES_FOR_SCALE * inputs.scale)
    return inputs.kept(f"server-{megabytes}.gotrace", lambda path: record(path, megabytes))


def agree(source: pathlib.Path, theirs: pathlib.Path) -> bool:
    """On the waits for channels and locks that ended. Go moves an event by 1 ns if it ties with another."""
    ended: Command = ["evcut", "--keep-all", "-t", "states", "-a", "!@open", source]
    table = text_of(ended, ["evstat", "-b", "reason", "-c", "count,total"])
    waits = [sums for reason, sums in parse_totals(table).items() if re.search("chan|sync|select", reason)]
    ours = {"-": (sum(number for number, _ in waits), sum(time for _, time in waits))}
    profile = text_of(["evstat", "-e", "delay", "-b", "process", "-c", "count,total", theirs])
    return same_totals(ours, parse_totals(profile))


def go_trace(inputs: Inputs) -> Race:
    source = trace_of(inputs, LEAST_MEGABYTES)
    profile = piped(["go", "tool", "trace", "-pprof=sync", source])
    # Go builds the tool on its first use, which must not be the run that is timed.
    peer = Peer("go tool trace", works(["go", "tool", "-n", "trace"]), profile, lambda _, theirs: agree(source, theirs))
    return Race("evstat trace.out", source, count("^X", ["gotrace2ev", source]), piped(["evstat", source]), [peer])


RACES = [go_trace] if installed("go") else []
