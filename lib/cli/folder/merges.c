/* Which merges hold only what the other files do. A merge labels each event with its input. */
#include "cli/folder/entry.h"

#include <stdlib.h>

#include "cli/input_file.h"
#include "ev/reader.h"
#include "filter/merge/labels.h"

struct check {
	struct ev_sink sink;
	struct labels names; /* of the other files, less their folders */
	bool has_known, has_unknown;
	struct diag diag;
};

static void
check_label(struct ev_sink *sink, const struct ev *ev)
{
	struct check *check = (struct check *)sink;

	if (!ev->process.len)
		return;

	struct str name = str_file_name(label_within(ev->process));
	const char *repeat = memchr(name.ptr, '#', name.len);
	bool is_known = table_find(&check->names.table, name) ||
	    (repeat && table_find(&check->names.table, str_between(name.ptr, repeat)));
	check->has_known |= is_known;
	check->has_unknown |= !is_known;
	check->diag.stopped |= !is_known;
}

static bool
repeats_others(struct check *check, const struct entry *merge, const struct diag *diag)
{
	struct input in;

	diag_mute(diag, &check->diag);
	check->has_known = check->has_unknown = false;
	if (input_file_open(&in, merge->path.data, &check->diag))
		ev_decode(&in, NULL, &check->sink);
	input_close(&in);
	return check->has_known && !check->has_unknown && check->diag.status != STATUS_ERROR;
}

void
entries_find_merges(struct entry *entries, size_t count, struct diag *diag)
{
	struct check *check = allocate(diag, sizeof *check);

	if (!check)
		return;
	check->sink.put = check_label;
	check->names = labels_new(diag);
	for (size_t i = 0; i < count; i++) {
		if (entries[i].format && !entries[i].is_merge && !entries[i].original)
			labels_add(&check->names, format_stem(entries[i].name));
	}
	for (struct entry *entry = entries; entry < entries + count; entry++) {
		if (entry->is_merge && !entry->original)
			entry->repeats_others = repeats_others(check, entry, diag);
	}
	labels_free(&check->names);
	free(check);
}
