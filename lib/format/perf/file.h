/* The layout of perf.data, as a file, a pipe or a folder. */
#ifndef FORMAT_PERF_FILE_H
#define FORMAT_PERF_FILE_H

#include "format/perf/header.h"
#include "io/input.h"

#define PERF_FILE_HEADER_SIZE 104

/* The first member of its user's struct. */
struct perf_file {
	/*
	 * Takes each record, build ids first, except those that only fill in the header. Its
	 * trailer is set, and its body has the fixed part of its type.
	 */
	void (*take)(struct perf_file *file, const struct perf_record *record);

	/*
	 * Takes an AUXTRACE record, and consumes the trace that follows it, of which `available`
	 * bytes at most are in the input. False if that is cut.
	 */
	bool (*take_buffer)(struct perf_file *file, struct str body, uint64_t available);

	struct input *in;
	struct perf_header header;
	bool is_live; /* it is the pipe form; the file form is made seekable */
	bool has_trace; /* by its header or its user; damage is then counted under "spe." */
};

/* The input starts with perf's magic. The caller sets the two functions and frees `header`. */
struct perf_file perf_file_new(struct input *in);

void perf_file_read(struct perf_file *file);

/* Whether this starts the file "data" of a folder, whose other files have the samples. */
bool perf_file_has_parts(const char header[PERF_FILE_HEADER_SIZE]);

/* The names under which the two kinds of damage are counted. */
static inline const char *
perf_cut_kind(const struct perf_file *file)
{
	return file->has_trace ? "spe.cut_input" : "perf.cut_input";
}

static inline const char *
perf_damage_kind(const struct perf_file *file)
{
	return file->has_trace ? "spe.bad_perf_records" : "perf.bad_records";
}

#endif
