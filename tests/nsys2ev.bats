#!/usr/bin/env bats

load support/common

REPORT=$FIXTURES/report.sqlite

# The global ids of the fixture's first process, and of its thread.
PROCESS=$((1 << 48 | 100 << 24))
THREAD=$((PROCESS | 100))

# Runs statements on "in", which starts as a copy of the fixture.
change() {
	[ -f in ] || cp "$REPORT" in
	python3 -c 'import sqlite3, sys; sqlite3.connect("in").executescript(sys.stdin.read())' <<<"$*"
}

# Converts "in", which must give exit status $1.
convert() {
	run "-$1" --separate-stderr nsys2ev in
}

# Prints the rows of query $2 on the database $1, sorted.
ask() {
	python3 -c 'import sqlite3, sys
for row in sqlite3.connect(sys.argv[1]).execute(sys.argv[2]): print(*row, sep="\t")' "$@" | sort
}

damage() {
	[ -f in ] || cp "$REPORT" in
	python3 "$ROOT/tests/support/nsys_damage.py" in "$@"
}

# The count, total and name of the slices in some categories of "in".
totals_of() {
	evcut -q "${@/#/--include=category=}" in | evstat -q -c count,total | sed 1d | sort
}

@test "work, calls, ranges, samples and names come as PyTorch would give them" {
	run -0 --separate-stderr nsys2ev "$REPORT"
	stream='device=0|context=1|stream=7'
	assert_has_events 'M|-|-|-|-|clock|epoch=1700000000000000000' \
		'P|-|-|100|-|python3' 'T|-|-|100|100|trainer' \
		'P|-|-|GPU 1|-|GPU 1 (NVIDIA L4)|@sort=16777217' 'T|-|-|GPU 1|20|stream 20' \
		'X|1000000|950000|100|100|ProfilerStep#1|@cat=user_annotation' \
		'X|1060000|20000|100|100|aten::mm|@cat=cpu_op|op_id=1|seq=1' \
		'X|1110000|15000|100|100|nccl:all_reduce|@cat=user_annotation|op_id=2' \
		'I|2960000|-|100|100|saved|@cat=user_annotation|value=2' \
		'X|1010000|30000|100|100|read|@cat=os_runtime' \
		'X|1065000|10000|100|100|cudaLaunchKernel|@cat=cuda_runtime|correlation=2' \
		'X|1315000|5000|101|101|cuLaunchKernelEx|@cat=cuda_driver|correlation=10000000004' \
		"X|1100000|200000|GPU 0|7|gemm(float *)|@cat=kernel|$stream|correlation=2|registers per thread=32|shared memory=1040|grid=[128,2,1]|block=[256,1,1]" \
		"X|1060000|40000|GPU 0|7|Memcpy HtoD (Pinned -> Device)|@cat=gpu_memcpy|$stream|correlation=1|bytes=1048576" \
		"X|1300000|10000|GPU 0|7|Memset (Device)|@cat=gpu_memset|$stream|correlation=3|bytes=4096|graph node id=1" \
		'X|1141000|763000|GPU 0|20|Stream Sync|@cat=cuda_sync|device=0|context=1|stream=20|correlation=5|@lane=1' \
		'I|1070000|-|100|100|[libcuda.so.1]|@stack=main;step;[libcuda.so.1]|@weight=1|@unit=samples|cpu=0'
	assert_silent
}

@test "a pipe and a compressed file give the same, and nothing is left beside the file" {
	cp "$REPORT" in
	change 'PRAGMA journal_mode = WAL'
	cp in before
	nsys2ev in >expected
	assert_equal "$(files)" './before ./expected ./in'
	cmp in before
	cmp expected <(nsys2ev "$REPORT")
	cmp expected <(nsys2ev < <(cat in))
	cmp expected <(gzip <in | nsys2ev)
}

@test "a second database after the first is not lost in silence, and padding is harmless" {
	cat "$REPORT" "$REPORT" >in
	convert 3
	assert_said "byte $(wc -c <"$REPORT"): another database follows"
	head -c 100 /dev/zero | cat "$REPORT" - >in
	cmp <(nsys2ev in) <(nsys2ev "$REPORT")
}

@test "a flow leads from a launch to its work, and from a graph's launch to each node" {
	run -0 nsys2ev "$REPORT"
	assert_has_events 's|1065000|-|100|100|launch|@id=2' 'f|1100000|-|GPU 0|7|launch|@id=2' \
		's|1095000|-|100|100|launch|@id=3' 'f|1310000|-|GPU 0|7|launch|@id=3' \
		's|1095000|-|100|100|launch|@id=3.1' 'f|1300000|-|GPU 0|7|launch|@id=3.1'
	assert_equal "$(grep -c ^s <<<"$output") $(grep -c ^f <<<"$output")" '20 20'
}

@test "work is tagged from its own process, though another has the same correlation ids" {
	change "UPDATE NVTX_EVENTS SET text = 'aten::bmm, op_id = 1' WHERE text LIKE 'aten::mm%' AND globalTid != $THREAD;
		UPDATE CUPTI_ACTIVITY_KIND_KERNEL SET start = start + 300000, end = end + 300000"
	run -0 --separate-stderr evtag in
	assert_silent
	assert_equal "$(grep -P '\tgemm\(' <<<"$output" | grep -oP 'GPU .|\t(step|op)=[^\t]*' | xargs)" \
		'GPU 0 step=1 op=aten::mm GPU 1 step=1 op=aten::bmm GPU 0 step=2 op=aten::mm GPU 1 step=2 op=aten::bmm'
}

@test "evgpu gives each step, and the straggler, and blames no gap on a thread that only sleeps" {
	run -0 evgpu -s -f tsv "$REPORT"
	assert_equal "$(cut -f 3-6,8-10 <<<"$output" | tail -n 2 | events)" \
		"$(printf '%s\n' 'GPU:0|2|160000|840000|390000|400000|50000' 'GPU:1|2|360000|640000|390000|200000|50000')"
	run -0 evgpu -r -f csv "$REPORT"
	assert_line --index 1 --regexp 'GPU:1,.*,400000,2,straggler,idle'

	change "INSERT INTO StringIds VALUES (99, 'poll');
		INSERT INTO OSRT_API (start, end, globalTid, nameId) VALUES (0, 3000000, $THREAD + 1, 99)"
	assert_equal "$(evgpu -g in | cut -f 8 | xargs)" 'host read load'
	run -0 evinfo in
	refute_output --partial poll
}

@test "a graph that was recorded whole is one piece of work, with its launch" {
	change "CREATE TABLE CUPTI_ACTIVITY_KIND_GRAPH_TRACE AS SELECT start, end, deviceId, contextId, streamId,
			correlationId, globalPid, 5 AS graphId FROM CUPTI_ACTIVITY_KIND_KERNEL WHERE graphNodeId;
		DELETE FROM CUPTI_ACTIVITY_KIND_KERNEL WHERE graphNodeId"
	run -0 evtag -l in
	assert_line --regexp $'^X\t1310000\t190000\tGPU 0\t7\tCUDA graph 5\t.*\top=backward\t.*work=compute'
}

@test "processes that share a GPU keep their streams apart, and a wait is on its context's device" {
	change "UPDATE TARGET_INFO_CUDA_DEVICE SET gpuId = 0;
		CREATE TABLE TARGET_INFO_NVTX_CUDA_STREAM AS SELECT 'io' AS name, 100 AS processId, 7 AS streamId"
	convert 0
	assert_has_events 'T|-|-|GPU 0|7|stream 7 (io)' 'T|-|-|GPU 0|7 of 101|stream 7 of 101'

	change "DROP TABLE TARGET_INFO_CUDA_DEVICE; DELETE FROM CUPTI_ACTIVITY_KIND_MEMCPY;
		DELETE FROM CUPTI_ACTIVITY_KIND_MEMSET; UPDATE CUPTI_ACTIVITY_KIND_KERNEL SET deviceId = 1;
		UPDATE CUPTI_ACTIVITY_KIND_SYNCHRONIZATION SET streamId = 4294967295, syncType = 4"
	convert 0
	assert_line --regexp $'^X\t1141000\t763000\tGPU 1\tany stream\tContext Sync\t'
	refute_output --partial 'GPU 0'
}

@test "NVTX gives open and free ranges, payloads, and the names of threads, domains and categories" {
	change "DELETE FROM NVTX_EVENTS;
		INSERT INTO NVTX_EVENTS (start, end, eventType, text, domainId, category, uint64Value, doubleValue, jsonText)
		VALUES (0, NULL, 75, 'io', 1, NULL, NULL, NULL, NULL), (0, NULL, 33, 'disk', 1, 2, NULL, NULL, NULL),
			(0, NULL, 39, 'main', 0, NULL, NULL, NULL, NULL), (1, 5, 60, 'request', 1, 2, -1, NULL, NULL),
			(2, NULL, 59, 'epoch', 3, 4, NULL, 0.5, NULL), (3, NULL, 34, 'a' || char(9), 0, 0, NULL, NULL, '{\"n\":1}'),
			(4, 5, 59, 'ncclAllReduce', 3, 0, NULL, NULL, NULL), (4, 5, 1000, 'new', 0, 0, NULL, NULL, NULL);
		UPDATE NVTX_EVENTS SET globalTid = $THREAD"
	convert 0
	assert_has_events 'T|-|-|100|100|main' \
		'X|1|4|100|100|request|@cat=user_annotation|@lane=1|domain=io|category=disk|value=18446744073709551615' \
		'B|2|-|100|100|epoch|@cat=user_annotation|domain=3|category=4|value=0.5' \
		'I|3|-|100|100|a\t|@cat=user_annotation|payload={"n":1}' \
		'X|4|1|100|100|ncclAllReduce|@cat=cuda_library|domain=3'
	assert_trailer status=ok nsys.unknown_nvtx=1
}

@test "only what PyTorch appends is taken off a name" {
	change "DELETE FROM NVTX_EVENTS; INSERT INTO NVTX_EVENTS (text) VALUES
			('aten::add, seq = 3, op_id = 4, sizes = [[2, 3], []], input_op_ids = [(1,0), (0,-1)]'),
			('FSDP::pre_forward (layer.1), op_id = 5'), ('batch, size = 5'), ('a, op_id = '), ('x[0]'), ('=]'), ('7');
		UPDATE NVTX_EVENTS SET start = 0, end = 1, eventType = 59, globalTid = $THREAD"
	assert_equal "$(nsys2ev in | grep -P '^X\t0\t' | cut -f 6- | events)" "$(printf '%s\n' \
		'aten::add|@cat=cpu_op|op_id=4|seq=3|sizes=[[2, 3], []]|input_op_ids=[(1,0), (0,-1)]' \
		'FSDP::pre_forward (layer.1)|@cat=user_annotation|op_id=5' \
		{'batch, size = 5','a, op_id = ','x[0]','=]',7}'|@cat=user_annotation')"
}

@test "calls of libraries are read, and a row that only repeats a call for its stack is counted" {
	change "INSERT INTO StringIds VALUES (97, 'cuMemAlloc_v2'), (98, 'cublasSgemm_v2'), (99, 'MPI_Send');
		CREATE TABLE CUBLAS_EVENTS AS SELECT 1064000 AS start, 1076000 AS end, $THREAD AS globalTid, 98 AS nameId;
		CREATE TABLE MPI_P2P_EVENTS AS SELECT 5 AS start, 9 AS end, $THREAD AS globalTid, 99 AS textId, 64 AS size;
		INSERT INTO CUPTI_ACTIVITY_KIND_RUNTIME VALUES (1, 2, 1, $THREAD, 50, 97, 2, NULL), (1, 2, 67, $THREAD, 50, 97, 2, 1);
		CREATE TABLE CUDA_CALLCHAINS AS SELECT 1 AS id, 0 AS stackDepth"
	convert 0
	assert_has_events 'X|1064000|12000|100|100|cublasSgemm_v2|@cat=cuda_library' 'X|5|4|100|100|MPI_Send|@cat=mpi|bytes=64'
	assert_equal "$(grep cuMemAlloc <<<"$output" | events)" 'X|1|1|100|100|cuMemAlloc_v2|@cat=cuda_driver|correlation=50|result=2'
	assert_trailer nsys.call_stacks=2
	assert_equal "$(evtag -l in | grep -c 'gemm(.*op=aten::mm')" 4
}

@test "frames and strings may lie in any order, and a stack from a switch is no sample" {
	change 'CREATE TABLE a AS SELECT * FROM SAMPLING_CALLCHAINS ORDER BY stackDepth DESC;
		DROP TABLE SAMPLING_CALLCHAINS; ALTER TABLE a RENAME TO SAMPLING_CALLCHAINS;
		CREATE TABLE a AS SELECT * FROM StringIds ORDER BY value; DROP TABLE StringIds; ALTER TABLE a RENAME TO StringIds'
	cmp <(nsys2ev in) <(nsys2ev "$REPORT")
	change 'UPDATE COMPOSITE_EVENTS SET cpuCycles = 0 WHERE id = 1; DELETE FROM SAMPLING_CALLCHAINS WHERE id = 2'
	convert 0
	assert_trailer nsys.switch_stacks=1
	assert_equal "$(ev2fold -q -e samples in | sed 's/.*;main/main/' | sort | xargs)" '[unknown] 1 main;step;[libcuda.so.1] 2'
}

@test "columns may be missing, and the rows of other tables of events are counted" {
	change 'CREATE TABLE a AS SELECT end, shortName, start FROM CUPTI_ACTIVITY_KIND_KERNEL;
		DROP TABLE CUPTI_ACTIVITY_KIND_KERNEL; ALTER TABLE a RENAME TO CUPTI_ACTIVITY_KIND_KERNEL;
		CREATE TABLE SCHED_EVENTS (start); INSERT INTO SCHED_EVENTS VALUES (1), (2);
		CREATE TABLE "GPU ""METRICS" (timestamp); INSERT INTO "GPU ""METRICS" VALUES (1);
		CREATE TABLE ENUM_COLOURS (id); INSERT INTO ENUM_COLOURS VALUES (1)'
	convert 0
	assert_has_events 'X|1100000|200000|GPU 0|0|gemm|@cat=kernel|device=0|context=0|stream=0'
	assert_trailer status=ok nsys.unread_rows=3
	assert_said 'not read: SCHED_EVENTS, GPU "METRICS'
}

@test "times that were shifted in the export have no epoch" {
	change "CREATE TABLE META_DATA_EXPORT AS SELECT 'EXPORT_PARAM_TIME_NORMALIZE' AS name, 'true' AS value;
		CREATE TABLE DIAGNOSTIC_EVENT AS SELECT 0 AS timestamp, 2 AS severity, 'Lost some.' AS text"
	assert_equal "$(nsys2ev in | grep ^M | events)" 'M|-|-|-|-|diagnostic|severity=warning|text=Lost some.'
}

@test "a bad row or a missing name is damage, and costs nothing else" {
	change "UPDATE OSRT_API SET end = 0 WHERE rowid = 1; UPDATE OSRT_API SET start = 'soon' WHERE rowid = 2;
		UPDATE OSRT_API SET nameId = 500 WHERE rowid = 3;
		UPDATE NVTX_EVENTS SET text = zeroblob(5000000) WHERE rowid = 2"
	convert 3
	assert_trailer nsys.bad_rows=2 nsys.missing_names=1 nsys.bad_pages=1
	assert_said 'row 1 of OSRT_API ends before it starts'
	assert_said 'NVTX_EVENTS has a value of over 4 MiB after row 1;'
	assert_has_events 'X|2010000|30000|100|100|string 500|@cat=os_runtime'
	assert_equal "$(grep -c ^X <<<"$output")" $(($(nsys2ev "$REPORT" | grep -c ^X) - 3))
}

@test "the rows around a damaged page are kept, and so are those before a cut" {
	change "WITH RECURSIVE n(i) AS (VALUES (5) UNION ALL SELECT i + 1 FROM n WHERE i < 400)
		INSERT INTO OSRT_API SELECT i, i + 1, 27, globalTid, nameId, 0, 0, 0 FROM n, OSRT_API WHERE OSRT_API.rowid = 1"
	head -c -700 in >short
	lost=$(damage wipe OSRT_API)
	convert 3
	assert_said 'the table OSRT_API is damaged after row [0-9]+'
	assert_equal "$(grep -c os_runtime <<<"$output")" $((400 - lost))

	run -3 --separate-stderr nsys2ev short
	assert_said "byte $(wc -c <short): the database is cut short: it should have $(wc -c <in) bytes"
	assert [ "$(grep -c os_runtime <<<"$output")" -ge $((400 - 2 * lost)) ]
	assert_equal "$(grep -c @cat=kernel <<<"$output")" 12
}

@test "pages that lead to each other without end are given up, and the other tables are read" {
	for how in cycle fan; do
		rm -f in
		damage "$how" NVTX_EVENTS
		convert 3
		assert_said 'the table NVTX_EVENTS is damaged'
		assert_equal "$(grep -c @cat=kernel <<<"$output")" 12
		assert_equal "$(grep ^X <<<"$output" | sort | uniq -d)" ''

		rm in
		damage "$how" sqlite_master
		convert 1
		assert_said "list of tables is (damaged|over the limit of 4 MiB)"
	done
}

@test "tables that share their pages cost no more than a few readings of the file" {
	change "WITH RECURSIVE n(i) AS (VALUES (1) UNION ALL SELECT i + 1 FROM n WHERE i < 2000)
		INSERT INTO OSRT_API SELECT i, i, 27, $THREAD, 0, 0, 0, printf('%.200c', 'x') FROM n;
		PRAGMA writable_schema = ON;
		INSERT INTO sqlite_master SELECT 'table', 't' || start, 't' || start, rootpage, 'CREATE TABLE t' || start || '(start)'
		FROM OSRT_API, sqlite_master WHERE name = 'OSRT_API'"
	run -3 --separate-stderr evstat in
	assert_said 'its pages are used over and over; stopped reading it'
}

@test "no view, virtual table or generated column runs" {
	endless='WITH RECURSIVE n(i) AS (VALUES (1) UNION ALL SELECT i + 1 FROM n) SELECT i AS start, i AS end FROM n'
	change "CREATE VIEW mine AS $endless; CREATE INDEX by_length ON OSRT_API (end - start);
		ALTER TABLE CUPTI_ACTIVITY_KIND_RUNTIME DROP COLUMN returnValue;
		ALTER TABLE CUPTI_ACTIVITY_KIND_RUNTIME ADD COLUMN returnValue AS (length(hex(start)))"
	cmp <(nsys2ev in) <(nsys2ev "$REPORT")

	change "DROP TABLE OSRT_API; CREATE VIEW OSRT_API AS $endless;
		CREATE VIRTUAL TABLE CUBLAS_EVENTS USING fts4(start, end); INSERT INTO CUBLAS_EVENTS VALUES (1, 2)"
	convert 3
	assert_said 'OSRT_API is not a plain table; skipped it'
	assert_trailer nsys.unread_tables=2
	refute_output --regexp 'os_runtime|cuda_library'
}

@test "a long chain of views, or SQL that nests deeply, needs little stack" {
	needs_plain_build
	change "DROP TABLE OSRT_API; BEGIN; PRAGMA writable_schema = ON;
		WITH RECURSIVE n(i) AS (VALUES (1) UNION ALL SELECT i + 1 FROM n WHERE i < 5000)
		INSERT INTO sqlite_master SELECT 'view', 'v' || i, 'v' || i, 0, 'CREATE VIEW v' || i || ' AS SELECT * FROM v' || (i + 1) FROM n;
		INSERT INTO sqlite_master VALUES ('view', 'OSRT_API', 'OSRT_API', 0, 'CREATE VIEW OSRT_API AS SELECT * FROM v1'),
			('view', 'deep', 'deep', 0, 'CREATE VIEW deep AS SELECT 1$(printf '+1%.0s' {1..20000})'); COMMIT"
	run -3 sh -c 'ulimit -s 128 && exec nsys2ev in'
	assert_output --partial '@cat=kernel'
}

@test "any other database is refused, and rocprofv3's with the command that converts it" {
	: >in
	change 'CREATE TABLE notes (text)'
	run -1 --separate-stderr evstat in
	assert_said '^evstat: in: this is an SQLite database, but not an export of Nsight Systems'
	change 'CREATE TABLE rocpd_string_0000 (id, string)'
	convert 1
	assert_said "this is rocprofv3's database; .* rocpd convert -i FILE --output-format pftrace"
}

@test "memory does not grow with the events, though each has a string of its own" {
	needs_plain_build
	change "WITH RECURSIVE n(i) AS (VALUES (100) UNION ALL SELECT i + 1 FROM n WHERE i < 400099)
		INSERT INTO StringIds SELECT i, printf('aten::%.100c, op_id = %d', 'x', i) FROM n;
		INSERT INTO NVTX_EVENTS (start, end, eventType, globalTid, textId)
		SELECT id, id + 1, 59, $THREAD, id FROM StringIds WHERE id >= 100"
	assert_equal "$(within_memory 48 nsys2ev in | grep -c 'aten::xx')" 400000
}

@test "real exports have the counts, times and launches that SQL finds" {
	needs_corpus
	for file in "$EVTOOLS_CORPUS"/nsys/*.sqlite.gz; do
		gzip -dc "$file" >in
		sums='count(*), sum(end - start)'
		assert_equal "$(totals_of kernel)" "$(ask in "SELECT $sums, value FROM CUPTI_ACTIVITY_KIND_KERNEL
			JOIN StringIds ON id = demangledName GROUP BY 3")"
		assert_equal "$(totals_of cuda_runtime cuda_driver)" "$(ask in "SELECT $sums,
			iif(eventClass, value, substr(rtrim(value, '0123456789'), 1, length(rtrim(value, '0123456789')) - 2))
			FROM CUPTI_ACTIVITY_KIND_RUNTIME JOIN StringIds ON id = nameId GROUP BY 3")"
		assert_equal "$(totals_of cpu_op user_annotation cuda_library)" "$(ask in "SELECT $sums,
			coalesce(value, substr(text, 1, min(instr(text || ', seq =', ', seq ='), instr(text, ', op_id =')) - 1))
			FROM NVTX_EVENTS LEFT JOIN StringIds ON id = textId GROUP BY 3")"
		for pair in gpu_memcpy,MEMCPY,copyKind,srcKind,dstKind gpu_memset,MEMSET,memKind cuda_sync,SYNCHRONIZATION,syncType; do
			IFS=, read -r category table kinds <<<"$pair"
			assert_equal "$(totals_of "$category" | cut -f 1,2)" \
				"$(ask in "SELECT $sums FROM CUPTI_ACTIVITY_KIND_$table GROUP BY $kinds")"
		done

		# The start of each kernel whose launch is inside one of PyTorch's ranges, and the innermost of those.
		change 'CREATE INDEX by_start ON NVTX_EVENTS (globalTid, start)'
		assert_equal "$(evtag -q -l in | grep @cat=kernel | sed -n 's/^X\t\([0-9]*\)\t.*\top=\([^\t]*\).*/\1\t\2/p' | sort)" \
			"$(ask in "SELECT start, substr(text, 1, instr(text, ', ') - 1) FROM (SELECT k.start, (
				SELECT text FROM NVTX_EVENTS n WHERE n.globalTid = c.globalTid AND n.start <= c.start AND n.end >= c.end
				AND text NOT NULL ORDER BY n.start DESC LIMIT 1) AS text
			FROM CUPTI_ACTIVITY_KIND_KERNEL k JOIN CUPTI_ACTIVITY_KIND_RUNTIME c USING (correlationId)
			WHERE k.globalPid >> 24 = c.globalTid >> 24) WHERE text NOT NULL")"
	done
}
