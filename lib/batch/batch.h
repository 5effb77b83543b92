/* Many conversions, each in a process of its own, with the output beside the input. */
#ifndef BATCH_BATCH_H
#define BATCH_BATCH_H

#include "base/output.h"
#include "base/table.h"
#include "ev/ev.h"

struct batch_target {
	const char *word; /* that chooses it on the command line */
	const char *suffix;
	struct ev_sink *(*open)(struct output *out);
};

struct batch_mode {
	const struct batch_target *target;
	bool delete_input;
};

struct batch_input {
	bool must_stay; /* some conversion of it was not whole */
};

struct batch_job {
	struct batch_mode mode;
	struct buf input_path, output_path; /* C strings */
	struct batch_input *input;
};

struct batch_list {
	struct diag *diag;
	struct table jobs; /* by the output's folder and name */
	struct table inputs; /* by device and inode */
	uint64_t input_bytes;
};

struct batch_list batch_list_new(struct diag *diag);
void batch_list_free(struct batch_list *list);

/* Adds a file, or the traces directly inside a folder. What is wrong is said, and passed over. */
void batch_add_path(struct batch_list *list, const char *path, struct batch_mode mode);

/* Whether a job's output is some job's input, and so must not be written. */
bool batch_overwrites_input(const struct batch_list *list, const struct batch_job *job);

struct batch_settings {
	ev_decoder *decode;
	uint64_t workers;
	bool keep_partial;
};

/* Writes a line to `log` for each output. The diag gets the worst status. Returns bytes made. */
uint64_t batch_run(
    struct batch_list *list, const struct batch_settings *settings, struct output *log);

#endif
