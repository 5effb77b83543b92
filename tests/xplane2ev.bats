#!/usr/bin/env bats

load support/common

# Converts the XSpace of Python expression $2 with the options after it, and expects exit status $1.
convert() {
	build xspace "$2" >in.pb
	run "-$1" --separate-stderr xplane2ev "${@:3}" in.pb
}

# A host plane with one line, around these events and metadata.
host() {
	echo "plane(0, '/host:CPU', line(1, 't', ${3:-0}, $1), $2)"
}

assert_slices() {
	output=$(grep '^[Xsf]' <<<"$output")
	assert_events "$@"
}

# XLA writes sort indexes that Perfetto cannot hold, and we write the largest that it can.
names_of() {
	jq -c '[.traceEvents[] | select(.ph == "M" and (.name | test("^(process|thread)_")))
		| [.name, .pid, .tid // 0, .args.name // ([.args.sort_index, 2147483647] | min)]] | unique'
}

@test "real profiles have the slices, names and order that XLA shows" {
	needs_corpus
	for file in "$EVTOOLS_CORPUS"/xspace/*; do
		name=${file##*/}
		answer=$EVTOOLS_CORPUS/answers/${name%%.*}.json.gz
		xplane2ev -s "$file" | ev2json >ours.json
		assert_same_slices "$answer" ours.json 0.002 pid tid name args
		assert_equal "$(names_of <ours.json)" "$(gzip -dc "$answer" | names_of)"
	done
}

@test "the direct decoder of events agrees with protobuf-c" {
	xevent_wire
}

@test "the host and the first kind of device are shown, and with -a every plane" {
	space='plane(0, "/device:TPU:0") + plane(3, "/device:GPU:3") + plane(0, "/host:CPU") + plane(0, "/host:CPU")
		+ plane(3, "/device:GPU:4") + plane(0, "/device:CUSTOM:0")'
	convert 0 "$space"
	assert_events 'P|-|-|4|-|/device:GPU:3|@sort=4' 'P|-|-|701|-|/host:CPU|@sort=701' 'P|-|-|702|-|/device:GPU:4|@sort=702'
	assert_trailer xplane.hidden_planes=3
	convert 0 "$space" -a
	assert_equal "$(grep ^P <<<"$output" | cut -f 4 | xargs)" '702 4 701 703 704 705'
}

@test "a line's display fields count though they follow its events" {
	convert 0 'plane(1, "/device:TPU:0", event_names("e"),
		line(2**32 + 5, "a", 0, event(1, 0, 1000)), line(6, "b", 0, event(1, 0, 1000), field(10, 9), field(11, "c")),
		line(7, "Async XLA Ops", 0, event(1, 0, 1000)))'
	assert_events 'P|-|-|2|-|/device:TPU:0|@sort=2' 'T|-|-|2|5|a|@sort=5' 'X|0|1|2|5|e' 'T|-|-|2|9|c|@sort=9' 'X|0|1|2|9|e' \
		'T|-|-|2|7|Async XLA Ops|@sort=7'
	assert_trailer xplane.hidden_events=1
}

@test "values keep their types, or with -s become XLA's strings" {
	space=$(host 'event(1, 0, 0, stat(1, DOUBLE, 1234.56789), stat(2, UINT, 2**64 - 1), stat(3, INT, -3), stat(4, STRING, "7"),
		stat(5, OPAQUE, b"x"), stat(6, REF, 1), stat(7, GZIPPED, gzip.compress(b"long")), field(1, 8))' \
		'event_names("e"), stat_names(*"abcdefgh")')
	convert 0 "$space"
	assert_slices "X|0|0|701|1|e|a=1234.56789|b=18446744073709551615|c=-3|d='7|e=<opaque bytes>|f=a|g=long"
	convert 0 "$space" -s
	assert_slices "X|0|0.001|701|1|e|a='1234.57|b='18446744073709551615|c='-3|d='7|e=<opaque bytes>|f=a|g=long"
}

@test "arguments are sorted, the event's win, and display and step names replace the name" {
	space=$(host 'event(1, 0, 0, stat(3, INT, 1), stat(1, INT, 2), stat(3, INT, 3), stat(5, INT, 9)), event(1, 0, 0, stat(4, STRING, "step 5")),
		event(2, 0, 0)' 'event_metadata(1, "long", "short", stat(1, INT, 0), stat(2, INT, 0)), event_metadata(2, "MemoryAllocation"),
		stat_names("z", "m", "a", "step_name", "flops")')
	convert 0 "$space"
	assert_slices 'X|0|0|701|1|short|a=3|long_name=long|m=0|z=2' 'X|0|0|701|1|step 5|long_name=long|m=0|step_name=step 5|z=0'
	convert 0 "$space" -a
	assert_has_events 'X|0|0|701|1|short|a=3|flops=9|long_name=long|m=0|z=2' 'X|0|0|701|1|MemoryAllocation'
}

@test "a time since the epoch keeps its picoseconds" {
	convert 0 "$(host 'event(2**40, 1001, 1)' 'event_metadata(2**40, "sparse")' 1700000000123456789)"
	assert_slices 'X|1700000000123456790.001|0.001|701|1|sparse'
}

@test "an event with only a count is not drawn" {
	convert 0 "$(host 'field(4, field(1, 1) + field(5, 12) + field(3, 2500))' 'event_names("op")')"
	assert_has_events 'M|-|-|701|-|aggregate|name=op|tid=1|occurrences=12|duration_ns=2.5'
	refute_line --regexp '^X'
}

@test "host names, errors, warnings and the wall clock become facts" {
	convert 0 'train() + field(2, "no GPU") + field(3, "buffer full")'
	assert_has_events 'M|-|-|-|-|host|name=node-1' 'M|-|-|-|-|error|message=no GPU' 'M|-|-|-|-|warning|message=buffer full' \
		'M|-|-|-|-|clock|epoch=1700000000000000000'
	assert_said 'the profiler says: no GPU'
}

@test "-f joins each consumer to the latest producer of its type and id, and kernels to launches" {
	convert 0 "$(host 'event(1, 5000, 0, stat(3, INT, 1), stat(4, UINT, 7)), event(1, 1000, 0, stat(1, INT, 1), stat(2, UINT, 7)),
		event(1, 4000, 0, stat(1, INT, 1), stat(2, UINT, 7)), event(1, 2000, 0, stat(3, INT, 1), stat(4, UINT, 7)),
		event(1, 3000, 0, stat(3, INT, 2), stat(4, UINT, 7)), event(1, 9000, 0, stat(5, UINT, 8))' \
		'event_names("e"), stat_names("_pt", "_p", "_ct", "_c", "correlation_id")') + plane(0, '/device:GPU:0',
		line(4, 's', 0, event(1, 8000, 0, stat(1, UINT, 8))), event_names('k'), stat_names('correlation_id'))" -f
	assert_trailer xplane.lone_consumers=1
	output=$(grep '^[sf]' <<<"$output")
	assert_events 's|1|-|701|1|context|@id=1' 'f|2|-|701|1|context|@id=1' 's|4|-|701|1|context|@id=2' 'f|5|-|701|1|context|@id=2' \
		's|9|-|701|1|launch|@id=3' 'f|8|-|1|4|launch|@id=3'
}

@test "a cut file keeps its events, by number where their names are lost" {
	convert 3 "$(host 'event(1, 1000, 1000, stat(1, INT, 5)), event(1, 3000, 1000)' 'b""')[:-2]"
	assert_said 'in.pb: byte 0: a field needs [0-9]+ bytes and [0-9]+ remain'
	assert_trailer status=partial xplane.cut_fields=1
	assert_slices 'X|1|1|701|1|event 1|stat 1=5'
}

@test "a damaged event or line costs only itself" {
	convert 3 'plane(0, "/host:CPU", line(1, "a", 0, field(4, b"\x08"), event(1, 1000, 0), b"\x07\x07"),
		line(2, "b", 0, event(1, 2000, 0)), event_names("e"))'
	assert_trailer xplane.bad_events=1 xplane.bad_fields=1
	assert_slices 'X|1|0|701|1|e' 'X|2|0|701|2|e'
}

@test "an empty file and a Riegeli container are named" {
	run -1 xplane2ev -o out </dev/null
	assert_output --partial 'over 2 GB'
	run -1 xplane2ev -o out < <(printf '\203\257\160\321\015\210\112\077')
	assert_output --partial 'Riegeli'
}

@test "memory does not follow the events, from a file or a pipe" {
	needs_plain_build
	build xspace "$(host 'event(1, 10**9, 10**6, stat(1, INT, 5)) * 2_000_000' 'event_names("e"), stat_names("s")')" >in.pb
	assert_equal "$(within_memory 16 xplane2ev in.pb | grep -c ^X)" 2000000
	assert_equal "$(gzip -1 <in.pb | within_memory 16 xplane2ev | within_memory 16 ev2json | grep -c '"X"')" 2000000
}

# The scope and pass that -n makes of each framework name.
scopes_of() {
	local name events=
	for name; do
		events+="event(1, 0, 1, stat(1, STRING, 'op'), stat(2, STRING, '$name')), "
	done
	build xspace "$(host "${events%, }" "event_names('op'), stat_names('hlo_op', 'name')")" |
		xplane2ev -n | sed -n 's/.*\tscope=//p' | tr '\t\n' '| '
}

@test "-n takes transforms, jitted functions and control flow out of a scope" {
	assert_equal "$(scopes_of 'jit(f)/jit(main)/a/b/mul' 'jit(f)/jvp(a)/b/jit(relu)/max' \
		'jit(f)/transpose(jvp(a/b))/c/conv[window=(1/2)]' 'jit(f)/a/while/body/cond/branch_1_fun/body/add' \
		'jit(f)/vmap(jvp())/add' 'a/mul;b/add' 'gradient_tape/dense/MatMul' 'Dense(8)/add')" \
		'a/b a/b|pass=forward a/b/c|pass=backward a/body /|pass=forward a dense|pass=backward Dense(8) '
}

@test "-n finds an op in its own program, and a fusion with no name by what it calls" {
	convert 0 "hlo_plane('m', 4, hlo_op('x', 'in/dot') + hlo_op('p', 'arg', 'parameter'), hlo_op('f', None, calls=1))
		+ hlo_plane('n', 5, hlo_op('f', 'other/add'))
		+ $(host "event(1, 0, 1000, stat(1, STRING, 'f'), stat(2, UINT, 4)),
			event(1, 0, 1000, stat(1, STRING, 'f'), stat(3, STRING, 'n')),
			event(1, 0, 1000, stat(1, STRING, 'g'), stat(2, UINT, 4))" \
			"event_names('op'), stat_names('hlo_op', 'program_id', 'hlo_module')")" -n
	assert_slices 'X|0|1|701|1|op|hlo_op=f|op_name=in/dot|scope=in' \
		'X|0|1|701|1|op|hlo_module=n|hlo_op=f|op_name=other/add|scope=other' 'X|0|1|701|1|op|hlo_op=g|scope=/'
	run -0 --separate-stderr xplane2ev -n "$FIXTURES/train.xplane.pb"
	assert_said 'no op has a framework name; looked in'
}

@test "-n gives a real capture's kernels the names that XLA gave them, and nothing else a scope" {
	needs_corpus
	xplane2ev -n "$EVTOOLS_CORPUS"/xspace/jax-te-* >out.ev
	assert_equal "$(grep -c $'\tscope=' out.ev)" 150
	assert_equal "$(grep -cE $'\tname=([^\t]*)\t.*op_name=\\1[/\t]' out.ev)" "$(grep -c $'\tname=.*\tscope=' out.ev)"
}

@test "-n finds the scopes of jax.named_scope in a fresh capture" {
	"${JAX_PYTHON:-false}" -c 'import jax' || skip 'JAX_PYTHON is not a Python with jax'
	"$JAX_PYTHON" -c "
import jax
def loss(w):
    with jax.named_scope('block'), jax.named_scope('mlp'):
        w = jax.numpy.tanh(w @ w)
    with jax.named_scope('head'):
        return (w @ w).sum()
with jax.profiler.trace('log'):
    jax.jit(jax.grad(loss))(jax.numpy.ones((64, 64))).block_until_ready()"
	run -0 xplane2ev -n log/plugins/profile/*/*.xplane.pb
	assert_line --regexp $'\tscope=block/mlp\tpass=forward$'
	assert_line --regexp $'\tscope=block/mlp\tpass=backward$'
	assert_line --regexp $'\tscope=head\tpass=backward$'
}

@test "a name takes at most 120 bytes beyond its own" {
	needs_plain_build
	needs /usr/bin/time
	for names in "event_names(*('n%07d' % i for i in range(140000)))" \
		"stat_names(*('n%07d' % i for i in range(140000)))" "b''"; do
		build xspace "$(host 'event(1, 0, 1)' "$names")" >in.pb
		/usr/bin/time -f %M -o kilobytes xplane2ev -q in.pb >/dev/null
		sizes+=("$(cat kilobytes)")
	done
	assert [ $(((sizes[0] - sizes[2]) * 1024 / 140000)) -le $((120 + 8)) ]
	assert [ $(((sizes[1] - sizes[2]) * 1024 / 140000)) -le $((120 + 8)) ]
}

@test "-n survives damage to any part of a program" {
	python3 - "$FIXTURES/scopes.xplane.pb" <<-'END'
		import subprocess, sys
		whole = open(sys.argv[1], "rb").read()
		for at in range(20, whole.index(b"/device:GPU"), 3):
		    for damaged in (whole[:at], whole[:at] + b"\x7f" + whole[at + 1 :]):
		        result = subprocess.run(["xplane2ev", "-n"], input=damaged, capture_output=True)
		        assert result.returncode in (0, 1, 3) and b"Sanitizer" not in result.stderr, (at, result.stderr)
	END
}
