#include "format/perf/frames.h"

#include "symbols/demangle.h"

enum object_kind { NOT_SEEN, PROGRAM, KERNEL, MODULE, JIT, FUNCTION };

/* A file is looked for only once a frame falls in it. */
struct object {
	const struct mapped_object *mapped;
	enum object_kind kind;
	struct symbol_file *symbols; /* or NULL; for a JIT, each process has its own */
	struct simpleperf_file *listed; /* the functions that the recording has itself, or NULL */
	enum perf_code code;
	struct buf function;
	uint64_t unresolved;
};

void
perf_frames_init(struct perf_frames *frames, struct maps *maps, const struct perf_header *header,
    const struct reader_options *options, const struct ev_needs *needs)
{
	struct diag *diag = maps->key.diag;
	struct symbol_options symbols = {options->symbol_folder, .like_perf = true,
	    .for_lines = options->sources || needs->source_lines,
	    .other_build_kind = "perf.other_builds",
	    .spell = options->keeps_mangled ? spell_mangled : spell_demangled};

	frames->maps = maps;
	frames->header = header;
	frames->symbols = symbols_new(&symbols, diag);
	frames->sources = perf_sources_new(&frames->symbols);
	frames->adds_libraries = options->sources || needs->libraries;
	frames->objects = frames->name = frames->library = buf_new(diag);
}

static const char *
advice_for(const struct perf_frames *frames, const struct object *object)
{
	if (object->kind == JIT)
		return frames->symbols.is_elsewhere
		    ? "supply the recorded machine's /tmp/perf-PID.map"
		    : "have the JIT write /tmp/perf-PID.map, or supply one";
	if (object->kind != PROGRAM)
		return "record as root, or supply kallsyms";
	if (object->listed)
		return "supply a copy that is not stripped";
	return frames->symbols.is_elsewhere && !object->symbols
	    ? "this is from another host or kernel, so supply its files"
	    : "install debug symbols, or supply them";
}

void
perf_frames_finish(struct perf_frames *frames)
{
	struct diag *diag = frames->name.diag;
	const struct object *worst = NULL;
	uint64_t total = 0;

	BUF_EACH (struct object, object, &frames->objects) {
		total += object->unresolved;
		if (object->unresolved > (worst ? worst->unresolved : 0))
			worst = object;
		buf_free(&object->function);
	}
	if (worst)
		diag_tally(diag, DIAG_WARNING, "perf.unresolved_frames", total,
		    "frames with no function, mostly in %.*s, are shown by file and offset; %s "
		    "(see --symbols)",
		    STR_ARG(worst->mapped->name), advice_for(frames, worst));
	diag_tally(diag, DIAG_WARNING, "perf.unmapped_frames", frames->unmapped,
	    "frames outside all mapped code are shown as [unknown]; code without frame "
	    "pointers leaves those, and needs perf record --call-graph dwarf");
	diag_count(diag, "perf.runtime_frames", frames->hidden);
	perf_sources_free(&frames->sources);
	symbols_free(&frames->symbols);
	BUFS_FREE(&frames->objects, &frames->name, &frames->library);
}

static bool
is_anonymous(struct str name)
{
	static const char *const starts[] = {"//anon", "[anon", "[heap]", "[stack", "/dev/zero",
	    "/anon_hugepage", "/memfd:", "/SYSV"};

	for (size_t i = 0; i < COUNT_OF(starts); i++) {
		if (str_starts(name, str_from(starts[i])))
			return true;
	}
	return false;
}

static enum perf_code
code_in(const struct mapped_object *mapped, const struct simpleperf_file *listed)
{
	if (mapped->is_java_jit)
		return PERF_JAVA_COMPILED;
	if (listed && listed->kind == SIMPLEPERF_DEX)
		return PERF_JAVA_INTERPRETED;
	return str_ends(mapped->name, STR("/libart.so")) ||
		str_ends(mapped->name, STR("/libartd.so"))
	    ? PERF_JAVA_RUNTIME
	    : PERF_NATIVE;
}

/* A pipe's header is whole only by the time of its first sample. */
static void
follow_header(struct perf_frames *frames)
{
	const struct perf_header *header = frames->header;
	struct symbol_options *options = &frames->symbols.options;

	symbols_check_machine(&frames->symbols, header->machine);
	options->keeps_images = header->attrs.all_parts & PERF_HAS_REGISTERS;
	if (table_count(&header->simpleperf.files) && options->spell == spell_demangled)
		options->spell = simpleperf_spell;
}

static void
find_symbols(struct perf_frames *frames, const struct mapped_place *place, struct object *object)
{
	const struct mapped_object *mapped = place->object;
	struct symbols *symbols = &frames->symbols;
	struct recorded_kernel kernel = maps_kernel(frames->maps);
	struct recorded_file file = maps_file(frames->maps, mapped);

	follow_header(frames);
	*object = (struct object){mapped, .function = buf_new(frames->name.diag),
	    .listed = table_find(&frames->header->simpleperf.files, mapped->name)};
	object->code = code_in(mapped, object->listed);
	if (mapped->is_function) {
		object->kind = FUNCTION;
		text_add_bytes(&object->function, mapped->name);
	} else if (place->pid == NO_ID) {
		object->kind = mapped->is_kernel ? KERNEL : MODULE;
		/* Its address is hidden from most users. */
		if (kernel.first_address)
			object->symbols = mapped->is_kernel ? symbols_of_kernel(symbols, &kernel)
							    : symbols_of_modules(symbols, &kernel);
	} else if (is_anonymous(mapped->name)) {
		object->kind = JIT;
	} else {
		object->kind = PROGRAM;
		object->symbols = symbols_of_program(symbols, &file);
	}
}

/* While the kernel starts a new program, a thread's registers are still those of the old one. */
static const struct mapped_place *
place_of(struct perf_frames *frames, struct perf_address address, uint64_t time)
{
	const struct mapped_place *place =
	    maps_find(frames->maps, address.pid, address.value, time);

	if (place->object || address.is_return || !place->times.first)
		return place;
	return maps_find(frames->maps, address.pid, address.value, place->times.first - 1);
}

/* NULL if nothing is mapped. */
static struct object *
object_at(struct perf_frames *frames, const struct mapped_place *place)
{
	struct object *object =
	    place->object ? BUF_SLOT(&frames->objects, struct object, place->object->number) : NULL;

	if (object && object->kind == NOT_SEEN)
		find_symbols(frames, place, object);
	return object;
}

struct symbol_file *
perf_frames_file(
    struct perf_frames *frames, struct perf_address address, uint64_t time, uint64_t *offset)
{
	const struct mapped_place *place = place_of(frames, address, time);
	const struct object *object = object_at(frames, place);

	if (!object)
		return NULL;
	*offset = address.value - (object->kind == JIT || object->kind == MODULE ? 0 : place->bias);
	return object->kind == JIT ? symbols_of_jit(&frames->symbols, place->mapper)
				   : object->symbols;
}

static struct text
label_at(struct symbols *symbols, struct symbol_file *file, uint64_t offset, bool is_return)
{
	return (is_return ? symbols_label_of_caller : symbols_label)(symbols, file, offset);
}

/* simpleperf has moved each return address back into its call. */
static struct text
listed_name(struct perf_frames *frames, const struct object *object,
    const struct mapped_place *place, uint64_t address)
{
	struct simpleperf_file *file = object->listed;
	struct text name = file ? symbols_label(&frames->symbols, &file->symbols,
				      simpleperf_address(file, place, address))
				: (struct text){0};

	/* The kernel's list may have the functions of its modules. */
	if (!name.len && object->kind == MODULE &&
	    (file = table_find(&frames->header->simpleperf.files, STR(MAPS_KERNEL_NAME))) != NULL)
		name = symbols_label(&frames->symbols, &file->symbols, address);
	return name;
}

static struct text
name_in_file(struct perf_frames *frames, const struct object *object, struct perf_address address,
    uint64_t time)
{
	uint64_t offset = 0;
	struct symbol_file *file = perf_frames_file(frames, address, time, &offset);

	if (!file)
		return text_in(&object->function);

	struct text name = label_at(&frames->symbols, file, offset, address.is_return);
	if (!name.len && object->kind == JIT && frames->is_live && symbols_update_jit(file))
		name = label_at(&frames->symbols, file, offset, address.is_return);
	return name;
}

/* A return address may lie in the next line, unless simpleperf has moved it. */
static const struct perf_source *
source_of(struct perf_frames *frames, struct perf_address address, uint64_t time, struct text name)
{
	bool is_moved = table_count(&frames->header->simpleperf.files);
	uint64_t offset = 0;
	const struct symbol_file *file = perf_frames_file(frames, address, time, &offset);

	return file ? perf_sources_find(
			  &frames->sources, file, offset - (address.is_return && !is_moved), name)
		    : NULL;
}

static NOINLINE void
look_up(struct perf_frames *frames, struct perf_address address, uint64_t time,
    struct perf_frame *frame)
{
	const struct mapped_place place = *place_of(frames, address, time);
	const struct object *object = object_at(frames, &place);
	struct text name =
	    object ? listed_name(frames, object, &place, address.value) : (struct text){0};

	if (object && !name.len)
		name = name_in_file(frames, object, address, time);
	*frame = (struct perf_frame){address, frames->maps->version, place.times,
	    name.len ? name.ptr : NULL, (uint32_t)name.len,
	    name.len && scan(name.ptr, name.len, find_semicolon) == name.len,
	    (uint8_t)(object ? object->code : PERF_NATIVE)};
	if (name.len && frames->symbols.options.for_lines)
		frame->source = source_of(frames, address, time, name);
}

void
perf_add_file_and_offset(struct buf *to, struct str path, uint64_t offset)
{
	text_add_bytes(to, str_file_name(path));

	char *end = buf_room(to, NUMBER_SIZE);
	if (end)
		buf_commit(to, put_hex(PUT(end, "+"), offset));
}

/* It lasts until the next call. */
static struct text
unresolved_name(struct perf_frames *frames, struct perf_address address, uint64_t time)
{
	const struct mapped_place *place = place_of(frames, address, time);
	struct object *object = object_at(frames, place);

	if (!object) {
		frames->unmapped++;
		return EV_UNKNOWN_FRAME;
	}
	object->unresolved++;
	frames->name.len = 0;
	if (object->kind == JIT)
		perf_add_file_and_offset(&frames->name, STR("[jit]"), address.value);
	else
		perf_add_file_and_offset(
		    &frames->name, place->object->name, address.value - place->bias);
	return text_in(&frames->name);
}

static struct perf_frame *
slot_for(struct perf_frames *frames, const struct perf_address *address)
{
	uint64_t hash = (address->value + ((uint64_t)address->pid << 24)) * 0x9e3779b97f4a7c15;

	return &frames->recent[hash >> (64 - PERF_FRAME_BITS)];
}

ALWAYS_INLINE const struct perf_frame *
frame_at(
    struct perf_frames *frames, const struct perf_address *address, uint64_t time, uint64_t version)
{
	struct perf_frame *frame = slot_for(frames, address);

	if (memcmp(&frame->address, address, sizeof *address) != 0 || frame->version != version ||
	    !range_has(frame->times, time))
		look_up(frames, *address, time, frame);
	return frame;
}

struct perf_frame
perf_frames_find(struct perf_frames *frames, struct perf_address address, uint64_t time)
{
	return *frame_at(frames, &address, time, frames->maps->version);
}

static void
add_library(
    struct perf_frames *frames, struct perf_address address, uint64_t time, struct ev_stack *stack)
{
	const struct object *object = object_at(frames, place_of(frames, address, time));
	struct str path = object ? object->mapped->name : STR("");

	if (object && (object->kind == KERNEL || object->kind == FUNCTION))
		path = STR(MAPS_KERNEL_NAME);
	else if (object && object->kind == JIT)
		path = STR("[jit]");
	ev_stack_add_library(stack, text_of(&frames->library, path));
}

static NOINLINE void
fill_in_detail(
    struct perf_frames *frames, const struct buf *addresses, uint64_t time, struct ev_stack *stack)
{
	const struct perf_address *items = BUF_ITEMS(addresses, struct perf_address);

	for (size_t i = BUF_COUNT(addresses, struct perf_address); i-- > 0;) {
		const struct perf_frame *frame =
		    frame_at(frames, &items[i], time, frames->maps->version);

		if (frame->source) {
			ev_stack_add_frames(stack, &frame->source->frames);
			stack->leaf = frame->source->leaf;
		} else {
			ev_stack_add(stack,
			    frame->name_len ? (struct text){frame->name, frame->name_len}
					    : unresolved_name(frames, items[i], time),
			    (struct text){0}, 0);
		}
		if (frames->adds_libraries)
			add_library(frames, items[i], time, stack);
	}
}

void
perf_frames_fill_stack(
    struct perf_frames *frames, const struct buf *addresses, uint64_t time, struct ev_stack *stack)
{
	const struct perf_address *items = BUF_ITEMS(addresses, struct perf_address);
	size_t count = BUF_COUNT(addresses, struct perf_address);
	uint64_t version = frames->maps->version;

	/* The leaf is the least likely to be in the processor's cache, and is needed last. */
	if (count)
		__builtin_prefetch(slot_for(frames, items));
	ev_stack_clear(stack);
	if (frames->symbols.options.for_lines || frames->adds_libraries) {
		fill_in_detail(frames, addresses, time, stack);
		return;
	}
	for (size_t i = count; i-- > 0;) {
		const struct perf_frame *frame = frame_at(frames, &items[i], time, version);
		struct text name = {frame->name, frame->name_len};
		char *to = frame->is_plain && i && stack->depth
		    ? buf_room(&stack->fields, name.len + 1)
		    : NULL;
		if (to) {
			/* As ev_stack_add() would, without searching the name again. */
			buf_commit(&stack->fields, put_text(PUT(to, ";"), name));
			stack->depth++;
		} else {
			ev_stack_add(stack,
			    name.len ? name : unresolved_name(frames, items[i], time),
			    (struct text){0}, 0);
		}
	}
}
