/* The record has a list of strings, and then a tree of elements with attributes, as XML has. */
#include "format/jfr/metadata.h"

#include "base/number.h"

/* Under the root is "metadata", and under that are the classes. */
enum { CLASS_DEPTH = 2, FIELD_DEPTH, ANNOTATION_DEPTH, MOST_DEPTH = 16 };

struct element {
	struct text tag, name, id, class, super_type, constant_pool, dimension, value;
};

/* Its type may be described later, so it waits until all are. */
struct annotation {
	size_t field;
	const struct jfr_type *type;
	struct text value;
};

struct parser {
	struct jfr_metadata *metadata;
	struct jfr_cursor cursor;
	struct buf ends; /* of size_t: where each string ends in the texts */
	struct buf annotations;
	struct jfr_type *type; /* whose fields these are */
};

struct jfr_metadata
jfr_metadata_new(struct diag *diag)
{
	return (struct jfr_metadata){
	    table_new(sizeof(struct jfr_type), diag), buf_new(diag), buf_new(diag)};
}

void
jfr_metadata_free(struct jfr_metadata *metadata)
{
	table_free(&metadata->types);
	BUFS_FREE(&metadata->fields, &metadata->texts);
	metadata->process = NULL;
	metadata->is_of_async_profiler = metadata->has_allocation_samples = false;
}

static void
read_strings(struct parser *parser)
{
	struct buf *texts = &parser->metadata->texts;

	for (size_t count = jfr_count(&parser->cursor); count; count--) {
		struct jfr_string string = jfr_read_string(&parser->cursor);

		jfr_add_string(texts, &string);
		BUF_PUSH(&parser->ends, texts->len);
	}
}

static struct text
read_text(struct parser *parser)
{
	const size_t *ends = BUF_ITEMS(&parser->ends, size_t);
	uint64_t index = jfr_number(&parser->cursor);

	if (index >= BUF_COUNT(&parser->ends, size_t)) {
		(void)jfr_spoil(&parser->cursor);
		return TEXT("");
	}
	return text_after(
	    (struct text){parser->metadata->texts.data, ends[index]}, index ? ends[index - 1] : 0);
}

static struct element
read_element(struct parser *parser)
{
	static const struct text keys[] = {TEXT_INIT("name"), TEXT_INIT("id"), TEXT_INIT("class"),
	    TEXT_INIT("superType"), TEXT_INIT("constantPool"), TEXT_INIT("dimension"),
	    TEXT_INIT("value")};
	struct element element = {read_text(parser)};
	struct text *const values[] = {&element.name, &element.id, &element.class,
	    &element.super_type, &element.constant_pool, &element.dimension, &element.value};

	for (size_t count = jfr_count(&parser->cursor); count && !parser->cursor.is_bad; count--) {
		struct text key = read_text(parser);
		struct text value = read_text(parser);

		for (size_t i = 0; i < COUNT_OF(keys); i++) {
			if (text_equal(key, keys[i]))
				*values[i] = value;
		}
	}
	return element;
}

/* If NULL, the cursor is bad. */
static struct jfr_type *
type_with_id(struct parser *parser, struct text digits)
{
	uint64_t id;
	struct jfr_type *type = parse_uint(text_str(digits), &id)
	    ? table_add(&parser->metadata->types, STR_OF(id), NULL)
	    : NULL;

	if (type)
		type->id = id;
	else
		(void)jfr_spoil(&parser->cursor);
	return type;
}

static bool
add_type(struct parser *parser, const struct element *element)
{
	struct jfr_metadata *metadata = parser->metadata;
	struct jfr_type *type = parser->type = type_with_id(parser, element->id);
	const struct jfr_known *known = jfr_known_as(element->name);

	if (!type)
		return false;
	*type = (struct jfr_type){type->id, element->name, known->role, known,
	    text_equal(element->super_type, TEXT("jdk.jfr.Event")),
	    .first_field = BUF_COUNT(&metadata->fields, struct jfr_field)};
	if (type->role == JFR_PROCESS)
		metadata->process = type;
	metadata->is_of_async_profiler |= text_equal(type->name, TEXT("profiler.types.LogLevel"));
	metadata->has_allocation_samples |= text_equal(known->type, TEXT(JFR_ALLOCATION));
	return true;
}

static bool
add_field(struct parser *parser, const struct element *element)
{
	struct jfr_type *owner = parser->type;
	const struct jfr_type *type = type_with_id(parser, element->class);
	struct jfr_field *field =
	    type ? BUF_NEW(&parser->metadata->fields, struct jfr_field) : NULL;

	if (!field)
		return false;
	*field = (struct jfr_field){element->name, type,
	    .is_array = element->dimension.len && !text_equal(element->dimension, TEXT("0")),
	    .is_key = element->constant_pool.len,
	    .slot = jfr_slot_of(owner->known, owner->is_event, element->name)};
	owner->field_count++;
	return true;
}

static void
add_annotation(struct parser *parser, const struct element *element)
{
	struct annotation annotation = {BUF_COUNT(&parser->metadata->fields, struct jfr_field) - 1,
	    type_with_id(parser, element->class), element->value};

	if (annotation.type)
		BUF_PUSH(&parser->annotations, annotation);
}

/* Whether its children are wanted too. */
static bool
take_element(struct parser *parser, const struct element *element, int depth)
{
	if (depth == CLASS_DEPTH)
		return text_equal(element->tag, TEXT("class")) && add_type(parser, element);
	if (depth == FIELD_DEPTH)
		return text_equal(element->tag, TEXT("field")) && add_field(parser, element);
	if (depth == ANNOTATION_DEPTH && text_equal(element->tag, TEXT("annotation")))
		add_annotation(parser, element);
	return depth < CLASS_DEPTH;
}

static void
read_tree(struct parser *parser, int depth, bool is_wanted)
{
	struct element element = read_element(parser);

	if (depth == MOST_DEPTH)
		(void)jfr_spoil(&parser->cursor);
	is_wanted = is_wanted && take_element(parser, &element, depth);
	for (size_t count = jfr_count(&parser->cursor); count && !parser->cursor.is_bad; count--)
		read_tree(parser, depth + 1, is_wanted);
}

static void
annotate(struct jfr_field *field, struct text name, struct text value)
{
	static const struct text units[] = {TEXT_INIT("NANOSECONDS"), TEXT_INIT("MICROSECONDS"),
	    TEXT_INIT("MILLISECONDS"), TEXT_INIT("SECONDS")};

	field->is_unsigned |= text_equal(name, TEXT("jdk.jfr.Unsigned"));
	if (text_equal(name, TEXT("jdk.jfr.MemoryAddress")))
		field->measure = JFR_ADDRESS;
	if (text_equal(name, TEXT("jdk.jfr.Timestamp")) && text_equal(value, TEXT("TICKS")))
		field->measure = JFR_TIME_IN_TICKS;
	if (!text_equal(name, TEXT("jdk.jfr.Timespan")))
		return;
	field->measure = JFR_SPAN;
	for (uint32_t i = 0, ns = 1; i < COUNT_OF(units); i++, ns *= 1000) {
		if (text_equal(value, units[i]))
			field->unit_ns = ns;
	}
}

bool
jfr_metadata_read(struct jfr_metadata *metadata, struct jfr_cursor record)
{
	struct diag *diag = metadata->texts.diag;
	struct parser parser = {metadata, record, buf_new(diag), buf_new(diag)};

	jfr_metadata_free(metadata);
	for (int i = 0; i < 3; i++)
		(void)jfr_number(&parser.cursor); /* its time, duration and id */
	read_strings(&parser);
	read_tree(&parser, 0, true);

	struct jfr_field *fields = BUF_ITEMS(&metadata->fields, struct jfr_field);
	BUF_EACH (const struct annotation, annotation, &parser.annotations)
		annotate(&fields[annotation->field], annotation->type->name, annotation->value);
	TABLE_EACH (struct jfr_type, type, &metadata->types)
		type->fields = type->field_count ? &fields[type->first_field] : NULL;
	BUFS_FREE(&parser.ends, &parser.annotations);
	if (parser.cursor.is_bad)
		jfr_metadata_free(metadata);
	return !parser.cursor.is_bad;
}
