#include "cli/convert/deletion.h"

#include <fcntl.h>
#include <libgen.h>
#include <stdlib.h>
#include <unistd.h>

#include "cli/input_file.h"
#include "ev/sample.h"

/* Gives the counts that have arisen since the last call to the reader, or to the writer. */
static void
assign_counts(struct deletion *deletion, bool is_readers)
{
	while (deletion->known_counts < deletion->diag->tally_count)
		deletion->is_readers[deletion->known_counts++] = is_readers;
}

/* Such a sample keeps its address, but spe2ev -s can name it only from the recording. */
static bool
is_unnamed_spe(const struct ev *ev)
{
	return ev_is_spe_record(ev) && ev_find_field(ev->fields, TEXT("file")).ptr &&
	    !ev_find_field(ev->fields, TEXT("func")).ptr;
}

static void
watch(struct ev_sink *sink, const struct ev *ev)
{
	struct deletion *deletion = (struct deletion *)sink;

	assign_counts(deletion, true);
	deletion->lacks_functions |= deletion->is_perf_data && is_unnamed_spe(ev);
	ev_put(&deletion->input.sink, ev);
	ev_put(deletion->writer, ev);
	assign_counts(deletion, false);
}

void
deletion_watch(struct deletion *deletion, const struct conv_job *job, ev_decoder *decode,
    struct input *in, const struct reader_options *reading, struct ev_sink *writer)
{
	*deletion = (struct deletion){{watch}, writer, in->diag, census_new(in->diag)};
	deletion->rounds_values = reading->as_xla && decode == format_named("xspace")->decode;
	deletion->is_perf_data = decode == format_named("perf")->decode;
	deletion->sink.needs = writer->needs;
	deletion->sink.needs.ignores_slice_arguments = false;
	/* As for xform, it does not matter that Spall cuts a long name or moves a late clock. */
	deletion->needs_only_slices = decode == format_named("cpuprofile")->decode &&
	    (job->mode.target == format_named("spall") || job->mode.target == format_named("json"));
	format_run(decode, in, reading, &deletion->sink);
	assign_counts(deletion, true);
}

/* The name of a count of something that the reader, or else the writer, left out; or NULL. */
static const char *
find_loss(const struct deletion *deletion, bool is_readers)
{
	for (size_t i = 0; i < deletion->diag->tally_count; i++) {
		const struct tally *tally = &deletion->diag->tallies[i];

		if (tally->own && !tally->is_note && deletion->is_readers[i] == is_readers)
			return tally->name;
	}
	return NULL;
}

/* Reads the output back, and says what is wrong with it. */
static bool
output_holds_input(const struct deletion *deletion, const struct conv_job *job)
{
	struct diag *mute = allocate(deletion->diag, sizeof *mute);
	struct input in;

	if (!mute)
		return false;
	diag_mute(deletion->diag, mute);

	struct census output = census_new(mute);
	if (input_file_open(&in, job->output_path.data, mute))
		job->mode.target->decode(&in, NULL, &output.sink);
	input_close(&in);

	bool is_read = mute->status == STATUS_OK && !census_is_empty(&output);
	const char *lack = census_lack(&output, &deletion->input);
	if (deletion->needs_only_slices &&
	    output.counts[CENSUS_SLICES] >= deletion->input.counts[CENSUS_SLICES])
		lack = NULL;
	if (!is_read)
		diag_say(deletion->diag,
		    "%s: not deleted, since no event can be read from its output",
		    job->input_path.data);
	else if (lack)
		diag_say(deletion->diag, "%s: not deleted, since its output lacks %s",
		    job->input_path.data, lack);
	census_free(&output);
	free(mute);
	return is_read && !lack;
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

bool
deletion_is_safe(struct deletion *deletion, struct conv_job *job)
{
	struct diag *diag = deletion->diag;
	const char *input = job->input_path.data;
	const char *unread = find_loss(deletion, true);
	const char *unwritten = deletion->needs_only_slices ? NULL : find_loss(deletion, false);
	struct stat output;

	if (unread)
		diag_say(
		    diag, "%s: not deleted, since some of it was not read (%s)", input, unread);
	else if (deletion->rounds_values)
		diag_say(diag, "%s: not deleted, since --match-xla rounds its values", input);
	else if (deletion->lacks_functions)
		diag_say(diag, "%s: not deleted, since only it can give its functions their names",
		    input);
	else if (!job->mode.target->decode || stat(job->output_path.data, &output) != 0 ||
	    !S_ISREG(output.st_mode))
		diag_say(diag, "%s: not deleted, since its output cannot be read back", input);
	else if (!output_holds_input(deletion, job))
		return false;
	else if (unwritten)
		diag_say(diag, "%s: not deleted, since some of it was not written (%s)", input,
		    unwritten);
	else if (sync_path(job->output_path.data) && sync_path(dirname(job->output_path.data)))
		return true;
	else
		diag_fail_errno(diag, "cannot get the output of %s to disk", input);
	return false;
}
