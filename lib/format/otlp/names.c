#include "format/otlp/names.h"

/* Tests, unlike a table, let the compiler go by the length and compare whole words. */
#define IS(literal) str_equal(name, STR(literal))

static enum otlp_key
key_of_attribute(struct str name)
{
	if (IS("key"))
		return OTLP_KEY;
	if (IS("value"))
		return OTLP_VALUE;
	if (IS("stringValue") || IS("string_value") || IS("bytesValue") || IS("bytes_value"))
		return OTLP_STRING;
	if (IS("intValue") || IS("int_value") || IS("doubleValue") || IS("double_value") ||
	    IS("boolValue") || IS("bool_value"))
		return OTLP_NUMBER;
	if (IS("arrayValue") || IS("array_value"))
		return OTLP_ARRAY;
	if (IS("kvlistValue") || IS("kvlist_value"))
		return OTLP_MAP;
	if (IS("values"))
		return OTLP_VALUES;
	return OTLP_OTHER;
}

static enum otlp_key
key_of_span(struct str name)
{
	if (IS("traceId") || IS("trace_id") || IS("traceID"))
		return OTLP_TRACE_ID;
	if (IS("spanId") || IS("span_id") || IS("spanID"))
		return OTLP_SPAN_ID;
	if (IS("parentSpanId") || IS("parent_span_id") || IS("parentSpanID") || IS("parent_id"))
		return OTLP_PARENT_ID;
	if (IS("context"))
		return OTLP_CONTEXT;
	if (IS("traceState") || IS("trace_state"))
		return OTLP_TRACE_STATE;
	if (IS("name"))
		return OTLP_NAME;
	if (IS("version"))
		return OTLP_VERSION;
	if (IS("kind"))
		return OTLP_KIND;
	if (IS("startTimeUnixNano") || IS("start_time_unix_nano") || IS("start_time"))
		return OTLP_START;
	if (IS("endTimeUnixNano") || IS("end_time_unix_nano") || IS("end_time"))
		return OTLP_END;
	if (IS("timeUnixNano") || IS("time_unix_nano") || IS("timestamp"))
		return OTLP_TIME;
	if (IS("attributes"))
		return OTLP_ATTRIBUTES;
	if (IS("events"))
		return OTLP_EVENTS;
	if (IS("links"))
		return OTLP_LINKS;
	if (IS("droppedAttributesCount") || IS("dropped_attributes_count"))
		return OTLP_DROPPED_ATTRIBUTES;
	if (IS("droppedEventsCount") || IS("dropped_events_count"))
		return OTLP_DROPPED_EVENTS;
	if (IS("droppedLinksCount") || IS("dropped_links_count"))
		return OTLP_DROPPED_LINKS;
	if (IS("status"))
		return OTLP_STATUS;
	if (IS("code") || IS("status_code"))
		return OTLP_CODE;
	if (IS("message") || IS("description"))
		return OTLP_MESSAGE;
	return OTLP_OTHER;
}

static enum otlp_key
key_around_spans(struct str name)
{
	if (IS("trace") || IS("result"))
		return OTLP_WRAPPER;
	if (IS("resourceSpans") || IS("resource_spans") || IS("batches"))
		return OTLP_RESOURCE_SPANS;
	if (IS("resourceLogs") || IS("resource_logs") || IS("resourceMetrics") ||
	    IS("resource_metrics") || IS("scopeLogs") || IS("scopeMetrics"))
		return OTLP_OTHER_SIGNAL;
	if (IS("resource"))
		return OTLP_RESOURCE;
	if (IS("scopeSpans") || IS("scope_spans") || IS("instrumentationLibrarySpans") ||
	    IS("instrumentation_library_spans"))
		return OTLP_SCOPE_SPANS;
	if (IS("scope") || IS("instrumentationLibrary") || IS("instrumentation_library"))
		return OTLP_SCOPE;
	if (IS("spans"))
		return OTLP_SPANS;
	return OTLP_OTHER;
}

FLATTEN enum otlp_key
otlp_key_of(struct str name)
{
	enum otlp_key key = key_of_attribute(name);

	key = key ? key : key_of_span(name);
	return key ? key : key_around_spans(name);
}

static bool
is_null(const struct json *json, json_token *value)
{
	return value->type == JSMN_PRIMITIVE && str_equal(json_span(json, value), STR("null"));
}

static void
add_members(const struct json *json, json_token *object, struct otlp_members *has)
{
	if (!object || object->type != JSMN_OBJECT)
		return;
	JSON_EACH (member, object) {
		if (!is_null(json, member + 1))
			has->at[otlp_key_of(json_span(json, member))] = member + 1;
	}
}

void
otlp_find_members(const struct json *json, json_token *object, struct otlp_members *has)
{
	*has = (struct otlp_members){0};
	add_members(json, object, has);
	add_members(json, has->at[OTLP_CONTEXT], has);
}

json_token *
otlp_member(const struct json *json, json_token *object, enum otlp_key key)
{
	if (!object || object->type != JSMN_OBJECT)
		return NULL;
	JSON_EACH (member, object) {
		if (otlp_key_of(json_span(json, member)) == key && !is_null(json, member + 1))
			return member + 1;
	}
	return NULL;
}
