# For the tests of perf.data. In the recordings made here, times are in microseconds from 1 s.

load support/pick

# perf keeps copies of what it records under $HOME, and perf2ev looks there.
setup() {
	common_setup
	export HOME=$PWD
}

# Writes some records as "file" and as "pipe". $2 is more arguments for recording().
recording() {
	with_builders perf "records = [$1]
open('file', 'wb').write(recording(records, ${2:-}))
open('pipe', 'wb').write(recording(records, ${2:+$2,} pipe=True))"
}

# Prints the samples on standard input.
pick() {
	pick_instants '\t@stack=' "$@"
}

# $1 is what to pick from $output, and the other arguments are the lines expected.
assert_picked() {
	assert_equal "$(pick "$1" <<<"${output?}")" "$(printf '%s\n' "${@:2}")"
}

# The same, for both forms of the recording, with the fixtures' symbols.
assert_both() {
	for form in file pipe; do
		run -0 --separate-stderr perf2ev -s "$FIXTURES/symbols" "$form"
		assert_picked "$@"
	done
}

# Puts "?" for each frame that has no function.
hide_unresolved() {
	sed -E 's/\[unknown\]|[^ ;]*\+0x[0-9a-f]+/?/g'
}

# Watching for BPF programs makes perf wait a second before it ends. The buffer holds a whole run, so
# that no sample is lost while perf waits for a core.
record() {
	perf record -q --no-bpf-event -m 8M "$@"
}

# Where a timer's samples fall is chance. Every page fault is a sample, and the app places those.
record_faults() {
	record -e page-faults -c 1 "$@"
}

needs_recording() {
	needs perf cc
	record -N -e cpu-clock -g -o probe.data true 2>/dev/null || skip 'perf cannot record here'
}

# Builds "app", with more flags. Two threads and a child each fault in touch(), at nine depths and in
# a signal handler; in the vdso; and in the kernel, under fill().
build_app() {
	cat >app.c <<-'END'
		#include <fcntl.h>
		#include <pthread.h>
		#include <signal.h>
		#include <sys/mman.h>
		#include <sys/wait.h>
		#include <time.h>
		#include <unistd.h>
		volatile int sum;
		void *new_page(void) { return mmap(0, 1, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANON, -1, 0); }
		void touch(char *page) { *page = 1; sum++; }
		void descend(int depth) { if (depth) descend(depth - 1); else touch(new_page()); sum++; }
		void on_signal(int number) { touch(new_page()); sum += number; }
		void read_zero(void *page) { sum += read(open("/dev/zero", O_RDONLY), page, 1); }
		void fill(void) { read_zero(new_page()); sum++; }
		void *work(void *unused) {
			for (int depth = 0; depth < 9; depth++) descend(depth);
			clock_gettime(CLOCK_MONOTONIC, new_page());
			raise(SIGUSR1);
			fill();
			usleep(50000);
			return unused;
		}
		int main(void) {
			pthread_t thread;
			signal(SIGUSR1, on_signal);
			if (!fork()) _exit(work(0) != 0);
			pthread_create(&thread, 0, work, 0);
			work(0);
			return pthread_join(thread, 0) + (wait(0) < 0);
		}
	END
	cc -O1 -g -fno-inline -pthread -Wl,-z,now "$@" -o app app.c
}

# What perf finds in a recording, as `pick 2 5 @weight @cat @stack` would print it.
perf_finds() {
	perf script --ns --no-inline -F tid,time,period,event,ip,sym -i "$1" | awk '
		function put() { if (head) print head, stack ? stack : "[unknown]"; head = stack = "" }
		/^\t/ { stack = $2 (stack ? ";" : "") stack; next }
		NF { put(); gsub(/[.:]/, "", $2); sub(/:$/, "", $4); head = $2 " " $1 " " $3 " " $4; stack = $6 }
		END { put() }'
}

# Keeps the stacks of only the faults that the app placed. Any other sample may fall where perf is
# wrong: it stretches `_init`, which has no size, over the stubs that follow it.
placed_stacks() {
	hide_unresolved | awk '$4 !~ /^page-faults/ || $5 !~ /(^|;)touch$|;fill;/ { $0 = $1 " " $2 " " $3 " " $4 } 1' | sort
}

assert_as_perf() {
	perf2ev "$1" | pick 2 5 @weight @cat @stack | placed_stacks >ours
	perf_finds "$1" | placed_stacks | diff - ours
	assert [ "$(grep -c 'touch$' ours)" -ge 30 ]
}
