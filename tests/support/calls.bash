# Writes a seeded random call tree to "calls.ev", shuffled, with some calls as B and E; and to
# "calls.self" a line for each call, with its stack and its self time.
make_calls() {
	awk -v OFS='\t' '
		function random(bound) { seed = seed * 16807 % 2147483647; return seed % bound }
		function call(track, above, depth,    name, stack, start, self, pause) {
			name = "f" random(6)
			stack = above name
			start = now
			do {
				now += pause = 1 + random(1000)
				self += pause
			} while (depth < 7 && random(5) < 3 && call(track, stack ";", depth + 1))
			if (random(2)) {
				print random(1e6), "X", start, now - start, 1, track, name
			} else {
				print random(1e6), "B", start, "-", 1, track, name
				print random(1e6), "E", now, "-", 1, track, ""
			}
			print stack, self >"calls.self"
			return 1
		}
		BEGIN {
			seed = 1
			for (track = 1; track <= 3; track++)
				for (now = 0; now < 1e6; now++) call(track, "", 0)
		}' | sort -n | cut -f 2- >calls.ev
}
