#include "format/pstats/marshal.h"

#include "io/probe.h"

#define BAD ((struct marshal_value){VALUE_BAD})
#define OTHER ((struct marshal_value){VALUE_OTHER})
#define MOST_ITEMS 4 /* longer tuples are of no use */
#define MOST_DEPTH 100

struct marshal
marshal_new(struct input *in, struct table *texts)
{
	struct buf empty = buf_new(in->diag);

	return (struct marshal){in, texts, empty, empty, empty, empty};
}

void
marshal_free(struct marshal *marshal)
{
	BUFS_FREE(&marshal->items, &marshal->kept, &marshal->interned, &marshal->text);
}

/* NULL if the input ends first. */
static const char *
take(struct marshal *marshal, size_t len)
{
	marshal->is_cut = marshal->is_cut || !input_need(marshal->in, len);
	if (marshal->is_cut)
		return NULL;
	marshal->in->at += len;
	return marshal->in->at - len;
}

/* Of up to 8 bytes. 0 if the input ends first. */
static uint64_t
take_word(struct marshal *marshal, size_t len)
{
	const char *at = take(marshal, len);
	uint64_t word = 0;

	if (at)
		memcpy(&word, at, len);
	return word;
}

/* Consumes a type. A value gets its number before its parts do, and is bad until it is whole. */
static int
take_type(struct marshal *marshal)
{
	int type = (int)take_word(marshal, 1);

	if (type & MARSHAL_IS_KEPT)
		BUF_PUSH(&marshal->kept, BAD);
	return type & ~MARSHAL_IS_KEPT;
}

static uint64_t
take_count(struct marshal *marshal, int type)
{
	return type == ')' ? take_word(marshal, 1) : take_word(marshal, 4);
}

bool
marshal_start_dictionary(struct marshal *marshal)
{
	return take_type(marshal) == MARSHAL_DICTIONARY;
}

bool
marshal_start_tuple(struct marshal *marshal, size_t count)
{
	int type = take_type(marshal);

	return is_one_of(type, "()") && take_count(marshal, type) == count;
}

static struct marshal_value
number(double value)
{
	return (struct marshal_value){VALUE_NUMBER, .number = value};
}

/* It has digits of 15 bits, the lowest first, and their count has its sign. */
static struct marshal_value
take_long(struct marshal *marshal)
{
	int64_t digits = (int32_t)take_word(marshal, 4);
	double unit = digits < 0 ? -1 : 1;
	double sum = 0;

	for (int64_t i = 0; i < MAX(digits, -digits) && !marshal->is_cut; i++) {
		sum += (double)take_word(marshal, 2) * unit;
		unit *= 1 << 15;
	}
	return number(sum);
}

static struct marshal_value
take_string(struct marshal *marshal, int type)
{
	size_t len = (size_t)take_word(marshal, is_one_of(type, "zZ") ? 1 : 4);
	const char *bytes = len <= LIMIT_RECORD ? take(marshal, len) : NULL;

	if (!bytes)
		return BAD;

	struct text text = text_of(&marshal->text, (struct str){bytes, len});
	void *kept = table_add(marshal->texts, text_str(text), NULL);
	if (!kept)
		return BAD;

	struct marshal_value value = {
	    VALUE_STRING, .string = text_trusted(table_key(marshal->texts, kept))};
	if (type == 't')
		BUF_PUSH(&marshal->interned, value);
	return value;
}

static struct marshal_value
take_reference(struct marshal *marshal, const struct buf *values)
{
	uint64_t index = take_word(marshal, 4);

	return index < BUF_COUNT(values, struct marshal_value)
	    ? BUF_ITEMS(values, struct marshal_value)[index]
	    : BAD;
}

static struct marshal_value take_value(struct marshal *marshal, unsigned depth);

static struct marshal_value
take_items(struct marshal *marshal, uint64_t count, unsigned depth)
{
	struct marshal_value items[MOST_ITEMS];

	for (uint64_t i = 0; i < count; i++) {
		if ((items[i % MOST_ITEMS] = take_value(marshal, depth + 1)).kind == VALUE_BAD)
			return BAD;
	}
	if (count > MOST_ITEMS)
		return OTHER;

	size_t first = BUF_COUNT(&marshal->items, struct marshal_value);
	buf_add(&marshal->items, (struct str){(const char *)items, (size_t)count * sizeof *items});
	return marshal->items.diag->stopped
	    ? BAD
	    : (struct marshal_value){VALUE_TUPLE, (uint32_t)count, .first = first};
}

/* A code object's first value is a string, and the flags of a script do not look like that. */
static size_t
count_code_words(struct input *in)
{
	for (size_t words = 5; words <= 6; words++) {
		if ((probe_byte(in, 4 * words) & ~MARSHAL_IS_KEPT) == 's')
			return words;
	}
	return 4;
}

/*
 * The module profile puts the whole script in place of one name. Such an object has four to six
 * words, by the version of Python; then eight values, its line and a table. Since 3.11 the fifth
 * value is a string, and there is a second table.
 */
static struct marshal_value
take_code(struct marshal *marshal, unsigned depth)
{
	struct marshal_value fifth = BAD, name = BAD;

	if (!marshal->code_words)
		marshal->code_words = count_code_words(marshal->in);
	if (take(marshal, 4 * marshal->code_words) &&
	    take_items(marshal, 4, depth).kind != VALUE_BAD)
		fifth = take_value(marshal, depth + 1);
	if (fifth.kind != VALUE_BAD && take_items(marshal, 2, depth).kind != VALUE_BAD)
		name = take_value(marshal, depth + 1);
	if (name.kind != VALUE_STRING || !take(marshal, 4))
		return BAD;
	return take_items(marshal, fifth.kind == VALUE_STRING ? 2 : 1, depth).kind == VALUE_BAD
	    ? BAD
	    : name;
}

static struct marshal_value
take_of_type(struct marshal *marshal, int type, unsigned depth)
{
	switch (type) {
	case 'i':
		return number((int32_t)take_word(marshal, 4));
	case 'I':
		return number((double)(int64_t)take_word(marshal, 8));
	case 'l':
		return take_long(marshal);
	case 'g':
		return number(load_double(&(uint64_t){take_word(marshal, 8)}));
	case 'r':
		return take_reference(marshal, &marshal->kept);
	case 'R':
		return take_reference(marshal, &marshal->interned);
	case '(':
	case ')':
	case '>': /* a frozen set */
		return take_items(marshal, take_count(marshal, type), depth);
	case ':': /* a slice */
		return take_items(marshal, 3, depth);
	case 'y': /* a complex number */
		return take(marshal, 2 * sizeof(double)) ? OTHER : BAD;
	case 'c':
		return take_code(marshal, depth);
	default:
		if (is_one_of(type, MARSHAL_STRINGS))
			return take_string(marshal, type);
		return is_one_of(type, "NTF.") ? OTHER : BAD; /* None, True, False and Ellipsis */
	}
}

static struct marshal_value
take_value(struct marshal *marshal, unsigned depth)
{
	size_t index = BUF_COUNT(&marshal->kept, struct marshal_value);
	int type = take_type(marshal);
	bool is_kept = index < BUF_COUNT(&marshal->kept, struct marshal_value);
	struct marshal_value value = depth < MOST_DEPTH ? take_of_type(marshal, type, depth) : BAD;

	if (is_kept)
		BUF_ITEMS(&marshal->kept, struct marshal_value)[index] = value;
	return marshal->is_cut ? BAD : value;
}

struct marshal_value
marshal_take(struct marshal *marshal)
{
	return take_value(marshal, 0);
}
