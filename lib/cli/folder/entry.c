#include "cli/folder/entry.h"

#include <stdlib.h>

#include "cli/input_file.h"
#include "format/unreadable.h"
#include "index/indexer.h"
#include "io/frame_source.h"
#include "io/unpacked_name.h"
#include "json/stream.h"

/* These come after a trace's suffix, and leave it a trace, even if we cannot read it. */
#define WRAPPERS ARCHIVE_SUFFIXES " .tmp .part"

/* Few of the files that have these are traces. */
#define COMMON_SUFFIXES ".jsonl .prof .sqlite"

const struct format *
entry_format_by_name(struct str name, bool is_own)
{
	const struct format *found = NULL;
	size_t longest = 0;

	for (int layer = 0; layer < 2; layer++) {
		struct str wrapper = format_suffix_in(WRAPPERS, name);

		name = wrapper.len ? str_without(unpacked_name(name), wrapper) : name;
	}
	for (const struct format *format = formats; format->name; format++) {
		size_t len = MAX(format_suffix_in(format->suffixes, name).len,
		    is_own ? 0 : format_suffix_in(format->other_suffixes, name).len);

		if (len > longest) {
			found = format;
			longest = len;
		}
	}
	return found;
}

/* A look into a file, which says nothing and stops at the first event. */
struct look {
	struct ev_sink sink;
	struct input in;
	bool has_event;
	struct diag diag;
};

static void
see_event(struct ev_sink *sink, const struct ev *ev)
{
	struct look *look = (struct look *)sink;

	look->has_event |= ev_is_timed(ev->kind);
	look->diag.stopped |= look->has_event;
}

static bool
look_open(struct look *look, const struct entry *entry, const struct diag *diag)
{
	diag_mute(diag, &look->diag);
	return input_file_open(&look->in, entry->path.data, &look->diag) != NULL;
}

static bool
is_merge(struct input *in)
{
	size_t next = probe_text_start(in);
	struct str header;

	return probe_line(in, &next, &header) && str_starts(header, STR("#ev\t")) &&
	    (str_ends(header, STR("\tsource=evmerge")) || str_ends(header, STR(INDEX_OF_A_MERGE)));
}

static bool
is_other_json(struct input *in)
{
	return !unreadable_by_content(in) && is_one_of(json_peek(in), "{[") && json_skip(in) &&
	    json_peek(in) < 0 && in->diag->status == STATUS_OK;
}

void
entry_examine(struct entry *entry, struct diag *diag)
{
	const struct format *named = entry_format_by_name(entry->name, false);
	struct look *look = allocate(diag, sizeof *look);

	if (!look)
		return;
	look->sink.put = see_event;

	bool is_open = look_open(look, entry, diag);
	const struct format *certain = is_open ? format_certain(&look->in) : NULL;
	if (certain && certain->decode) {
		entry->format = certain;
		entry->is_indexed = frame_source_of(look->in.source);
		entry->is_merge = is_merge(&look->in);
	} else if (named && is_open) {
		any_decode(&look->in, NULL, &look->sink);
		entry->format = look->has_event ? named : NULL;
	} else if (is_open) {
		entry->foreign = unreadable_profile(&look->in);
	}
	/* The reason is the one that a reader would give. */
	if (!entry->format && (named || !is_open)) {
		if (look->diag.status == STATUS_ERROR)
			buf_printf(&entry->fault, "%s", look->diag.failure);
		else
			buf_printf(
			    &entry->fault, "%s: no event can be read from it", entry->path.data);
	}
	input_close(&look->in);
	if (entry->fault.len && !entry_format_by_name(entry->name, true)) {
		is_open = look_open(look, entry, diag) && input_need(&look->in, 1);
		if (is_open && format_suffix_in(COMMON_SUFFIXES, entry->name).len)
			entry->other_kind = "a file";
		else if (is_open && is_other_json(&look->in))
			entry->other_kind = "JSON";
		input_close(&look->in);
	}
	free(look);
}
