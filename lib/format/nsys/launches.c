/* A flow from each call to its work. The launch of a graph has one for each of its nodes. */
#include "format/nsys/reader.h"

#define FLOW_NAME TEXT("launch")

struct point {
	const struct nsys_place *place;
	int64_t time;
} __attribute__((packed, may_alias));

/* Calls sort before their work. */
void
nsys_note_launch(struct nsys_reader *reader, uint64_t correlation, bool is_work,
    const struct nsys_place *place, ev_time time)
{
	if (!reader->launches || !correlation)
		return;

	struct point point = {place, (int64_t)(time / EV_NS)};
	sorter_add_bytes(
	    reader->launches, (struct sort_key){(int64_t)correlation, {is_work}}, STR_OF(point));
}

static void
put_point(struct nsys_reader *reader, enum ev_kind kind, struct point point)
{
	struct ev ev = ev_new(kind, TEXT(""), TEXT(""), FLOW_NAME);

	ev.time = point.time * EV_NS;
	nsys_put(reader, point.place, &ev);
}

void
nsys_put_launches(struct nsys_reader *reader)
{
	struct point call = {0};
	int64_t call_id = 0;
	uint64_t arrows = 0;
	struct sort_key key;

	for (struct str record; reader->launches && sorter_next(reader->launches, &key, &record);) {
		struct point point = *(const struct point *)record.ptr;

		if (!key.minor[0]) {
			call = point;
			call_id = key.major;
			arrows = 0;
		} else if (call.place && key.major == call_id) {
			reader->fields.len = 0;
			ev_add_attr_uint(&reader->fields, TEXT("id"), (uint64_t)call_id);
			if (arrows++) {
				buf_add_byte(&reader->fields, '.');
				text_add_uint(&reader->fields, arrows - 1);
			}
			put_point(reader, EV_FLOW_START, call);
			put_point(reader, EV_FLOW_FINISH, point);
		}
	}
}
