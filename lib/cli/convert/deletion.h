/* Whether an output can stand in for its input, so that the input may be deleted. */
#ifndef CLI_CONVERT_DELETION_H
#define CLI_CONVERT_DELETION_H

#include "cli/convert/census.h"
#include "cli/convert/conv.h"

/* A sink that passes events on to the writer. It lasts as long as its worker's process. */
struct deletion {
	struct ev_sink sink;
	struct ev_sink *writer;
	struct diag *diag;
	struct census input;
	bool rounds_values;
	bool is_readers[DIAG_KINDS]; /* for each of the diag's counts */
	size_t known_counts;
	bool needs_only_slices;
	bool is_perf_data, lacks_functions;
};

/* Fills in the deletion by decoding the input into the writer, which it does not end. */
void deletion_watch(struct deletion *deletion, const struct conv_job *job, ev_decoder *decode,
    struct input *in, const struct reader_options *reading, struct ev_sink *writer);

/* Once the output has its name. Says why not. If true, the output would outlast a crash. */
bool deletion_is_safe(struct deletion *deletion, struct conv_job *job);

#endif
