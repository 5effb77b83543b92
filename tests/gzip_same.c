/* Any packer gives the same deflate blocks for the same bytes, and zlib unpacks them. */
#include "io/gzip.h"
#include "support/check.h"

/* All are open at once, so each lies at another address. */
#define PACKERS 400

static struct diag diag = {.program = "gzip_same", .host = &process_host};

static void
check_unpacks(struct str packed, struct str plain)
{
	struct buf stream = buf_new(&diag), back = buf_new(&diag);
	uint32_t trailer[] = {gzip_checksum(0, plain), (uint32_t)plain.len};

	buf_add(&stream, STR(GZIP_HEADER));
	buf_add(&stream, packed);
	buf_add(&stream, STR_OF(trailer));
	CHECK(unpack_all(CODEC_GZIP, buf_str(&stream), &back, SIZE_MAX) == UNPACKED_WHOLE);
	CHECK(str_equal(buf_str(&back), plain));
	BUFS_FREE(&stream, &back);
}

/* In two calls, as two chunks of an output. */
static void
pack(struct codec *packer, struct str plain, size_t cut, struct buf *to)
{
	to->len = 0;
	codec_pack(packer, (struct str){plain.ptr, cut}, false, to);
	codec_pack(packer, str_after(plain, cut), true, to);
}

int
main(void)
{
	static struct codec *packers[PACKERS];
	struct buf plain = buf_new(&diag), first = buf_new(&diag), other = buf_new(&diag);
	uint64_t seed = 1;

	for (size_t i = 0; i < PACKERS; i++)
		CHECK(packers[i] = gzip_packer_open(&diag));
	for (size_t round = 0; round < 130; round++) {
		bool is_short = round < 100;
		size_t len = is_short ? round : (size_t)random_below(&seed, 3 * OUTPUT_CHUNK);
		size_t cut = (size_t)random_below(&seed, len + 1);

		/* Of 256 letters, nothing can be saved. */
		for (plain.len = 0; plain.len < len;)
			buf_add_byte(&plain, (char)random_below(&seed, round % 3 ? 2 : 256));
		pack(packers[0], buf_str(&plain), cut, &first);
		check_unpacks(buf_str(&first), buf_str(&plain));
		for (size_t i = 1; i < (is_short ? PACKERS : 2); i++) {
			pack(packers[i], buf_str(&plain), cut, &other);
			CHECK(str_equal(buf_str(&first), buf_str(&other)));
		}
	}
	for (size_t i = 0; i < PACKERS; i++)
		codec_close(packers[i]);
	BUFS_FREE(&plain, &first, &other);
	return diag.stopped;
}
