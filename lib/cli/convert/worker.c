/* One conversion, in a process of its own. */
#include <fcntl.h>
#include <libgen.h>
#include <unistd.h>

#include "cli/convert/conv.h"
#include "cli/input_file.h"
#include "cli/os.h"
#include "cli/output_file.h"
#include "cli/sink_jobs.h"

/* Passes events on, and tells the writer's counts from the reader's. */
struct watcher {
	struct ev_sink sink;
	struct ev_sink *next;
	struct diag *diag;
};

static void
watch(struct ev_sink *sink, const struct ev *ev)
{
	struct watcher *watcher = (struct watcher *)sink;
	size_t known = watcher->diag->tally_count;

	ev_put(watcher->next, ev);
	for (; known < watcher->diag->tally_count; known++)
		watcher->diag->tallies[known].is_note = true;
}

/* The name of something that the reader passed over, or NULL. */
static const char *
find_unread(const struct diag *diag)
{
	for (size_t i = 0; i < diag->tally_count; i++) {
		if (diag->tallies[i].own && !diag->tallies[i].is_note)
			return diag->tallies[i].name;
	}
	return NULL;
}

struct finder {
	struct ev_sink sink;
	struct diag diag;
	bool found;
};

static void
find_event(struct ev_sink *sink, const struct ev *ev)
{
	struct finder *finder = (struct finder *)sink;

	finder->found |= ev_is_timed(ev->kind);
	finder->diag.stopped |= finder->found;
}

/* Reads the output back as far as its first event, since a format may show none of the input's. */
static bool
output_has_event(const struct conv_job *job, const struct diag *diag)
{
	struct finder finder = {{find_event}};
	struct input in;

	diag_branch(diag, &finder.diag);
	finder.diag.quiet = true;
	if (job->mode.target->decode) {
		if (input_file_open(&in, job->output_path.data, &finder.diag))
			job->mode.target->decode(&in, NULL, &finder.sink);
		input_close(&in);
	}
	return finder.found;
}

static bool
sync_path(const char *path)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	bool synced = fd >= 0 && fsync(fd) == 0;

	if (fd >= 0)
		close(fd);
	return synced;
}

/* An input may go only if its output can stand in for it, and would outlast a crash. */
static int
judge_deletion(struct conv_job *job, const char *unread, struct diag *diag)
{
	const char *input = job->input_path.data;

	if (unread)
		diag_say(
		    diag, "%s: not deleted, since some of it was not read (%s)", input, unread);
	else if (!output_has_event(job, diag))
		diag_say(
		    diag, "%s: not deleted, since no event can be read from its output", input);
	else if (sync_path(job->output_path.data) && sync_path(dirname(job->output_path.data)))
		return STATUS_OK;
	else
		diag_fail_errno(diag, "cannot get the output of %s to disk", input);
	return diag->stopped ? STATUS_ERROR : CONV_INPUT_NEEDED;
}

/* Ends the writer. Returns the name of something that the reader passed over, if that matters. */
static const char *
convert(const struct conv_job *job, struct ev_sink *writer, struct diag *diag)
{
	struct watcher watcher = {{watch}, writer, diag};
	struct input in;
	bool is_open = input_file_open(&in, job->input_path.data, diag);
	bool is_file = is_open && in.source->seekable;
	ev_decoder *decode = is_open ? format_choose(&in, NULL) : NULL;
	const char *unread = NULL;

	if (decode && job->mode.delete_input) {
		format_run(decode, &in, NULL, &watcher.sink);
		unread = find_unread(diag);
	} else if (decode && (!is_file || (writer = sink_jobs_open(writer, &in, decode)))) {
		format_run(decode, &in, NULL, writer);
	}
	if (writer)
		writer->end(writer);
	input_close(&in);
	return unread;
}

int
conv_work(const struct conv_list *list, struct conv_job *job, bool keep_partial, pid_t parent)
{
	struct diag diag;
	const char *unread = NULL;
	struct output_file file;
	struct ev_sink *writer;

	os_end_with_parent();
	diag_branch(list->diag, &diag);
	if (output_file_open(&file, job->output_path.data, &diag) &&
	    (writer = job->mode.target->encode(&file.out, NULL)))
		unread = convert(job, writer, &diag);
	if (getppid() != parent)
		diag_fail(&diag, "%s: stopped, since the run has ended", job->input_path.data);
	output_file_close(&file);
	output_file_name(&file, keep_partial, &list->inputs);
	output_file_free(&file);
	diag_report(&diag);
	return job->mode.delete_input && diag.status == STATUS_OK
	    ? judge_deletion(job, unread, &diag)
	    : (int)diag.status;
}
