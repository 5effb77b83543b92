#include "cli/folder.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>

#include "cli/input_file.h"

/* JAX writes this beside an XSpace, from the same events. */
#define JAX_COPY "perfetto_trace.json.gz"

struct entry {
	struct buf path;
	struct str name, stem;
	struct stat file;
	const struct format *format; /* NULL for what is no trace */
};

static void
report(const struct folder_search *search, const char *path)
{
	diag_raise(search->diag, STATUS_ERROR, "%s: %s", path, strerror(errno));
}

static const struct format *
format_by_name(struct str name)
{
	for (const struct format *format = formats; format->name; format++) {
		if (format_suffix_in(format->suffixes, name).len)
			return format;
	}
	return NULL;
}

/* A file that is named as a trace is taken whatever it holds, so that its damage is reported. */
static const struct format *
format_by_content(const struct folder_search *search, const struct entry *entry)
{
	const struct format *format = NULL;
	struct diag diag;
	struct input in;

	diag_mute(search->diag, &diag);
	if (input_file_open(&in, entry->path.data, &diag))
		format = format_certain(&in);
	else
		report(search, entry->path.data);
	input_close(&in);
	return format && format->decode ? format : format_by_name(entry->name);
}

/* The name less what evconv and the make rules add to it, too. */
static struct str
stem_of(struct str name)
{
	return format_stem(str_without(format_stem(name), STR("_gtrace")));
}

/* Of two forms of a trace, the original is one that we cannot write, or else the older. */
static bool
is_made_from(const struct entry *copy, const struct entry *other)
{
	struct timespec made = copy->file.st_mtim;
	struct timespec before = other->file.st_mtim;

	if (str_equal(copy->name, STR(JAX_COPY)))
		return other->format == format_named("xspace");
	if (!str_equal(copy->stem, other->stem))
		return false;
	if (!other->format->encode)
		return true;
	if (before.tv_sec != made.tv_sec)
		return before.tv_sec < made.tv_sec;
	return before.tv_nsec != made.tv_nsec ? before.tv_nsec < made.tv_nsec : other < copy;
}

/* The trace in this folder that `copy` was made from, or NULL. */
static const struct entry *
find_original(const struct buf *entries, const struct entry *copy)
{
	const struct entry *all = BUF_ITEMS(entries, struct entry);

	for (size_t i = 0; copy->format->encode && i < BUF_COUNT(entries, struct entry); i++) {
		const struct entry *other = &all[i];

		if (other->format && other->format != copy->format && is_made_from(copy, other))
			return other;
	}
	return NULL;
}

static void
add_entry(const struct folder_search *search, const char *folder, struct str name, struct buf *to)
{
	struct entry entry = {.path = buf_new(search->diag)};
	struct stat link;

	buf_add(&entry.path, str_without(str_from(folder), STR("/")));
	buf_add_byte(&entry.path, '/');
	buf_add(&entry.path, name);
	if (!buf_c_string(&entry.path)) {
		buf_free(&entry.path);
		return;
	}
	entry.name = str_file_name(buf_str(&entry.path));
	entry.stem = stem_of(entry.name);
	if (stat(entry.path.data, &entry.file) != 0) {
		if (format_by_name(name))
			report(search, entry.path.data);
	} else if (S_ISREG(entry.file.st_mode)) {
		entry.format =
		    search->descends ? format_by_content(search, &entry) : format_by_name(name);
	} else if (lstat(entry.path.data, &link) == 0) {
		entry.file = link; /* so that no link leads the search round in a circle */
	}

	struct entry *slot = BUF_NEW(to, struct entry);
	if (slot)
		*slot = entry;
	else
		buf_free(&entry.path);
}

static size_t
take_entry(struct folder_search *search, const struct buf *entries, const struct entry *entry)
{
	if (S_ISDIR(entry->file.st_mode))
		return search->descends ? folder_search(search, entry->path.data) : 0;
	if (!entry->format || entry->format == search->unwanted)
		return 0;

	const struct entry *original = search->descends ? find_original(entries, entry) : NULL;
	if (original) {
		diag_say(search->diag, "%s: passed over, as another form of %.*s", entry->path.data,
		    STR_ARG(original->name));
		return 0;
	}
	search->found(search, entry->path.data, &entry->file);
	return 1;
}

size_t
folder_search(struct folder_search *search, const char *folder)
{
	struct dirent **names;
	int count = scandir(folder, &names, NULL, alphasort);
	struct buf entries = buf_new(search->diag);
	size_t found = 0;

	if (count < 0) {
		report(search, folder);
		return 0;
	}
	for (int i = 0; i < count; free(names[i++])) {
		if (!search->descends || names[i]->d_name[0] != '.')
			add_entry(search, folder, str_from(names[i]->d_name), &entries);
	}
	free(names);
	for (size_t i = 0; i < BUF_COUNT(&entries, struct entry); i++)
		found += take_entry(search, &entries, &BUF_ITEMS(&entries, struct entry)[i]);
	for (size_t i = 0; i < BUF_COUNT(&entries, struct entry); i++)
		buf_free(&BUF_ITEMS(&entries, struct entry)[i].path);
	buf_free(&entries);
	return found;
}
