#include "format/firefox/stacks.h"

/* Of the C library, which often has no symbols for them. */
#define FRAMES_UNDER_LOCK 3

/* A caller, and how long each part of the spelling is with it. */
struct caller {
	uint32_t stack;
	struct ev_stack_mark mark;
};

struct stacks
gecko_stacks_new(struct libraries *libraries)
{
	struct diag *diag = libraries->key.diag;
	struct speller speller = {ev_stack_new(diag), buf_new(diag)};

	return (struct stacks){.labels = gecko_labels_new(libraries),
	    .all = buf_new(diag),
	    .of_samples = speller,
	    .of_causes = speller};
}

void
gecko_stacks_free(struct stacks *stacks)
{
	gecko_labels_free(&stacks->labels);
	ev_stack_free(&stacks->of_samples.stack);
	ev_stack_free(&stacks->of_causes.stack);
	BUFS_FREE(&stacks->all, &stacks->of_samples.callers, &stacks->of_causes.callers);
}

/* Of a table that has one column. */
static struct buf
read_indexes(struct rows *rows, const struct table_place *table)
{
	struct buf indexes = buf_new(rows->in->diag);

	for (gecko_rows_start(rows, table); gecko_rows_next(rows);) {
		for (size_t i = 0; i < rows->count; i++) {
			uint32_t index = gecko_rows_index(rows, 0, i);

			BUF_PUSH(&indexes, index);
		}
	}
	return indexes;
}

static uint32_t
index_at(const struct buf *indexes, uint32_t index, uint32_t otherwise)
{
	return index < BUF_COUNT(indexes, uint32_t) ? BUF_ITEMS(indexes, uint32_t)[index]
						    : otherwise;
}

/* Each is what its frames have in common. */
static struct buf
read_functions(struct rows *rows, const struct table_place *tables)
{
	struct buf libraries = read_indexes(rows, &tables[OF_RESOURCES]);
	struct buf files = read_indexes(rows, &tables[OF_SOURCES]);
	struct buf functions = buf_new(rows->in->diag);

	for (gecko_rows_start(rows, &tables[OF_FUNCTIONS]); gecko_rows_next(rows);) {
		for (size_t i = 0; i < rows->count; i++) {
			struct frame function = {.name = gecko_rows_index(rows, FUNCTION_NAME, i),
			    .file = index_at(&files, gecko_rows_index(rows, FUNCTION_SOURCE, i),
				gecko_rows_index(rows, FUNCTION_FILE, i)),
			    .line = gecko_rows_index(rows, FUNCTION_LINE, i),
			    .library = index_at(&libraries,
				gecko_rows_index(rows, FUNCTION_RESOURCE, i), NO_INDEX)};

			BUF_PUSH(&functions, function);
		}
	}
	BUFS_FREE(&libraries, &files);
	return functions;
}

static struct frame
frame_in_row(const struct rows *rows, size_t row, const struct buf *functions)
{
	uint32_t function = gecko_rows_index(rows, FRAME_FUNCTION, row);
	struct frame frame = function < BUF_COUNT(functions, struct frame)
	    ? BUF_ITEMS(functions, struct frame)[function]
	    : (struct frame){
		  gecko_rows_index(rows, FRAME_LOCATION, row), NO_INDEX, NO_INDEX, NO_INDEX};

	frame.address = rows->cells[FRAME_ADDRESS][row];
	frame.category = gecko_rows_index(rows, FRAME_CATEGORY, row);
	if (gecko_rows_index(rows, FRAME_LIBRARY, row) != NO_INDEX)
		frame.library = gecko_rows_index(rows, FRAME_LIBRARY, row);
	if (gecko_rows_index(rows, FRAME_LINE, row) != NO_INDEX)
		frame.line = gecko_rows_index(rows, FRAME_LINE, row);
	return frame;
}

static void
read_frames(struct labels *labels, struct rows *rows, const struct table_place *tables)
{
	struct buf functions = read_functions(rows, tables);

	labels->is_raw = tables[OF_FRAMES].has_schema;
	for (gecko_rows_start(rows, &tables[OF_FRAMES]); gecko_rows_next(rows);) {
		for (size_t i = 0; i < rows->count; i++) {
			struct frame frame = frame_in_row(rows, i, &functions);

			BUF_PUSH(&labels->frames, frame);
		}
	}
	buf_free(&functions);
}

/* A prefix must come earlier, so there can be no cycle. */
static void
add_stack(struct stacks *stacks, const struct rows *rows, size_t row)
{
	uint32_t index = (uint32_t)BUF_COUNT(&stacks->all, struct stack);
	uint32_t back = gecko_rows_index(rows, STACK_PREFIX_OFFSET, row);
	struct stack stack = {
	    gecko_rows_index(rows, STACK_FRAME, row), gecko_rows_index(rows, STACK_PREFIX, row)};

	if (back && back != NO_INDEX)
		stack.prefix = back <= index ? index - back : index;
	if (stack.prefix != NO_INDEX && stack.prefix >= index) {
		diag_damage(stacks->all.diag, "firefox.bad_stacks",
		    "a stack does not come after its callers; left those out");
		stack.prefix = NO_INDEX;
	}
	/* A frame with no category has that of its caller. */
	const struct stack *caller = gecko_stacks_at(stacks, stack.prefix);
	const struct frame *frame = gecko_labels_frame(&stacks->labels, stack.frame);
	stack.depth = caller ? caller->depth + 1U : 0;
	stack.category = frame ? frame->category : NO_INDEX;
	if (caller && stack.category == NO_INDEX)
		stack.category = caller->category;
	BUF_PUSH(&stacks->all, stack);
}

static bool
is_same_place(const struct stack_places *a, const struct stack_places *b)
{
	for (size_t i = 0; i < STACK_PARTS; i++) {
		if (a->tables[i].rows != b->tables[i].rows ||
		    !str_equal(STR_OF(a->tables[i].at), STR_OF(b->tables[i].at)))
			return false;
	}
	return true;
}

/* Many threads may share the strings or the libraries, and yet have their own stacks. */
void
gecko_stacks_load(struct stacks *stacks, const struct stack_places *places, const struct meta *meta,
    struct json_walk *walk, struct rows *rows)
{
	struct labels *labels = &stacks->labels;
	struct stack_places was = stacks->places;

	stacks->places = *places;
	if (places->strings != was.strings)
		gecko_labels_load_strings(labels, walk, places->strings);
	if (places->libraries != was.libraries)
		gecko_labels_load_libraries(labels, walk, places->libraries);
	if (places->strings == was.strings && places->libraries == was.libraries &&
	    is_same_place(places, &was))
		return;
	labels->frames.len = labels->all.len = stacks->all.len = 0;
	stacks->of_samples.callers.len = stacks->of_causes.callers.len = 0;
	labels->has_return_addresses = meta->has_return_addresses;
	read_frames(labels, rows, places->tables);
	for (gecko_rows_start(rows, &places->tables[OF_STACKS]); gecko_rows_next(rows);) {
		for (size_t i = 0; i < rows->count; i++)
			add_stack(stacks, rows, i);
	}
}

static bool
names_lock(struct text function)
{
	return str_find(text_str(function), STR("detail::MutexImpl::")).len ||
	    str_find(text_str(function), STR("detail::ConditionVariableImpl::wait")).len;
}

bool
gecko_stacks_is_at_lock(struct stacks *stacks, uint32_t index)
{
	struct stack *stack = &BUF_ITEMS(&stacks->all, struct stack)[index];
	const struct stack *inner = stack->is_judged ? NULL : stack;

	for (int i = 0; inner && i <= FRAMES_UNDER_LOCK; i++) {
		if (names_lock(gecko_labels_find(&stacks->labels, inner->frame, i > 0)->name))
			stack->is_at_lock = true;
		inner = gecko_stacks_at(stacks, inner->prefix);
	}
	stack->is_judged = true;
	return stack->is_at_lock;
}

static void
add_frame(struct stacks *stacks, uint32_t index, bool is_caller, struct speller *speller)
{
	struct labels *labels = &stacks->labels;
	struct label *label =
	    gecko_labels_find(labels, gecko_stacks_at(stacks, index)->frame, is_caller);
	struct ev_stack *to = &speller->stack;

	if (label->source) {
		ev_stack_add_frames(to, &label->source->frames);
		to->leaf = label->source->leaf;
	} else if (stacks->adds_sources) {
		ev_stack_add(to, label->name, label->file, label->line);
	} else {
		ev_stack_add(to, label->name, TEXT(""), 0);
	}
	if (stacks->adds_libraries)
		ev_stack_add_library(to, label->library);
	if (label->lacks_symbol && speller == &stacks->of_samples) {
		label->lacks_symbol->unresolved++;
		label->lacks_symbol = NULL;
	}
}

struct ev_stack *
gecko_stacks_spell(struct stacks *stacks, uint32_t index, struct speller *speller)
{
	const struct stack *stack = gecko_stacks_at(stacks, index);
	size_t known = BUF_COUNT(&speller->callers, struct caller);
	struct ev_stack *to = &speller->stack;

	ev_stack_clear(to);
	if (!stack || !BUF_SLOT(&speller->callers, struct caller, stack->depth)) {
		speller->callers.len = 0;
		return to;
	}

	struct caller *callers = BUF_ITEMS(&speller->callers, struct caller);
	size_t count = stack->depth, shared = count;
	for (; shared && (shared > known || callers[shared - 1].stack != stack->prefix); shared--) {
		callers[shared - 1].stack = stack->prefix;
		stack = gecko_stacks_at(stacks, stack->prefix);
	}
	if (shared)
		ev_stack_return_to(to, &callers[shared - 1].mark);
	for (size_t i = shared; i < count; i++) {
		add_frame(stacks, callers[i].stack, true, speller);
		callers[i].mark = ev_stack_mark(to);
	}
	speller->callers.len = count * sizeof *callers;
	add_frame(stacks, index, false, speller);
	return to;
}
