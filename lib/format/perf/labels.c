#include "format/perf/labels.h"

struct last {
	struct perf_label *label;
	uint32_t count;
};

struct perf_labels
perf_labels_new(struct diag *diag)
{
	return (struct perf_labels){table_new(sizeof(struct perf_label), diag),
	    table_new(sizeof(struct perf_label *), diag), table_new(sizeof(struct last), diag)};
}

void
perf_labels_free(struct perf_labels *labels)
{
	table_free(&labels->all);
	table_free(&labels->by_name);
	table_free(&labels->last);
}

static struct perf_label *
add_label(struct perf_labels *labels, uint32_t id, uint32_t number)
{
	const uint32_t key[] = {id, number};
	struct perf_label *label = table_add(&labels->all, STR_OF(key), NULL);

	if (!label)
		return NULL;

	char *end = put_uint(label->digits, id);
	if (number > 1)
		end = put_uint(PUT(end, "/"), number);
	label->number = number;
	label->text = text_trusted(str_between(label->digits, end));
	return label;
}

static bool
can_be_renamed(const struct perf_label *label, const struct perf_label *process)
{
	return label && label->process == process && !(label->is_sampled && label->name);
}

struct perf_label *
perf_label_for(
    struct perf_labels *labels, uint32_t id, const struct perf_label *process, const void *name)
{
	const uintptr_t key[] = {id, (uintptr_t)process, (uintptr_t)name};
	struct last *last = table_add(&labels->last, STR_OF(id), NULL);

	if (!last)
		return NULL;
	if (last->label && last->label->process == process && (last->label->name == name || !name))
		return last->label;

	struct perf_label **known = table_add(&labels->by_name, STR_OF(key), NULL);
	if (!known)
		return NULL;
	if (!*known || (*known)->name != name)
		*known = can_be_renamed(last->label, process)
		    ? last->label
		    : add_label(labels, id, ++last->count);
	if (*known) {
		(*known)->process = process;
		(*known)->name = name;
	}
	return last->label = *known;
}

struct perf_label *
perf_last_label(const struct perf_labels *labels, uint32_t id)
{
	const struct last *last = table_find(&labels->last, STR_OF(id));

	return last ? last->label : NULL;
}
