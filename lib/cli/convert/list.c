#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "cli/convert/conv.h"

/* Plain .json is not here: most such files in a folder are no traces. */
static const char *const trace_suffixes[] = {".cpuprofile", ".xplane.pb", ".fxt", ".ftf", ".spe",
    ".pftrace", ".perfetto-trace", ".trace.json"};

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
	for (size_t i = 0; i < table_count(&list->jobs); i++) {
		struct conv_job *job = table_at(&list->jobs, i);

		buf_free(&job->input_path);
		buf_free(&job->output_path);
	}
	table_free(&list->jobs);
	table_free(&list->inputs);
}

static void
report(struct conv_list *list, const char *path)
{
	diag_raise(list->diag, STATUS_ERROR, "%s: %s", path, strerror(errno));
}

static struct str
without_compression(struct str name)
{
	return str_without(str_without(name, STR(".gz")), STR(".zst"));
}

/* As xform has it: all before the last dot. */
static struct str
stem_of(struct str name)
{
	name = without_compression(name);
	if (str_ends(name, STR(".xplane.pb")))
		return str_without(name, STR(".xplane.pb"));
	for (size_t len = name.len; len > 1; len--) {
		if (name.ptr[len - 1] == '.')
			return (struct str){name.ptr, len - 1};
	}
	return name;
}

struct identity {
	uint64_t device, inode;
};

static struct identity
identity_of(const struct stat *file)
{
	return (struct identity){(uint64_t)file->st_dev, (uint64_t)file->st_ino};
}

bool
conv_overwrites_input(const struct conv_list *list, const struct conv_job *job)
{
	struct stat file;

	if (stat(job->output_path.data, &file) != 0)
		return false;

	struct identity identity = identity_of(&file);
	return table_find(&list->inputs, STR_OF(identity)) != NULL;
}

/* Sets the output's path, and a key that is the same however its folder is spelled. */
static bool
name_output(struct conv_job *job, struct buf *key)
{
	const char *path = job->input_path.data;
	const char *name = str_file_name(str_from(path)).ptr;
	struct stat folder;

	buf_add(&job->output_path, str_between(path, name));
	if (!buf_c_string(&job->output_path) ||
	    stat(name > path ? job->output_path.data : ".", &folder) != 0)
		return false;

	struct identity identity = identity_of(&folder);
	buf_add(&job->output_path, stem_of(str_from(name)));
	buf_add(&job->output_path, str_from(job->mode.target->suffix));
	BUF_PUSH(key, identity);
	buf_add(key, str_after(buf_str(&job->output_path), (size_t)(name - path)));
	return buf_c_string(&job->output_path) != NULL;
}

static void
add_file(struct conv_list *list, const char *path, const struct stat *file, struct conv_mode mode)
{
	struct identity identity = identity_of(file);
	struct conv_job job = {.mode = mode,
	    .input_path = buf_new(list->diag),
	    .output_path = buf_new(list->diag),
	    .input = table_add(&list->inputs, STR_OF(identity), NULL)};
	struct buf key = buf_new(list->diag);
	struct conv_job *listed = NULL;
	bool added = false;

	/* Otherwise a file named "-" would be taken for standard input. */
	buf_add(&job.input_path, strcmp(path, "-") == 0 ? STR("./-") : str_from(path));
	if (job.input && buf_c_string(&job.input_path) && name_output(&job, &key))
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
	buf_free(&job.input_path);
	buf_free(&job.output_path);
}

static bool
is_trace_name(struct str name, const struct conv_target *target)
{
	name = without_compression(name);
	for (size_t i = 0; i < COUNT_OF(trace_suffixes); i++) {
		if (str_ends(name, str_from(trace_suffixes[i])))
			return !str_ends(name, str_from(target->suffix));
	}
	return false;
}

static void
add_folder(struct conv_list *list, const char *folder, struct conv_mode mode)
{
	struct dirent **entries;
	int count = scandir(folder, &entries, NULL, alphasort);
	struct buf path = buf_new(list->diag);
	struct stat file;
	bool found = false;

	if (count < 0) {
		report(list, folder);
		return;
	}
	for (int i = 0; i < count; free(entries[i++])) {
		if (!is_trace_name(str_from(entries[i]->d_name), mode.target))
			continue;
		path.len = 0;
		buf_add(&path, str_without(str_from(folder), STR("/")));
		buf_add_byte(&path, '/');
		buf_add(&path, str_from(entries[i]->d_name));
		if (!buf_c_string(&path) || stat(path.data, &file) != 0)
			report(list, entries[i]->d_name);
		else if (S_ISREG(file.st_mode))
			add_file(list, path.data, &file, mode);
		found = true;
	}
	if (!found)
		diag_raise(list->diag, STATUS_OK, "%s: no file here is named like a trace", folder);
	free(entries);
	buf_free(&path);
}

void
conv_add_path(struct conv_list *list, const char *path, struct conv_mode mode)
{
	struct stat file;

	if (stat(path, &file) != 0)
		report(list, path);
	else if (S_ISDIR(file.st_mode))
		add_folder(list, path, mode);
	else
		add_file(list, path, &file, mode);
}
