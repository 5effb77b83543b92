#include <errno.h>

#include "cli/convert/conv.h"
#include "cli/folder/folder.h"
#include "cli/recording_folder.h"
#include "io/unpacked_name.h"

struct conv_list
conv_list_new(struct diag *diag)
{
	return (struct conv_list){.diag = diag,
	    .jobs = table_new(sizeof(struct conv_job), diag),
	    .inputs = table_new(sizeof(struct conv_input), diag)};
}

void
conv_list_free(struct conv_list *list)
{
	TABLE_EACH (struct conv_job, job, &list->jobs)
		BUFS_FREE(&job->input_path, &job->output_path);
	table_free(&list->jobs);
	table_free(&list->inputs);
}

static void
report(struct conv_list *list, const char *path)
{
	diag_raise(list->diag, STATUS_ERROR, "%s: %s", path, strerror(errno));
}

/* As xform has it: all before the last dot. */
static struct str
stem_of(struct str name)
{
	struct str stem = str_without(name, STR(".xplane.pb"));

	return stem.len < name.len ? stem : name_before_dot(name);
}

/* Sets the output's path, and a key that is the same however its folder is spelled. */
static bool
name_output(struct conv_job *job, const char *path, struct buf *key)
{
	const char *name = str_file_name(str_from(path)).ptr;
	struct stat folder;

	buf_add(&job->output_path, str_between(path, name));
	if (!buf_c_string(&job->output_path) ||
	    stat(name > path ? job->output_path.data : ".", &folder) != 0)
		return false;

	struct file_id identity = file_id_of(&folder);
	buf_add(&job->output_path, stem_of(unpacked_name(str_from(name))));
	/* As xform has it, JSON is NAME_gtrace.json, so that it cannot replace an input. */
	if (job->mode.target == format_named("json"))
		buf_add(&job->output_path, STR("_gtrace"));
	buf_add(&job->output_path, str_from(job->mode.target->output_suffix));
	BUF_PUSH(key, identity);

	const char *output = buf_c_string(&job->output_path);
	if (output)
		buf_add(key, str_from(output + (name - path)));
	return output != NULL;
}

static void
add_file(void *context, const char *path, const struct stat *file)
{
	struct conv_list *list = context;
	struct conv_job job = {.mode = list->mode,
	    .input_path = buf_new(list->diag),
	    .output_path = buf_new(list->diag),
	    .input = file_set_add(&list->inputs, file)};
	struct buf key = buf_new(list->diag);
	struct conv_job *listed = NULL;
	bool added = false;

	if (job.input)
		job.input->file = *file;
	/* Otherwise a file named "-" would be taken for standard input. */
	buf_add(&job.input_path,
	    strcmp(path, "-") == 0 ? STR("./-") : str_without(str_from(path), STR("/")));

	const char *input = buf_c_string(&job.input_path);
	if (job.input && input && name_output(&job, input, &key))
		listed = table_add(&list->jobs, buf_str(&key), &added);
	buf_free(&key);
	if (added) {
		*listed = job;
		list->input_bytes += (uint64_t)file->st_size;
		return;
	}
	if (!listed)
		report(list, path);
	else if (listed->input != job.input)
		diag_raise(list->diag, STATUS_ERROR,
		    "%s: %s is already the output of %s; skipped it", path, job.output_path.data,
		    listed->input_path.data);
	if (job.input && (!listed || listed->input != job.input))
		job.input->must_stay = true;
	BUFS_FREE(&job.input_path, &job.output_path);
}

static void
add_folder(struct conv_list *list, const char *folder)
{
	/* By name, NAME.trace.json is not taken for an output, which would be NAME_gtrace.json. */
	bool skips_target = list->descends || list->mode.target != format_named("json");
	struct folder_search search = {
	    add_file, list, list->diag, list->descends, skips_target ? list->mode.target : NULL};

	if (!folder_search(&search, folder))
		diag_raise(list->diag, STATUS_OK, "%s: %s", folder,
		    list->descends ? "there is no trace to convert in this folder"
				   : "no file here is named like a trace; -r looks at contents, "
				     "and into folders");
}

void
conv_add_path(struct conv_list *list, const char *path)
{
	struct stat file;

	if (recording_stat(path, &file) != 0)
		report(list, path);
	else if ((list->mode.is_of_folder = S_ISDIR(file.st_mode)))
		add_folder(list, path);
	else
		add_file(list, path, &file);
}
