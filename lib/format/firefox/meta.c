#include "format/firefox/meta.h"

#include <inttypes.h>

#include "ev/fields.h"

/* Versions of the processed form. */
#define FIRST_WITH_MOVED_ADDRESSES 38
#define NEWEST_KNOWN 70

struct meta
gecko_meta_new(struct diag *diag)
{
	return (struct meta){NO_CELL, .categories = gecko_strings_new(diag), .idle = NO_INDEX,
	    .nested_types = table_new(1, diag), .string_fields = table_new(1, diag),
	    .key = buf_new(diag)};
}

void
gecko_meta_free(struct meta *meta)
{
	gecko_strings_free(&meta->categories);
	table_free(&meta->nested_types);
	table_free(&meta->string_fields);
	buf_free(&meta->key);
}

static enum cpu_unit
cpu_unit_named(struct str name)
{
	if (str_equal(name, STR("ns")))
		return CPU_NANOSECONDS;
	if (str_equal(name, STR("\xc2\xb5s")))
		return CPU_MICROSECONDS;
	return str_ends(name, STR("cycles")) ? CPU_CYCLES : CPU_UNKNOWN;
}

static void
put_facts(struct meta *meta, const struct json *json, json_token *root, struct ev_sink *sink)
{
	static const struct text keys[] = {TEXT_INIT("product"), TEXT_INIT("arguments"),
	    TEXT_INIT("oscpu"), TEXT_INIT("CPUName"), TEXT_INIT("importedFrom")};
	struct buf fields = buf_new(meta->key.diag);
	struct ev fact = ev_new(EV_FACT, TEXT(""), TEXT(""), TEXT("profile"));

	ev_add_int(&fields, TEXT("interval"), meta->interval);
	for (size_t i = 0; i < COUNT_OF(keys); i++) {
		struct str value = gecko_member_text(json, root, text_str(keys[i]));

		if (value.len)
			ev_add_string(&fields, keys[i], json_unescape(value, &meta->key));
	}
	fact.fields = text_in(&fields);
	ev_put(sink, &fact);
	if (meta->start > 0) {
		fields.len = 0;
		ev_add_int(&fields, TEXT("epoch"), meta->start);
		fact.name = TEXT("clock");
		fact.fields = text_in(&fields);
		ev_put(sink, &fact);
	}
	buf_free(&fields);
}

void
gecko_meta_read(struct meta *meta, const struct json *json, json_token *root, struct ev_sink *sink)
{
	json_token *categories = gecko_member_items(json, root, STR("categories"));
	struct str cpu_unit = gecko_member_text(
	    json, json_member(json, root, STR("sampleUnits")), STR("threadCPUDelta"));
	int64_t interval = gecko_member_number(json, root, STR("interval"), AMOUNT_PLACES);
	int64_t version = gecko_member_number(json, root, STR("preprocessedProfileVersion"), 0);

	meta->start = gecko_member_number(json, root, STR("startTime"), AMOUNT_PLACES);
	meta->interval = MAX(interval, 0);
	meta->cpu_unit = cpu_unit_named(json_unescape(cpu_unit, &meta->key));
	meta->has_return_addresses = version < FIRST_WITH_MOVED_ADDRESSES;
	if (version > NEWEST_KNOWN)
		diag_warn(meta->key.diag, "firefox.new_versions",
		    "this is version %" PRId64 " of the processed form; read it as version %d",
		    version, NEWEST_KNOWN);
	JSON_EACH (category, categories) {
		struct str name = gecko_member_text(json, category, STR("name"));

		if (str_equal(name, STR("Idle")))
			meta->idle = (uint32_t)gecko_strings_count(&meta->categories);
		gecko_strings_add(&meta->categories, name);
	}
	put_facts(meta, json, root, sink);
}

static struct str
field_key(struct meta *meta, struct str type, struct str key)
{
	meta->key.len = 0;
	buf_add(&meta->key, type);
	buf_add_byte(&meta->key, '\0');
	buf_add(&meta->key, key);
	return buf_str(&meta->key);
}

bool
gecko_meta_is_string_field(struct meta *meta, struct str type, struct str key)
{
	return table_find(&meta->string_fields, field_key(meta, type, key));
}

static void
add_fields(struct meta *meta, const struct json *json, struct str type, json_token *fields)
{
	JSON_EACH (field, fields) {
		struct str format = gecko_member_text(json, field, STR("format"));
		struct str key = gecko_member_text(json, field, STR("key"));

		if ((str_equal(format, STR("unique-string")) || str_ends(format, STR("flow-id"))) &&
		    !table_add(&meta->string_fields, field_key(meta, type, key), NULL))
			return;
	}
}

int64_t
gecko_meta_add_process(struct meta *meta, const struct json *json, json_token *root)
{
	json_token *schemas = gecko_member_items(json, root, STR("markerSchema"));
	int64_t start = gecko_member_number(json, root, STR("startTime"), AMOUNT_PLACES);

	JSON_EACH (schema, schemas) {
		struct str type = gecko_member_text(json, schema, STR("name"));

		add_fields(meta, json, type, gecko_member_items(json, schema, STR("fields")));
		add_fields(meta, json, type, gecko_member_items(json, schema, STR("data")));
		if (str_equal(gecko_member_text(json, schema, STR("isStackBased")), STR("true")) &&
		    !table_add(&meta->nested_types, type, NULL))
			break;
	}
	return start >= 0 && meta->start >= 0 ? start - meta->start : 0;
}
