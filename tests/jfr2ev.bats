#!/usr/bin/env bats

load support/common

# A hot method, beside threads that park, accept, sleep and wait for a lock. With an argument it waits to be killed.
compile_work() {
	cat >Work.java <<'JAVA'
import java.net.*;
import java.util.concurrent.*;
import java.util.concurrent.locks.LockSupport;
import jdk.jfr.*;

public class Work {
    @Name("shop.Order") static class Order extends Event {
        String customer = "a name that is long enough\tto be pooled \u00e9"; String none;
        byte b = -3; short s = -300; char c = '\u00e9'; int i = -1; long l = Long.MAX_VALUE; float f = 0.1f; double d = 1e-300;
        boolean paid = true; @Unsigned int u = -1; @Timespan(Timespan.MILLISECONDS) long wait = 5;
        Class<?> type = int[][].class; Thread thread = Thread.currentThread();
    }
    static volatile Object kept;
    static long hot(long x, int rounds) {
        for (int i = 0; i < rounds; i++) x = x * 31 + (x >>> 7);
        return x;
    }
    static void start(Callable<?> task) { Thread t = new Thread(new FutureTask<>(task)); t.setDaemon(true); t.start(); }
    static Object nap() throws Exception { synchronized (Work.class) { Thread.sleep(30); } return null; }

    public static void main(String[] args) throws Exception {
        new Order().commit();
        if (args.length > 0) Thread.sleep(600000);
        ServerSocket server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
        start(() -> { for (;;) { try (Socket s = server.accept()) { nap(); } } });
        start(() -> { for (;;) LockSupport.parkNanos(200000000); });
        start(Work::nap);
        start(Work::nap);
        try (Socket s = new Socket(server.getInetAddress(), server.getLocalPort())) { s.getInputStream().read(); }
        if (Runtime.version().feature() >= 21) {
            var virtual = (ExecutorService) Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null);
            virtual.submit(Work::nap).get();
        }
        try (Recording another = new Recording()) { another.start(); }  // ends a chunk
        for (int i = 0; i < 2000; i++) kept = new byte[1000 + (int) (hot(i, 300000) & 1)];
        System.gc();
    }
}
JAVA
	javac Work.java
}

# Records with the JDK whose programs start with $1, and holds all events to its own jfr.
record_and_judge() {
	compile_work
	TZ=UTC "${1}java" "-XX:StartFlightRecording=filename=work.jfr,settings=profile,jdk.SocketRead#threshold=0ms$2" Work
	jfr2ev work.jfr >work.ev
	"${1}jfr" print --json --stack-depth 64 work.jfr >work.json
	python3 "$ROOT/tests/support/jfr_agrees.py" work.ev work.json >counts
	"${1}jfr" summary work.jfr >totals
	assert_regex "$(grep Chunks totals)" 'Chunks: [2-9]'
	assert_equal "$(<counts)" "$(awk 'NF == 3 && $2 ~ /^[1-9][0-9]*$/ && $1 ~ /\./ && tolower($1) !~ /\.(checkpoint|metadata)$/ {
		print $1, $2 }' totals | sort)"
	for type in ExecutionSample NativeMethodSample ObjectAllocationSample ThreadPark ThreadSleep SocketRead GCPhasePause; do
		grep "^jdk.$type " counts
	done
	assert_leads_with Work.hot work.jfr
}

assert_leads_with() {
	assert_equal "$(evstat -q "$2" | sed -n 2p | cut -f 5)" "$1"
	assert_equal "$(evinfo "$2" | grep -A 1 ^hottest | awk 'END { print $NF }')" "$1"
	assert_equal "$(ev2fold -q "$2" | sort -k 2,2nr | sed -n '1s/.*;\| .*//gp')" "$1"
}

# Prints a chunk c, with the types in $1 and those that all have, after the Python in $2.
chunk() {
	with_builders jfr "c = Chunk(COMMON | $1)
$2
sys.stdout.buffer.write(c.whole())"
}

@test "every event of a fresh recording is as jfr prints it, and the hot method leads" {
	needs java javac jfr
	record_and_judge '' ',jdk.ObjectAllocationInNewTLAB#enabled=true'
	grep '^jdk.ObjectAllocationInNewTLAB ' counts
}

@test "so it is with JDK 25, its virtual threads and its samples of CPU time" {
	needs javac "${OTHER_JDK:-OTHER_JDK}/bin/java"
	record_and_judge "$OTHER_JDK/bin/" ',jdk.CPUTimeSample#enabled=true'
	grep '^jdk.CPUTimeSample ' counts
	grep -E $'^X.*\t0/[0-9]+\tThreadSleep\t' work.ev
	assert_regex "$(evstat -q work.jfr)" '^self_ns'
}

has_order() {
	{ cat repository/*/*.jfr | jfr2ev || true; } 2>/dev/null | grep -F 'thread=main' | grep -F shop.Order
}

@test "a killed JVM's chunk is read as far as it goes" {
	needs java javac
	compile_work
	java -XX:StartFlightRecording -XX:FlightRecorderOptions=repository=repository -XX:-UsePerfData Work wait 3>&- &
	await has_order || true
	kill -9 $!
	wait $! || true
	run -3 --separate-stderr jfr2ev repository/*/*.jfr
	assert_said 'byte [0-9]+: a chunk was never finished'
	assert_line --regexp $'\tshop.Order\t.*\tstack=Work.main\tcustomer=a name'

	# What follows it is not lost.
	cat repository/*/*.jfr "$FIXTURES/shop.jfr" >joined
	run -3 --separate-stderr ev2fold -e native -f process=shop.jar joined
	assert_output 'sun.nio.ch.Net.accept 5'
}

@test "samples have their frames and lines, other events their fields, and each chunk its own clock" {
	run -0 --separate-stderr jfr2ev "$FIXTURES/shop.jfr"
	assert_silent
	assert_has_events 'M|-|-|-|-|clock|epoch=1700000000000000000' 'P|-|-|700|-|shop.jar' 'T|-|-|700|0/31|virtual thread 31' \
		"I|10000000|-|700|701|shop.Cart\$Items.add|@stack=shop.Server.serve;shop.Cart\$Items.add|@weight=4096|@unit=bytes|@cat=allocation|@source=shop/Server.java:20;shop/Cart.java:8|objectClass=byte[]" \
		'X|70000000|12000000|700|701|JavaMonitorEnter|@cat=jdk.JavaMonitorEnter|stack=shop.Server.serve;shop.Cart.total|monitorClass=shop.Cart' \
		'X|50000000|3000000|700|703|GC Pause|@cat=jdk.GCPhasePause|name=GC Pause' \
		'C|50000000|-|700|-|CPULoad|@cat=jdk.CPULoad|jvmUser=0.1' \
		'I|120000000|-|700|701|shop.Cart.total|@stack=shop.Server.serve;shop.Cart.total|@weight=8192|@unit=bytes|@cat=allocation|@source=shop/Server.java:20;shop/Cart.java:31|objectClass=shop.Item[]|allocationSize=24'
	assert_trailer status=ok jfr.hidden_frames=10
}

@test "jfr reads the fixture too" {
	needs jfr
	assert_equal "$(jfr print "$FIXTURES/shop.jfr" | grep -c '^}')" "$(jfr2ev "$FIXTURES/shop.jfr" | grep -v @cat=lock | grep -c '^[IXC]')"
}

@test "reports lead with the hot method, not with a park, an accept or bytes; and so they do through text or a timeline" {
	jfr2ev "$FIXTURES/shop.jfr" >shop.ev
	gzip <"$FIXTURES/shop.jfr" >shop.jfr.gz
	for file in "$FIXTURES/shop.jfr" shop.ev shop.jfr.gz; do
		assert_leads_with shop.Cart.total "$file"
	done
	assert_equal "$(gzip -d <shop.jfr.gz | evstat -q | sed -n 2p | cut -f 1)" 3
	assert_regex "$(ev2pftrace -q shop.ev | evstat -q | sed -n 2p)" 'shop.Cart.total$'
	assert_regex "$(evstat -e slices shop.ev | sed -n 2p)" 'ThreadPark$'
	assert_equal "$(ev2fold -e native shop.ev)" 'sun.nio.ch.Net.accept 5'
	assert_same_as_through_text "$FIXTURES/shop.jfr" evtree
}

@test "a timeline has the samples of work first under their thread" {
	chunk JDK "for type in 'NativeMethodSample', 'ExecutionSample': c.event(type, 5, c.thread('main', 9, 1), c.stack('A.f:1'), 0)" >in
	assert_equal "$(evview in | grep -oE '(execution|native) 9' | xargs)" 'execution 9 native 9'
}

@test "lines reach the reports" {
	assert_regex "$(evstat -q -b source_line "$FIXTURES/shop.jfr" | sed -n 2p)" $'^3\t.*Cart.java:31'
	assert_regex "$(evtree -q --focus shop.Cart.total "$FIXTURES/shop.jfr")" 'Cart.java:31'
}

@test "async-profiler's wall clock leads with threads that run, and -e wall takes all" {
	build jfr 'of_async_profiler().whole()' >in
	assert_leads_with shop.Cart.total in
	assert_equal "$(ev2fold -e wall in)" $'shop.Pool.take;futex_wait 9\nshop.Server.serve;shop.Cart.total 1'
	assert_regex "$(jfr2ev --add-sources in)" $'\t@library=;libc.so.6\t'
}

@test "its execution samples are of the wall clock if they have a state, except in versions that gave all one" {
	events="for state in 0, 1, 2: c.event('ExecutionSample', 0, 0, 0, state)
c.constant('ThreadState', 'STATE_RUNNABLE', key=1); c.constant('ThreadState', 'STATE_SLEEPING', key=2)"
	types() { chunk ASYNC_PROFILER "$1" | jfr2ev | grep -o '@cat=[a-z-]*' | xargs; }
	assert_equal "$(types "$events; c.constant('ThreadState', 'STATE_DEFAULT', key=0)")" \
		'@cat=execution @cat=wall-running @cat=wall-waiting'
	assert_equal "$(types "$events")" '@cat=execution @cat=execution @cat=wall-waiting'
}

@test "a wait for a lock is a sample too, and a park is one only if async-profiler recorded it" {
	assert_equal "$(ev2fold -e lock "$FIXTURES/shop.jfr")" 'shop.Server.serve;shop.Cart.total 12000000'
	chunk 'JDK | ASYNC_PROFILER' "c.event('ThreadPark', 0, 70, 0, c.stack('A.f:1'))" >in
	assert_equal "$(ev2fold -q in)" 'A.f 70'
}

@test "a comparison has the callers of the type that it began with, where another would lead" {
	chunk JDK "c.event('ObjectAllocationSample', 0, 0, c.stack('shop/Server.serve:1 A.f:1'), 0, 1)" >in
	assert_regex "$(evstat -q -s inclusive in "$FIXTURES/shop.jfr" | grep Server.serve)" $'^1\t28672\t'
}

@test "strings of every encoding become UTF-8" {
	chunk "{'E': EVENT + ' a:String b:String c:String d:String e:String f:String'}" "
c.event('E', 0, b'\3\7\xed\xa0\xbd\xed\xb8\x80\n', b'\4', [0xd83d, 0xde00, 0xe9], b'\5\1\xe9', b'\2', c.constant('String', '7'), b'\1', b'\0')" >in
	run -0 jfr2ev in
	assert_has_events "I|0|-|-|-|E|@cat=E|@scope=process|a=😀\\n|b=😀é|c=é|d='7|e="
}

@test "two Java threads on one of the system's have a track each" {
	chunk {} "for name, id in ('main', 1), ('DestroyJavaVM', 30): c.event('ExecutionSample', 0, c.thread(name, 9, id), 0, 0)" >in
	run -0 jfr2ev in
	assert_has_events 'T|-|-|-|9|main' 'T|-|-|-|9/2|DestroyJavaVM'
}

@test "what the JVM dropped or cut short is marked and counted" {
	chunk "{'jdk.DataLoss': EVENT + ' amount:long'}" "c.event('DataLoss', 5, 512)
c.event('ExecutionSample', 0, 77, c.stack('A.f:1', truncated=True), 0)" >in
	run -0 --separate-stderr jfr2ev in
	assert_has_events 'I|5|-|-|-|lost|@cat=ev.loss|@scope=process|amount=512' \
		'I|0|-|-|unknown thread 77|A.f|@stack=[truncated];A.f|@weight=1|@unit=samples|@cat=execution|@source=;A.java:1'
	assert_trailer jfr.lost_buffers=1 jfr.truncated_stacks=1 jfr.missing_constants=1
	assert_said 'dropped 512 bytes'
}

@test "an event that ends before it starts is kept as an instant" {
	run -0 --separate-stderr jfr2ev <(chunk JDK "c.event('GCPhasePause', 9, -2, 0, 'pause')")
	assert_line --regexp $'^I\t9\t.*\tpause\t'
	assert_trailer jfr.backward_events=1
}

@test "a cut chunk keeps its events, and the chunks after it are whole" {
	build jfr 'of_jdk().whole()[:-len(of_jdk().checkpoint()) - 3] + of_async_profiler().whole()' >in
	run -3 --separate-stderr jfr2ev in
	assert_said 'byte [0-9]+: a chunk of [0-9]+ bytes is cut or damaged; kept its events, but it has none of their names'
	assert_equal "$(grep -c '^[IXC]' <<<"$output")" $((20 + 4))
	assert_line --partial futex_wait
}

@test "a chunk that lost its metadata uses that of the chunk which it continues, and of no other" {
	lacking="(lambda c: c.whole()[:68] + c.event('CPULoad', 0, 0.5).records[0])"
	run -3 jfr2ev <(build jfr "of_jdk().whole() + $lacking(Chunk(JDK, 100))")
	assert_line --partial jvmUser=0.5
	run -3 jfr2ev <(build jfr "of_jdk().whole() + $lacking(Chunk(JDK, 200))")
	refute_line --partial jvmUser=0.5
	assert_line --partial 'since it has no metadata'
}

@test "damage is counted, and the rest is read" {
	sample="c.event('ExecutionSample', 0, 0, c.stack('A.f:1'), 0)"
	for fault in "bad_events c.event('ExecutionSample', 0)" 'unknown_events c.records.append(record(999, 0))' \
		"bad_records c.records.append(b'\0')" "bad_checkpoints c.constant('Thread', b'\7')"; do
		run -3 --separate-stderr jfr2ev <(chunk {} "$sample; ${fault#* }")
		assert_trailer "jfr.${fault%% *}=1"
		assert_line --partial @stack=A.f
	done
	run -3 --separate-stderr ev2fold -e wall <(build jfr "of_jdk().whole() + b'\n' + of_async_profiler().whole()")
	assert_said 'no chunk starts here'
	assert_line 'shop.Pool.take;futex_wait 9'
}

@test "constants that refer to each other, and a type that holds itself, come to an end" {
	chunk "{'Node': 'left:Node* right:Node* n:int', 'E': EVENT + ' node:Node*'}" "c.event('E', 0, c.constant('Node', 1, 1, 5))" >in
	run -0 --separate-stderr jfr2ev in
	assert_said 'values are over 32 deep'
	chunk "{'Loop': 'a:Loop b:Loop', 'E': EVENT + ' loop:Loop'}" "c.event('E', 0, 0)" >in
	run -3 --separate-stderr jfr2ev in
	assert_trailer jfr.bad_events=1
}

@test "the format of Oracle's JDK 8 is refused by its version" {
	run -1 --separate-stderr evstat <(build jfr "b'FLR\0\0\0\0\x09' + bytes(100)")
	assert_said 'version 0.9 of the format'
}

@test "memory follows neither the events nor the text of the stacks" {
	needs_plain_build
	chunk {} "frames = pack(*[c.frame('a/' + 'b' * 200 + '.f:1')] * 50)
for key in range(1, 20001): c.event('ExecutionSample', 0, 0, c.constant('StackTrace', 0, 50, frames, key=key), 0)
c.records *= 2" >in
	assert_equal "$(EVTOOLS_THREADS=1 within_memory 100 jfr2ev in | grep -c ^I)" 40000
}
