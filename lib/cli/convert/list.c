#include <errno.h>

#include "cli/archive/archive.h"
#include "cli/archive/members.h"
#include "cli/convert/conv.h"
#include "cli/folder/folder.h"
#include "cli/os.h"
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

/* run.zip/a/b.json and run.zip/run/a/b.json are named as if they were run.a.b.json, beside it. */
static const char *
flatten(struct buf *to, const struct member *member)
{
	struct str archive = {member->path, member->archive_len};
	struct str stem = format_stem(str_file_name(archive));
	struct str inside = str_from(member->path + archive.len + 1);
	bool repeats = str_starts(inside, stem) && is_one_of(inside.ptr[stem.len], "./");

	buf_add(to, str_between(archive.ptr, stem.ptr + stem.len));
	buf_add(to, repeats ? STR("") : STR("."));
	for (size_t i = repeats ? stem.len : 0; i < inside.len; i++)
		buf_add(to, inside.ptr[i] == '/' ? STR(".") : (struct str){inside.ptr + i, 1});
	return buf_c_string(to);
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
	struct buf flat = buf_new(list->diag);
	struct conv_job *listed = NULL;
	bool added = false;

	if (job.input)
		job.input->file = *file;
	/* Otherwise a file named "-" would be taken for standard input. */
	buf_add(&job.input_path,
	    strcmp(path, "-") == 0 ? STR("./-") : str_without(str_from(path), STR("/")));

	const char *input = buf_c_string(&job.input_path);
	const char *named = member_find(input) ? flatten(&flat, member_find(input)) : input;
	if (job.input && named && name_output(&job, named, &key))
		listed = table_add(&list->jobs, buf_str(&key), &added);
	BUFS_FREE(&key, &flat);
	if (added) {
		*listed = job;
		list->input_bytes += (uint64_t)file->st_size;
		return;
	}

	/* The files of an archive are all one input. */
	bool is_repeat = listed && listed->input == job.input &&
	    (!member_find(input) || strcmp(listed->input_path.data, input) == 0);
	if (!listed)
		report(list, path);
	else if (!is_repeat)
		diag_raise(list->diag, STATUS_ERROR,
		    "%s: %s is already the output of %s; skipped it", path, job.output_path.data,
		    listed->input_path.data);
	if (job.input && !is_repeat)
		job.input->must_stay = true;
	BUFS_FREE(&job.input_path, &job.output_path);
}

static void
add_folder(struct conv_list *list, const char *folder, bool is_archive)
{
	/* By name, NAME.trace.json is not taken for an output, which would be NAME_gtrace.json. */
	bool descends = list->descends || is_archive;
	bool skips_target = descends || list->mode.target != format_named("json");
	struct folder_search search = {add_file, list, list->diag, descends,
	    skips_target ? list->mode.target : NULL, is_archive};

	list->mode.is_of_folder = true;
	if (folder_search(&search, folder))
		return;
	if (is_archive)
		diag_raise(list->diag, STATUS_ERROR,
		    "%s: there is no trace to convert in this archive", folder);
	else
		diag_raise(list->diag, STATUS_OK, "%s: %s", folder,
		    descends ? "there is no trace to convert in this folder"
			     : "no file here is named like a trace; -r looks at contents, "
			       "and into folders");
}

void
conv_add_path(struct conv_list *list, const char *path)
{
	struct stat file;
	bool is_file =
	    archive_len_in(path, &file) || (stat(path, &file) == 0 && S_ISREG(file.st_mode));

	list->mode.is_of_folder = false;
	if (is_file && names_file(path) && archive_open(path, list->diag) && !member_find(path))
		add_folder(list, path, true);
	else if (recording_stat(path, &file) != 0)
		report(list, path);
	else if (S_ISDIR(file.st_mode))
		add_folder(list, path, false);
	else
		add_file(list, path, &file);
}
