#include "format/perf/simpleperf.h"

#include "base/number.h"
#include "proto/wire.h"
#include "symbols/demangle.h"

#define NO_OFFSET UINT64_MAX

void
simpleperf_free(struct simpleperf *simpleperf)
{
	TABLE_EACH (struct simpleperf_file, file, &simpleperf->files)
		symbol_file_free(&file->symbols);
	table_free(&simpleperf->files);
}

/* Takes ",NUMBER" off the end. */
static bool
take_last_number(struct str *line, uint64_t *value)
{
	size_t len = line->len;

	while (len && line->ptr[len - 1] != ',')
		len--;
	if (!len || !parse_uint(str_after(*line, len), value))
		return false;
	line->len = len - 1;
	return true;
}

/* Each line is "NAME,TYPE,CONFIG". */
static void
name_events(struct perf_attrs *attrs, struct str lines)
{
	while (lines.len) {
		const char *end = memchr(lines.ptr, '\n', lines.len);
		struct str line = end ? str_between(lines.ptr, end) : lines;
		struct perf_kind kind;

		lines = str_after(lines, line.len + (end != NULL));
		if (take_last_number(&line, &kind.config) && take_last_number(&line, &kind.type))
			perf_attrs_name_kind(attrs, kind, line);
	}
}

void
simpleperf_take_facts(struct simpleperf *simpleperf, struct perf_attrs *attrs, struct str body)
{
	for (struct perf_cursor cursor = {body}; !cursor.is_short;) {
		struct str key = perf_take_string(&cursor);
		struct str value = perf_take_string(&cursor);

		if (str_equal(key, STR("event_type_info")))
			name_events(attrs, value);
		else if (str_equal(key, STR("trace_offcpu")))
			simpleperf->traces_sleeps = str_equal(value, STR("true"));
	}
	for (size_t i = 0; simpleperf->traces_sleeps && i < perf_event_count(attrs); i++) {
		struct perf_event *event = perf_event_at(attrs, i);

		event->starts_sleep = str_equal(buf_str(&event->name), STR("sched:sched_switch"));
		event->is_time |= event->starts_sleep;
	}
}

static void
add_function(struct simpleperf_file *file, struct function function, struct str name)
{
	if (function.size && name.len)
		functions_add(&file->symbols.functions, function, name, STR(""));
}

static bool
read_plain_file(struct str entry, struct str *path, struct simpleperf_file *file)
{
	struct perf_cursor cursor = {entry};

	*path = perf_take_string(&cursor);
	file->kind = perf_take_u32(&cursor);
	file->code_address = perf_take_u64(&cursor);
	for (uint32_t count = perf_take_u32(&cursor); count && !cursor.is_short; count--) {
		struct function function = {perf_take_u64(&cursor)};

		function.size = perf_take_u32(&cursor);
		add_function(file, function, perf_take_string(&cursor));
	}
	if (file->kind != SIMPLEPERF_DEX && cursor.left.len)
		file->code_offset = perf_take_u64(&cursor);
	return !cursor.is_short;
}

/* The message Symbol of simpleperf's record_file.proto, and for ElfFile, its one number. */
static bool
read_message(struct str message, struct function *function, struct str *name)
{
	*function = (struct function){0};
	*name = STR("");
	for (struct wire_field field; wire_next(&message, &field);) {
		if (field.tag == WIRE_TAG(1, WIRE_VARINT))
			function->address = field.value;
		else if (field.tag == WIRE_TAG(2, WIRE_VARINT))
			function->size = field.value;
		else if (field.tag == WIRE_TAG(3, WIRE_BYTES))
			*name = field.bytes;
	}
	return !message.len;
}

static bool
read_protobuf_file(struct str entry, struct str *path, struct simpleperf_file *file)
{
	enum { PATH = 1, KIND, CODE_ADDRESS, SYMBOL, ELF = 6, MODULE };
	struct function function;
	struct str name;

	for (struct wire_field field; wire_next(&entry, &field);) {
		switch (field.tag) {
		case WIRE_TAG(PATH, WIRE_BYTES):
			*path = field.bytes;
			break;
		case WIRE_TAG(KIND, WIRE_VARINT):
			file->kind = field.value;
			break;
		case WIRE_TAG(CODE_ADDRESS, WIRE_VARINT):
			file->code_address = field.value;
			break;
		case WIRE_TAG(SYMBOL, WIRE_BYTES):
			if (!read_message(field.bytes, &function, &name))
				return false;
			add_function(file, function, name);
			break;
		case WIRE_TAG(ELF, WIRE_BYTES):
		case WIRE_TAG(MODULE, WIRE_BYTES):
			if (!read_message(field.bytes, &function, &name))
				return false;
			file->code_offset = function.address;
			break;
		default:
			break;
		}
	}
	return !entry.len;
}

bool
simpleperf_add_file(struct simpleperf *simpleperf, struct str entry, bool is_protobuf)
{
	struct simpleperf_file file = {
	    symbol_file_new(simpleperf->files.entries.diag), .code_offset = NO_OFFSET};
	struct str path = STR("");
	bool is_sound = (is_protobuf ? read_protobuf_file : read_plain_file)(entry, &path, &file);
	bool is_new = false;
	struct simpleperf_file *kept =
	    is_sound ? table_add(&simpleperf->files, path, &is_new) : NULL;

	if (!kept || !is_new) {
		symbol_file_free(&file.symbols);
		return is_sound;
	}
	functions_sort(&file.symbols.functions);
	symbol_file_count_from(&file.symbols, 0);
	*kept = file;
	simpleperf->has_java |= file.kind == SIMPLEPERF_DEX;
	return true;
}

uint64_t
simpleperf_address(
    const struct simpleperf_file *file, const struct mapped_place *place, uint64_t address)
{
	bool has_offset = file->code_offset != NO_OFFSET;

	if (place->object->is_java_jit)
		return address;
	switch (file->kind) {
	case SIMPLEPERF_MODULE:
		return address - place->start - (has_offset ? file->code_offset : 0) +
		    file->code_address;
	case SIMPLEPERF_ELF:
		return address - (has_offset ? place->bias + file->code_offset : place->start) +
		    file->code_address;
	case SIMPLEPERF_DEX:
		return address - place->bias;
	default:
		return address;
	}
}

/* Android's linker puts "__dl_" before its own names. A compiler's suffix goes in parentheses. */
void
simpleperf_spell(struct buf *to, struct str name, struct buf *scratch)
{
	if (str_starts(name, STR("__dl_"))) {
		text_add(to, TEXT("[linker]"));
		name = str_after(name, strlen("__dl_"));
	}

	const char *dot = str_starts(name, STR("_Z")) ? memchr(name.ptr, '.', name.len) : NULL;
	struct str stem = dot ? str_between(name.ptr, dot) : name;
	struct str plain = demangle_fully(stem, scratch);
	if (plain.ptr == stem.ptr) {
		text_add_bytes(to, demangle_fully(name, scratch));
		return;
	}
	text_add_bytes(to, plain);
	if (dot) {
		text_add(to, TEXT(" ("));
		text_add_bytes(to, str_after(name, stem.len));
		text_add(to, TEXT(")"));
	}
}
