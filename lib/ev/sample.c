#include "ev/sample.h"

#include <strings.h>

#include "ev/fields.h"

#define ESCAPED_SEMICOLON "\\x3b"

bool
ev_unit_is(struct text unit, const char *name)
{
	size_t len = strlen(name);
	bool is_plural = len > 1 && unit.len == len + 1 && (unit.ptr[len] | 0x20) == 's';

	return (unit.len == len || is_plural) && strncasecmp(unit.ptr, name, len) == 0;
}

int
ev_take_unit(struct text *unit)
{
	static const struct {
		const char *name;
		int places;
	} units[] = {{"ns", 0}, {"nanosecond", 0}, {"us", 3}, {"microsecond", 3}, {"\xce\xbcs", 3},
	    {"\xc2\xb5s", 3}, /* with Greek's mu, and the micro sign */
	    {"ms", 6}, {"millisecond", 6}, {"s", 9}, {"sec", 9}, {"second", 9}};

	for (size_t i = 0; i < COUNT_OF(units); i++) {
		if (ev_unit_is(*unit, units[i].name)) {
			*unit = EV_UNIT_TIME;
			return EV_WEIGHT_PLACES + units[i].places;
		}
	}
	return EV_WEIGHT_PLACES;
}

struct ev_stack
ev_stack_new(struct diag *diag)
{
	return (struct ev_stack){
	    .fields = buf_new(diag), .sources = buf_new(diag), .libraries = buf_new(diag)};
}

void
ev_stack_free(struct ev_stack *stack)
{
	BUFS_FREE(&stack->fields, &stack->sources, &stack->libraries);
}

COLD static void
add_escaped_frame(struct buf *list, struct text name)
{
	for (struct text part; ev_next_frame(&name, &part);) {
		text_add(list, part);
		if (name.ptr)
			buf_add(list, STR(ESCAPED_SEMICOLON));
	}
}

void
ev_add_frame(struct buf *list, struct text name)
{
	char *to = buf_room(list, name.len);

	if (to && (to = put_unless(to, name.ptr, name.len, find_semicolon)))
		buf_commit(list, to);
	else
		add_escaped_frame(list, name);
}

/* Gives the list of sources an empty item for each frame that it lacks, the last one included. */
static void
pad_sources(struct ev_stack *stack)
{
	for (; stack->sources_depth < stack->depth; stack->sources_depth++) {
		if (stack->sources_depth)
			buf_add_byte(&stack->sources, ';');
	}
}

ALWAYS_INLINE bool
start_frame(struct ev_stack *stack)
{
	if (stack->fields.len + stack->sources.len > LIMIT_LINE) {
		diag_fail_limit(stack->fields.diag, "a sample's stack", LIMIT_LINE);
		return false;
	}
	if (stack->depth++)
		buf_add_byte(&stack->fields, ';');
	else
		buf_add(&stack->fields, STR(EV_STACK_KEY));
	return true;
}

FLATTEN void
ev_stack_add(struct ev_stack *stack, struct text name, struct text file, uint64_t line)
{
	if (!start_frame(stack))
		return;
	ev_add_frame(&stack->fields, name);
	stack->leaf = name;
	if (!file.len && !line)
		return;
	pad_sources(stack);
	ev_add_frame(&stack->sources, file);

	char *to = line ? buf_room(&stack->sources, 1 + NUMBER_SIZE) : NULL;
	if (to)
		buf_commit(&stack->sources, put_uint(PUT(to, ":"), line));
}

struct ev_frames
ev_stack_frames(struct ev_stack *stack)
{
	if (stack->sources_depth)
		pad_sources(stack);
	return (struct ev_frames){
	    text_after(text_in(&stack->fields), MIN(stack->fields.len, strlen(EV_STACK_KEY))),
	    text_in(&stack->sources), stack->depth};
}

FLATTEN void
ev_stack_add_frames(struct ev_stack *stack, const struct ev_frames *frames)
{
	if (!frames->depth || !start_frame(stack))
		return;
	text_add(&stack->fields, frames->names);
	if (frames->sources.len) {
		pad_sources(stack);
		text_add(&stack->sources, frames->sources);
		stack->sources_depth += frames->depth - 1;
	}
	stack->depth += frames->depth - 1;
}

void
ev_stack_add_library(struct ev_stack *stack, struct text path)
{
	struct text name = text_trusted(str_file_name(text_str(path)));

	for (; stack->libraries_depth < stack->depth && stack->libraries.len <= LIMIT_LINE;
	     stack->libraries_depth++) {
		if (stack->libraries_depth)
			buf_add_byte(&stack->libraries, ';');
		ev_add_frame(&stack->libraries, name);
	}
}

void
ev_stack_finish(struct ev_stack *stack, struct text type, ev_weight weight, struct text unit)
{
	if (!stack->depth)
		ev_stack_add(stack, EV_UNKNOWN_FRAME, (struct text){0}, 0);

	char *to = buf_room(&stack->fields, sizeof "\t@weight=" + NUMBER_SIZE);
	if (to)
		buf_commit(&stack->fields, put_weight(PUT(to, "\t@weight="), weight));
	ev_add_attr(&stack->fields, TEXT("unit"), unit.len ? unit : EV_UNIT_SAMPLES);
	ev_add_attr(&stack->fields, TEXT("cat"), type);
	if (stack->sources_depth) {
		pad_sources(stack);
		buf_add(&stack->fields, STR("\t@source="));
		buf_add(&stack->fields, buf_str(&stack->sources));
	}

	/* A list with no name in it has only its semicolons. */
	if (stack->libraries_depth && stack->libraries.len >= stack->libraries_depth) {
		ev_stack_add_library(stack, TEXT(""));
		buf_add(&stack->fields, STR("\t@library="));
		buf_add(&stack->fields, buf_str(&stack->libraries));
	}
}

char *
put_weight(char *to, ev_weight weight)
{
	return weight >= EV_TIME_MIN && weight <= EV_TIME_MAX
	    ? put_nanoseconds(to, weight)
	    : put_scaled(to, weight, EV_WEIGHT_PLACES);
}

void
ev_add_weight(struct buf *fields, struct text key, ev_weight value)
{
	char *to = ev_start_arg(fields, key, NUMBER_SIZE);

	if (to)
		buf_commit(fields, put_weight(to, value));
}

bool
ev_parse_weight(struct text number, ev_weight *weight)
{
	return number.len && parse_scaled(text_str(number), EV_WEIGHT_PLACES, weight) &&
	    ev_weight_fits(*weight);
}

struct text
ev_spe_frame(struct text fields, struct buf *scratch)
{
	struct text function = ev_unquoted(ev_find_field(fields, TEXT("func")));

	scratch->len = 0;
	if (function.len) {
		ev_add_frame(scratch, function);
		return text_in(scratch);
	}

	struct str file = str_file_name(text_str(ev_unquoted(ev_find_field(fields, TEXT("file")))));
	if (!file.len)
		return EV_UNKNOWN_FRAME;

	bool is_bare = *file.ptr != '[';
	buf_add(scratch, is_bare ? STR("[") : STR(""));
	ev_add_frame(scratch, text_trusted(file));
	buf_add(scratch, is_bare ? STR("]") : STR(""));
	return text_in(scratch);
}

bool
ev_peek_sample(const struct ev *ev, struct ev_sample *sample)
{
	struct text fields = ev->fields;
	struct text weight = {0};

	if (ev->kind != EV_INSTANT)
		return false;
	sample->stack = sample->sources = sample->libraries = (struct text){0};
	sample->type = sample->unit = (struct text){0};
	for (struct ev_field field; ev_next_attr(&fields, &field);) {
		struct str key = text_str(field.key);

		if (str_equal(key, STR("@stack")))
			sample->stack = field.value;
		else if (str_equal(key, STR("@weight")))
			weight = field.value;
		else if (str_equal(key, STR("@unit")))
			sample->unit = field.value;
		else if (str_equal(key, STR("@cat")))
			sample->type = field.value;
		else if (str_equal(key, STR("@source")))
			sample->sources = field.value;
		else if (str_equal(key, STR("@library")))
			sample->libraries = field.value;
	}
	sample->is_spe = !sample->stack.ptr;
	if (sample->is_spe && !text_equal(sample->type, TEXT("spe")))
		return false;
	if (!sample->unit.len)
		sample->unit = EV_UNIT_SAMPLES;
	sample->weight = EV_WEIGHT_ONE;
	sample->has_bad_weight = weight.len && !ev_parse_weight(weight, &sample->weight);
	if (sample->has_bad_weight)
		sample->weight = 0;
	return true;
}

void
ev_count_bad_weight(struct diag *diag)
{
	diag_damage(diag, "ev.bad_weights",
	    "a sample's @weight is not a number within 64 bits; took it as 0");
}

bool
ev_read_sample(const struct ev *ev, struct ev_sample *sample, struct buf *scratch)
{
	if (!ev_peek_sample(ev, sample))
		return false;
	if (sample->is_spe)
		sample->stack = ev_spe_frame(ev->fields, scratch);
	if (sample->has_bad_weight)
		ev_count_bad_weight(scratch->diag);
	return true;
}

struct text
ev_frame_text(struct text frame, struct buf *scratch)
{
	if (scan(frame.ptr, frame.len, find_backslash) == frame.len)
		return frame;
	scratch->len = 0;
	for (struct str rest = text_str(frame); rest.len;) {
		bool is_semicolon = str_starts(rest, STR(ESCAPED_SEMICOLON));
		/* The byte after a backslash never starts an escape. */
		size_t len = is_semicolon ? sizeof ESCAPED_SEMICOLON - 1
					  : MIN(rest.len, (size_t)1 + (*rest.ptr == '\\'));

		buf_add(scratch, is_semicolon ? STR(";") : (struct str){rest.ptr, len});
		rest = str_after(rest, len);
	}
	return text_in(scratch);
}

uint64_t
ev_take_line(struct text *source)
{
	size_t start = str_without_digits(text_str(*source)).len;
	uint64_t line;

	if (!start || source->ptr[start - 1] != ':' ||
	    !parse_uint(str_after(text_str(*source), start), &line))
		return 0;
	source->len = start - 1;
	return line;
}

/* A path may hold brackets too, as in "Program Files (x86)". */
size_t
ev_label_name_length(struct text label)
{
	struct text file = {label.ptr, label.len - 1};
	size_t depth = 1;

	for (size_t at = ev_take_line(&file) ? file.len : 0; at-- > 2;) {
		depth += file.ptr[at] == ')';
		if (file.ptr[at] == '(' && !--depth)
			return file.ptr[at - 1] == ' ' && at + 1 < file.len ? at - 1 : label.len;
	}
	return label.len;
}

struct text
ev_source_of_slice(const struct ev *slice, struct buf *store)
{
	struct text file = ev_file_of_slice(slice);
	struct text line = file.len ? ev_find_field(slice->fields, TEXT("line")) : file;
	uint64_t number;

	if (!parse_uint(text_str(line), &number))
		return TEXT("");
	text_keep(store, file);
	buf_add_byte(store, ':');
	text_add(store, line);
	return text_in(store);
}

void
ev_add_anonymous(struct buf *to, struct text source)
{
	text_add(to, EV_ANONYMOUS);
	if (source.len)
		buf_add_byte(to, ' ');
	buf_add(to, str_file_name(text_str(source)));
}
