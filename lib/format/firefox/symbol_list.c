#include "format/firefox/symbol_list.h"

#include "base/number.h"
#include "symbols/files.h"

struct place {
	struct debug_id id;
	uint64_t address;
};

bool
read_hex_bytes(struct str text, char *bytes, size_t size)
{
	for (size_t i = 0; i < size; i++, text = str_after(text, 2)) {
		text = str_after(text, str_starts(text, STR("-")));
		if (text.len < 2 || hex_value(text.ptr[0]) < 0 || hex_value(text.ptr[1]) < 0)
			return false;
		bytes[i] = (char)(hex_value(text.ptr[0]) * 16 + hex_value(text.ptr[1]));
	}
	return true;
}

struct symbol_list
symbol_list_new(struct diag *diag)
{
	return (struct symbol_list){gecko_strings_new(diag), table_new(sizeof(uint32_t), diag)};
}

void
symbol_list_free(struct symbol_list *list)
{
	gecko_strings_free(&list->names);
	table_free(&list->by_address);
}

/* Each known address is a pair of itself and the number of its symbol. */
static void
add_library(struct symbol_list *list, const struct json *json, json_token *library)
{
	json_token *symbols = gecko_member_items(json, library, STR("symbol_table"));
	json_token *pairs = gecko_member_items(json, library, STR("known_addresses"));
	struct buf names = buf_new(list->names.texts.diag);
	struct place place;
	uint64_t number;

	if (!read_hex_bytes(
		gecko_member_text(json, library, STR("debug_id")), place.id.bytes, sizeof place.id))
		return;
	JSON_EACH (symbol, symbols) {
		uint64_t cell = (uint64_t)gecko_member_number(json, symbol, STR("symbol"), 0);
		uint32_t name = (uint32_t)MIN(cell, NO_INDEX);

		BUF_PUSH(&names, name);
	}
	JSON_EACH (pair, pairs) {
		uint32_t *name;

		if (pair->size == 2 && parse_uint(json_span(json, pair + 1), &place.address) &&
		    parse_uint(json_span(json, pair + 2), &number) &&
		    number < BUF_COUNT(&names, uint32_t) &&
		    (name = table_add(&list->by_address, STR_OF(place), NULL)))
			*name = BUF_ITEMS(&names, uint32_t)[number];
	}
	buf_free(&names);
}

static void
read_libraries(struct symbol_list *list, struct json_walk *walk)
{
	while (json_walk_element(walk)) {
		json_token *library = json_walk_record(walk);

		if (!library)
			library = json_walk_salvage(walk, "a library", STR("debug_id"));
		add_library(list, &walk->json, library);
	}
}

static void
read_list(struct symbol_list *list, struct input *in)
{
	struct json_walk walk = json_walk_new(in);

	if (!json_accept(in, '{'))
		json_walk_lose(&walk, "an object");
	while (json_walk_key(&walk)) {
		if (json_walk_enter(&walk, STR("string_table"), '['))
			gecko_strings_read(&list->names, &walk);
		else if (json_walk_enter(&walk, STR("data"), '['))
			read_libraries(list, &walk);
		else
			json_walk_skip(&walk);
	}
	json_walk_free(&walk);
}

/* False if there is no such file. */
static bool
read_file(struct symbol_list *list, const char *folder, struct str stem)
{
	struct diag *diag = list->names.texts.diag;
	const struct position *position = diag->position;
	struct buf path = buf_new(diag);
	struct input in;

	if (folder) {
		buf_printf(&path, "%s/", folder);
		stem = str_file_name(stem);
	}
	buf_add(&path, stem);

	struct source *source = host_open_file(buf_printf(&path, ".syms.json"), diag);
	bool is_there = source != NULL;
	if (is_there) {
		if (input_open(&in, source, path.data, diag))
			read_list(list, &in);
		input_close(&in);
		diag->position = position;
	}
	buf_free(&path);
	return is_there;
}

/* samply replaces the last suffix, and the profile may have been packed or unpacked since. */
void
symbol_list_read(struct symbol_list *list, const char *profile, const char *folder)
{
	struct str name = str_without(str_without(str_from(profile), STR(".gz")), STR(".zst"));
	const struct str stems[] = {name, str_without(name, STR(".json"))};

	for (size_t i = 0; name.len && i < COUNT_OF(stems); i++) {
		if ((folder && read_file(list, folder, stems[i])) ||
		    read_file(list, NULL, stems[i]))
			return;
	}
}

struct text
symbol_list_find(const struct symbol_list *list, struct debug_id id, uint64_t address)
{
	struct place place = {id, address};
	const uint32_t *name = table_find(&list->by_address, STR_OF(place));

	return gecko_strings_at(&list->names, name ? *name : NO_INDEX);
}
