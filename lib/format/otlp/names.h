/* The members of a message, under all the names that they have had. */
#ifndef FORMAT_OTLP_NAMES_H
#define FORMAT_OTLP_NAMES_H

#include "json/json.h"

enum otlp_key {
	OTLP_OTHER,

	/* Around the spans. */
	OTLP_WRAPPER,
	OTLP_RESOURCE_SPANS,
	OTLP_OTHER_SIGNAL,
	OTLP_RESOURCE,
	OTLP_SCOPE_SPANS,
	OTLP_SCOPE,
	OTLP_SPANS,

	/* Of a span, and of its parts. */
	OTLP_TRACE_ID,
	OTLP_SPAN_ID,
	OTLP_PARENT_ID,
	OTLP_CONTEXT,
	OTLP_TRACE_STATE,
	OTLP_NAME,
	OTLP_VERSION,
	OTLP_KIND,
	OTLP_START,
	OTLP_END,
	OTLP_TIME,
	OTLP_ATTRIBUTES,
	OTLP_EVENTS,
	OTLP_LINKS,
	OTLP_DROPPED_ATTRIBUTES,
	OTLP_DROPPED_EVENTS,
	OTLP_DROPPED_LINKS,
	OTLP_STATUS,
	OTLP_CODE,
	OTLP_MESSAGE,

	/* Of an attribute. */
	OTLP_KEY,
	OTLP_VALUE,
	OTLP_STRING,
	OTLP_NUMBER,
	OTLP_ARRAY,
	OTLP_MAP,
	OTLP_VALUES,

	OTLP_KEYS
};

enum otlp_key otlp_key_of(struct str name);

/* Each is NULL if absent or null. */
struct otlp_members {
	json_token *at[OTLP_KEYS];
};

/* `object` may be NULL or of another type. The members of a "context" count as its own. */
void otlp_find_members(const struct json *json, json_token *object, struct otlp_members *has);

/* Just one of them. */
json_token *otlp_member(const struct json *json, json_token *object, enum otlp_key key);

#endif
