#include "format/perf/frames.h"

#include "model/symbols/demangle.h"
#include "model/symbols/lists.h"

enum object_kind { NOT_SEEN, PROGRAM, KERNEL, MODULE, JIT, FUNCTION };

/* A file is looked for only once a frame falls in it. */
struct object {
	const struct perf_object *mapped;
	enum object_kind kind;
	struct symbol_file *symbols; /* or NULL; for a JIT, each process has its own */
	struct buf function;
	uint64_t unresolved;
};

static void
spell_mangled(struct buf *to, struct str name, struct buf *scratch)
{
	(void)scratch;
	text_add_bytes(to, name);
}

static void
spell_demangled(struct buf *to, struct str name, struct buf *scratch)
{
	text_add_bytes(to, demangle(name, scratch));
}

void
perf_frames_init(struct perf_frames *frames, struct perf_maps *maps,
    const struct perf_header *header, const struct perf_options *options)
{
	struct diag *diag = maps->key.diag;
	struct symbol_options symbols = {options->symbol_folder, .like_perf = true,
	    .other_build_kind = "perf.other_builds",
	    .spell = options->keeps_mangled ? spell_mangled : spell_demangled};

	frames->maps = maps;
	frames->header = header;
	frames->symbols = symbols_new(&symbols, diag);
	frames->objects = frames->name = buf_new(diag);
}

static void
report_unresolved(const struct object *worst, uint64_t total, struct diag *diag)
{
	const char *advice = worst->kind == JIT ? "have the JIT write /tmp/perf-PID.map"
	    : worst->kind == PROGRAM ? "install debug symbols, or give their folder to perf2ev -s"
				     : "record as root, or give perf2ev -s a folder with kallsyms";

	diag_note(diag, "perf.unresolved_frames",
	    "frames with no function, mostly in %.*s, are shown by file and offset; %s",
	    STR_ARG(worst->mapped->name), advice);
	diag_count_note(diag, "perf.unresolved_frames", total - 1);
}

void
perf_frames_finish(struct perf_frames *frames)
{
	struct diag *diag = frames->name.diag;
	const struct object *worst = NULL;
	uint64_t total = 0;

	for (size_t i = 0; i < BUF_COUNT(&frames->objects, struct object); i++) {
		struct object *object = &BUF_ITEMS(&frames->objects, struct object)[i];

		total += object->unresolved;
		if (object->unresolved > (worst ? worst->unresolved : 0))
			worst = object;
		buf_free(&object->function);
	}
	if (worst)
		report_unresolved(worst, total, diag);
	if (frames->unmapped) {
		diag_note(diag, "perf.unmapped_frames",
		    "frames outside all mapped code are shown as [unknown]; code without frame "
		    "pointers leaves those, and needs perf record --call-graph dwarf");
		diag_count_note(diag, "perf.unmapped_frames", frames->unmapped - 1);
	}
	symbols_free(&frames->symbols);
	buf_free(&frames->objects);
	buf_free(&frames->name);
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

/* With no build id, only the host's name can show that a file here may be another program. */
static void
check_host(struct perf_frames *frames)
{
	struct str recorded = buf_str(&frames->header->host);

	if (frames->checked_host || !recorded.len || frames->symbols.options.folder)
		return;
	frames->checked_host = true;

	struct str own = small_file_read("/proc/sys/kernel/hostname", &frames->name);
	if (!str_equal(str_without(own, STR("\n")), recorded))
		diag_note(frames->name.diag, "perf.unchecked_files",
		    "this was recorded on %.*s without build ids, so the functions found in this "
		    "machine's files may be wrong; record with --buildid-mmap",
		    STR_ARG(recorded));
}

static void
find_symbols(struct perf_frames *frames, const struct perf_place *place, struct object *object)
{
	const struct perf_object *mapped = place->object;
	struct symbols *symbols = &frames->symbols;
	struct recorded_kernel kernel = perf_maps_kernel(frames->maps);
	struct build_id id = perf_maps_build_id(frames->maps, mapped);

	kernel.release = buf_str(&frames->header->release);
	symbols->options.keeps_images = frames->header->attrs.all_parts & PERF_HAS_STACK;
	*object = (struct object){mapped, .function = buf_new(frames->name.diag)};
	if (mapped->is_function) {
		object->kind = FUNCTION;
		text_add_bytes(&object->function, mapped->name);
	} else if (place->pid == PERF_NONE) {
		object->kind = mapped->is_kernel ? KERNEL : MODULE;
		/* Its address is hidden from most users. */
		if (kernel.first_address)
			object->symbols = mapped->is_kernel ? symbols_of_kernel(symbols, &kernel)
							    : symbols_of_modules(symbols, &kernel);
	} else if (is_anonymous(mapped->name)) {
		object->kind = JIT;
	} else {
		object->kind = PROGRAM;
		object->symbols = symbols_of_program(symbols, mapped->name, &id);
		if (object->symbols && !build_id_is_set(&id))
			check_host(frames);
	}
}

/* While the kernel starts a new program, a thread's registers are still those of the old one. */
static const struct perf_place *
place_of(struct perf_frames *frames, struct perf_address address, uint64_t time)
{
	const struct perf_place *place =
	    perf_maps_find(frames->maps, address.pid, address.value, time);

	if (place->object || address.is_return || !place->times.first)
		return place;
	return perf_maps_find(frames->maps, address.pid, address.value, place->times.first - 1);
}

/* NULL if nothing is mapped. */
static struct object *
object_at(struct perf_frames *frames, const struct perf_place *place)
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
	const struct perf_place *place = place_of(frames, address, time);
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

static struct text
find_name(struct perf_frames *frames, struct perf_address address, uint64_t time)
{
	uint64_t offset = 0;
	struct symbol_file *file = perf_frames_file(frames, address, time, &offset);
	const struct object *object = object_at(frames, place_of(frames, address, time));

	if (!object || !file)
		return object ? text_in(&object->function) : (struct text){0};

	struct text name = label_at(&frames->symbols, file, offset, address.is_return);
	if (!name.len && object->kind == JIT && frames->is_live && symbols_update_jit(file))
		name = label_at(&frames->symbols, file, offset, address.is_return);
	return name;
}

static NOINLINE void
look_up(struct perf_frames *frames, struct perf_address address, uint64_t time,
    struct perf_frame *frame)
{
	struct text name = find_name(frames, address, time);

	*frame = (struct perf_frame){address, frames->maps->version,
	    place_of(frames, address, time)->times, name.ptr, (uint32_t)name.len,
	    name.len && scan(name.ptr, name.len, find_semicolon) == name.len};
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
	const struct perf_place *place = place_of(frames, address, time);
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
	for (size_t i = count; i-- > 0;) {
		struct perf_frame *frame = slot_for(frames, &items[i]);

		if (memcmp(&frame->address, &items[i], sizeof *items) != 0 ||
		    frame->version != version || !perf_in_range(frame->times, time))
			look_up(frames, items[i], time, frame);

		struct text name = {frame->name, frame->name_len};
		char *to = frame->is_plain && i && stack->depth
		    ? buf_room(&stack->fields, name.len + 1)
		    : NULL;
		if (to) {
			/*
			 * What ev_stack_add() does with such a frame, without looking through it
			 * again.
			 */
			buf_commit(&stack->fields, put_text(PUT(to, ";"), name));
			stack->depth++;
		} else {
			ev_stack_add(stack,
			    name.len ? name : unresolved_name(frames, items[i], time),
			    (struct text){0}, 0);
		}
	}
}
