#include "format/jfr/names.h"

#define MOST_OF_STACKS (4 * MIB)
#define MOST_OF_OTHERS (16 * MIB)

struct method {
	struct text name, file, library;
	bool is_hidden; /* the JVM made it, to call a lambda or a method handle */
};

struct frame {
	const struct method *method;
	int32_t line;
};

struct spelled_stack {
	struct ev_frames frames;
	struct text leaf, libraries;
	struct jfr_gaps gaps;
};

struct jfr_names
jfr_names_new(struct jfr_constants *constants, struct diag *diag)
{
	return (struct jfr_names){constants,
	    .threads = {table_new(sizeof(struct jfr_thread), diag)},
	    .classes = {table_new(sizeof(struct text), diag)},
	    .methods = {table_new(sizeof(struct method), diag)},
	    .stacks = {table_new(sizeof(struct spelled_stack), diag)}, .text = buf_new(diag),
	    .frames = buf_new(diag)};
}

static void
forget_over(struct jfr_memo *memo, size_t size)
{
	if (memo->size < size)
		return;
	table_free(&memo->all);
	slabs_free(&memo->texts);
	memo->size = 0;
}

static void
forget_large(struct jfr_names *names, size_t of_stacks, size_t of_others)
{
	forget_over(&names->stacks, of_stacks);
	forget_over(&names->threads, of_others);
	forget_over(&names->classes, of_others);
	forget_over(&names->methods, of_others);
}

void
jfr_names_trim(struct jfr_names *names)
{
	forget_large(names, MOST_OF_STACKS, MOST_OF_OTHERS);
}

void
jfr_names_forget(struct jfr_names *names)
{
	forget_large(names, 0, 0);
}

void
jfr_names_free(struct jfr_names *names)
{
	jfr_names_forget(names);
	BUFS_FREE(&names->text, &names->frames);
}

static struct text
keep(struct jfr_names *names, struct jfr_memo *memo, struct text text)
{
	char *copy = slabs_take(&memo->texts, text.len, 1, names->text.diag);

	memo->size += text.len;
	return copy ? text_trusted(str_between(copy, put_bytes(copy, text.ptr, text.len)))
		    : TEXT("");
}

static bool
is_key_of(const struct jfr_value *value, enum jfr_role role)
{
	const struct jfr_field *field = value->field;

	return field && field->is_key && !field->is_array && field->type->role == role;
}

/*
 * The entry for a key, or NULL if there is no such constant. If *is_new, it is for the caller to
 * fill in from the slots.
 */
static void *
recall(struct jfr_names *names, struct jfr_memo *memo, const struct jfr_value *key,
    struct jfr_value *slots, bool *is_new)
{
	void *entry = table_find(&memo->all, STR_OF(key->number));

	*is_new = false;
	if (entry)
		return entry;

	struct jfr_cursor cursor = jfr_cursor_over(jfr_bytes_of(names->constants, key));
	if (cursor.at == cursor.end)
		return NULL;
	jfr_read_slots(&cursor, key->field->type, slots);
	memo->size += memo->all.value_size;
	return table_add(&memo->all, STR_OF(key->number), is_new);
}

/* It lasts until the next use of `text`. */
static struct text
text_in_slot(struct jfr_names *names, struct jfr_value slot)
{
	names->text.len = 0;
	(void)jfr_add_text(&names->text, names->constants, slot);
	return text_in(&names->text);
}

struct jfr_thread *
jfr_thread(struct jfr_names *names, const struct jfr_value *value)
{
	struct jfr_value slots[JFR_SLOTS];
	bool is_new = false;
	struct jfr_thread *thread = is_key_of(value, JFR_THREAD)
	    ? recall(names, &names->threads, value, slots, &is_new)
	    : NULL;

	if (!is_new)
		return thread;
	thread->os_id = slots[JFR_OS_ID].number;
	thread->java_id = slots[JFR_JAVA_ID].number;
	if (!text_in_slot(names, slots[JFR_JAVA_NAME]).len &&
	    !text_in_slot(names, slots[JFR_OS_NAME]).len && !thread->os_id) {
		text_add(&names->text, TEXT("virtual thread "));
		text_add_uint(&names->text, thread->java_id);
	}
	thread->name = keep(names, &names->threads, text_in(&names->text));
	return thread;
}

void
jfr_set_track(struct jfr_names *names, struct jfr_thread *thread, struct text track)
{
	thread->track = keep(names, &names->threads, track);
}

static void
replace(struct buf *text, char from, char to)
{
	for (size_t i = 0; i < text->len; i++) {
		if (text->data[i] == from)
			text->data[i] = to;
	}
}

/* Turns "[[B" into "byte[][]", and "[Ljava.util.Map;" into "java.util.Map[]". */
static void
spell_array(struct buf *name)
{
	static const char letters[] = "BCDFIJSZ";
	static const char *const words[] = {
	    "byte", "char", "double", "float", "int", "long", "short", "boolean"};
	size_t rank = 0;

	while (rank < name->len && name->data[rank] == '[')
		rank++;

	struct str item = str_after(buf_str(name), rank);
	if (rank && item.len == 1 && is_one_of(*item.ptr, letters)) {
		item = str_from(words[strchr(letters, *item.ptr) - letters]);
		name->len = 0;
		buf_add(name, item);
	} else if (rank && str_starts(item, STR("L")) && str_ends(item, STR(";"))) {
		name->len = item.len - 2;
		memmove(name->data, item.ptr + 1, name->len);
	} else {
		return;
	}
	while (rank--)
		buf_add(name, STR("[]"));
}

static struct text
class_name(struct jfr_names *names, const struct jfr_value *value)
{
	struct jfr_value slots[JFR_SLOTS];
	bool is_new = false;
	struct text *name = is_key_of(value, JFR_CLASS)
	    ? recall(names, &names->classes, value, slots, &is_new)
	    : NULL;

	if (is_new) {
		(void)text_in_slot(names, slots[JFR_NAME]);
		replace(&names->text, '/', '.');
		spell_array(&names->text);
		*name = keep(names, &names->classes, text_in(&names->text));
	}
	return name ? *name : TEXT("");
}

/* A recording names no files. This is where Java's rules put the outermost class. */
static struct text
file_of_class(struct buf *store, struct text class)
{
	class.len -= str_find(text_str(class), STR("$")).len;
	if (!text_keep(store, class).len)
		return TEXT("");
	replace(store, '.', '/');
	text_add(store, TEXT(".java"));
	return text_in(store);
}

/* async-profiler gives native code an impossible descriptor, and its library as the class. */
static void
spell_method(struct jfr_names *names, struct method *method, const struct jfr_value *slots)
{
	struct jfr_memo *memo = &names->methods;
	struct text class = class_name(names, &slots[JFR_OWNER]);
	bool is_native = str_ends(text_str(text_in_slot(names, slots[JFR_DESCRIPTOR])), STR(")L;"));

	if (is_native)
		method->library = keep(names, memo, class);
	else
		method->file = keep(names, memo, file_of_class(&names->text, class));
	if (text_keep(&names->text, is_native ? TEXT("") : class).len)
		buf_add_byte(&names->text, '.');
	if (!jfr_add_text(&names->text, names->constants, slots[JFR_NAME]) || !names->text.len)
		text_add(&names->text, EV_UNKNOWN_FRAME);
	method->name = keep(names, memo, text_in(&names->text));
	method->is_hidden = slots[JFR_IS_HIDDEN].number;
}

static const struct method *
find_method(struct jfr_names *names, const struct jfr_value *value)
{
	struct jfr_value slots[JFR_SLOTS];
	bool is_new = false;
	struct method *method = is_key_of(value, JFR_METHOD)
	    ? recall(names, &names->methods, value, slots, &is_new)
	    : NULL;

	if (is_new)
		spell_method(names, method, slots);
	return method;
}

bool
jfr_add_name(struct buf *to, struct jfr_names *names, const struct jfr_value *value)
{
	const struct jfr_thread *thread = jfr_thread(names, value);
	const struct method *method = find_method(names, value);
	struct text class = class_name(names, value);

	text_add(to, thread ? thread->name : method ? method->name : class);
	return thread || method || class.len || jfr_add_text(to, names->constants, *value);
}

/* Fills `frames`, from the leaf on. Returns how many are hidden. */
static size_t
list_frames(struct jfr_names *names, const struct jfr_value *array)
{
	static const struct method unknown = {TEXT_INIT("[unknown]")};
	const struct jfr_field *field = array->field;
	struct jfr_cursor cursor = jfr_cursor_over(array->bytes);
	size_t before = names->methods.size;
	size_t hidden = 0;

	names->frames.len = 0;
	if (!field || !field->is_array || field->is_key || field->type->role != JFR_FRAME)
		return 0;
	for (uint64_t i = 0; i < array->number; i++) {
		struct jfr_value slots[JFR_SLOTS];

		jfr_read_slots(&cursor, field->type, slots);

		const struct method *method = find_method(names, &slots[JFR_IN_METHOD]);
		struct frame frame = {method ? method : &unknown, (int32_t)slots[JFR_LINE].number};
		if (frame.method->is_hidden)
			hidden++;
		else
			BUF_PUSH(&names->frames, frame);
		if (names->methods.size - before > LIMIT_LINE) {
			diag_fail_limit(names->text.diag, "a sample's stack", LIMIT_LINE);
			break;
		}
	}
	return hidden;
}

static struct jfr_gaps
add_frames(struct jfr_names *names, const struct jfr_value *slots, struct ev_stack *stack)
{
	struct jfr_gaps gaps = {
	    list_frames(names, &slots[JFR_FRAMES]), slots[JFR_IS_TRUNCATED].number};

	if (gaps.is_truncated)
		ev_stack_add(stack, TEXT("[truncated]"), TEXT(""), 0);
	if (names->adds_libraries)
		ev_stack_add_library(stack, TEXT(""));
	for (; names->frames.len; BUF_POP(&names->frames, struct frame)) {
		const struct frame *frame = BUF_LAST(&names->frames, struct frame);
		struct text file = names->adds_sources ? frame->method->file : TEXT("");

		ev_stack_add(stack, frame->method->name, file,
		    file.len && frame->line > 0 ? (uint64_t)frame->line : 0);
		if (names->adds_libraries)
			ev_stack_add_library(stack, frame->method->library);
	}
	return gaps;
}

struct jfr_gaps
jfr_spell_stack(struct jfr_names *names, const struct jfr_value *value, bool with_sources,
    struct ev_stack *stack)
{
	struct jfr_memo *memo = &names->stacks;
	struct jfr_value slots[JFR_SLOTS];
	bool is_new = false;
	struct spelled_stack *spelled =
	    is_key_of(value, JFR_STACK) ? recall(names, memo, value, slots, &is_new) : NULL;

	ev_stack_clear(stack);
	if (!spelled)
		return (struct jfr_gaps){0};
	if (is_new) {
		spelled->gaps = add_frames(names, slots, stack);

		struct ev_frames frames = ev_stack_frames(stack);
		spelled->frames = (struct ev_frames){keep(names, memo, frames.names),
		    keep(names, memo, frames.sources), frames.depth};
		spelled->leaf = keep(names, memo, frames.depth ? stack->leaf : TEXT(""));
		spelled->libraries = keep(names, memo, text_in(&stack->libraries));
		ev_stack_clear(stack);
	}

	struct ev_frames frames = spelled->frames;
	if (!with_sources)
		frames.sources = TEXT("");
	ev_stack_add_frames(stack, &frames);
	stack->leaf = spelled->leaf;
	if (names->adds_libraries) {
		text_add(&stack->libraries, spelled->libraries);
		stack->libraries_depth = frames.depth;
	}
	return spelled->gaps;
}
