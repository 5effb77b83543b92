/* The quick way to the events of records whose shapes have a template. */
#ifndef FORMAT_CHROME_READ_QUICK_EVENTS_H
#define FORMAT_CHROME_READ_QUICK_EVENTS_H

#include "ev/ev.h"
#include "json/records.h"

/* Its options are a struct ev_needs. */
extern const struct json_record_format chrome_quick_events;

/* A result is this, and then the four texts. They lie together for the cache of another core. */
struct quick_event {
	ev_time time, duration;
	uint32_t start; /* of the record */
	uint32_t process_len, track_len, name_len, fields_len;
	uint8_t kind;
} __attribute__((packed, may_alias));

static inline struct ev
quick_event_ev(const struct quick_event *head, ev_time base)
{
	struct text process = {(const char *)(head + 1), head->process_len};
	struct text track = {process.ptr + process.len, head->track_len};
	struct text name = {track.ptr + track.len, head->name_len};
	struct text fields = {name.ptr + name.len, head->fields_len};

	return (struct ev){
	    base + head->time, head->duration, process, track, name, fields, head->kind};
}

#endif
