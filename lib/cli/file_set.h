/* Tables of files by what they are, however their paths are spelled. */
#ifndef CLI_FILE_SET_H
#define CLI_FILE_SET_H

#include <sys/stat.h>

#include "base/table.h"

struct file_id {
	uint64_t device, inode;
};

static inline struct file_id
file_id_of(const struct stat *file)
{
	return (struct file_id){(uint64_t)file->st_dev, (uint64_t)file->st_ino};
}

static inline void *
file_set_add(struct table *files, const struct stat *file)
{
	struct file_id id = file_id_of(file);

	return table_add(files, STR_OF(id), NULL);
}

static inline bool
file_set_has(const struct table *files, const struct stat *file)
{
	struct file_id id = file_id_of(file);

	return table_find(files, STR_OF(id)) != NULL;
}

static inline bool
file_set_has_path(const struct table *files, const char *path)
{
	struct stat file;

	return stat(path, &file) == 0 && file_set_has(files, &file);
}

#endif
