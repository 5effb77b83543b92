/*
 * The names of functions, for addresses in a recorded program, kernel or JIT compiler's output.
 * Files are reached through the host. Each is read once, when it is first asked for.
 */
#ifndef SYMBOLS_SYMBOLS_H
#define SYMBOLS_SYMBOLS_H

#include "base/table.h"
#include "ev/text.h"
#include "symbols/functions.h"
#include "symbols/image.h"

struct symbol_options {
	const char *folder; /* searched before this machine's own paths; or NULL */

	/*
	 * To use all that perf would: debug files, caches, kallsyms, PLT entries and symbols with
	 * no size. Otherwise only the sized functions of the mapped file itself are used.
	 */
	bool like_perf;
	uint16_t machine; /* that a file with no build id must be for, outside the folder; or 0 */
	bool keeps_images; /* for unwinding */
	bool for_lines; /* so they are kept too, and a file with DWARF is sought */
	const char *other_build_kind; /* counts the files that are not the recorded build */

	/* Appends the label for a function's name, as text. It is called once for each. */
	void (*spell)(struct buf *to, struct str name, struct buf *scratch);
};

struct symbols {
	struct symbol_options options;
	struct table files, labels;
	struct buf path, label, scratch;
	bool knows_machine, is_elsewhere; /* the recording was made */
	bool has_same_release;
};

struct symbol_file {
	struct buf segments;
	struct functions functions, stubs;
	struct image code, debug; /* if they are kept */
	uint64_t first_address; /* of a kernel's first symbol */
	struct buf jit_path;
	uint64_t jit_offset;
};

struct recorded_kernel {
	struct str first_symbol; /* "_text" or "_stext" */
	uint64_t first_address, size;
	struct build_id id;
};

struct recorded_file {
	struct str path;
	struct build_id id;
	uint64_t inode; /* 0 if not known */
};

struct recorded_machine {
	struct str host, release; /* of its kernel; each may be empty */
};

struct symbols symbols_new(const struct symbol_options *options, struct diag *diag);
void symbols_free(struct symbols *symbols);

/*
 * Call this before asking for a file. If the recording is from another host or kernel, this
 * machine's files are used only where a build id shows that they are the same.
 */
void symbols_check_machine(struct symbols *symbols, struct recorded_machine recorded);

/* For functions that come from elsewhere. */
struct symbol_file symbol_file_new(struct diag *diag);
void symbol_file_free(struct symbol_file *file);

/* Makes a file's offsets count from an address. */
void symbol_file_count_from(struct symbol_file *file, uint64_t address);

/*
 * These give NULL if no file is found. A result lasts as long as `symbols`. What counts as an
 * offset in it is: for a program, one in its file; for the kernel, the distance from its first
 * symbol; and for the kernel's modules and for a JIT, the address itself.
 */
struct symbol_file *symbols_of_program(
    struct symbols *symbols, const struct recorded_file *program);
struct symbol_file *symbols_of_kernel(
    struct symbols *symbols, const struct recorded_kernel *kernel);
struct symbol_file *symbols_of_modules(
    struct symbols *symbols, const struct recorded_kernel *kernel);
struct symbol_file *symbols_of_jit(struct symbols *symbols, uint32_t pid);

/* Reads what a JIT has listed since. False if there is nothing. */
bool symbols_update_jit(struct symbol_file *file);

/* The address that the file's own tables use for an offset. False if no code is there. */
MUST_USE static inline bool
symbol_file_address(const struct symbol_file *file, uint64_t offset, uint64_t *address)
{
	BUF_EACH (const struct segment, segment, &file->segments) {
		*address = offset - segment->offset + segment->address;
		if (offset - segment->offset < segment->size)
			return true;
	}
	return false;
}

/* The label of the function at an offset, or an empty text. It lasts as long as `symbols`. */
struct text symbols_label(struct symbols *symbols, struct symbol_file *file, uint64_t offset);

/* The same for the offset that a call returns to, which may lie just past the calling function. */
struct text symbols_label_of_caller(
    struct symbols *symbols, struct symbol_file *file, uint64_t offset);

#endif
