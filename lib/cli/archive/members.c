#include "cli/archive/members.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>

#include "base/table.h"

/* They stand in for files, so there is one set for the process. It is filled before any is read. */
static struct table members; /* by path, with its NUL */
static struct member_store store;

const struct member *
member_find(const char *path)
{
	return path && member_count() ? table_find(&members, (struct str){path, strlen(path) + 1})
				      : NULL;
}

struct member *
member_add(struct str path, struct diag *diag)
{
	if (!members.value_size)
		members = table_new(sizeof(struct member), diag);

	struct member *member = table_add(&members, (struct str){path.ptr, path.len + 1}, NULL);
	if (member)
		*member = (struct member){table_key(&members, member).ptr};
	return member;
}

size_t
member_count(void)
{
	return table_count(&members);
}

/* A folder's files come before a name that only starts as the folder's does. */
static int
compare_paths(const void *a, const void *b)
{
	const unsigned char *first = *(const unsigned char *const *)a;
	const unsigned char *second = *(const unsigned char *const *)b;

	while (*first && *first == *second) {
		first++;
		second++;
	}
	return (*first == '/' ? 1 : *first * 2) - (*second == '/' ? 1 : *second * 2);
}

void
members_list(const char *folder, struct buf *paths)
{
	struct str start = str_without(str_from(folder), STR("/"));

	TABLE_EACH (const struct member, member, &members) {
		if (strncmp(member->path, start.ptr, start.len) == 0 &&
		    member->path[start.len] == '/')
			BUF_PUSH(paths, member->path);
	}
	BUF_SORT(paths, const char *, compare_paths);
}

struct member_store *
member_store(void)
{
	return &store;
}

void
members_free(void)
{
	if (store.unpacked)
		store.unpacked->source.close(&store.unpacked->source);
	if (members.value_size)
		table_free(&members);
	members = (struct table){0};
	store = (struct member_store){0};
}

size_t
archive_len_in(const char *path, struct stat *archive)
{
	char start[PATH_MAX];
	size_t len = strlen(path);

	if (len >= sizeof start || stat(path, archive) == 0 || errno != ENOTDIR)
		return 0;
	memcpy(start, path, len + 1);
	for (char *slash; (slash = strrchr(start, '/')) != NULL;) {
		*slash = '\0';
		if (stat(start, archive) == 0)
			return S_ISREG(archive->st_mode) ? (size_t)(slash - start) : 0;
	}
	return 0;
}
