#!/usr/bin/env bats

load support/common

# Prints the fixture as the Python expression $1 spells it, given it as `profile`.
respelled() {
	python3 -c "
import json, sys
def backward(v):
    return {k: backward(v[k]) for k in reversed(v)} if isinstance(v, dict) else list(map(backward, v)) if isinstance(v, list) else v
profile = json.load(open(sys.argv[1]))
print($1)" "$FIXTURES/server.heapprofile"
}

@test "each node that allocated is a sample in bytes, with its lines counted from 1" {
	run -0 --separate-stderr heapprof2ev "$FIXTURES/server.heapprofile"
	assert_silent
	local app=file:///app/server.js
	assert_events \
		"I|0|-|-|-|loadCart|@stack=(anonymous) server.js:1;loadCart|@weight=524288|@unit=bytes|@source=$app:1;$app:12" \
		"I|0|-|-|-|parse|@stack=(anonymous) server.js:1;loadCart;parse|@weight=2097152|@unit=bytes|@source=$app:1;$app:12;" \
		"I|0|-|-|-|render|@stack=(anonymous) server.js:1;render|@weight=1048576|@unit=bytes|@source=$app:1;file:///app/page.js:41"
}

@test "a profile reads the same when it is pretty, has its keys backward, or is in the inspector's reply" {
	any2ev "$FIXTURES/server.heapprofile" >expected
	for spelling in 'json.dumps(profile, indent=1)' 'json.dumps(backward(profile))' \
		'json.dumps({"id": 1, "result": {"profile": profile}})'; do
		respelled "$spelling" | any2ev | cmp - expected
	done
}

@test "a fresh profile has the stacks and the bytes that its tree holds" {
	needs node
	node --heap-prof --heap-prof-interval=256 --heap-prof-name=fresh.heapprofile -e '
		const gr\u00f6\u00dfe = (n) => (n ? [gr\u00f6\u00dfe(n - 1), "x".repeat(n).split("")] : []);
		globalThis.kept = Array.from({ length: 300 }, () => gr\u00f6\u00dfe(30));'
	python3 -c '
import collections, json
def name(functionName, url, lineNumber, **_):
    place = " %s:%d" % (url.split("/")[-1], lineNumber + 1) if url and lineNumber >= 0 else ""
    return functionName or "(anonymous)" + place
sums = collections.Counter()
head = json.load(open("fresh.heapprofile", encoding="utf-8"))["head"]
nodes = [(head, [])]
for node, stack in nodes:
    sums[";".join(stack) or "(root)"] += node["selfSize"]
    nodes += [(child, [*stack, name(**child["callFrame"])]) for child in node["children"]]
open("expected", "w", encoding="utf-8").writelines(f"{stack} {size}\n" for stack, size in sums.items() if size)'
	grep -q 'größe;größe' expected
	heapprof2ev fresh.heapprofile |
		awk -F '\t' '/^I/ { sums[substr($7, 8)] += substr($8, 9) } END { for (stack in sums) print stack, sums[stack] }' |
		sort | diff - <(sort expected)
	assert_same_as_through_text fresh.heapprofile evstat
}

@test "a tree of any depth needs no stack" {
	python3 -c '
n = 100000
print("{\"head\":" + "{\"selfSize\":0,\"callFrame\":{\"functionName\":\"f\"},\"children\":[" * n + "{\"selfSize\":8}" + "]}" * n + "}")' >deep
	assert_equal "$(heapprof2ev deep | grep '^I' | tr ';' '\n' | wc -l)" 100000
}

@test "an old CPU profile, which has a head too, is not taken for one of the heap" {
	echo '{"head":{"functionName":"(root)","id":1,"hitCount":0,"children":[]},"samples":[1]}' >old
	run -1 --separate-stderr heapprof2ev old
	assert_said 'this is a V8 CPU profile; use cpuprof2ev'
	run -1 --separate-stderr cpuprof2ev "$FIXTURES/server.heapprofile"
	assert_said 'this is a V8 heap profile; use heapprof2ev'
}

@test "a cut profile gives the nodes before the cut" {
	run -3 --separate-stderr heapprof2ev < <(sed 's/"render".*//' "$FIXTURES/server.heapprofile")
	assert_said 'byte [0-9]+: the input is cut'
	assert_equal "$(awk -F '\t' '/^I/ { print $6 }' <<<"$output" | xargs)" 'loadCart parse'
}

@test "a size that is no number is damage, and a profile with no sizes says so" {
	run -3 --separate-stderr heapprof2ev < <(sed 's/"selfSize":524288/"selfSize":-1/' "$FIXTURES/server.heapprofile")
	assert_trailer heapprofile.bad_nodes=1
	run -0 --separate-stderr heapprof2ev <<<'{"head":{"callFrame":{},"selfSize":0,"children":[]},"samples":[]}'
	assert_said 'the profile has no allocations'
}
