#include "format/firefox/skim.h"

#include "base/limits.h"

#define BLOCK ((size_t)2 * VECTOR_WIDTH)

/* A search that can go on when more bytes arrive. */
struct skim {
	struct str text;
	size_t len; /* looked at so far */
	uint64_t depth;
	uint64_t in_string; /* all ones, or 0 */
	bool is_escaped; /* the next byte */
	bool is_done;
};

/* The bytes of a block that a backslash escapes. */
ALWAYS_INLINE uint64_t
find_escaped(struct skim *skim, uint64_t backslashes, size_t len)
{
	uint64_t escaped = skim->is_escaped;

	skim->is_escaped = false;
	while ((backslashes &= ~escaped)) {
		uint64_t first = backslashes & -backslashes;

		escaped |= first << 1;
		backslashes ^= first;
		skim->is_escaped = first >> (len - 1) == 1;
	}
	return escaped;
}

/* A byte is in a string if an odd number of quotes come before it. */
ALWAYS_INLINE uint64_t
find_strings(struct skim *skim, uint64_t quotes)
{
#pragma GCC unroll 6
	for (unsigned shift = 1; shift < BLOCK; shift *= 2)
		quotes ^= quotes << shift;
	quotes ^= skim->in_string;
	skim->in_string = 0 - (quotes >> (BLOCK - 1));
	return quotes;
}

ALWAYS_INLINE void
skim_blocks(enum vector_path path, struct skim *kept)
{
	struct skim skim = *kept;

	while (skim.len < skim.text.len && !skim.is_done) {
		const char *at = skim.text.ptr + skim.len;
		size_t len = MIN(skim.text.len - skim.len, BLOCK);
		uint64_t escaped =
		    find_escaped(&skim, vector_find_wide(path, at, BYTES_AMONG('\\')), len);
		uint64_t outside =
		    ~find_strings(&skim, vector_find_wide(path, at, BYTES_AMONG('"')) & ~escaped);
		uint64_t opens = vector_find_wide(path, at, BYTES_AMONG('[', '{')) & outside;
		uint64_t closes = vector_find_wide(path, at, BYTES_AMONG(']', '}')) & outside;

		if ((uint64_t)__builtin_popcountll(closes) < skim.depth) {
			skim.depth -= (uint64_t)__builtin_popcountll(closes);
			closes = 0;
		}
		for (; closes && !skim.is_done; closes &= closes - 1) {
			uint64_t before = (closes & -closes) - 1;

			skim.depth += (uint64_t)__builtin_popcountll(opens & before) - 1;
			opens &= ~before;
			if ((skim.is_done = !skim.depth))
				len = (size_t)__builtin_ctzll(closes) + 1;
		}
		skim.depth += (uint64_t)__builtin_popcountll(opens);
		skim.len += len;
	}
	*kept = skim;
}

VECTOR_VERSIONS(versions, skim_blocks, struct skim *);

static bool
finds_end(struct skim *skim, struct str text, enum vector_path path)
{
	skim->text = text;
	versions[path](skim);
	return skim->is_done;
}

void
skim_past(struct json_walk *walk)
{
	struct input *in = walk->in;
	enum vector_path path = vector_path(in->diag);
	struct skim skim = {0};

	if (!json_opens(json_peek(in))) {
		json_walk_skip(walk);
		return;
	}
	for (; !walk->lost && !finds_end(&skim, input_window(in), path); skim.len = 0) {
		in->at = in->end;
		if (!input_more(in))
			json_walk_lose(walk, "a closing bracket");
	}
	in->at += skim.len;
}

bool
skim_frame(struct input *in, enum vector_path path, struct str *value)
{
	struct skim skim = {0};

	if (!json_opens(json_peek(in)))
		return json_frame(in, value);
	while (!finds_end(&skim, input_window(in), path)) {
		if (skim.len > LIMIT_RECORD)
			diag_fail_limit(in->diag, "a JSON value", LIMIT_RECORD);
		if (!input_more(in))
			return false;
	}
	*value = (struct str){in->at, skim.len};
	in->at += skim.len;
	return true;
}

size_t
skim_length(struct str text, enum vector_path path)
{
	struct skim skim = {0};

	return finds_end(&skim, text, path) ? MIN(skim.len, text.len) : text.len;
}
