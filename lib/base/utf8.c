#include "base/utf8.h"

static bool
is_continuation(char byte)
{
	return (byte & 0xc0) == 0x80;
}

size_t
utf8_length(struct str s)
{
	static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
	uint32_t code = (unsigned char)s.ptr[0];

	if (code < 0x80)
		return 1;
	size_t len = code >= 0xf0 ? 4 : code >= 0xe0 ? 3 : 2;
	if (code < 0xc0 || code > 0xf4 || len > s.len)
		return 0;
	code &= 0x7fU >> len;
	for (size_t i = 1; i < len; i++) {
		if (!is_continuation(s.ptr[i]))
			return 0;
		code = code << 6 | (s.ptr[i] & 0x3f);
	}
	bool surrogate = code >= 0xd800 && code <= 0xdfff;
	return code >= least[len] && code <= 0x10ffff && !surrogate ? len : 0;
}

size_t
utf8_printable_length(struct str s)
{
	unsigned char first = (unsigned char)s.ptr[0];
	size_t len = utf8_length(s);
	bool c1_control = len == 2 && first == 0xc2 && (unsigned char)s.ptr[1] < 0xa0;

	return first < ' ' || first == 0x7f || c1_control ? 0 : len;
}

struct str
utf8_prefix(struct str s, size_t most)
{
	if (s.len <= most)
		return s;
	size_t len = most;
	while (len > 0 && most - len < 3 && is_continuation(s.ptr[len]))
		len--;
	return (struct str){s.ptr, is_continuation(s.ptr[len]) ? most : len};
}

char *
put_utf8(char *to, uint32_t code_point)
{
	static const unsigned char lead[] = {0, 0xc0, 0xe0, 0xf0};
	int more = (code_point >= 0x80) + (code_point >= 0x800) + (code_point >= 0x10000);

	*to++ = (char)(lead[more] | code_point >> 6 * more);
	while (more-- > 0)
		*to++ = (char)(0x80 | (code_point >> 6 * more & 0x3f));
	return to;
}
