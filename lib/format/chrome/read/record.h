/* The members of an event or a sample that mean something, found in one pass. */
#ifndef FORMAT_CHROME_READ_RECORD_H
#define FORMAT_CHROME_READ_RECORD_H

#include "format/chrome/read/args.h"

/* Each is a value, or NULL. */
struct chrome_members {
	json_token *ph, *ts, *dur, *pid, *tid, *name, *cat, *args;
	json_token *id, *id2, *scope, *s, *bp, *bind_id, *flow_in, *flow_out, *sf;
	json_token *tts, *tdur, *cname;
};

/* The record in hand. Its event's texts last until the next record. */
struct chrome_record {
	struct chrome_members has;
	char phase; /* '?' unless "ph" is one letter */
	struct ev ev; /* with its process, track and name */
	ev_time time_base; /* that "ts" counts from */
	struct args_reader reader;
	struct buf process, track, name;
};

struct chrome_record chrome_record_new(const struct json *json, struct diag *diag);
void chrome_record_free(struct chrome_record *record);

/* Sets only `has` and `phase`. */
void chrome_record_find_members(struct chrome_record *record, json_token *root);

void chrome_record_read(struct chrome_record *record, json_token *root);

/* Sets the event's time. If there is none, the record is counted as damage. */
MUST_USE bool chrome_record_time(struct chrome_record *record);

/* A member of "args", or NULL. */
static inline json_token *
chrome_record_arg(const struct chrome_record *record, struct str key)
{
	return json_member(record->reader.json, record->has.args, key);
}

#endif
