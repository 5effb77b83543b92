/* UTF-8, one character at a time. */
#ifndef BASE_UTF8_H
#define BASE_UTF8_H

#include <stdint.h>

#include "base/str.h"

#define UTF8_BOM "\xef\xbb\xbf"
#define UTF8_REPLACEMENT "\xef\xbf\xbd"

/* The length of the character that starts a non-empty string, or 0 if it is not valid. */
size_t utf8_length(struct str s);

/* The same, but also 0 for a control character: a terminal would obey it. */
size_t utf8_printable_length(struct str s);

/* The longest prefix of at most `most` bytes that does not end inside a character. */
struct str utf8_prefix(struct str s, size_t most);

/* Writes up to 4 bytes. */
char *put_utf8(char *to, uint32_t code_point);

#endif
