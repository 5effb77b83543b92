/* One conversion, in a process of its own. */
#include <unistd.h>

#include "cli/convert/conv.h"
#include "cli/convert/deletion.h"
#include "cli/host.h"
#include "cli/input_file.h"
#include "cli/os.h"
#include "cli/output_file.h"

/* Ends the writer. False if the input is no trace that we can read. */
static bool
convert(const struct conv_job *job, const struct reader_options *reading, struct ev_sink *writer,
    struct deletion *deletion, const struct output *out)
{
	struct diag *diag = out->diag;
	struct input in;
	bool is_open = input_file_open(&in, job->input_path.data, diag);
	ev_decoder *decode = is_open ? format_choose(&in, NULL) : NULL;

	if (decode && job->mode.delete_input)
		deletion_watch(deletion, job, decode, &in, reading, writer);
	else if (decode)
		format_run(decode, &in, reading, writer);

	bool has_stopped = diag->stopped;
	writer->end(writer);
	input_close(&in);
	return !has_stopped || !out->to;
}

int
conv_work(const struct conv_list *list, struct conv_job *job, pid_t parent)
{
	static struct diag own; /* too large for a small stack */
	struct diag *diag = &own;
	struct deletion deletion = {0};
	struct lineage lineage = {.origin = job->input_path.data, .is_name_derived = true};
	struct output_file file;
	struct ev_sink *writer;
	bool is_read = true;

	os_end_with_parent();
	thread_pool_share((unsigned)MIN(list->most_workers, table_count(&list->jobs)));
	diag_branch(list->diag, diag);
	if (S_ISREG(job->input->file.st_mode))
		audience_narrow(&lineage.audience, &job->input->file);
	if (output_file_open(&file, job->output_path.data, lineage, diag) &&
	    (writer = job->mode.target->encode(&file.out, NULL)))
		is_read = convert(job, list->reading, writer, &deletion, &file.out);
	if (getppid() != parent)
		diag_fail(diag, "%s: stopped, since the run has ended", job->input_path.data);
	output_file_close(&file);
	output_file_name(&file, list->keep_partial, &list->inputs);
	output_file_free(&file);
	diag_report(diag);
	if (!is_read)
		return CONV_INPUT_UNREAD;
	if (diag->status == STATUS_OK && job->mode.delete_input &&
	    !deletion_is_safe(&deletion, job) && !diag->stopped)
		return CONV_INPUT_NEEDED;
	return (int)diag->status;
}
