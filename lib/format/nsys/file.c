#include "format/nsys/file.h"

#include <inttypes.h>
#include <stdio.h>

/* Offsets in the header. */
enum {
	PAGE_SIZE_AT = 16,
	CHANGES_AT = 24,
	PAGE_COUNT_AT = 28,
	COUNT_VALID_FOR_AT = 92,
	HEADER_SIZE = 100,
};

struct handle {
	sqlite3_file base;
	const struct sql_file *file;
};

/* Unlike an I/O error, a corrupt page fails only the statement that needs it. */
static int
read_bytes(sqlite3_file *handle, void *to, int len, sqlite3_int64 offset)
{
	struct input *in = ((struct handle *)handle)->file->in;

	if ((uint64_t)offset + (uint64_t)len > input_size(in))
		return SQLITE_CORRUPT;
	return source_fill(in->source, to, (size_t)len, (uint64_t)offset, in->diag) == (size_t)len
	    ? SQLITE_OK
	    : SQLITE_CORRUPT;
}

/* SQLite reads nothing of a file that is shorter than its header says. */
static int
give_size(sqlite3_file *handle, sqlite3_int64 *size)
{
	*size = (sqlite3_int64)((struct handle *)handle)->file->whole_size;
	return SQLITE_OK;
}

static int
close_handle(sqlite3_file *handle)
{
	(void)handle;
	return SQLITE_OK;
}

static int
ignore_lock(sqlite3_file *handle, int level)
{
	(void)handle, (void)level;
	return SQLITE_OK;
}

static int
ignore_control(sqlite3_file *handle, int request, void *argument)
{
	(void)handle, (void)request, (void)argument;
	return SQLITE_NOTFOUND;
}

/* So SQLite looks for no journal. */
static int
say_immutable(sqlite3_file *handle)
{
	(void)handle;
	return SQLITE_IOCAP_IMMUTABLE;
}

static int
open_handle(sqlite3_vfs *vfs, const char *name, sqlite3_file *handle, int flags, int *granted)
{
	static const sqlite3_io_methods methods = {1, close_handle, read_bytes,
	    .xFileSize = give_size, .xLock = ignore_lock, .xUnlock = ignore_lock,
	    .xFileControl = ignore_control, .xDeviceCharacteristics = say_immutable};

	handle->pMethods = NULL;
	if (!name || !(flags & SQLITE_OPEN_MAIN_DB) || !(flags & SQLITE_OPEN_READONLY))
		return SQLITE_CANTOPEN;
	*(struct handle *)handle = (struct handle){{&methods}, vfs->pAppData};
	if (granted)
		*granted = flags;
	return SQLITE_OK;
}

static int
keep_name(sqlite3_vfs *vfs, const char *name, int room, char *to)
{
	(void)vfs;
	sqlite3_snprintf(room, to, "%s", name);
	return SQLITE_OK;
}

static uint32_t
big_endian(const char *header, size_t at)
{
	return __builtin_bswap32(load_u32(header + at));
}

static bool
read_header(struct sql_file *file)
{
	struct input *in = file->in;
	char header[HEADER_SIZE];
	struct str start = {header, source_fill(in->source, header, sizeof header, 0, in->diag)};

	if (!str_starts(start, SQL_MAGIC) || start.len < sizeof header) {
		diag_fail(in->diag, "this lacks the whole header of an SQLite database");
		return false;
	}

	uint32_t size = big_endian(header, PAGE_SIZE_AT) >> 16;
	file->page_size = size = size == 1 ? 1U << 16 : size;
	if (size < 512 || size & (size - 1)) {
		input_at_byte(in, PAGE_SIZE_AT);
		diag_fail(in->diag, "the database is damaged: no page has %" PRIu32 " bytes", size);
		return false;
	}

	uint64_t pages = big_endian(header, PAGE_COUNT_AT);
	if (!pages || big_endian(header, CHANGES_AT) != big_endian(header, COUNT_VALID_FOR_AT))
		pages = (input_size(in) + size - 1) / size;
	file->whole_size = pages * size;
	return true;
}

bool
sql_file_open(struct sql_file *file, struct input *in)
{
	*file = (struct sql_file){{1, sizeof(struct handle), sizeof file->name, NULL, file->name,
				      file, open_handle, .xFullPathname = keep_name},
	    .in = in};
	if (!read_header(file))
		return false;

	/* SQLite has one list for the process, in which other inputs may be open. */
	snprintf(file->name, sizeof file->name, "ev%p", (void *)file);
	if (sqlite3_vfs_register(&file->vfs, false) != SQLITE_OK)
		diag_fail_memory(in->diag);
	return !in->diag->stopped;
}

void
sql_file_close(struct sql_file *file)
{
	sqlite3_vfs_unregister(&file->vfs);
}
