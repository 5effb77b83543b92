/* The ids, times and kinds of spans, in each spelling that writers give them. */
#ifndef FORMAT_OTLP_SCALARS_H
#define FORMAT_OTLP_SCALARS_H

#include "ev/text.h"

/* In words of 64 bits. */
enum otlp_id_size { OTLP_SPAN_WORDS = 1, OTLP_TRACE_WORDS = 2 };

/*
 * Reads hex, with or without "0x" and leading zeros, or base64. Nothing at all is 0. Any other text
 * gets a hash, and the result is then false. Texts here need slack.
 */
bool otlp_read_id(struct str text, enum otlp_id_size size, uint64_t *words);

/* Nanoseconds since 1970: a number, or a date and a time in UTC as RFC 3339 has them. */
MUST_USE bool otlp_read_time(struct str text, uint64_t *ns);

/* A number or a name. One that is unknown counts as "internal". */
uint8_t otlp_read_kind(struct str text);
struct text otlp_kind_name(uint8_t kind);

#endif
