#!/usr/bin/env bats
# Archives as folders, and the compression that libarchive undoes. The judge is the same files, unpacked.

load support/common

# Runs the Python in $1, with helpers that make archives of (name, bytes) pairs.
make_archive() {
	python3 -c "
import bz2, io, lzma, sys, tarfile, zipfile
trace = open('$FIXTURES/rank0.ev', 'rb').read()
def tar(path, files, mode='w'):
    with tarfile.open(path, mode) as archive:
        for name, data in files:
            entry = name if isinstance(name, tarfile.TarInfo) else tarfile.TarInfo(name)
            entry.size = len(data)
            archive.addfile(entry, io.BytesIO(data))
def zip(path, files, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(path, 'w', method) as archive:
        for name, data in files:
            archive.writestr(name, data)
    return open(path, 'rb').read()
$1"
}

# A folder "run" as people have them, and each kind of archive of it.
make_run() {
	mkdir -p run/host1 run/host1-b run/.cache
	cp "$FIXTURES/ranks/rank0.json" run/host1
	gzip <"$FIXTURES/ranks/rank1.json" >run/host1-b/ränk1.json.gz
	cp "$FIXTURES/calls.fxt" run/.cache
	echo 'Two ranks.' >run/README
	tar -cf run.tar run
	tar -czf run.tar.gz -C run .
	zstd -q run.tar
	LC_ALL=C.UTF-8 python3 -m zipfile -c run.zip run
	make_archive "
data = open('run.tar', 'rb').read()
open('run.txz', 'wb').write(lzma.compress(data))
open('run.tar.bz2', 'wb').write(bz2.compress(data))"
	archives=(run.tar run.tar.gz run.tar.zst run.txz run.tar.bz2 run.zip)
}

@test "an archive gives what its folder gives, from a file or a pipe" {
	make_run
	evmerge run >expected
	assert_equal "$(evstat -b process <expected | grep -c 'host1/rank0\|host1-b/ränk1')" 4
	for archive in "${archives[@]}"; do
		evmerge "$archive" | cmp - expected
		evmerge <"$archive" | cmp - expected
		evmerge - < <(cat "$archive") | cmp - expected
		evmerge <(cat "$archive") | cmp - expected
	done
}

@test "every program takes an archive, and a folder, as the merge of its traces" {
	make_run
	evmerge run -o merged.ev
	while read -r program _; do
		case $program in \#* | *2ev | evmerge | evinfo | evindex | evview) continue ;; esac
		"$program" -q <merged.ev | sed 1d >expected
		"$program" -q run | sed 1d | cmp - expected
		"$program" -q < <(cat run.zip) | sed 1d | cmp - expected
	done <"$ROOT/tests/programs.tsv"
	json2ev run.zip | sed 1d | cmp - <(sed 1d merged.ev)
	evview run.tar.gz | sed 1d | cmp - <(evview run | sed 1d)
	evindex run.tar.gz
	evindex run -o - | cmp - run.ev.zst
	run -0 evinfo run.zip
	assert_output --regexp '2 files.*evgpu -r run.zip'
	evcut -P 2 run.zip -o piece.ev
	assert_equal "$(evcut -P 2 merged.ev -o whole.ev && cat whole*.ev)" "$(cat piece*.ev)"
}

@test "two archives are compared, as two folders are" {
	make_run
	tar -cf one.tar run/host1
	evstat run/host1 run >expected
	evstat one.tar run.zip | cmp - expected
	evstat <(cat one.tar) <(cat run.zip) | cmp - expected
	ev2svg one.tar run.zip | cmp - <(ev2svg run/host1 run)
}

@test "a file or a folder inside an archive is named by its path" {
	make_run
	for archive in run.tar run.zip; do
		any2ev "$archive/run/host1/rank0.json" | cmp - <(any2ev run/host1/rank0.json)
		any2ev "$archive/run/host1" | cmp - <(any2ev run/host1/rank0.json)
		run -1 --separate-stderr any2ev "$archive/run/absent"
		assert_said "^any2ev: $archive/run/absent: there is no trace in this archive"
		run -2 --separate-stderr any2ev "$archive/run/host1/rank0.json" -o "$archive"
	done
}

@test "nothing is written by a path from an archive, and no link is followed" {
	mkdir -p here/deep
	cp "$FIXTURES/rank1.ev" secret.ev
	make_archive "
link = tarfile.TarInfo('link.ev')
link.type, link.linkname = tarfile.SYMTYPE, '$PWD/secret.ev'
same = tarfile.TarInfo('again.ev')
same.type, same.linkname = tarfile.LNKTYPE, '../../up.ev'
tar('here/deep/a.tar', [('../../up.ev', trace), ('$PWD/root.ev', trace), (link, b''), (same, b'')])"
	before=$(files)
	run -3 --separate-stderr evmerge here/deep/a.tar
	assert_said 'a.tar/link.ev: this is not a regular file'
	assert_equal "$(grep -c ^X <<<"$output")" $((3 * $(grep -c ^X "$FIXTURES/rank0.ev")))
	assert_equal "$(files)" "$before"

	run -3 --separate-stderr evconv -pftrace -d here/deep/a.tar
	assert_said 'a.tar/up.ev: not deleted, since it is in an archive'
	assert [ -f here/deep/a.tar ]
	assert_equal "$(find . -name '*.pftrace' ! -path './here/deep/a.*')" ''
	cmp here/deep/a.up.pftrace <(ev2pftrace "$FIXTURES/rank0.ev")
}

@test "in a folder, an archive is read if it is named as a trace or is all there is, and never twice" {
	mkdir logs
	make_archive "
zip('logs/rank0.ev.zip', [('rank0.ev', trace)])
zip('logs/rank2.ev.zip', [('rank2.ev', trace)])
zip('logs/old.zip', [('rank3.ev', trace)])"
	cp "$FIXTURES/rank0.ev" logs
	run -0 --separate-stderr evinfo logs
	assert_output --partial '2 files'
	assert_said 'logs/old.zip: passed over, as an archive.*rank0.ev.zip/rank0.ev: passed over, as another form'

	rm logs/rank*
	tar -czf logs.tgz logs
	for input in logs logs.tgz; do
		any2ev "$input" | cmp - <(any2ev "$FIXTURES/rank0.ev")
	done
}

@test "a reader finds the other files of a recording inside the archive" {
	needs perf
	perf record -q --threads -e cpu-clock -o perf.data awk 'BEGIN { while (i++ < 3e6); }' || skip 'perf cannot record here'
	tar -czf run.tgz perf.data
	perf2ev -q perf.data >expected
	grep -q @stack expected
	perf2ev -q run.tgz | cmp - expected
}

@test "an archive with no trace says what it holds" {
	make_archive "zip('a.zip', [('report.nsys-rep', b'NVIDIA Tegra Profiler Report 2025@1')]); zip('empty.zip', [])"
	run -1 --separate-stderr any2ev a.zip
	assert_said 'a.zip/report.nsys-rep: this is an Nsight Systems report; .*a.zip: there is no trace in this archive$'
	assert_trailer status=error
	run -1 --separate-stderr evstat <empty.zip
	assert_said '^evstat: standard input: there is no trace in this archive$'
}

@test "an archive that is cut anywhere gives what came before, and is never whole" {
	make_archive "
files = [('a.ev', trace), ('b.ev', trace)]
tar('whole.tar', files); tar('whole.tgz', files, 'w:gz'); zip('whole.zip', files, zipfile.ZIP_STORED)"
	size=$(wc -c <"$FIXTURES/rank0.ev")
	slices=$(grep -c ^X "$FIXTURES/rank0.ev")
	entry=$((512 + (size + 511) / 512 * 512))
	for cut in "tar $entry" "tar $((entry + 100))" "tar $((entry + 530))" "tar $((2 * entry))" \
		"zip $((34 + size))" "zip $((34 + size + 50))" "tgz $(($(wc -c <whole.tgz) - 4))"; do
		head -c "${cut#* }" "whole.${cut% *}" >archive
		for input in archive <(cat archive); do
			run -3 --separate-stderr any2ev "$input"
			assert_said 'byte [0-9]+: .*the input is cut'
			assert [ "$(grep -c ^X <<<"$output")" -ge "$slices" ]
		done
	done
}

@test "damage inside an archive is named, and the other files are read" {
	make_archive "
data = zip('a.zip', [('a.ev', trace), ('b.ev', trace)], zipfile.ZIP_STORED)
open('a.zip', 'wb').write(data.replace(b'forward', b'forwarD', 1))
tar('a.tar', [('a.ev', trace), ('b.ev', trace), ('c.ev', trace)])
data = open('a.tar', 'rb').read()
open('a.tar', 'wb').write(data.replace(b'b.ev', b'B.ev', 1))"
	for archive in a.zip a.tar; do
		run -3 --separate-stderr evmerge "$archive"
		assert_said "$archive: byte [0-9]+: (a.ev: ZIP bad CRC|Damaged tar)"
		assert_equal "$(grep -c ^X <<<"$output")" $((2 * $(grep -c ^X "$FIXTURES/rank0.ev")))
	done
}

@test "what the zip program writes to a pipe is read, and what it encrypts is named" {
	needs zip
	cp "$FIXTURES/rank0.ev" .
	zip -q - rank0.ev | cat | any2ev | cmp - <(any2ev rank0.ev)
	zip -q -P word locked.zip rank0.ev
	run -1 --separate-stderr evstat locked.zip
	assert_said 'rank0.ev: this is encrypted'
}

@test "an archive that expands without end meets a limit" {
	make_archive "
zip('zeros.zip', [('a.ev', bytes(200 << 20))])
header = tarfile.TarInfo('a.ev')
header.size = 1 << 50
open('header', 'wb').write(header.tobuf())
data = trace
for name in 'a.ev', 'a.zip', 'a.zip', 'a.zip', 'a.zip':
    data = zip('deep.zip', [(name, data)])"
	limit='unpacks to over 500 times its size'
	run -1 --separate-stderr evstat zeros.zip
	assert_said "$limit"
	run -1 --separate-stderr evstat < <(cat header /dev/zero | zstd -1)
	assert_said "$limit"
	truncate -s 1T holes.ev && tar -cSf holes.tar holes.ev && rm holes.ev
	run -1 --separate-stderr evstat holes.tar
	assert_said "$limit"
	run -1 --separate-stderr evstat deep.zip
	assert_said 'this is inside 4 archives, which is the limit'

	# A false length alone costs nothing.
	cat header "$FIXTURES/rank0.ev" >short.tar
	run -3 --separate-stderr evstat short.tar
	assert_said 'a.ev: the input is cut'
}

@test "xz, bzip2 and lz4 give what the plain file gives, and a cut is reported" {
	needs xz bzip2 lz4
	awk 'BEGIN { srand(1); for (i = 0; i < 60000; i++) printf "X\t%d\t5\t1\t1\tn%d\n", 10 * i, rand() * 1e6 }' >plain.ev
	any2ev plain.ev >expected
	for packer in 'xz -0' 'bzip2 -1' 'lz4 -B4' 'lz4 -l'; do
		$packer <plain.ev >packed
		any2ev packed | cmp - expected
		EVTOOLS_THREADS=1 any2ev < <(cat packed) | cmp - expected
		any2ev < <(cat packed packed) | grep -c ^X | grep -x 120000
		[ "$packer" != 'lz4 -l' ] || continue # it has one block, and no mark at its end

		head -c $(($(wc -c <packed) / 2)) packed >half
		run -3 --separate-stderr evstat -i half
		assert_said 'the input is cut, at byte [0-9]+ of the compressed data'
		assert [ "$(awk '$1 == "slices" { print $2 }' <<<"$output")" -gt 20000 ]
	done
	xz plain.ev
	assert_equal "$(evmerge plain.ev.xz | awk '$1 == "X" { print $4; exit }' || true)" plain:1
}
