#include "cli/folder/folder.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>

#include "base/table.h"
#include "cli/archive/archive.h"
#include "cli/archive/members.h"
#include "cli/folder/entry.h"
#include "cli/recording_folder.h"
#include "format/unreadable.h"
#include "io/unpacked_name.h"

struct walk {
	const struct folder_search *search;
	struct buf pending; /* of struct buf: the paths to visit, the next one last */
	struct buf entries; /* the traces, and what should be one */
	struct buf archives; /* of struct buf: the paths of those that have not been opened */
	struct table patterns; /* the paths of the traces, less their digits */
	struct buf pattern;
	size_t told; /* files and folders that were found, or said to be unread */
};

static void
report_unread(struct walk *walk, const char *path, const char *reason)
{
	diag_raise(walk->search->diag, STATUS_PARTIAL, "%s%s%s; left it out", path,
	    *path ? ": " : "", reason);
	diag_count(walk->search->diag, "folder.unread_files", 1);
	walk->told++;
}

static bool
is_output(const struct folder_search *search, const struct entry *entry)
{
	return search->output && search->output->st_dev == entry->file.st_dev &&
	    search->output->st_ino == entry->file.st_ino;
}

/* Whether the entry is worth keeping. */
static bool
examine(const struct folder_search *search, struct entry *entry)
{
	const struct format *named = entry_format_by_name(entry->name, true);

	if (!search->descends && !named)
		return false;
	entry_examine(entry, search->diag);
	if (is_output(search, entry))
		return entry->format && !entry->is_merge;
	if (!search->descends && named == search->unwanted)
		return false;
	return entry->format || entry->fault.len || entry->foreign;
}

static void
add_pending(struct walk *walk, const char *folder, const char *name)
{
	struct buf path = buf_new(walk->search->diag);
	const char *slash = str_ends(str_from(folder), STR("/")) ? "" : "/";

	if (buf_room(&walk->pending, sizeof path) &&
	    buf_printf(&path, "%s%s%s", folder, slash, name))
		BUF_PUSH(&walk->pending, path);
}

/* False with errno set. */
static bool
list_folder(struct walk *walk, const char *folder)
{
	struct dirent **names;
	int count = scandir(folder, &names, NULL, alphasort);

	if (count < 0)
		return false;
	while (count--) {
		if (!walk->search->descends || names[count]->d_name[0] != '.')
			add_pending(walk, folder, names[count]->d_name);
		free(names[count]);
	}
	free(names);
	return true;
}

/* Those with a hidden step in their paths are left out, as in a folder. */
static void
list_members(struct walk *walk, const char *archive)
{
	struct buf paths = buf_new(walk->search->diag);
	size_t len = str_without(str_from(archive), STR("/")).len;

	members_list(archive, &paths);
	for (; paths.len; BUF_POP(&paths, const char *)) {
		const char *inside = *BUF_LAST(&paths, const char *) + len;

		if (!strstr(inside, "/."))
			add_pending(walk, archive, inside + 1);
	}
	buf_free(&paths);
}

/* Whether it gave any files to visit. A file of an archive that has no trace is then no loss. */
static bool
open_archive(struct walk *walk, const char *path)
{
	size_t before = walk->pending.len;

	if (!archive_open(path, walk->search->diag))
		return false;
	list_members(walk, path);
	return walk->pending.len > before;
}

/* Whether the entry is worth keeping. Most archives hold a model or a data set, and can be huge. */
static bool
visit_file(struct walk *walk, struct entry *entry, bool is_named)
{
	if (!archive_is_named(entry->name))
		return examine(walk->search, entry);
	if (is_named)
		return !open_archive(walk, entry->path.data) && examine(walk->search, entry);
	if (examine(walk->search, entry))
		return true;
	if (walk->search->descends && buf_room(&walk->archives, sizeof entry->path)) {
		BUF_PUSH(&walk->archives, entry->path);
		entry->path = buf_new(walk->search->diag);
	}
	return false;
}

/* Whether the entry is worth keeping. */
static bool
visit(struct walk *walk, struct entry *entry)
{
	const char *path = entry->path.data;
	bool descends = walk->search->descends;
	bool is_named = entry_format_by_name(entry->name, !descends) != NULL;
	struct stat link;

	if (recording_stat(path, &entry->file) != 0) {
		if (is_named)
			report_unread(walk, path, strerror(errno));
	} else if (S_ISREG(entry->file.st_mode)) {
		return visit_file(walk, entry, is_named);
	} else if (!S_ISDIR(entry->file.st_mode)) {
		if (is_named && !is_output(walk->search, entry))
			report_unread(walk, path, "this is not a regular file");
	} else if (descends && lstat(path, &link) == 0 && S_ISDIR(link.st_mode)) {
		/* No link may lead the search round in a circle. */
		if (!list_folder(walk, path))
			report_unread(walk, path, strerror(errno));
	}
	return false;
}

static void
visit_next(struct walk *walk)
{
	struct entry entry = {
	    .path = *BUF_LAST(&walk->pending, struct buf), .fault = buf_new(walk->search->diag)};

	BUF_POP(&walk->pending, struct buf);
	entry.name = str_file_name(buf_str(&entry.path));
	if (visit(walk, &entry) && buf_room(&walk->entries, sizeof entry))
		BUF_PUSH(&walk->entries, entry);
	else
		BUFS_FREE(&entry.path, &entry.fault);
}

static bool
has_trace(const struct walk *walk)
{
	BUF_EACH (const struct entry, entry, &walk->entries) {
		if (entry->format)
			return true;
	}
	return false;
}

static void
visit_all(struct walk *walk)
{
	while (walk->pending.len) {
		while (walk->pending.len)
			visit_next(walk);

		bool opens = !has_trace(walk);
		for (; walk->archives.len; BUF_POP(&walk->archives, struct buf)) {
			struct buf *path = BUF_LAST(&walk->archives, struct buf);

			if (opens)
				open_archive(walk, path->data);
			else
				diag_say(walk->search->diag,
				    "%s: passed over, as an archive; name it to read it",
				    path->data);
			buf_free(path);
		}
	}
}

/* What rank0.json.gz and rank12.json have in common. */
static struct str
pattern_of(struct walk *walk, const struct entry *entry)
{
	struct str path = unpacked_name(buf_str(&entry->path));

	walk->pattern.len = 0;
	for (size_t i = 0; i < path.len; i++) {
		if (!is_digit(path.ptr[i]))
			buf_add_byte(&walk->pattern, path.ptr[i]);
	}
	return buf_str(&walk->pattern);
}

static void
take_entry(struct walk *walk, const struct entry *entry, bool is_alone)
{
	const struct folder_search *search = walk->search;
	const char *path = entry->path.data;

	if (entry->foreign) {
		/* Beside a trace it is usually what that was made from, or a picture of it. */
		if (is_alone)
			diag_say(search->diag, "%s: this is %s; %s", path,
			    entry->foreign->description, entry->foreign->advice);
	} else if (entry->other_kind && !table_find(&walk->patterns, pattern_of(walk, entry))) {
		diag_say(search->diag, "%s: passed over, as %s that is no trace", path,
		    entry->other_kind);
	} else if (!entry->format) {
		report_unread(walk, "", entry->fault.data);
	} else if (entry->format == search->unwanted) {
		return;
	} else if (str_ends(entry->name, STR("~"))) {
		diag_say(search->diag, "%s: passed over, as a backup", path);
	} else if (entry->original) {
		diag_say(search->diag, "%s: passed over, as another form of %.*s", path,
		    STR_ARG(entry->original->name));
	} else if (entry->repeats_others) {
		diag_say(search->diag, "%s: passed over, as a merge of the others", path);
	} else {
		if (search->joins && entry->is_merge && !is_alone)
			diag_say(search->diag,
			    "%s: this is a merge, so any of its inputs that is here counts twice",
			    path);
		search->found(search->context, path, &entry->file);
		walk->told++;
	}
}

size_t
folder_search(const struct folder_search *search, const char *folder)
{
	struct diag *diag = search->diag;
	struct walk walk = {search, buf_new(diag), buf_new(diag), buf_new(diag), table_new(0, diag),
	    buf_new(diag), 0};

	if (search->is_archive)
		list_members(&walk, folder);
	else if (!list_folder(&walk, folder))
		diag_raise(diag, STATUS_ERROR, "%s: %s", folder, strerror(errno));
	visit_all(&walk);

	struct entry *entries = BUF_ITEMS(&walk.entries, struct entry);
	size_t count = BUF_COUNT(&walk.entries, struct entry);
	size_t recordings = 0;
	if (count && search->descends)
		entries_find_jax_copies(entries, count, diag);
	entries_find_unpacked(entries, count, diag);
	entries_find_copies(entries, count, diag);
	if (count && search->joins)
		entries_find_merges(entries, count, diag);
	for (size_t i = 0; i < count; i++) {
		if (entries[i].format &&
		    table_add(&walk.patterns, pattern_of(&walk, &entries[i]), NULL))
			recordings += !entries[i].is_merge && !entries[i].original;
	}
	for (size_t i = 0; i < count; i++)
		take_entry(&walk, &entries[i], !recordings);
	for (size_t i = 0; i < count; i++)
		BUFS_FREE(&entries[i].path, &entries[i].fault);
	table_free(&walk.patterns);
	BUFS_FREE(&walk.pending, &walk.entries, &walk.archives, &walk.pattern);
	return walk.told;
}
