#include "report/table/display.h"

#include "base/number.h"
#include "base/utf8.h"

#define ESCAPE_WIDTH (sizeof "\\xNN" - 1)

struct range {
	uint32_t first, last;
};

/* Unicode's format characters, fillers, and separators of lines and paragraphs. */
static const struct range invisible[] = {{0xad, 0xad}, {0x34f, 0x34f}, {0x61c, 0x61c},
    {0x115f, 0x1160}, {0x180e, 0x180e}, {0x200b, 0x200f}, {0x2028, 0x202e}, {0x2060, 0x206f},
    {0x3164, 0x3164}, {0xfeff, 0xfeff}, {0xffa0, 0xffa0}, {0xfff9, 0xfffb}, {0x1d173, 0x1d17a},
    {0xe0000, 0xe0fff}};

/* The main blocks only: wcwidth() knows them all, but needs a locale. */
static const struct range combining[] = {
    {0x300, 0x36f}, {0x1ab0, 0x1aff}, {0x1dc0, 0x1dff}, {0x20d0, 0x20ff}, {0xfe00, 0xfe0f}};
static const struct range wide[] = {{0x1100, 0x115e}, {0x2e80, 0xa4cf}, {0xac00, 0xd7a3},
    {0xf900, 0xfaff}, {0xfe30, 0xfe6f}, {0xff01, 0xff60}, {0xffe0, 0xffe6}, {0x1f300, 0x1faff},
    {0x20000, 0x3fffd}};

static bool
is_among(uint32_t code_point, const struct range *ranges, size_t count)
{
	for (size_t i = 0; i < count && code_point >= ranges[i].first; i++) {
		if (code_point <= ranges[i].last)
			return true;
	}
	return false;
}

static struct symbol
multibyte_symbol(struct str bytes)
{
	uint32_t code_point = (uint8_t)*bytes.ptr & 0x7fU >> bytes.len;

	for (size_t i = 1; i < bytes.len; i++)
		code_point = code_point << 6 | (bytes.ptr[i] & 0x3f);
	if (is_among(code_point, invisible, COUNT_OF(invisible)))
		return (struct symbol){bytes, ESCAPE_WIDTH * bytes.len, code_point, true};
	if (is_among(code_point, combining, COUNT_OF(combining)))
		return (struct symbol){bytes, 0, code_point};
	return (struct symbol){
	    bytes, is_among(code_point, wide, COUNT_OF(wide)) ? 2 : 1, code_point};
}

struct symbol
display_take(struct text *text)
{
	struct str bytes = {text->ptr, 1};

	if (*bytes.ptr == '\\')
		bytes.len = MIN(bytes.ptr[1] == 'x' ? ESCAPE_WIDTH : 2, text->len);
	else if (*bytes.ptr & 0x80)
		bytes.len = MAX(utf8_length(text_str(*text)), (size_t)1);
	*text = text_after(*text, bytes.len);
	return *bytes.ptr & 0x80 ? multibyte_symbol(bytes) : (struct symbol){bytes, bytes.len};
}

size_t
display_width(struct text text)
{
	size_t width = 0;

	while (text.len)
		width += display_take(&text).width;
	return width;
}

static void
add_symbol(struct buf *to, struct symbol symbol)
{
	if (!symbol.is_invisible) {
		buf_add(to, symbol.bytes);
		return;
	}
	for (size_t i = 0; i < symbol.bytes.len; i++) {
		char escape[ESCAPE_WIDTH];

		put_hex_byte(PUT(escape, "\\x"), symbol.bytes.ptr[i]);
		buf_add(to, STR_OF(escape));
	}
}

static size_t
add_shortened(struct buf *to, struct text text, size_t room, bool keeps_end)
{
	size_t whole = display_width(text);
	size_t kept = whole <= room ? whole : room - MIN(room, strlen(DISPLAY_DOTS));
	size_t tail =
	    whole <= room || !keeps_end ? 0 : kept / 3; /* names differ most at their two ends */
	size_t filled = 0;
	bool shortened = false;

	for (size_t at = 0; text.len;) {
		struct symbol symbol = display_take(&text);

		if (at + symbol.width <= kept - tail || at >= whole - tail) {
			add_symbol(to, symbol);
			filled += symbol.width;
		} else if (!shortened) {
			buf_add(to, STR(DISPLAY_DOTS));
			filled += strlen(DISPLAY_DOTS);
			shortened = true;
		}
		at += symbol.width;
	}
	return filled;
}

size_t
display_add(struct buf *to, struct text text, size_t room)
{
	return add_shortened(to, text, room, true);
}

size_t
display_add_start(struct buf *to, struct text text, size_t room)
{
	return add_shortened(to, text, room, false);
}
