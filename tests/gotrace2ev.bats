#!/usr/bin/env bats

load support/common

# Converts the bytes that a Python expression makes, which must give exit status $1.
convert() {
	build gotrace "$2" >in
	run "-$1" --separate-stderr gotrace2ev in
}

# Records a program with the go command $1, as the file $2.
record() {
	"$1" run "$BATS_FILE_TMPDIR/shop.go" >"$BATS_FILE_TMPDIR/$2"
}

setup_file() {
	# The cache outlasts the tests, since Go builds its runtime and its tools on their first use.
	export GOTOOLCHAIN=local GOPROXY=off CGO_ENABLED=0 GOCACHE=${GOCACHE:-$BUILD/go-cache}
	export XDG_CONFIG_HOME=$BATS_FILE_TMPDIR
	mkdir -p "$XDG_CONFIG_HOME/go/telemetry"
	echo off >"$XDG_CONFIG_HOME/go/telemetry/mode"
	cat >"$BATS_FILE_TMPDIR/shop.go" <<-'EOF'
		package main
		import ("context"; "os"; "runtime"; "runtime/trace"; "sync"; "syscall"; "time")
		var lock sync.Mutex
		var kept [64][]byte
		func serve(ctx context.Context, i int, done chan<- int) {
			defer trace.StartRegion(ctx, "serve").End()
			trace.Log(ctx, "step", "tab\there")
			lock.Lock()
			runtime.Gosched()
			kept[i] = make([]byte, 1<<16)
			lock.Unlock()
			done <- i
		}
		func echo(from *os.File, to chan<- int) {
			for b := make([]byte, 1); ; to <- 0 { from.Read(b) }
		}
		func main() {
			r, w, _ := os.Pipe()
			done := make(chan int)
			go echo(r, done)
			runtime.SetCPUProfileRate(100)
			trace.Start(os.Stdout)
			for round := 0; round < 10; round++ {
				ctx, task := trace.NewTask(context.Background(), "round")
				for i := 0; i < 20; i++ { go serve(ctx, i, done) }
				for i := 0; i < 20; i++ { <-done }
				task.End()
				time.Sleep(110 * time.Millisecond) // in all, more than one generation
				w.WriteString("x")
				<-done
			}
			runtime.GC()
			for used := (syscall.Rusage{}); used.Utime.Nano() < 2e8; syscall.Getrusage(0, &used) {
				for i := 0; i < 1e7; i++ {}
			}
			trace.Stop()
		}
	EOF
	if command -v go >/dev/null; then record go new.trace; fi
	if [ -n "${OTHER_GO:-}" ]; then record "$OTHER_GO" old.trace; fi
}

# The trace $1 has the events that the rest of the arguments print, and those are of every sort.
assert_agrees() {
	local trace=$BATS_FILE_TMPDIR/$1 name
	"${@:2}" "$trace" >printed
	gotrace2ev -a "$trace" >all.ev
	run -0 python3 "$ROOT/tests/support/gotrace_agrees.py" printed <all.ev
	for name in Running Runnable Waiting Syscall serve round end step sample heap 'heap goal' GOMAXPROCS \
		'GC cycle' 'stop the world: GC mark termination'; do
		assert_line "$name"
	done
}

# The count and the total of a stream on standard input.
sums() {
	evstat -q -b process -c count,total "$@" | tail -n 1
}

# Go's profile $1 adds up the states that match $2, if they end and their goroutine has run before.
# It adds a nanosecond to a time that ties with another.
assert_profile() {
	local trace=$BATS_FILE_TMPDIR/new.trace count total their_count their_total
	read -r their_count their_total _ < <(go tool trace "-pprof=$1" "$trace" | sums -e delay)
	read -r count total _ < <(gotrace2ev -a "$trace" |
		awk -F '\t' -v wanted="$2" '$6 == "Running" { ran[$5] } $5 in ran && $0 ~ wanted && !/@open/' | sums)
	assert_equal "$count" "$their_count"
	assert [ "$their_total" -gt $((total - 64 * count)) ]
	assert [ "$their_total" -lt $((total + 64 * count)) ]
}

@test "a fresh trace has the states, wakers, ranges, annotations and samples that go tool trace prints" {
	needs go
	assert_agrees new.trace go tool trace -d=parsed
}

@test "so has one of Go 1.22" {
	needs "${OTHER_GO:-OTHER_GO}"
	assert_agrees old.trace "$OTHER_GO" tool trace -d=1
}

@test "waits add up to Go's profiles of the network, system calls and scheduling" {
	needs go
	assert_profile net reason=network
	assert_profile syscall '\tSyscall\t'
	assert_profile sched '\t(Runnable|Preempted)\t'
}

@test "waits for locks and channels have the stacks and the counts of Go's profile" {
	needs go
	trace=$BATS_FILE_TMPDIR/new.trace
	go tool trace -pprof=sync "$trace" | ev2fold -c | grep '^main\.serve' | sort >theirs
	assert [ -s theirs ]
	evstat -e states -b stack -b reason -c count "$trace" |
		awk -F '\t' '$2 ~ /^main\.serve/ && $3 ~ /sync|chan/ { print $2, $1 }' | sort | diff theirs -
	run -0 evstat -e states -b reason -b blocked_function -b source_line -c count "$trace"
	assert_line --regexp $'\tsync\tmain.serve\t.*shop.go:8$'
	assert_line --regexp $'\tnetwork\tmain.echo\t.*shop.go:15$'
}

@test "a fresh trace that is cut keeps the generation before, and has no slice that the whole one lacks" {
	needs go
	trace=$BATS_FILE_TMPDIR/new.trace
	size=$(wc -c <"$trace")
	gotrace2ev -a "$trace" | grep ^X | cut -f 2,3,5 | sort >whole
	for length in $((size / 2)) $((size - 2000)) $((size - 100)); do
		head -c "$length" "$trace" | gzip >cut.gz
		run -3 --separate-stderr gotrace2ev <cut.gz
		assert_said 'byte [0-9]+: the trace is cut'
		assert_equal "$(grep ^X <<<"$output" | grep -v @open | cut -f 2,3,5 | sort | comm -23 - whole)" ''
	done
	assert_line --regexp $'^X\t.*\tserve\t'
}

@test "goroutines have the tracks, states and wakers of threads, across generations" {
	run -0 --separate-stderr gotrace2ev "$FIXTURES/pipeline.gotrace"
	assert_has_events 'M|-|-|-|-|clock|epoch=1700000000000000000' 'T|-|-|1|state 7|main.worker state|@parent=7' \
		'X|1010000|40000|1|state 7|Runnable|@cat=thread_state|state=R|waker=1' \
		'X|1250000|1250000|CPUs|CPU 1|main.worker|@cat=sched|pid=1|tid=7|end_state=R+' \
		'X|1300000|400000|1|state 1|Syscall|@cat=thread_state|state=D|cpu=0|blocked_function=main.load|file=main.go|line=9' \
		'X|1900000|1100000|1|state 1|Sleeping|@cat=thread_state|state=S|cpu=0|reason=sync|blocked_function=main.main|file=main.go|line=9' \
		'X|1950000|150000|1|7|GC assist|@cat=go.gc' \
		'X|2400000|20000|1|7|GC sweep|@cat=go.gc|swept_bytes=8192|reclaimed_bytes=4096'
	assert_silent
	for version in 22 23 25; do
		build gotrace "pipeline($version)" | gotrace2ev | grep -v ^M | diff - <(grep -v ^M <<<"$output")
	done
}

@test "with no annotations, the first answer is which goroutines ran, and the runtime's waits stay out" {
	run -0 --separate-stderr evstat -f table -c total "$FIXTURES/pipeline.gotrace"
	assert_line --index 1 --regexp '1.8ms .* main.worker$'
	assert_said 'slices of the collector \(-e gc\)'
	run -0 evinfo "$FIXTURES/pipeline.gotrace"
	assert_line --regexp '1.8ms .* main.worker$'
	run -0 ev2fold "$FIXTURES/pipeline.gotrace"
	assert_line 'main.worker 1800000'
	run -0 gotrace2ev "$FIXTURES/pipeline.gotrace"
	refute_output --partial Idle
	assert_trailer gotrace.idle_waits=2
	run -0 gotrace2ev -a "$FIXTURES/pipeline.gotrace"
	assert_has_events 'X|1000000|840000|1|state 3|Idle|@cat=thread_state|state=I|@open=start'
}

@test "tasks, regions, logs, samples and coroutines, and what began before the trace" {
	run -0 --separate-stderr gotrace2ev "$FIXTURES/annotated.gotrace"
	assert_has_events 'b|1100000|-|1|1|order|@cat=go.task|@id=5|task=5' 'e|1700000|-|1|1||@cat=go.task|@id=5' \
		'X|1200000|400000|1|1|price|@cat=go.region|task=5' 'X|1000000|800000|1|1|serve|@cat=go.region|@open=start' \
		'I|1210000|-|1|1|item|@cat=go.log|task=5|message=café\t1' \
		'I|1450000|-|1|8|main.items|@stack=main.items|@weight=1|@unit=samples|@cat=cpu|@source=main.go:10' \
		'X|1500000|0|1|state 1|Runnable|@cat=thread_state|state=R|cpu=0|waker=8' \
		'X|1000000|900000|1|state 9|Sleeping|@cat=thread_state|state=S|blocked_function=main.watch|file=main.go|line=10|@open=both'
}

@test "reports and Perfetto's format get the same from a trace as from its ev text" {
	for file in "$FIXTURES"/*.gotrace; do
		assert_same_as_through_text "$file" evstat
		assert_same_as_through_text "$file" ev2fold
	done
	gotrace2ev "$FIXTURES/pipeline.gotrace" >in.ev
	ev2pftrace in.ev | pftrace2ev | python3 "$ROOT/tests/support/same_events.py" in.ev
}

@test "an event waits for its turn, though its thread's clock is behind" {
	convert 0 'header() + generation(1, [*running(10, 0, 1), at(50, CREATE, 2, ["main.f"], 0)],
		[at(10, PROC_STATUS, 1, PROC_RUNNING), at(40, START, 2, 1), at(60, EXIT)])'
	assert_has_events 'X|50000|10000|1|state 2|Running|@cat=thread_state|state=Running|cpu=1'
}

@test "regions that overlap keep their own ends, and one that outlasts its goroutine is open" {
	convert 0 'header() + generation(1, [*running(0, 0, 1), at(1, REGION_BEGIN, 0, "a", 0), at(2, REGION_BEGIN, 0, "b", 0),
		at(4, REGION_END, 0, "a", 0), at(9, EXIT)])'
	assert_has_events 'X|1000|3000|1|1|a|@cat=go.region' 'X|2000|7000|1|1|b|@cat=go.region|@open=end'
}

@test "a goroutine that C code calls back comes and goes on one track" {
	convert 0 'header() + generation(1, [at(0, PROC_STATUS, 0, PROC_IDLE), at(1, CREATE_IN_SYSCALL, 17), at(2, PROC_START, 0, 1),
		at(2, SYSCALL_END_BLOCKED), at(3, START, 17, 1), at(5, SYSCALL_BEGIN, 2, ["main.back"]), at(6, EXIT_IN_SYSCALL),
		at(7, CREATE_IN_SYSCALL, 17), at(9, EXIT_IN_SYSCALL)])'
	assert_has_events 'X|3000|2000|CPUs|CPU 0|main.back|@cat=sched|pid=1|tid=17|end_state=D' \
		'X|7000|2000|1|state 17|Syscall|@cat=thread_state|state=D'
}

@test "past 10,000 goroutines, a new one takes the tracks of one that has exited" {
	build gotrace 'header() + b"".join(generation(n + 1, [at(n * 9000, PROC_STATUS, 0, PROC_RUNNING), *(
		event for g in range(n * 2000 + 2, n * 2000 + 2002) for event in (at(n * 1000 + 4 * g, CREATE, g, [f"main.f{g % 2}"], 0),
		at(n * 1000 + 4 * g + 1, START, g, 1), at(n * 1000 + 4 * g + 3, EXIT)))]) for n in range(8))' >in
	gotrace2ev in >out.ev
	# The main goroutine is one of the 10,000.
	assert_equal "$(grep -c '^T.*state' out.ev)" 9999
	assert_equal "$(grep -c 'Running.*goroutine=' out.ev)" 6001
	run -0 --separate-stderr evstat -e cpus -c count,total in
	assert_events 'count|total_ns|name' '8000|16000000|main.f0' '8000|16000000|main.f1'
}

@test "where events are missing, a state is open and no longer than it was seen" {
	convert 3 'header() + generation(1, [*running(10, 0, 1), at(20, BLOCK, "sync", 0), at(90, START, 1, 4), at(95, EXIT)])'
	assert_has_events 'X|20000|0|1|state 1|Sleeping|@cat=thread_state|state=S|cpu=0|reason=sync|@open=end' \
		'X|90000|5000|1|state 1|Running|@cat=thread_state|state=Running|cpu=0'
	assert_said 'byte [0-9]+: events are missing'
	convert 3 'header() + generation(1, [*running(10, 0, 1), at(20, HEAP_SIZE, 1)]) + generation(3, [*running(80, 0, 1), at(90, EXIT)])'
	assert_has_events 'X|80000|10000|1|state 1|Running|@cat=thread_state|state=Running|cpu=0|@open=start'
	assert_trailer gotrace.gaps=1
}

@test "a bad event costs the rest of its batch, a false length the rest of the file" {
	convert 3 'header() + generation(1, [*running(10, 0, 1), at(20, HEAP_SIZE, 7), at(30, 99), at(40, HEAP_SIZE, 8)],
		[at(50, PROC_COUNT, 4, 0)])'
	assert_equal "$(grep ^C <<<"$output" | cut -f 7 | xargs)" 'value=7 value=4'
	assert_said 'byte 33: an event has an unknown type'
	convert 3 'pipeline() + numbers(BATCH, 3, 1, 0, 2**40)'
	assert_said 'not the head of a batch'
	convert 3 'pipeline() * 2'
	assert_said 'another trace starts here'
	convert 3 'header() + generation(1, [*running(10, 0, 1), at(20, BLOCK, 77, 0), at(30, EXIT)])'
	assert_trailer gotrace.unknown_ids=1 gotrace.bad_records=1
}

@test "experimental events are counted" {
	convert 0 'header() + numbers(EXPERIMENT_BATCH, 1, 1, 1, 10, 2, 0, 0) + generation(1, [*running(10, 0, 1), at(11, 131, 1, 2), at(20, EXIT)])'
	assert_trailer gotrace.allocations=1 gotrace.experiment_batches=1
}

@test "an older trace, a newer one and a bare header are refused with what to do" {
	for version in 5 21; do
		convert 1 "header($version) + bytes(40)"
		assert_said "format of Go 1\\.$version; record it again with Go 1.22 or later"
	done
	convert 1 'pipeline(27)'
	assert_said 'format of Go 1.27, and the newest that is read is that of Go 1.26'
	convert 1 'header()'
	assert_said 'must call trace.Stop'
}
