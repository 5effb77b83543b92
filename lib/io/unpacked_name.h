/* The names of compressed files. */
#ifndef IO_UNPACKED_NAME_H
#define IO_UNPACKED_NAME_H

#include "base/str.h"

/* A file's name without the suffix of its compression. */
static inline struct str
unpacked_name(struct str name)
{
	return str_without(str_without(name, STR(".gz")), STR(".zst"));
}

#endif
