#include "format/pftrace/profile/stacks.h"

#include "base/limits.h"
#include "proto/message.h"
#include "symbols/demangle.h"

enum { CALLSTACK_FRAME = 2 };
enum { FRAME_FUNCTION = 2, FRAME_MAPPING, FRAME_ADDRESS, FRAME_SOURCE, FRAME_LINE };
enum { MAPPING_BUILD_ID = 2, MAPPING_PATH = 7 };
enum { INLINE_FRAME = 1 };
enum { INLINE_FUNCTION = 1, INLINE_SOURCE, INLINE_LINE };

/* Its texts lie in its key. */
struct module {
	struct text path, build_id;
};

/* Its key is the head and then the texts. */
struct frame {
	struct frame_head {
		const struct module *module; /* or NULL */
		uint64_t address, line, name_len;
	} head;
	struct text name, file;
};

struct pf_stacks
pf_stacks_new(struct diag *diag)
{
	return (struct pf_stacks){table_new(sizeof(struct module), diag),
	    table_new(sizeof(struct frame), diag), table_new(sizeof(struct buf), diag),
	    table_new(sizeof(struct pf_heap_totals), diag), ev_stack_new(diag), buf_new(diag),
	    buf_new(diag), buf_new(diag), buf_new(diag)};
}

void
pf_stacks_free(struct pf_stacks *stacks)
{
	table_free(&stacks->modules);
	table_free(&stacks->frames);
	table_free_bufs(&stacks->symbols);
	table_free(&stacks->heap_totals);
	ev_stack_free(&stacks->stack);
	BUFS_FREE(&stacks->key, &stacks->name, &stacks->file, &stacks->demangled);
}

static struct frame *
add_frame(struct pf_stacks *stacks, const struct module *module, uint64_t address, struct text name,
    struct text file, uint64_t line)
{
	struct frame_head head;

	if (may_be_mangled(text_str(name))) {
		struct str plain = demangle(text_str(name), &stacks->demangled);

		if (plain.ptr != name.ptr)
			name = text_of(&stacks->name, plain);
	}
	memset(&head, 0, sizeof head);
	head.module = module;
	head.address = address;
	head.line = line;
	head.name_len = name.len;
	stacks->key.len = 0;
	BUF_PUSH(&stacks->key, head);
	text_add(&stacks->key, name);
	text_add(&stacks->key, file);

	struct frame *frame = stacks->key.diag->stopped
	    ? NULL
	    : table_add(&stacks->frames, buf_str(&stacks->key), NULL);
	if (frame) {
		struct text texts =
		    text_trusted(str_after(table_key(&stacks->frames, frame), sizeof head));

		frame->head = head;
		frame->name = (struct text){texts.ptr, name.len};
		frame->file = text_after(texts, name.len);
	}
	return frame;
}

static struct frame *
add_given_frame(struct pf_stacks *stacks, struct str name, struct str file, uint64_t line)
{
	return add_frame(
	    stacks, NULL, 0, text_of(&stacks->name, name), text_of(&stacks->file, file), line);
}

/* An iid of 0 means none, though some producers define it as the empty text. */
static struct text
text_if_any(const struct pf_sequence *sequence, enum pf_interned kind, uint64_t iid)
{
	return iid || pf_sequence_slot(sequence, kind, iid) ? pf_sequence_text(sequence, kind, iid)
							    : TEXT("");
}

static const struct module *
interned_module(struct pf_stacks *stacks, const struct pf_sequence *sequence, uint64_t iid)
{
	struct str mapping = text_str(text_if_any(sequence, INTERNED_MAPPING, iid));
	void **made = pf_sequence_slot(sequence, INTERNED_MAPPING, iid);
	struct pb_numbers parts = {mapping, MAPPING_PATH};
	struct buf *key = &stacks->key;

	if (!made || *made)
		return made ? *made : NULL;
	key->len = 0;
	for (uint64_t part; key->len < LIMIT_RECORD && pb_next_number(&parts, &part);) {
		struct text text = text_if_any(sequence, INTERNED_MAPPING_PATH, part);

		text_add(key, str_starts(text_str(text), STR("/")) ? TEXT("") : TEXT("/"));
		text_add(key, text);
	}

	size_t path_len = key->len;
	text_add(key, TEXT("\t"));
	text_add(
	    key, text_if_any(sequence, INTERNED_BUILD_ID, pb_number(mapping, MAPPING_BUILD_ID)));

	struct module *module =
	    key->diag->stopped ? NULL : table_add(&stacks->modules, buf_str(key), NULL);
	if (module) {
		struct text texts = text_trusted(table_key(&stacks->modules, module));

		*module = (struct module){{texts.ptr, path_len}, text_after(texts, path_len + 1)};
	}
	return *made = module;
}

static struct frame *
interned_frame(struct pf_stacks *stacks, const struct pf_sequence *sequence, uint64_t iid)
{
	void **made = pf_sequence_slot(sequence, INTERNED_FRAME, iid);

	if (made && *made)
		return *made;

	struct str given = pf_sequence_message(sequence, INTERNED_FRAME, iid);
	const struct module *module =
	    interned_module(stacks, sequence, pb_number(given, FRAME_MAPPING));
	struct frame *frame = add_frame(stacks, module, pb_number(given, FRAME_ADDRESS),
	    text_if_any(sequence, INTERNED_FUNCTION, pb_number(given, FRAME_FUNCTION)),
	    text_if_any(sequence, INTERNED_SOURCE_PATH, pb_number(given, FRAME_SOURCE)),
	    pb_number(given, FRAME_LINE));
	if (made)
		*made = frame;
	return frame;
}

static void
push_frame(struct buf *frames, const struct frame *frame)
{
	if (frame)
		BUF_PUSH(frames, (uint32_t){(uint32_t)table_index(frame)});
}

void
pf_stacks_add(struct pf_stacks *stacks, const struct pf_sequence *sequence, struct str given,
    uint64_t iid, struct buf *frames)
{
	struct pb_numbers iids = {
	    given.ptr ? STR("") : text_str(text_if_any(sequence, INTERNED_CALLSTACK, iid)),
	    CALLSTACK_FRAME};

	for (struct str frame; pb_next_bytes(&given, INLINE_FRAME, &frame);)
		push_frame(frames,
		    add_given_frame(stacks, pb_bytes(frame, INLINE_FUNCTION),
			pb_bytes(frame, INLINE_SOURCE), pb_number(frame, INLINE_LINE)));
	while (pb_next_number(&iids, &iid))
		push_frame(frames, interned_frame(stacks, sequence, iid));
}

static struct str
symbol_key(struct pf_stacks *stacks, struct text module, uint64_t address)
{
	text_keep(&stacks->key, module);
	BUF_PUSH(&stacks->key, address);
	return buf_str(&stacks->key);
}

/* An address's lines start with the innermost inlined function. */
void
pf_stacks_take_symbols(struct pf_stacks *stacks, const Pf__Symbols *symbols)
{
	struct str module =
	    str_from_binary(symbols->build_id.len ? symbols->build_id : symbols->path);

	for (size_t i = 0; i < symbols->n_address_symbols; i++) {
		const Pf__Address *address = symbols->address_symbols[i];
		struct buf *frames = table_add(&stacks->symbols,
		    symbol_key(stacks, text_of(&stacks->name, module), address->address), NULL);

		if (!frames)
			return;
		frames->diag = stacks->key.diag;
		frames->len = 0;
		for (size_t j = address->n_lines; j--;) {
			const Pf__SourceLine *line = address->lines[j];

			if (line->function_name.len)
				push_frame(frames,
				    add_given_frame(stacks, str_from_binary(line->function_name),
					str_from_binary(line->source_file_name),
					line->line_number));
		}
	}
}

/* By build id, or else by path. */
static const struct buf *
symbols_of(struct pf_stacks *stacks, const struct frame *frame)
{
	const struct module *module = frame->head.module;
	const struct buf *symbols = NULL;

	if (!module || !table_count(&stacks->symbols))
		return NULL;
	if (module->build_id.len)
		symbols = table_find(
		    &stacks->symbols, symbol_key(stacks, module->build_id, frame->head.address));
	if (!symbols)
		symbols = table_find(
		    &stacks->symbols, symbol_key(stacks, module->path, frame->head.address));
	return symbols && symbols->len ? symbols : NULL;
}

/* A frame with no name is shown by its file and offset. */
static struct text
name_of(struct pf_stacks *stacks, const struct frame *frame)
{
	const struct module *module = frame->head.module;
	struct ev_digits digits;

	if (frame->name.len)
		return frame->name;
	diag_count(stacks->key.diag, "pftrace.unnamed_frames", 1);
	if (!module || module->path.len <= 1)
		return EV_UNKNOWN_FRAME;
	text_keep(&stacks->name, text_trusted(str_file_name(text_str(module->path))));
	text_add(&stacks->name, TEXT("+"));
	buf_add(&stacks->name, str_between(digits.text, put_hex(digits.text, frame->head.address)));
	return text_in(&stacks->name);
}

void
pf_stacks_spell(struct pf_stacks *stacks, struct str frames)
{
	ev_stack_clear(&stacks->stack);
	for (; frames.len; frames = str_after(frames, sizeof(uint32_t))) {
		const struct frame *frame = table_at(&stacks->frames, load_u32(frames.ptr));
		const struct module *module = frame->head.module;
		const struct buf *symbols = symbols_of(stacks, frame);
		struct str shown =
		    symbols ? buf_str(symbols) : (struct str){frames.ptr, sizeof(uint32_t)};

		for (; shown.len; shown = str_after(shown, sizeof(uint32_t))) {
			frame = table_at(&stacks->frames, load_u32(shown.ptr));
			ev_stack_add(
			    &stacks->stack, name_of(stacks, frame), frame->file, frame->head.line);
			if (stacks->stack.fields.len + stacks->stack.sources.len > LIMIT_RECORD) {
				diag_fail_limit(stacks->key.diag, "a stack", LIMIT_RECORD);
				return;
			}
		}
		if (stacks->adds_libraries)
			ev_stack_add_library(&stacks->stack, module ? module->path : TEXT(""));
	}
}
