/* The attributes, status, links and events of a span, as ev spells them. */
#ifndef FORMAT_OTLP_DETAILS_H
#define FORMAT_OTLP_DETAILS_H

#include "format/otlp/names.h"
#include "format/otlp/span.h"

/* Reads the tokens of one json. A token may be NULL, for a member that is absent. */
struct detail_reader {
	const struct json *json;
	struct buf key, bytes, text, structure;
};

struct detail_reader detail_reader_new(const struct json *json, struct diag *diag);
void detail_reader_free(struct detail_reader *reader);

/* Of a string or a number; else empty. It lies in the JSON itself or in `store`. */
struct text details_text(struct detail_reader *reader, json_token *token, struct buf *store);

/* The same for an id, a time or a kind. A time may also be a pair of 32-bit halves. */
struct str details_scalar(struct detail_reader *reader, json_token *token, struct buf *store);

/* These append arguments. Attributes are a list of keys and values, or a plain object. */
void details_add_attributes(struct detail_reader *reader, struct buf *to, json_token *attributes);
void details_add_scope(struct detail_reader *reader, struct buf *to, json_token *scope);
void details_add_span(struct detail_reader *reader, struct buf *to, const struct otlp_members *has);

/* Appends a line for each event, after a newline: its time, a tab, its name and its fields. */
void details_add_events(struct detail_reader *reader, struct buf *to,
    const struct otlp_members *has, const struct span *span);

#endif
