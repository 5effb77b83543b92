/* The ranges and marks that a program made with NVTX, and the names that it gave. */
#include <inttypes.h>

#include "format/nsys/reader.h"

#define COLUMNS "start end globalTid eventType text textId domainId"
#define ARGUMENT_COLUMNS \
	"category jsonText jsonTextId uint64Value int64Value uint32Value int32Value doubleValue " \
	"floatValue"

enum {
	TYPE = NSYS_OWN_COLUMNS,
	NAME,
	NAME_ID,
	DOMAIN,
	CATEGORY,
	JSON,
	JSON_ID,
	UNSIGNED_VALUE,
	FIRST_SIGNED_VALUE,
	FIRST_REAL_VALUE = FIRST_SIGNED_VALUE + 3,
	COLUMN_COUNT = FIRST_REAL_VALUE + 2,
};

/* Those from a file are what `nsys import` took from NVTX's text format. */
enum {
	CATEGORY_NAME = 33,
	MARK = 34,
	THREAD_NAME = 39,
	NESTED_RANGE = 59,
	FREE_RANGE = 60,
	MARK_FROM_FILE = 65,
	NESTED_RANGE_FROM_FILE = 70,
	FREE_RANGE_FROM_FILE = 71,
	DOMAIN_NAME = 75,
	DOMAIN_END = 76,
};

/* What PyTorch's emit_nvtx() appends to a name, as in "aten::mm, seq = 7, op_id = 12". */
enum { OP_ID, SEQ };
static const struct {
	struct text key, lead;
} suffixes[] = {
    [OP_ID] = {TEXT_INIT("op_id"), TEXT_INIT(", op_id = ")},
    [SEQ] = {TEXT_INIT("seq"), TEXT_INIT(", seq = ")},
    {TEXT_INIT("stashed seq"), TEXT_INIT(", stashed seq = ")},
    {TEXT_INIT("sizes"), TEXT_INIT(", sizes = ")},
    {TEXT_INIT("input_op_ids"), TEXT_INIT(", input_op_ids = ")},
};

struct label {
	struct text name;
	struct text values[COUNT_OF(suffixes)];
};

/* A name less the number, or the list in brackets, that it ends in. */
static struct str
without_value(struct str name)
{
	if (!str_ends(name, STR("]")))
		return str_without_digits(name);
	while (name.len && name.ptr[name.len - 1] != '=')
		name.len--;
	name.len += name.len > 0;
	return name;
}

static bool
take_suffix(struct label *label)
{
	struct str rest = without_value(text_str(label->name));

	for (size_t i = 0; rest.len < label->name.len && i < COUNT_OF(suffixes); i++) {
		if (!label->values[i].len && str_ends(rest, text_str(suffixes[i].lead))) {
			label->values[i] = text_after(label->name, rest.len);
			label->name.len = rest.len - suffixes[i].lead.len;
			return true;
		}
	}
	return false;
}

/*
 * PyTorch numbers its operators and the user's annotations alike. An operator has a place in the
 * autograd sequence, or a name such as aten::mm. NCCL has a range around each of its own calls.
 */
static struct text
category_of(const struct label *label, int64_t domain, struct text otherwise)
{
	struct str name = text_str(label->name);
	bool is_lower = name.len && *name.ptr >= 'a' && *name.ptr <= 'z';

	if (label->values[SEQ].len ||
	    (label->values[OP_ID].len && is_lower &&
		(str_find(name, STR("::")).len || str_equal(name, STR("record_param_comms")))))
		return TEXT("cpu_op");
	return domain && str_starts(name, STR("nccl")) ? TEXT("cuda_library") : otherwise;
}

/* A text has its own column, or else its id is in the next. */
static struct text
text_or_string(
    struct nsys_reader *reader, const struct sql_rows *row, int column, struct buf *store)
{
	struct str own = sql_string(row, column);
	int64_t id;

	return !own.len && sql_has_int(row, column + 1, &id)
	    ? text_keep(store, nsys_string(&reader->strings, id))
	    : text_of(store, own);
}

/* Of a domain in a process, or with a category other than 0, of that category. */
struct name_key {
	int64_t pid, domain, category;
};

static struct name_key
key_of(const struct sql_rows *row, int64_t category)
{
	return (struct name_key){
	    nsys_pid(sql_int(row, NSYS_GLOBAL_ID)), sql_int(row, DOMAIN), category};
}

static void
keep_name(struct nsys_reader *reader, struct name_key key, struct text name)
{
	struct buf *slot = table_add(&reader->nvtx_names, STR_OF(key), NULL);

	if (slot) {
		slot->diag = reader->diag;
		text_keep(slot, name);
	}
}

static void
add_name_or_number(struct nsys_reader *reader, struct text key, struct name_key of, int64_t number)
{
	const struct buf *name = number ? table_find(&reader->nvtx_names, STR_OF(of)) : NULL;

	if (name)
		ev_add_text(&reader->fields, key, text_in(name));
	else if (number)
		ev_add_int(&reader->fields, key, number);
}

static void
add_payload(struct nsys_reader *reader, const struct sql_rows *row)
{
	struct text json = text_or_string(reader, row, JSON, &reader->scratch);
	int64_t bits;

	if (json.len)
		ev_add_literal(&reader->fields, TEXT("payload"), json);
	if (sql_has_int(row, UNSIGNED_VALUE, &bits))
		ev_add_uint(&reader->fields, TEXT("value"), (uint64_t)bits);
	for (int column = FIRST_SIGNED_VALUE; column < FIRST_REAL_VALUE; column++)
		nsys_add_column(reader, TEXT("value"), row, column);
	for (int column = FIRST_REAL_VALUE; column < COLUMN_COUNT; column++) {
		sqlite3_value *value = sql_value(row, column);

		if (sqlite3_value_type(value) == SQLITE_FLOAT)
			ev_add_double(&reader->fields, TEXT("value"), sqlite3_value_double(value));
	}
}

static void
add_arguments(struct nsys_reader *reader, const struct sql_rows *row, const struct label *label)
{
	struct name_key key = key_of(row, 0);

	for (size_t i = 0; i < COUNT_OF(suffixes); i++) {
		if (label->values[i].len)
			ev_add_literal(&reader->fields, suffixes[i].key, label->values[i]);
	}
	add_name_or_number(reader, TEXT("domain"), key, key.domain);
	key.category = sql_int(row, CATEGORY);
	add_name_or_number(reader, TEXT("category"), key, key.category);
	add_payload(reader, row);
}

/* A free range need not nest with what its thread calls, so it gets a lane of its own. */
static void
put_event(struct nsys_reader *reader, const struct nsys_table *table, const struct sql_rows *row,
    struct text name, enum ev_kind kind, bool is_free)
{
	struct label label = {name};
	const struct nsys_place *thread;
	struct ev ev;

	while (take_suffix(&label))
		;
	if (!nsys_start_slice(
		reader, row, category_of(&label, sql_int(row, DOMAIN), table->category), &ev) ||
	    !(thread = nsys_thread(&reader->places, sql_int(row, NSYS_GLOBAL_ID))))
		return;
	if (kind == EV_INSTANT) {
		ev.kind = kind;
		ev.duration = 0;
	}
	if (is_free)
		ev_add_attr(&reader->fields, TEXT("lane"), TEXT("1"));
	if (nsys_wants_arguments(reader))
		add_arguments(reader, row, &label);
	ev.name = label.name;
	nsys_put(reader, thread, &ev);
}

static void
name_thread(struct nsys_reader *reader, const struct sql_rows *row, struct text name)
{
	const struct nsys_place *thread =
	    nsys_thread(&reader->places, sql_int(row, NSYS_GLOBAL_ID));
	struct ev ev = ev_new(EV_TRACK_NAME, TEXT(""), TEXT(""), name);

	reader->fields.len = 0;
	if (thread)
		nsys_put(reader, thread, &ev);
}

static void
take_row(struct nsys_reader *reader, const struct nsys_table *table, const struct sql_rows *row)
{
	struct text name = text_or_string(reader, row, NAME, &reader->name);
	int64_t type = sql_int(row, TYPE);

	switch (type) {
	case NESTED_RANGE:
	case NESTED_RANGE_FROM_FILE:
		put_event(reader, table, row, name, EV_SLICE, false);
		break;
	case FREE_RANGE:
	case FREE_RANGE_FROM_FILE:
		put_event(reader, table, row, name, EV_SLICE, true);
		break;
	case MARK:
	case MARK_FROM_FILE:
		put_event(reader, table, row, name, EV_INSTANT, false);
		break;
	case THREAD_NAME:
		name_thread(reader, row, name);
		break;
	case DOMAIN_NAME:
	case CATEGORY_NAME:
		if (!reader->sink->needs.ignores_slice_arguments)
			keep_name(reader,
			    key_of(row, type == DOMAIN_NAME ? 0 : sql_int(row, CATEGORY)), name);
		break;
	case DOMAIN_END:
		break;
	default:
		diag_skip(reader->diag, "nsys.unknown_nvtx", 1,
		    "skipped an NVTX event of type %" PRId64 ", which is not read", type);
	}
}

const struct nsys_table nsys_nvtx_tables[] = {
    {"NVTX_EVENTS", TEXT_INIT("user_annotation"), take_row, COLUMNS, ARGUMENT_COLUMNS},
    {0},
};
