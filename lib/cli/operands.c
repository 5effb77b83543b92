/* The files that a program is given. */
#include <stdlib.h>
#include <unistd.h>

#include "cli/archive/archive.h"
#include "cli/archive/members.h"
#include "cli/cli.h"
#include "cli/folder/folder.h"
#include "cli/os.h"
#include "cli/recording_folder.h"

static void
add_operand(void *context, const char *path, const struct stat *file)
{
	struct cli *cli = context;
	char *copy = slabs_take(&cli->paths, strlen(path) + 1, 1, &cli->diag);

	(void)file;
	if (copy) {
		put_bytes(copy, path, strlen(path));
		BUF_PUSH(&cli->expanded, copy);
	}
}

static size_t
common_folder_len(char **paths, int count)
{
	size_t len = count ? strlen(*paths) : 0;

	for (char **path = paths; path < paths + count; path++) {
		while (len && (strncmp(*paths, *path, len) != 0 || (*paths)[len - 1] != '/'))
			len--;
	}
	return len;
}

/* Adds the traces of a folder, or of an archive that is open. */
static struct operand_files
add_traces(struct cli *cli, const char *folder, bool is_archive)
{
	struct operand_files files = {(int)BUF_COUNT(&cli->expanded, char *)};
	struct folder_search search = {add_operand, cli, &cli->diag, .descends = true,
	    .is_archive = is_archive, .joins = true};
	struct stat output;

	if (cli->output_path ? stat(cli->output_path, &output) == 0
			     : fstat(STDOUT_FILENO, &output) == 0)
		search.output = &output;
	if (!folder_search(&search, folder)) {
		diag_report(&cli->diag);
		diag_fail(&cli->diag, "%s: there is no trace in this %s", folder,
		    is_archive ? "archive" : "folder");
	}
	files.count = (int)BUF_COUNT(&cli->expanded, char *) - files.first;
	if (files.count)
		files.folder_len =
		    common_folder_len(BUF_ITEMS(&cli->expanded, char *) + files.first, files.count);
	return files;
}

static struct operand_files
add_file(struct cli *cli, const char *path)
{
	struct operand_files files = {(int)BUF_COUNT(&cli->expanded, char *), 1};

	add_operand(cli, path, NULL);
	return files;
}

/* Makes the expanded paths the operands. */
static bool
settle(struct cli *cli, bool had_any)
{
	int count = (int)BUF_COUNT(&cli->expanded, char *);

	if (had_any && !count)
		diag_fail(&cli->diag, "no trace could be read");
	if (!BUF_SLOT(&cli->expanded, char *, (size_t)count))
		return false;
	cli->operands = BUF_ITEMS(&cli->expanded, char *);
	cli->operand_count = count;
	if (cli_typed_count(cli) == 1)
		cli->folder_len = BUF_ITEMS(&cli->files, struct operand_files)->folder_len;
	cli->reading.may_not_apply = cli->program->reads || count > 1;
	return !cli->diag.stopped;
}

static bool
expand_folders(struct cli *cli)
{
	for (char **operand = cli->operands; *operand; operand++) {
		struct stat file;
		bool is_folder = names_file(*operand) && recording_stat(*operand, &file) == 0 &&
		    S_ISDIR(file.st_mode);
		struct operand_files files =
		    is_folder ? add_traces(cli, *operand, false) : add_file(cli, *operand);

		BUF_PUSH(&cli->files, files);
	}
	return settle(cli, cli->operand_count);
}

/* The writer of a later named pipe may be waiting for an earlier one to be read. */
static bool
may_look_into(const char *path, bool *has_pipe)
{
	struct stat file;
	bool is_pipe = !names_file(path) || (stat(path, &file) == 0 && !S_ISREG(file.st_mode));
	bool must_wait =
	    is_pipe && *has_pipe && names_file(path) && !str_starts(str_from(path), STR("/dev/"));

	*has_pipe |= is_pipe;
	return !must_wait;
}

/* Whether a path stands for the traces in an archive, or in a folder inside one. */
static bool
add_archive(struct cli *cli, const char *path, struct operand_files *files)
{
	if (!archive_open(path, &cli->diag) || member_find(path))
		return false;
	*files = add_traces(cli, names_file(path) ? path : PIPED_ARCHIVE, true);
	return true;
}

/* Fills `expanded` anew, from the paths that it had. */
static void
expand_archives(struct cli *cli, char **paths)
{
	struct operand_files *files = BUF_ITEMS(&cli->files, struct operand_files);
	bool has_pipe = false;

	for (char **typed = cli->typed_operands; *typed; typed++, files++) {
		char **own = paths + files->first;
		bool is_file = files->count == 1 && strcmp(*own, *typed) == 0;

		if (is_file && may_look_into(*typed, &has_pipe) && add_archive(cli, *typed, files))
			continue;
		files->first = (int)BUF_COUNT(&cli->expanded, char *);
		for (int i = 0; i < files->count; i++)
			BUF_PUSH(&cli->expanded, own[i]);
	}
}

void
cli_open_archives(struct cli *cli)
{
	struct buf before = cli->expanded;
	char **paths = cli->operands;
	struct operand_files piped;

	if (cli->diag.stopped)
		return;
	cli->expanded = buf_new(&cli->diag);
	if (cli_typed_count(cli)) {
		expand_archives(cli, paths);
		settle(cli, true);
	} else {
		bool is_archive = add_archive(cli, NULL, &piped);

		cli->folder_len = is_archive ? piped.folder_len : 0;
		settle(cli, is_archive);
	}
	if (cli->operands != paths)
		buf_free(&before);
}

bool
cli_take_operands(struct cli *cli)
{
	const struct program *program = cli->program;
	int dashes = 0;

	for (int i = 0; i < cli->operand_count; i++)
		dashes += !names_file(cli->operands[i]);
	if (cli->operand_count > MAX(program->most_operands, 1))
		cli_misuse(cli, "too many files");
	else if (program->names_outputs)
		return true;
	else if (dashes > 1)
		cli_misuse(cli, "standard input can be read only once");
	else if (!cli->operand_count && isatty(STDIN_FILENO))
		cli_misuse(cli, "name a file, or pipe one in");
	else
		return expand_folders(cli);
	return false;
}

static void
note_input(struct cli *cli, const char *path)
{
	struct stat file;
	bool exists = names_file(path)
	    ? archive_len_in(path, &file) || recording_stat(path, &file) == 0
	    : fstat(STDIN_FILENO, &file) == 0;

	if (exists && S_ISREG(file.st_mode)) {
		file_set_add(&cli->inputs, &file);
		audience_narrow(&cli->lineage.audience, &file);
	}
}

void
cli_note_inputs(struct cli *cli)
{
	const char *origin = getenv("EVTOOLS_ORIGIN");

	for (int i = 0; i < MAX(cli->operand_count, 1); i++)
		note_input(cli, cli->operands[i]);
	if (origin && *origin) {
		note_input(cli, origin);
		cli->lineage.origin = origin;
		cli->lineage.is_name_derived = true;
	}
}
