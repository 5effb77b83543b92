/* A filter that gives back the processes, tracks and lanes that ev2json had to number. */
#ifndef FORMAT_CHROME_READ_ORIGINS_H
#define FORMAT_CHROME_READ_ORIGINS_H

#include "ev/tracks.h"
#include "format/chrome/read/record.h"

struct chrome_origins {
	struct ev_sink sink; /* it has no end */
	struct ev_sink *next;
	struct ev_tracks numbered, original;
	struct buf processes, tracks; /* the original of each numbered one */
	struct buf text;
};

struct chrome_origins chrome_origins_new(struct ev_sink *next, struct diag *diag);

/* Forgets all, and frees the memory. The filter can still be used. */
void chrome_origins_clear(struct chrome_origins *origins);

/* Takes a metadata event that is one of our own, as chrome.h lists them. False for any other. */
MUST_USE bool chrome_origins_take(struct chrome_origins *origins, struct chrome_record *record);

#endif
