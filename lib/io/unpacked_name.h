/* The suffixes of files. */
#ifndef IO_UNPACKED_NAME_H
#define IO_UNPACKED_NAME_H

#include "base/str.h"

/* A file's name without the suffix of its compression. */
static inline struct str
unpacked_name(struct str name)
{
	static const char *const suffixes[] = {".gz", ".zst", ".xz", ".bz2", ".lz4"};

	for (size_t i = 0; i < sizeof suffixes / sizeof *suffixes; i++)
		name = str_without(name, str_from(suffixes[i]));
	return name;
}

/* All before a name's last dot, unless it starts with that. */
static inline struct str
name_before_dot(struct str name)
{
	for (size_t len = name.len; len > 1; len--) {
		if (name.ptr[len - 1] == '.')
			return (struct str){name.ptr, len - 1};
	}
	return name;
}

#endif
