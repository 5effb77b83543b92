/* The files that a program is given. */
#include <stdlib.h>
#include <unistd.h>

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

static void
expand(struct cli *cli, struct folder_search *search, const char *operand)
{
	struct operand_files files = {(int)BUF_COUNT(&cli->expanded, char *), 1};
	struct stat file;

	if (!names_file(operand) || recording_stat(operand, &file) != 0 || !S_ISDIR(file.st_mode)) {
		add_operand(cli, operand, NULL);
	} else if (folder_search(search, operand)) {
		files.count = (int)BUF_COUNT(&cli->expanded, char *) - files.first;
		if (files.count)
			files.folder_len = common_folder_len(
			    BUF_ITEMS(&cli->expanded, char *) + files.first, files.count);
	} else {
		diag_fail(&cli->diag, "%s: there is no trace in this folder", operand);
	}
	BUF_PUSH(&cli->files, files);
}

static bool
expand_folders(struct cli *cli)
{
	struct folder_search search = {
	    add_operand, cli, &cli->diag, .descends = true, .joins = true};
	struct stat output;

	if (cli->output_path ? stat(cli->output_path, &output) == 0
			     : fstat(STDOUT_FILENO, &output) == 0)
		search.output = &output;
	for (char **operand = cli->operands; *operand; operand++)
		expand(cli, &search, *operand);
	if (cli->operand_count && !cli->expanded.len)
		diag_fail(&cli->diag, "no trace could be read");
	cli->operand_count = (int)BUF_COUNT(&cli->expanded, char *);
	if (!BUF_SLOT(&cli->expanded, char *, (size_t)cli->operand_count) || cli->diag.stopped)
		return false;
	cli->operands = BUF_ITEMS(&cli->expanded, char *);
	if (cli_typed_count(cli) == 1)
		cli->folder_len = BUF_ITEMS(&cli->files, struct operand_files)->folder_len;
	return true;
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
		return !program->takes_folders || expand_folders(cli);
	return false;
}

static void
note_input(struct cli *cli, const char *path)
{
	struct stat file;

	if ((names_file(path) ? recording_stat(path, &file) : fstat(STDIN_FILENO, &file)) == 0 &&
	    S_ISREG(file.st_mode)) {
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
