#include "report/gpu/devices.h"

#include <inttypes.h>

struct devices
devices_new(struct diag *diag)
{
	return (struct devices){table_new(sizeof(uint64_t), diag), buf_new(diag), buf_new(diag)};
}

void
devices_free(struct devices *devices)
{
	BUF_EACH (struct device, device, &devices->list)
		BUFS_FREE(&device->label, &device->title);
	table_free(&devices->ranks);
	BUFS_FREE(&devices->list, &devices->places);
}

void
devices_note_rank(struct devices *devices, const struct ev *ev)
{
	uint64_t rank;
	uint64_t size;
	bool added;

	if (ev->kind != EV_FACT || !text_equal(ev->name, TEXT("distributedInfo")) ||
	    !parse_uint(text_str(ev_find_field(ev->fields, TEXT("rank"))), &rank))
		return;

	uint64_t *slot = table_add(&devices->ranks, text_str(ev_unquoted(ev->process)), &added);
	if (!slot)
		return;
	if (!added && *slot != rank)
		diag_warn(devices->list.diag, "gpu.mixed_ranks",
		    "the events of ranks %" PRIu64 " and %" PRIu64 " are mixed, and cannot be told "
		    "apart; give each rank's file, or join them with evmerge",
		    *slot, rank);
	*slot = rank;
	if (parse_uint(text_str(ev_find_field(ev->fields, TEXT("world_size"))), &size))
		devices->world_size = MAX(devices->world_size, size);
}

/* So that GPU:2 comes before GPU:10. */
static int
compare_naturally(struct str a, struct str b)
{
	while (a.len && b.len) {
		size_t len = str_digits(a).len;
		size_t other_len = str_digits(b).len;

		if (!len || !other_len)
			len = other_len = 1;
		if (len != other_len)
			return len < other_len ? -1 : 1;

		int order = memcmp(a.ptr, b.ptr, len);
		if (order)
			return order;
		a = str_after(a, len);
		b = str_after(b, len);
	}
	return (a.len > 0) - (b.len > 0);
}

static int
by_rank_then_name(const void *a, const void *b)
{
	const struct device *left = a;
	const struct device *right = b;
	int order = (left->rank > right->rank) - (left->rank < right->rank);

	if (!order)
		order = compare_naturally(buf_str(&left->label), buf_str(&right->label));
	if (!order)
		order = compare_naturally(buf_str(&left->title), buf_str(&right->title));
	return order ? order : left->process->index < right->process->index ? -1 : 1;
}

void
devices_list(struct devices *devices, const struct layout *layout)
{
	const struct table *processes = &layout->tracks->processes;

	TABLE_EACH (const struct ev_process, process, processes) {
		uint32_t input = layout_of(layout, process)->input;
		const uint64_t *rank =
		    table_find(&devices->ranks, interner_at(&layout->labels, input));
		struct device *device;

		if (!layout_of(layout, process)->is_device ||
		    !(device = BUF_NEW(&devices->list, struct device)))
			continue;
		*device = (struct device){process, input, rank ? *rank : NO_NUMBER,
		    buf_new(devices->list.diag), buf_new(devices->list.diag)};
		layout_add_label(layout, process, &device->label);
		layout_add_device_title(layout, process, &device->title);
		devices->has_ranks |= rank != NULL;
	}
	devices->has_many_inputs = interner_count(&layout->labels) > 1;
	BUF_SORT(&devices->list, struct device, by_rank_then_name);
	for (size_t i = 0; i < devices_count(devices); i++) {
		uint32_t *place =
		    BUF_SLOT(&devices->places, uint32_t, devices_at(devices, i)->process->index);

		if (place)
			*place = (uint32_t)i;
	}
}

void
devices_add_name(const struct devices *devices, uint32_t place, struct buf *to)
{
	const struct device *device = devices_at(devices, place);

	buf_add(to, buf_str(&device->title));
	buf_add(to, device->label.len ? STR(" in trace ") : STR(""));
	buf_add(to, buf_str(&device->label));
}

void
devices_add_headings(const struct devices *devices, struct sheet *sheet)
{
	if (devices->has_many_inputs || !sheet_is_aligned(sheet))
		sheet_text(sheet, TEXT("trace"));
	if (devices->has_ranks || !sheet_is_aligned(sheet))
		sheet_heading(sheet, "rank", UNIT_COUNT);
	sheet_text(sheet, TEXT("device"));
}

static void
add_text_cell(struct sheet *sheet, struct text text)
{
	if (text.len)
		sheet_text(sheet, text);
	else
		sheet_none(sheet);
}

void
devices_add_cells(const struct devices *devices, uint32_t place, struct sheet *sheet)
{
	static const struct device none = {.rank = NO_NUMBER};
	const struct device *device = place == NO_DEVICE ? &none : devices_at(devices, place);

	if (devices->has_many_inputs || !sheet_is_aligned(sheet))
		add_text_cell(sheet, text_in(&device->label));
	if (devices->has_ranks || !sheet_is_aligned(sheet))
		add_number_cell(sheet, device->rank);
	add_text_cell(sheet, text_in(&device->title));
}

void
add_number_cell(struct sheet *sheet, uint64_t number)
{
	if (number == NO_NUMBER)
		sheet_none(sheet);
	else
		text_add_uint(sheet_cell(sheet), number);
}
