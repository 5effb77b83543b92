/* Where and when something happened. */
#ifndef DEVICE_SITE_H
#define DEVICE_SITE_H

#include "ev/tracks.h"
#include "store/short_time.h"

struct site {
	ev_time start, end;
	const struct ev_track *track;
};

/* The same, for records that spill. */
struct short_site {
	struct short_time start, end;
	uint32_t track;
} __attribute__((packed, may_alias));

static inline struct short_site
shorten_site(const struct site *site)
{
	return (struct short_site){
	    shorten_time(site->start), shorten_time(site->end), (uint32_t)site->track->index};
}

static inline struct site
whole_site(struct short_site site, const struct ev_tracks *tracks)
{
	return (struct site){
	    whole_time(site.start), whole_time(site.end), table_at(&tracks->tracks, site.track)};
}

static inline struct site
site_of(const struct ev *ev, const struct ev_track *track)
{
	return (struct site){ev->time, ev_end_time(ev), track};
}

#endif
