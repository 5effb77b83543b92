/* Many conversions, each in a process of its own, with the output beside the input. */
#ifndef CLI_CONVERT_CONV_H
#define CLI_CONVERT_CONV_H

#include <sys/types.h>

#include "cli/file_set.h"
#include "format/format.h"

struct conv_mode {
	const struct format *target;
	bool delete_input;
	bool is_of_folder; /* so an input that cannot be read makes the run partial */
};

struct conv_input {
	struct stat file; /* as it was found */
	bool must_stay; /* some conversion of it was not whole, or left something out */
};

struct conv_job {
	struct conv_mode mode;
	struct buf input_path, output_path; /* C strings */
	struct conv_input *input;
};

struct conv_list {
	struct diag *diag;
	struct table jobs; /* by the output's folder and name */
	struct table inputs; /* a file_set */
	uint64_t input_bytes;
	struct conv_mode mode; /* of the paths that are added next */

	const struct reader_options *reading;
	uint64_t most_workers;
	bool descends, keep_partial;
};

struct conv_list conv_list_new(struct diag *diag);
void conv_list_free(struct conv_list *list);

/* Adds a file, or the traces that a folder_search finds. What is wrong is said, and passed over. */
void conv_add_path(struct conv_list *list, const char *path);

enum {
	CONV_INPUT_NEEDED = STATUS_ERROR + 1, /* the result is whole, but cannot stand in for it */
	CONV_INPUT_UNREAD, /* there is no result, and the output is not to blame */
};

/* Does a job in a child process, which must then exit. Returns its status, or one of those. */
int conv_work(const struct conv_list *list, struct conv_job *job, pid_t parent);

/* Writes a line to `log` for each output. The diag gets the worst status. Returns bytes made. */
uint64_t conv_run(struct conv_list *list, struct output *log);

#endif
