#!/usr/bin/env bats
# The lines, inlined functions and libraries of frames, and what evstat makes of them.

load support/common
load support/perf
load support/stacks
load support/table

# rustup keeps its compilers there, and each test has another.
OWN_HOME=$HOME

# Builds "app" with a compiler and its flags. In each of 300 rounds it faults twice on line 5, which is inlined two
# deep, and once on line 12.
build_inlined() {
	cat >app.cc <<-'END'
		#include <sys/mman.h>
		#define INLINE inline __attribute__((always_inline))
		namespace app {
		char *page() { return (char *)mmap(0, 1, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANON, -1, 0); }
		template <class T> INLINE void poke(volatile T *at) { *at = 1; }
		INLINE void twice(char *a, char *b) {
			poke(a);
			poke(b);
		}
		__attribute__((noinline)) void work(char *a, char *b, volatile char *c) {
			twice(a, b);
			*c = 2;
		}
		}
		int main() {
			for (int i = 0; i < 300; i++)
				app::work(app::page(), app::page(), app::page());
		}
	END
	"$@" -O2 -o app app.cc
	record_faults --call-graph dwarf,1024 -o app.data ./app
}

assert_inlined() {
	run -0 --separate-stderr ev2fold -q -l -f main app.data
	assert_equal "$(grep 'app::work' <<<"$output" | sed "s|$PWD/||g" | sort)" "$(printf 'main (app.cc:17);app::work %s 300\n' \
		'(app.cc:11);app::twice (app.cc:7);app::poke<char> (app.cc:5)' \
		'(app.cc:11);app::twice (app.cc:8);app::poke<char> (app.cc:5)' '(app.cc:12)')"
}

# The leaves that are in a file of this name, as "LINE COUNT".
our_lines() {
	evstat -q -b source_line -c count "$1" | sed -nE "s|^([1-9][0-9]*)\t.*/($2:[0-9]+)\$|\2 \1|p" | sort
}

perf_lines() {
	perf report -i "$1" --stdio --no-children -g none -s srcline -F sample,srcline 2>/dev/null |
		awk -v file="^$2:[1-9]" '$2 ~ file { print $2, $1 }' | sort
}

@test "optimized C++ has its lines and inlined functions, from gcc and clang, in either DWARF, packed or not" {
	needs_recording
	needs g++ clang++
	for flags in 'g++ -g' 'g++ -gdwarf-4 -gz' 'clang++ -g' 'clang++ -gdwarf-4' 'g++ -g -flto'; do
		echo "$flags"
		# shellcheck disable=SC2086
		build_inlined $flags
		[[ $flags == *lto ]] || assert_inlined
		assert_equal "$(our_lines app.data app.cc | grep ':\(5\|12\) ' | xargs)" 'app.cc:12 300 app.cc:5 600'
	done
}

@test "they are those of perf report and perf script, and only a program that asks gets them" {
	needs_recording
	needs g++
	build_inlined g++ -g
	diff <(our_lines app.data app.cc) <(perf_lines app.data app.cc)
	diff <(perf2ev -q -l app.data | ev2fold -f app::work) <(perf script -i app.data --inline | ev2fold -q -f app::work)
	assert_equal "$(ev2fold -q -f app::work app.data)" 'app::work 900'
	assert_equal "$(evtree -q -f work app.data | grep ^line | cut -f 2,4,7)" $'600\t0\ttwice(a, b);\n300\t300\t*c = 2;'
	assert_equal "$(evstat -q -b library -c self app.data | grep -v ^0 | sort)" "$({ echo $'self_events\tlibrary' &&
		perf report -i app.data --stdio --no-children -g none -s dso -F sample,dso 2>/dev/null |
		awk '/^ +[0-9]/ { print $1 "\t" $2 }'; } | sort)"
}

@test "lines come from a separate debug file, even for a program that has its symbols" {
	needs_recording
	needs g++ objcopy
	build_inlined g++ -g
	rm -r .debug
	objcopy --only-keep-debug app app.debug
	objcopy --strip-debug --add-gnu-debuglink=app.debug app
	assert_inlined
	rm app.debug
	run -0 --separate-stderr evstat -q -b source_line --focus app::work -c self app.data
	assert_rows '900|-'
}

@test "optimized Rust has the lines and inlined functions that perf finds" {
	needs_recording
	needs rustc
	cat >app.rs <<-'END'
		#[inline(never)]
		fn fill(bytes: &mut [u8]) {
		    bytes.iter_mut().step_by(4096).for_each(|byte| unsafe { std::ptr::write_volatile(byte, 1) });
		}
		fn main() {
		    for _ in 0..100 {
		        let mut bytes = vec![0u8; 1 << 18];
		        fill(&mut bytes);
		        std::mem::forget(bytes);
		    }
		}
	END
	HOME=$OWN_HOME rustc -O -g app.rs
	record_faults --call-graph dwarf,1024 -o app.data ./app
	diff <(our_lines app.data '[a-z_]+\.rs' | sort -k 2nr | sed -n 1p) <(perf_lines app.data '[a-z_]+\\.rs' | sort -k 2nr | sed -n 1p)
	perf2ev -q -l app.data | ev2fold -f 'app::fill*' >ours
	perf script -i app.data --inline | ev2fold -q -f 'app::fill*' | diff - ours
	assert_regex "$(cat ours)" '^app::fill;.*for_each.*write_volatile.* [0-9]{4}$'
}

@test "V8's ticks share out a function's self time among its lines, exactly" {
	node() {
		printf '{"id":%s,"callFrame":{"functionName":"%s","url":"%s","lineNumber":%s,"columnNumber":0}%s}' "$@"
	}
	cat >in <<-END
		{"nodes":[$(node 1 '(root)' '' -1 ',"children":[2,5]'), $(node 2 main a.js 0 ',"children":[3,4]'),
		$(node 3 hot a.js 9 ',"hitCount":4,"positionTicks":[{"line":12,"ticks":1},{"line":11,"ticks":2}]'),
		$(node 4 '' lib/b.js 19 ',"hitCount":1,"positionTicks":[{"line":21,"ticks":1}]'), $(node 5 '(garbage collector)' '' -1 '')],
		"startTime":0,"endTime":70,"samples":[3,3,5,3,3,4,2],"timeDeltas":[0,10,10,10,10,10,10]}
	END
	run -0 evstat -b name -b source_line -c self in
	assert_rows '20000|hot|a.js:11' '10000|(anonymous) b.js:20|lib/b.js:21' '10000|(garbage collector)|-' '10000|hot|a.js' \
		'10000|hot|a.js:12' '10000|main|a.js' '0|hot|-' '0|main|-'
	assert_equal "$(evtree -f b.js:20 in | cut -f 1,2,6 | sed 1d | tr '\t\n' '| ')" \
		'function|10000|(anonymous) b.js:20 caller|10000|main line|10000|lib/b.js:21 '
}

@test "by line, real V8 profiles keep each function's time, and the hottest line has the most ticks" {
	needs_corpus
	for file in "$EVTOOLS_CORPUS"/cpuprofile/{node20,deno2,node-hello-2023}.cpuprofile; do
		diff <(evstat -c self "$file" | sed 1d | awk -F '\t' '{ print $2 "\t" $1 }' | add_stacks) \
			<(evstat -c self -b name -b source_line "$file" | sed -E '1d; s/\(anonymous\) [^\t]*/(anonymous)/' |
				awk -F '\t' '{ print $2 "\t" $1 }' | add_stacks)
	done
	file=$EVTOOLS_CORPUS/cpuprofile/node20.cpuprofile
	assert_equal "$(evstat -b source_line -n 1 "$file" | sed -n '2s/.*\t//p')" "$(jq -r '[.nodes[] | .callFrame.url as $url |
		.positionTicks[]? | {at: "\($url):\(.line)", ticks}] | group_by(.at) | max_by(map(.ticks) | add)[0].at' "$file")"
}

@test "two functions of one name are told apart by file, and each part of a frame has its own inclusive weight" {
	samples '0 main;init 5 @source=m.c:3;a.c:10|@library=app;liba.so' '0 main;init 3 @source=m.c:4;b.c:10|@library=app;app' \
		'0 main;x\x3by 1 @source=m.c:4|@library=app' >in
	run -0 evstat -b name -b source_file -c self,inclusive in
	assert_rows '5|5|init|a.c' '3|3|init|b.c' '1|1|x;y|-' '0|9|main|m.c'
	run -0 evstat -b source_line -c self,inclusive in
	assert_rows '5|5|a.c:10' '3|3|b.c:10' '1|1|-' '0|5|m.c:3' '0|4|m.c:4'
	run -0 evstat -b library -c self,inclusive in
	assert_rows '5|5|liba.so' '3|9|app' '1|1|-'
	run -0 evstat -b library -c self < <(samples '0 f 2 library=own|@library=app')
	assert_rows '2|own'
	run -0 --separate-stderr evstat -b source_line < <(samples '0 f 2')
	assert_said 'source_line matches nothing.*built with -g'
}

@test "py-spy's frames add up by function, and the writers of stacks leave them as they are" {
	printf '%s\n' 'run (C:/Program Files (x86)/a.py:1);f (a.py:2) 3' 'run (C:/Program Files (x86)/a.py:5);f (a.py:3) 4' \
		'call(a:1);thread (0x1F);g (a.py) 1' >in
	run -0 evstat -c self,inclusive in
	assert_rows '7|7|f' '1|1|g (a.py)' '0|1|call(a:1)' '0|7|run' '0|1|thread (0x1F)'
	run -0 evstat -c inclusive -b source_file --focus run --hide f in
	assert_rows '7|C:/Program Files (x86)/a.py'
	diff <(ev2fold in | sort) <(sort in)
}

@test "libraries come from perf's files and text, pprof, Perfetto and SPE" {
	for file in cpu.data cpu.perf.txt; do
		run -0 evstat -b library -c self,inclusive "$FIXTURES/$file" -q
		assert_rows '6000000|8000000|kvstore' '2000000|2000000|[kernel.kallsyms]'
	done
	run -0 evstat -b library -c count "$FIXTURES/perf.data"
	assert_rows '29|kvstore' '3|[kernel.kallsyms]'
	with_builders pprof "p = Profile()
sys.stdout.buffer.write(p.sample_type('n', 'count') + p.sample([1, 2], [4]) + p.mapping(1, 0, 0, '/lib/libz.so') +
  p.location(1, (1, 7), (2, 8), mapping=1) + p.location(2, (2, 9)) + p.function(1, 'f') + p.function(2, 'g') + p.strings())" >in
	run -0 pprof2ev --add-sources in
	assert_line --partial $'\t@library=;libz.so;libz.so\t'
	refute grep -q @library <(pprof2ev in)
	needs_corpus
	run -0 evstat -q -b library -c self -n 1 "$EVTOOLS_CORPUS/pftrace/android12-emulator-frametimeline.pftrace.gz"
	assert_regex "${lines[1]}" $'\tkernel$'
}
