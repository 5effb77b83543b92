/* An input as the only file that SQLite can open. Nothing is ever written, locked or created. */
#ifndef FORMAT_NSYS_FILE_H
#define FORMAT_NSYS_FILE_H

#include <sqlite3.h>

#include "io/input.h"

#define SQL_MAGIC STR("SQLite format 3\0")

struct sql_file {
	sqlite3_vfs vfs; /* open the database with its zName */
	char name[32];
	struct input *in;
	uint32_t page_size;
	uint64_t whole_size; /* more than the input has, if that was cut */
};

/* The input must be seekable. False with the run failed. The struct must not move until closed. */
MUST_USE bool sql_file_open(struct sql_file *file, struct input *in);
void sql_file_close(struct sql_file *file);

static inline bool
sql_file_is_cut(const struct sql_file *file)
{
	return file->whole_size > input_size(file->in);
}

#endif
