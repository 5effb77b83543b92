#include "format/pftrace/android/frame_pack.h"

#include "format/pftrace/android/jank.h"
#include "proto/message.h"

enum { FRAME_TOKEN = 2, SURFACE_DISPLAY_TOKEN = 3, SURFACE_LAYER = 5 };

static bool
pack_token(struct buf *message, uint32_t number, struct text digits)
{
	int64_t token;

	if (!parse_int(text_str(digits), &token))
		return false;
	pb_add_number(message, number, (uint64_t)token);
	return true;
}

enum pf_frame_kind
pf_frame_pack(const struct ev *ev, struct buf *message, struct buf *scratch)
{
	if (ev->kind != EV_SLICE || !pf_is_on_timeline(ev))
		return FRAME_NONE;

	struct text display = ev_find_field(ev->fields, TEXT(FRAME_DISPLAY_TOKEN));
	struct text surface = ev_find_field(ev->fields, TEXT(FRAME_SURFACE_TOKEN));
	bool is_actual = text_equal(ev->track, TEXT(FRAME_ACTUAL_TRACK));
	bool is_surface = surface.ptr != NULL;
	struct ev_field field;

	message->len = 0;
	if (!text_equal(ev->name, is_surface ? surface : display) ||
	    !pack_token(message, FRAME_TOKEN, ev->name) ||
	    (is_surface && !pack_token(message, SURFACE_DISPLAY_TOKEN, display)))
		return FRAME_NONE;
	for (struct text rest = ev->fields; ev_next_field(&rest, &field);) {
		if (field.value.ptr == display.ptr || field.value.ptr == surface.ptr ||
		    text_equal(field.key, TEXT("@lane")) || text_equal(field.key, TEXT("@open")))
			continue;
		if (is_surface && text_equal(field.key, TEXT(FRAME_LAYER)))
			pb_add_bytes(
			    message, SURFACE_LAYER, text_bytes(ev_unquoted(field.value), scratch));
		else if (!is_actual || !pf_pack_jank(message, &field, is_surface))
			return FRAME_NONE;
	}
	if (is_surface)
		return is_actual ? FRAME_ACTUAL_SURFACE : FRAME_EXPECTED_SURFACE;
	return is_actual ? FRAME_ACTUAL_DISPLAY : FRAME_EXPECTED_DISPLAY;
}
