/* The unpacker of gzip files agrees with zlib, on sound streams and damaged ones, in any pieces. */
#define ZLIB_CONST
#include <zlib.h>

#include "io/gzip.h"
#include "support/check.h"

#define ROUNDS 300

/* ISA-L decodes up to three symbols at once, and gives none of them if the last is cut. */
#define MOST_HELD_BACK 2

static struct diag diag = {.program = "gzip_damage", .host = &process_host};

/* With every optional part of the header. */
static void
add_stream(struct buf *to, struct str plain, int level)
{
	Bytef words[] = "some words";
	gz_header header = {
	    .extra = words, .extra_len = 4, .name = words, .comment = words, .hcrc = 1};
	z_stream stream = {.next_in = (const Bytef *)plain.ptr, .avail_in = (uInt)plain.len};

	CHECK(deflateInit2(&stream, level, Z_DEFLATED, MAX_WBITS + 16, 4, 0) == Z_OK);
	CHECK(deflateSetHeader(&stream, &header) == Z_OK);
	stream.avail_out = 2 * (uInt)plain.len + 100;
	CHECK(stream.next_out = (Bytef *)buf_room(to, stream.avail_out));
	CHECK(deflate(&stream, Z_FINISH) == Z_STREAM_END);
	buf_commit(to, (const char *)stream.next_out);
	deflateEnd(&stream);
}

/* Returns whether it was whole. */
static bool
unpack(struct codec *codec, struct str packed, struct buf *to, uint64_t *seed)
{
	const char *damage = NULL;

	CHECK(codec);
	buf_free(to);
	for (bool more = true; more && !damage; more = packed.len || to->len == to->capacity) {
		size_t most = 1 + (size_t)random_below(seed, 1U << random_below(seed, 16));
		struct str piece = {packed.ptr, MIN(most, packed.len)};

		if (to->len == to->capacity)
			CHECK(buf_resize(to, to->len + 256 * KIB));
		damage = codec_unpack(codec, &piece, to);
		packed = str_between(piece.ptr, packed.ptr + packed.len);
	}

	bool is_whole = !damage && unpacker_at_boundary(codec);
	codec_close(codec);
	return is_whole;
}

int
main(void)
{
	struct buf plain = buf_new(&diag), sound = plain, packed = plain, ours = plain,
		   zlibs = plain;
	uint64_t seed = 1;

	while (plain.len < 200 * KIB) {
		buf_add(&plain, STR("an event at "));
		text_add_uint(&plain, random_magnitude(&seed));
	}
	add_stream(&sound, (struct str){plain.data, 100}, 6);
	add_stream(&sound, buf_str(&plain), 6);
	buf_add(&sound, STR("\0\0\0"));
	add_stream(&sound, (struct str){plain.data, 5000}, 0);
	add_stream(&sound, buf_str(&plain), 1);
	for (int round = 0; round < ROUNDS; round++) {
		size_t at = (size_t)random_below(&seed, round % 3 ? sound.len : 300);

		packed.len = 0;
		buf_add(&packed, buf_str(&sound));
		if (round % 4 == 1)
			packed.len = at;
		else if (round % 4)
			packed.data[at] = (char)(packed.data[at] ^ 1 << random_below(&seed, 8));

		bool is_whole = unpack(zlib_unpacker_open(&diag), buf_str(&packed), &zlibs, &seed);
		bool ours_is_whole =
		    unpack(gzip_unpacker_open(&diag), buf_str(&packed), &ours, &seed);
		CHECK(is_whole == ours_is_whole && (is_whole || round % 4));

		/* Past damage the two may guess differently. Before it, all must be there. */
		if (!is_whole) {
			unpack(
			    zlib_unpacker_open(&diag), (struct str){sound.data, at}, &zlibs, &seed);
			zlibs.len -= MIN(zlibs.len, MOST_HELD_BACK);
		}
		CHECK(str_starts(buf_str(&ours), buf_str(&zlibs)));
		CHECK(!is_whole || ours.len == zlibs.len);
	}
	buf_free(&plain);
	buf_free(&sound);
	buf_free(&packed);
	buf_free(&ours);
	buf_free(&zlibs);
	return 0;
}
