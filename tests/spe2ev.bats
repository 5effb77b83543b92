#!/usr/bin/env bats
# In the recordings made here, tick N is at 1000000000 + 40 * N ns.

load support/common
load support/pick

# Writes some records as "file" and as "pipe". $2 is more arguments for both writers.
recording() {
	with_builders spe "records = [$1]
write_file(open('file', 'wb'), records, ${2:-})
write_pipe(open('pipe', 'wb'), records, ${2:-})"
}

# Prints the timed events of $output.
pick() {
	pick_instants . "$@" <<<"$output"
}

# $1 is what to pick, and the other arguments are the lines expected.
assert_picked() {
	assert_equal "$(pick "$1")" "$(printf '%s\n' "${@:2}")"
}

# The same, for both forms of the recording.
assert_both() {
	for form in file pipe; do
		run -0 --separate-stderr spe2ev "$form"
		assert_picked "$@"
	done
}

@test "records from real cores decode as they were published" {
	needs_corpus
	cd "$EVTOOLS_CORPUS/spe"
	run -0 spe2ev quipper-el2.spe
	assert_events 'M|-|-|-|-|clock|kind=ticks' \
		'I|44731163950|-|-|24448|load|@cat=spe|pc=0xffffba66eda1c2d0|el=2|sub=gp|events=retired,l1d,tlb|lat=12|issue=4|xlat=1|va=0xffff0e3703096b28|source=0' \
		'I|44731164045|-|-|14|branch|@cat=spe|pc=0xffffba66edefb0e0|el=2|sub=cond|events=retired,not_taken|lat=17|issue=16|target=0xffffba66edefb0e4'
	run -0 spe2ev wperf-branch-ts.spe
	assert_has_events 'I|3913207673451|-|CPUs|-|branch|@cat=spe|pc=0x7ffdbf2143e0|el=0|sub=cond|events=retired|lat=42|issue=41|target=0x7ffdbf214408'
	run -0 spe2ev wperf-branch-end.spe
	assert_has_events 'I|0|-|CPUs|-|branch|@cat=spe|pc=0x7ffdbf2143e0|el=0|sub=cond|events=retired|lat=40|issue=39|target=0x7ffdbf214408'

	# This fragment is the Timestamp of one record, and then the next without its own.
	load='pc=0xaaaae4a9b600|el=0|sub=gp|events=retired,l1d,tlb|lat=8|issue=4|xlat=1|va=0xaaaae65dda43|pa=0x8032c955a43|source=0'
	run -3 --separate-stderr spe2ev linux-load.spe
	assert_has_events "I|13196304120239|-|CPUs|-|lost|@cat=ev.loss|why=cut|bytes=43|op=load|$load"
	run -0 spe2ev < <(tail -c +10 linux-load.spe && head -c 9 linux-load.spe)
	assert_has_events "I|13196304120239|-|CPUs|-|load|@cat=spe|$load"
}

@test "Linux perf finds the same samples" {
	needs perf
	perf version >/dev/null 2>&1 || skip 'perf does not run'
	python3 "$FIXTURES/make_spe.py" 5000 many.data
	perf script -f -i many.data --itrace=i1i --ns -F pid,tid,cpu,time,addr,weight,ip,phys_addr |
		tr -d '[].:' | tr / ' ' | awk '{ $3 += 0; print }' | sort >theirs
	run -0 spe2ev many.data
	pick 4 5 cpu 2 va lat pc pa | sed -e 's/0x//g' -e 's/-/0/g' | sort | cmp - theirs
	assert_equal "$(wc -l <theirs)" 5000
}

@test "a stream gives the same samples wherever it is cut into buffers" {
	spe_split
}

@test "the file and the pipe form hold the same samples" {
	spe2ev "$FIXTURES/perf.data" | sort >from-file
	spe2ev "$FIXTURES/perf-pipe.data" | sort | cmp - from-file
	assert_equal "$(grep -c @cat=spe from-file)" 32
}

@test "every packet has its field, in any order, and later ones are skipped and counted" {
	with_builders spe 'open("raw", "wb").write(
	address(0, 0x1000, 0x00) + b"\x20" + packet(0x98, 5000) + b"\x21" + packet(0x98, 1) +
	packet(0x72, 1 << 40 | 1 << 20) + packet(0x73, 1 << 32) + packet(0x7c, 0x0101) + b"\x05" +
	address(3, 0x3000, 0xc5) + address(2, 0x2000, 0xb4) + packet(0x49, 0x1e) + b"\x21\0\0" +
	packet(0x65, 8) + packet(0x64, 9) + packet(0x71, 77) +
	packet(0x42, 0) + address(4, 0x10, 0x80) + address(1, KERNEL, 0xa0) + packet(0x4a, 0x0a) +
	address(0, 0x20, 0x90) + END + address(0, 0x30, 0x80) + END)'
	run -0 spe2ev raw
	assert_events 'M|-|-|-|-|clock|kind=ticks' \
		'I|77|-|-|8|load|@cat=spe|pc=0x1000|el=0|state=secure|sub=atomic,exclusive,acq_rel|events=l2_miss,bit40|lat=5000|va=0x2000|tag=0xb4|pa=0x3000|checked_tag=0x5|source=4294967296' \
		'I|77|-|CPUs|-|branch|@cat=spe|pc=0x20|el=0|state=realm|sub=call,indirect|events=none|target=0xffff800080000000|target_el=1|prev=0x10' \
		'I|77|-|CPUs|-|unknown|@cat=spe|pc=0x30|el=0'
	assert_trailer spe.unknown_packets=3 spe.no_timestamp=2
}

@test "operations are named, and a subclass with no name is kept as a number" {
	with_builders spe 'open("raw", "wb").write(b"".join(sample(1, op=op) for op in
	(0x006, 0x03e, 0x08a, 0x105, 0x125, 0x1ad, 0x160, 0x211, 0x3ff)))'
	run -0 spe2ev raw
	assert_picked '6 sub vector subclass' 'other fp,simd - -' 'other sve,fp,pred 256 -' \
		'other sme - 0x8a' 'store simd - -' 'store memset - -' 'store sve,pred,gather 128 -' \
		'load - - 0x60' 'branch return,cond - -' 'unknown - - 0xff'
}

@test "a data source is named for its core, and else stays a number" {
	loads='*(buffer(0, sample(cpu, op=LOAD, source=8), 9, cpu=cpu) for cpu in range(5)), ROUND'
	recording "clock(), info_with_cores(0x410fd4f0, 0xc00fac40, 0x480fd060, 0x610f0220), $loads" 0
	for form in file pipe; do
		run -0 spe2ev "$form"
		assert_equal "$(pick cpu source | sort | xargs)" '0 l2 1 l1d 2 dram 3 8 4 8'
	done
	recording 'START, buffer(0, sample(1, op=LOAD, source=14) + sample(2, op=LOAD, source=15), 9), ROUND'
	assert_both source dram 15
}

@test "a short counter wraps into perf's time" {
	recording 'clock(2**32 - 10, 32), info(), buffer(0, sample(2**32 - 1) + sample(5), 9), ROUND'
	assert_both 2 $((1000000000 + 40 * (2 ** 32 - 1))) $((1000000000 + 40 * (2 ** 32 + 5)))
}

@test "a record with no time takes its buffer's, even one told later, or else the latest" {
	recording 'START, auxtrace(0, 2 * sample(None)), ROUND, aux(0, 64, 10), aux(64, 64, 20), ROUND,
	comm(1, 1, b"init", 30), auxtrace(128, sample(None)), ROUND'
	assert_both '2 5' '1000000400 7' '1000000800 7' '1000001200 CPU 0'
	assert_trailer spe.no_timestamp=3 spe.no_thread=1
}

@test "threads come from context packets, else from switches, and are never guessed" {
	recording 'START, comm(5, 5, b"app"), comm(5, 6, b"tab\there"), switch(10, 5, 5),
	switch(20, 5, 5, leaves=True), switch(30, 5, 6),
	buffer(0, sample(5) + sample(15) + sample(16, tid=6) + sample(25) + sample(35) + sample(None), 40),
	ROUND'
	assert_both '4 5' 'CPUs CPU 0' '5 5' '5 6' 'CPUs CPU 0' '5 6' 'CPUs CPU 0'
	assert_has_events 'P|-|-|5|-|app' 'T|-|-|5|6|tab\there'
}

@test "a recording with a stream for each thread has no CPU" {
	recording 'clock(), info(False), aux(0, 64, 3, tid=8), aux(0, 64, 4, tid=9),
	auxtrace(0, sample(None), NOBODY, 8), auxtrace(0, sample(None), NOBODY, 9), ROUND'
	assert_both '2 5 cpu' '1000000120 8 -' '1000000160 9 -'
}

@test "maps and names apply by time, through fork and exec, even when they come a round late" {
	recording 'START, comm(1, 1, b"sh"), mmap(1, b"/no/sh", offset=0x4000),
	buffer(0, b"".join(sample(tick, TEXT + 8, tid=2) for tick in (15, 25, 35, 45)) +
	sample(46, TEXT + 0x1000, tid=2) + sample(47, TEXT + 8, tid=1), 50), ROUND,
	mmap(2, b"/no/plugin", size=0x1000, tick=40), mmap(2, b"/no/cc", tick=30),
	comm(2, 2, b"cc", 20, execs=True), fork(2, 2, 1, 10), mmap(1, b"/no/later", tick=12), ROUND'
	assert_both '4 file offset' '2 /no/sh 0x4008' '2/2 - -' '2/2 /no/cc 0x8' '2/2 /no/plugin 0x8' \
		'2/2 /no/cc 0x1000' '1 /no/later 0x8'
	assert_equal "$(events <<<"$output" | grep '^T' | xargs)" 'T|-|-|2|2|sh T|-|-|2/2|2/2|cc T|-|-|1|1|sh'
}

@test "with no build id, this machine's file names nothing for another host" {
	build spe 'elf({b"work": (0, 64)}, bytes(20))' >app
	for host in "$(uname -n)" far.example; do
		with_builders spe "write_file_of(open('file', 'wb'), ATTRS, {3: string(b'$host')},
	[START, mmap(1, b'$PWD/app', offset=0x1000), buffer(0, sample(5, TEXT + 8, tid=1), 10), ROUND])"
		spe2ev file | pick_instants . offset func
	done >names
	assert_equal "$(xargs <names)" '0x1008 work 0x1008 -'
}

@test "each kind of loss drops the partial record, is counted, and shows on the timeline" {
	recording 'START, buffer(0, sample(1) + sample(2)[:60], 3, TRUNCATED | PARTIAL),
	buffer(124, sample(4) + sample(5)[:30], 6, COLLIDED), trace_start(7, 7, 7),
	buffer(218, sample(8) + sample(9)[:16], 10), ROUND,
	buffer(1000, sample(11, op=LOAD, va=0x7101)[20:] + sample(12), 13), ROUND, ROUND, lost(14, 5)'
	run -0 --separate-stderr spe2ev file
	output=$(sort -s -k2,2n <<<"$output")
	assert_picked '2 6 why' '1000000040 other -' '1000000120 lost truncated' \
		'1000000160 other -' '1000000160 lost restart' '1000000320 other -' \
		'1000000320 lost gap' '1000000320 lost unreadable' '1000000480 other -' \
		'1000000560 lost kernel'
	assert_trailer status=ok spe.cut_records=3 spe.lost_bytes=702 spe.truncated_buffers=1 \
		spe.collisions=1 spe.lost_events=5
	assert_said 'a buffer filled'
	assert_said '702 bytes of SPE data are missing'
}

@test "damage in a stream is partial, and the records after it are found" {
	with_builders spe 'open("raw", "wb").write(sample(1) + sample(2)[:30] + sample(3) + b"\x05\x01" + sample(4))'
	run -3 --separate-stderr spe2ev raw
	assert_picked '2 6' '1 other' '1 lost' '3 other' '3 lost' '4 other'
	assert_said 'no valid SPE record at byte 64 '
}

@test "raw data may start inside a record, but words are refused" {
	run -3 --separate-stderr spe2ev < <(tail -c +21 "$FIXTURES/raw.spe")
	assert_equal "$(grep -c @cat=spe <<<"$output")" 11
	run -1 --separate-stderr spe2ev < <(printf 'It is 25\260C or so, I Hear, but Bob quibbles.\n')
	assert_said 'this is not raw Arm SPE data'
}

# Writes a recording of four samples in /no/such/app and one in the kernel. $1 is more for mmap().
recording_of_app() {
	recording "START, kernel_mmap(b'_stext'), mmap(7, b'/no/such/app', offset=0x1000, ${1:-}),
	buffer(0, b''.join(sample(1, pc, tid=7) for pc in (TEXT + 0x10, TEXT + 0x2f, TEXT + 0x30,
	TEXT + 0x40, KERNEL + 0x104)), 2), ROUND"
}

@test "functions come from an ELF file under -s, unless it is another build" {
	mkdir -p tree/no/such flat
	with_builders spe 'app = elf({b"__find": (0x10, 0x20), b"find": (0x10, 0x20), b"insert": (0x40, 4)}, b"same")
open("tree/no/such/app", "wb").write(app)
open("flat/app", "wb").write(app)
open("flat/vmlinux", "wb").write(elf({b"_text": (0, 0), b"_stext": (0x800, 0), b"idle": (0x900, 8)},
	b"", KERNEL + 2**21))'
	recording_of_app 'build_id=b"same"'
	run -0 spe2ev -s tree pipe
	assert_picked 'offset func' '0x1010 find' '0x102f find' '0x1030 -' '0x1040 insert' '0x104 -'
	run -0 spe2ev -s flat pipe
	assert_picked func find find - insert idle

	recording_of_app 'build_id=b"else"'
	run -0 --separate-stderr spe2ev -s tree pipe
	assert_picked func - - - - -
	assert_said '/no/such/app here is not the build that was recorded'
	run -1 --separate-stderr spe2ev -s missing pipe
	assert_said 'cannot look for symbols in missing'
}

@test "a file of only debug data names the same functions as the program it came from" {
	needs cc objcopy readelf
	mkdir full debug
	echo 'int first(int x) { return x + 1; } int second(int x) { return x * x; }
		int main(int n, char **v) { return first(n) + second(n); }' >app.c
	for flags in '' -no-pie -Wl,-z,noseparate-code -Wl,-z,max-page-size=65536 -fuse-ld=gold; do
		cc ${flags:+"$flags"} -o full/app app.c || continue
		objcopy --only-keep-debug full/app debug/app
		# A function's offset is its address, less that of .text, plus the offset of .text.
		read -r address offset < <(readelf -SW full/app | sed -n 's/.* \.text *PROGBITS *//p' | cut -d' ' -f1,2)
		places=$(readelf -sW full/app | awk '$8 ~ /^(first|second|main)$/ { print $8, $2 }' | sort |
			awk '{ printf "0x%s,", $2 }')
		recording "START, mmap(7, b'/no/such/app'), buffer(0, b''.join(
		sample(1, TEXT + at - 0x$address + 0x$offset, tid=7) for at in ($places)), 2), ROUND"
		for folder in full debug; do
			run -0 spe2ev -s $folder file
			assert_picked func first main second
		done
	done
}

@test "a file on this machine is used if it can be the one recorded, and is a regular file" {
	mkfifo fifo
	echo words >words
	with_builders spe "names = [b'$PWD/' + name for name in b'arm x86 listed stale fifo words'.split()]
for name in names[:4]:
    open(name, 'wb').write(elf({b'main': (0, 8)}, b'same', machine=62 if name == names[1] else 183))
write_file(open('file', 'wb'), [START,
    *(mmap(pid, name, offset=0x1000) for pid, name in enumerate(names)),
    buffer(0, b''.join(sample(1, tid=pid) for pid in range(6)), 2)],
    build_ids={names[2]: b'same', names[3]: b'else'})"
	run -0 --separate-stderr spe2ev file
	assert_picked func main - main - - -
	assert_trailer spe.other_builds=2
}

@test "records fold by function, by count or by latency" {
	mkdir lib
	build spe 'elf({b"find": (0x10, 0x20), b"insert": (0x40, 4)}, b"")' >lib/app
	recording "START, mmap(7, b'/no/such/app', offset=0x1000), buffer(0, b''.join(sample(1, TEXT + at, tid=7, total=cycles)
	for at, cycles in ((0x10, 5), (0x40, 300), (0x20, 7))), 2), ROUND"
	assert_equal "$(spe2ev -s lib file | ev2fold | xargs)" 'find 2 insert 1'
	assert_equal "$(spe2ev -s lib file | ev2fold -w lat | xargs)" 'find 12 insert 300'
}

@test "compressed records are read, across pieces" {
	with_builders spe 'open("plain", "wb").write(3000 * comm(1, 1, b"init") + comm(7, 7, b"packed"))'
	zstd -q plain
	recording 'START, record(83, pack("<Q", 11) + (z := open("plain.zst", "rb").read())[:11]),
	pack("<IHH", 81, 0, len(z) - 3) + z[11:], buffer(0, sample(1, tid=7), 2), ROUND'
	assert_both 4 7
	assert_has_events 'P|-|-|7|-|packed'
}

@test "a perf.data without SPE data is refused, with the command that captures it" {
	for records in 'record(9, bytes(56))' 'record(70, pack("<Q", 1))' START; do
		recording "$records"
		for form in file pipe; do
			run -1 --separate-stderr spe2ev "$form"
			assert_said 'has no SPE data; use perf2ev.*perf record -e arm_spe//'
		done
	done
}

@test "a file that perf did not finish gives all its samples, and is partial" {
	with_builders spe 'write_file(open("file", "wb"), short_run())
whole = open("file", "rb").read()
start, size = unpack_from("<2Q", whole, 40)
open("killed", "wb").write(whole[:48] + bytes(8) + whole[56:start + size])'
	run -3 --separate-stderr spe2ev killed
	assert_said 'perf did not finish this file'
	assert_equal "$(grep -c @cat=spe <<<"$output")" 32
}

@test "a cut file gives only true samples, and is partial" {
	for name in perf.data perf-pipe.data raw.spe; do
		spe2ev "$FIXTURES/$name" | grep @cat=spe | sed 's/\tsource=[a-z_0-9]*//' >whole
		for ((size = $(wc -c <"$FIXTURES/$name") - 3; size > 700; size -= 202)); do
			run -3 --separate-stderr spe2ev < <(head -c "$size" "$FIXTURES/$name")
			run -1 grep -Fvxf whole < <(grep @cat=spe <<<"$output" | sed 's/\tsource=[a-z_0-9]*//')
		done
	done
	run -3 --separate-stderr spe2ev < <(head -c $(($(wc -c <"$FIXTURES/perf-pipe.data") - 8)) "$FIXTURES/perf-pipe.data")
	assert_said 'the stream ends before perf had finished'
	assert_equal "$(grep -c @cat=spe <<<"$output")" 32
}

@test "the pipe form shows its samples as they come" {
	mkfifo live
	spe2ev <live >out 3>&- &
	exec 6>live
	cat "$FIXTURES/perf-pipe.data" >&6
	for _ in $(seq 200); do
		shown=$(grep -c @cat=spe out) && ((shown >= 30)) && break
		sleep 0.05
	done
	exec 6>&-
	wait $!
	# The last on each CPU ends in zeros, which may be padding until more comes.
	assert_equal "$shown" 30
}

@test "a round larger than memory, and switches that no samples follow, cost little" {
	needs_plain_build
	with_builders spe 'write_pipe(open("pipe", "wb"), [START, 250_000 * (switch(1, 1, 1, 3) + switch(1, 2, 2, 3)),
	buffer(0, stamped(400_000 * sample(0), 1, 1), 2), ROUND])'
	within_memory 24 spe2ev pipe | tail -n 2 | cut -f 2 >last
	assert_equal "$(xargs <last)" '1016000000 1'
}
