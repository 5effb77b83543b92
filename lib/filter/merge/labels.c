#include "filter/merge/labels.h"

#include "format/format.h"

struct labels
labels_new(struct diag *diag)
{
	return (struct labels){table_new(sizeof(struct label), diag), buf_new(diag)};
}

void
labels_free(struct labels *labels)
{
	table_free(&labels->table);
	buf_free(&labels->spelling);
}

struct str
label_within(struct text merged)
{
	struct str label = text_str(ev_unquoted(merged));
	const char *colon = label.len ? memchr(label.ptr, ':', label.len) : NULL;

	return colon ? str_between(label.ptr, colon) : label;
}

struct label *
labels_find(struct labels *labels, struct str name)
{
	struct buf *spelling = &labels->spelling;

	text_of(spelling, name);
	for (size_t i = 0; i < spelling->len; i++) {
		if (spelling->data[i] == ':')
			spelling->data[i] = '_';
	}
	return table_find(&labels->table, buf_str(spelling));
}

void
labels_add(struct labels *labels, struct str wanted)
{
	struct buf *spelling = &labels->spelling;
	struct label *first = labels_find(labels, wanted);
	size_t len = spelling->len;

	while (table_find(&labels->table, buf_str(spelling)) && !spelling->diag->stopped) {
		spelling->len = len;
		text_add(spelling, TEXT("#"));
		text_add_uint(spelling, ++first->repeats + 1);
	}

	struct label *label = table_add(&labels->table, buf_str(spelling), NULL);
	if (label)
		label->text = text_trusted(table_key(&labels->table, label));
}

void
labels_add_path(struct labels *labels, const char *path)
{
	struct str name = format_stem(str_from(path));
	struct ev_digits digits;

	if (!name.len || str_equal(name, STR("-")) || str_equal(name, STR("/dev/stdin")) ||
	    str_starts(name, STR("/dev/fd/")) || str_starts(name, STR("/proc/self/fd/")))
		name = text_str(ev_id(&digits, table_count(&labels->table) + 1));
	labels_add(labels, name);
}
