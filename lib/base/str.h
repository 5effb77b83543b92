/* A borrowed run of any bytes, with no terminator. The zero value is empty. */
#ifndef BASE_STR_H
#define BASE_STR_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include "base/compiler.h"

struct str {
	const char *ptr;
	size_t len;
};

#define STR(literal) ((struct str){"" literal, sizeof(literal) - 1})
#define STR_OF(object) ((struct str){(const char *)&(object), sizeof(object)})

/* The arguments for "%.*s", cut so that a message stays readable. */
#define STR_ARG(s) (int)MIN((s).len, (size_t)120), ((s).len ? (s).ptr : "")

static inline struct str
str_from(const char *c_string)
{
	return (struct str){c_string, c_string ? strlen(c_string) : 0};
}

static inline struct str
str_between(const char *start, const char *end)
{
	return (struct str){start, (size_t)(end - start)};
}

static inline struct str
str_after(struct str s, size_t skipped)
{
	return skipped ? (struct str){s.ptr + skipped, s.len - skipped} : s;
}

static inline bool
str_starts(struct str s, struct str prefix)
{
	return s.len >= prefix.len && (!prefix.len || memcmp(s.ptr, prefix.ptr, prefix.len) == 0);
}

static inline bool
str_ends(struct str s, struct str suffix)
{
	return s.len >= suffix.len && str_starts(str_after(s, s.len - suffix.len), suffix);
}

/* From the first place that has `part`, which is not empty, to the end. Empty if there is none. */
static inline struct str
str_find(struct str s, struct str part)
{
	for (const char *at; s.len && (at = memchr(s.ptr, *part.ptr, s.len)); s = str_after(s, 1)) {
		s = str_between(at, s.ptr + s.len);
		if (str_starts(s, part))
			return s;
	}
	return (struct str){s.ptr, 0};
}

/* Less a suffix, if it has that. */
static inline struct str
str_without(struct str s, struct str suffix)
{
	return (struct str){s.ptr, s.len - (str_ends(s, suffix) ? suffix.len : 0)};
}

/* What comes after a path's last slash; all of it if it has none. */
static inline struct str
str_file_name(struct str path)
{
	size_t start = path.len;

	while (start && path.ptr[start - 1] != '/')
		start--;
	return str_after(path, start);
}

static inline bool
str_equal(struct str a, struct str b)
{
	return a.len == b.len && str_starts(a, b);
}

static inline int
str_compare(struct str a, struct str b)
{
	int order = a.len && b.len ? memcmp(a.ptr, b.ptr, MIN(a.len, b.len)) : 0;

	return order ? order : (a.len > b.len) - (a.len < b.len);
}

static inline bool
is_digit(int c)
{
	return c >= '0' && c <= '9';
}

static inline bool
is_letter(int c)
{
	return (c | 0x20) >= 'a' && (c | 0x20) <= 'z';
}

/* The digits that a string starts with. */
static inline struct str
str_digits(struct str s)
{
	size_t len = 0;

	while (len < s.len && is_digit(s.ptr[len]))
		len++;
	return (struct str){s.ptr, len};
}

/* -1 for anything but a hex digit. */
static inline int
hex_value(int c)
{
	if (is_digit(c))
		return c - '0';
	c |= 0x20;
	return c >= 'a' && c <= 'f' ? c - 'a' + 10 : -1;
}

/* Less the digits that it ends in. */
static inline struct str
str_without_digits(struct str s)
{
	while (s.len && is_digit(s.ptr[s.len - 1]))
		s.len--;
	return s;
}

static inline bool
is_blank(int c)
{
	return c == ' ' || c == '\t';
}

static inline struct str
str_trim_start(struct str s)
{
	while (s.len && is_blank(*s.ptr))
		s = str_after(s, 1);
	return s;
}

static inline struct str
str_trim_end(struct str s)
{
	while (s.len && is_blank(s.ptr[s.len - 1]))
		s.len--;
	return s;
}

static inline struct str
str_trim(struct str s)
{
	return str_trim_start(str_trim_end(s));
}

/* Consumes the digits of a base that a string starts with. Returns how many; *value may wrap. */
static inline size_t
str_take_number(struct str *s, unsigned base, uint64_t *value)
{
	uint64_t sum = 0;
	size_t len = 0;

	for (unsigned digit; len < s->len && (digit = (unsigned)hex_value(s->ptr[len])) < base;
	     len++)
		sum = sum * base + digit;
	*value = sum;
	*s = str_after(*s, len);
	return len;
}

#endif
