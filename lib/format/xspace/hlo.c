/* The field numbers are those of xplane.proto, hlo.proto and xla_data.proto in OpenXLA. */
#include "base/table.h"
#include "format/xspace/op_names.h"

enum {
	ENTRY_KEY = WIRE_TAG(1, WIRE_VARINT),
	ENTRY_VALUE = WIRE_TAG(2, WIRE_BYTES),
	METADATA_NAME = WIRE_TAG(2, WIRE_BYTES),
	METADATA_STAT = WIRE_TAG(5, WIRE_BYTES),
	STAT_ID = WIRE_TAG(1, WIRE_VARINT),
	STAT_BYTES = WIRE_TAG(XSTAT_OPAQUE, WIRE_BYTES),
	PROTO_MODULE = WIRE_TAG(1, WIRE_BYTES),
	MODULE_NAME = WIRE_TAG(1, WIRE_BYTES),
	MODULE_COMPUTATION = WIRE_TAG(3, WIRE_BYTES),
	COMPUTATION_OP = WIRE_TAG(2, WIRE_BYTES),
	COMPUTATION_ID = WIRE_TAG(5, WIRE_VARINT),
	OP_NAME = WIRE_TAG(1, WIRE_BYTES),
	OP_CODE = WIRE_TAG(2, WIRE_BYTES),
	OP_METADATA = WIRE_TAG(7, WIRE_BYTES),
	OP_CALLEES = WIRE_TAG(38, WIRE_BYTES),
	OP_METADATA_NAME = WIRE_TAG(2, WIRE_BYTES),
};

struct program_reader {
	struct hlo *hlo;
	uint64_t program;
	struct table computations; /* of uint32_t: by id, the name of the last op that has one */
	struct buf text;
};

struct hlo
hlo_new(struct diag *diag)
{
	return (struct hlo){interner_new(diag), buf_new(diag), interner_new(diag),
	    interner_new(diag), buf_new(diag), buf_new(diag)};
}

void
hlo_free(struct hlo *hlo)
{
	interner_free(&hlo->ops);
	interner_free(&hlo->names);
	interner_free(&hlo->modules);
	BUFS_FREE(&hlo->names_of_ops, &hlo->ids_of_modules, &hlo->key);
}

static void
start_key(struct hlo *hlo, uint64_t program)
{
	hlo->key.len = 0;
	BUF_PUSH(&hlo->key, program);
}

/* Gives a key a value in an array. */
static void
assign(struct interner *keys, struct str key, struct buf *values, struct str value)
{
	uint32_t number = buf_room(values, value.len) ? interner_add(keys, key) : INTERNER_NONE;
	void *slot = number == INTERNER_NONE ? NULL : buf_slot(values, number, value.len);

	if (slot)
		memcpy(slot, value.ptr, value.len);
}

static struct str
find_bytes(struct walk message, uint32_t tag)
{
	struct wire_field field;
	struct walk body;
	struct str bytes;

	return walk_find(message, tag, &field, &body) && walk_bytes(&body, &bytes) ? bytes
										   : STR("");
}

/* Returns the op's name in the framework. A fusion that has none takes that of what it calls. */
static uint32_t
read_op(struct program_reader *reader, struct walk op)
{
	struct hlo *hlo = reader->hlo;
	uint32_t name = INTERNER_NONE;
	const uint32_t *inherited = NULL;
	struct wire_field field;
	struct str bytes;
	uint64_t callee;

	start_key(hlo, reader->program);
	for (struct walk body; walk_next(&op, &field, &body);) {
		if (field.tag == OP_NAME && walk_bytes(&body, &bytes))
			text_add_bytes(&hlo->key, bytes);
		else if (field.tag == OP_CODE && walk_bytes(&body, &bytes) &&
		    str_equal(bytes, STR("parameter")))
			return INTERNER_NONE;
		else if (field.tag == OP_METADATA &&
		    (bytes = find_bytes(body, OP_METADATA_NAME)).len)
			name = interner_add(&hlo->names, text_str(text_of(&reader->text, bytes)));
		else if (field.tag == OP_CALLEES && walk_bytes(&body, &bytes) &&
		    wire_varint(&bytes, &callee))
			inherited = table_find(&reader->computations, STR_OF(callee));
	}
	if (name == INTERNER_NONE && inherited)
		name = *inherited;
	if (name != INTERNER_NONE)
		assign(&hlo->ops, buf_str(&hlo->key), &hlo->names_of_ops, STR_OF(name));
	return name;
}

/* A computation comes before those that call it, and its result is its last op. */
static void
read_computation(struct program_reader *reader, struct walk computation)
{
	uint32_t last = INTERNER_NONE;
	struct wire_field field;
	uint64_t id = 0;

	for (struct walk body; walk_next(&computation, &field, &body);) {
		uint32_t name = field.tag == COMPUTATION_OP ? read_op(reader, body) : INTERNER_NONE;

		if (name != INTERNER_NONE)
			last = name;
		if (field.tag == COMPUTATION_ID)
			id = field.value;
	}

	uint32_t *slot = table_add(&reader->computations, STR_OF(id), NULL);
	if (slot)
		*slot = last;
}

static void
read_module(struct hlo *hlo, uint64_t program, struct walk module)
{
	struct diag *diag = hlo->key.diag;
	struct program_reader reader = {
	    hlo, program, table_new(sizeof(uint32_t), diag), buf_new(diag)};
	struct wire_field field;
	struct str name;

	for (struct walk body; walk_next(&module, &field, &body);) {
		if (field.tag == MODULE_COMPUTATION)
			read_computation(&reader, body);
		else if (field.tag == MODULE_NAME && walk_bytes(&body, &name))
			assign(&hlo->modules, text_str(text_of(&reader.text, name)),
			    &hlo->ids_of_modules, STR_OF(program));
	}
	table_free(&reader.computations);
	buf_free(&reader.text);
}

/* A program's id is in its name, as in "jit_step(4)". Older captures have it as the entry's key. */
static uint64_t
program_id(struct walk entry, struct walk metadata)
{
	struct str name = find_bytes(metadata, METADATA_NAME);
	size_t start = name.len;
	struct wire_field key;
	struct walk body;
	uint64_t id;

	while (start && name.ptr[start - 1] != '(')
		start--;
	if (start && parse_uint(str_without(str_after(name, start), STR(")")), &id))
		return id;
	return walk_find(entry, ENTRY_KEY, &key, &body) ? key.value : 0;
}

static bool
is_hlo_stat(struct xplane *plane, struct walk stat)
{
	const struct xstat_metadata *metadata;
	struct wire_field id;
	struct walk body;

	return walk_find(stat, STAT_ID, &id, &body) && (metadata = xplane_stat(plane, id.value)) &&
	    (text_equal(xstat_name(plane, metadata), TEXT("Hlo Proto")) ||
		text_equal(xstat_name(plane, metadata), TEXT("hlo_proto")));
}

static void
read_entry(struct hlo *hlo, struct xplane *plane, struct walk entry)
{
	struct wire_field field;
	struct walk metadata;

	if (!walk_find(entry, ENTRY_VALUE, &field, &metadata))
		return;

	uint64_t program = program_id(entry, metadata);
	for (struct walk stat, proto, module; walk_next(&metadata, &field, &stat);) {
		if (field.tag == METADATA_STAT && is_hlo_stat(plane, stat) &&
		    walk_find(stat, STAT_BYTES, &field, &proto) &&
		    walk_find(proto, PROTO_MODULE, &field, &module))
			read_module(hlo, program, module);
	}
}

void
hlo_read_plane(struct hlo *hlo, struct walk walk)
{
	const struct reader_options defaults = {0};
	struct wire_field field;
	struct xnames names;
	struct xplane plane;

	xplane_load(&plane, &names, walk, &defaults, false);
	walk.again = true;
	for (struct walk entry; walk_next(&walk, &field, &entry);) {
		entry.again = false;
		if (field.tag == XPLANE_EVENT_METADATA)
			read_entry(hlo, &plane, entry);
	}
	xplane_free(&plane);
}

bool
hlo_find_module(const struct hlo *hlo, struct text module, uint64_t *program)
{
	uint32_t number = interner_find(&hlo->modules, text_str(module));

	if (number != INTERNER_NONE)
		*program = BUF_ITEMS(&hlo->ids_of_modules, uint64_t)[number];
	return number != INTERNER_NONE;
}

struct text
hlo_find_name(struct hlo *hlo, uint64_t program, struct text op)
{
	start_key(hlo, program);
	text_add(&hlo->key, op);

	uint32_t number = interner_find(&hlo->ops, buf_str(&hlo->key));
	if (number == INTERNER_NONE)
		return TEXT("");
	return text_trusted(
	    interner_at(&hlo->names, BUF_ITEMS(&hlo->names_of_ops, uint32_t)[number]));
}
