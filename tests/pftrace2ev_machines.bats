#!/usr/bin/env bats
# Traces that hold several machines, and the messages of healthy ones.

load support/common
load support/pftrace

@test "each machine has its own CPUs" {
	run -0 --separate-stderr evstat -e cpus -c total "$ROOT/tests/cases/two-machines.pftrace"
	assert_silent
	assert_output "$(ev 'total_ns|name' '8000|host_app' '1000|vm_app')"
}

# A thread with the same uuid, ids and sequence on any machine, and one slice on it.
MACHINE='(lambda id, name, start: packet(f98=id, f60=m(f1=1, f4=m(f1=7, f2=8, f5=name)))
	+ packet(f98=id, at=start, f11=m(f9=BEGIN, f11=1, f23=name)) + packet(f98=id, at=start + 50, f11=m(f9=END, f11=1)))'

@test "each machine has its own ids, and one that is alone keeps them" {
	convert "${MACHINE}(5, 'guest', 120) + ${MACHINE}(None, 'host', 100)"
	assert_silent
	assert_events 'T|-|-|7|8|host' 'X|100|50|7|8|host' 'T|-|-|machine 5:7|8|guest' 'X|120|50|machine 5:7|8|guest'
	convert "${MACHINE}(5, 'guest', 120)"
	assert_events 'T|-|-|7|8|guest' 'X|120|50|7|8|guest'
}

@test "a machine's times move to the trace's clock by the middles of its round trips" {
	# The guest's boot clock is 9000 ahead, and a message takes 10. The trace's clock is 400 behind the host's.
	convert "(snapshot((6, 1400), (3, 1000), primary=3) + ${MACHINE}(None, 'host', 100) + ${MACHINE}(5, 'guest', 12000)
		+ packet(f98=5, f107=b''.join(field(1, m(f2=m(f1=m(f1=6, f2=guest)), f3=m(f1=m(f1=6, f2=host))))
			for guest, host in [(10000, 1010), (10020, 1030)])))"
	assert_silent
	assert_has_events 'X|2600|50|machine 5:7|8|guest'
}

@test "too many machines are refused" {
	convert "b''.join(${MACHINE}(id, 'a', 1) for id in range(257))" 1
	assert_said 'over the limit of 256 machines'
}

@test "a healthy real trace gets at most one message from its reader, and -v has every count" {
	needs_corpus
	for trace in "$EVTOOLS_CORPUS"/{system,pftrace}/android*; do
		run -0 --separate-stderr any2ev "$trace" -o out.ev
		assert [ "$(grep -c . <<<"${stderr?}")" -le 1 ]
	done
	run -0 --separate-stderr any2ev -v "$EVTOOLS_CORPUS/system/android12-app-startup.pftrace.gz" -o out.ev
	assert_said 'ftrace.skipped.clk_enable: 30'
	assert_said 'order.lone_ends: 4'
}
