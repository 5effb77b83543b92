/* Many conversions, each in a process of its own, with the output beside the input. */
#ifndef CLI_CONVERT_CONV_H
#define CLI_CONVERT_CONV_H

#include "io/output.h"
#include "base/table.h"
#include "ev/ev.h"

struct conv_target {
	const char *word; /* that chooses it on the command line */
	const char *suffix;
	struct ev_sink *(*open)(struct output *out);
};

struct conv_mode {
	const struct conv_target *target;
	bool delete_input;
};

struct conv_input {
	bool must_stay; /* some conversion of it was not whole */
};

struct conv_job {
	struct conv_mode mode;
	struct buf input_path, output_path; /* C strings */
	struct conv_input *input;
};

struct conv_list {
	struct diag *diag;
	struct table jobs; /* by the output's folder and name */
	struct table inputs; /* by device and inode */
	uint64_t input_bytes;
};

struct conv_list conv_list_new(struct diag *diag);
void conv_list_free(struct conv_list *list);

/* Adds a file, or the traces directly inside a folder. What is wrong is said, and passed over. */
void conv_add_path(struct conv_list *list, const char *path, struct conv_mode mode);

/* Whether a job's output is some job's input, and so must not be written. */
bool conv_overwrites_input(const struct conv_list *list, const struct conv_job *job);

struct conv_settings {
	ev_decoder *decode;
	uint64_t workers;
	bool keep_partial;
};

/* Writes a line to `log` for each output. The diag gets the worst status. Returns bytes made. */
uint64_t conv_run(struct conv_list *list, const struct conv_settings *settings, struct output *log);

#endif
