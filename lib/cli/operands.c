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
common_folder_len(char **paths)
{
	size_t len = strlen(*paths);

	for (char **path = paths; *path; path++) {
		while (len && (strncmp(*paths, *path, len) != 0 || (*paths)[len - 1] != '/'))
			len--;
	}
	return len;
}

static bool
expand_folders(struct cli *cli)
{
	struct folder_search search = {
	    add_operand, cli, &cli->diag, .descends = true, .joins = true};
	bool is_one_folder = false;
	struct stat output;
	struct stat file;

	if (cli->output_path ? stat(cli->output_path, &output) == 0
			     : fstat(STDOUT_FILENO, &output) == 0)
		search.output = &output;
	for (char **operand = cli->operands; *operand; operand++) {
		if (!names_file(*operand) || recording_stat(*operand, &file) != 0 ||
		    !S_ISDIR(file.st_mode)) {
			add_operand(cli, *operand, NULL);
			continue;
		}
		if (!folder_search(&search, *operand))
			diag_fail(&cli->diag, "%s: there is no trace in this folder", *operand);
		is_one_folder = cli->operand_count == 1;
	}
	if (cli->operand_count && !cli->expanded.len)
		diag_fail(&cli->diag, "no trace could be read");
	cli->operand_count = (int)BUF_COUNT(&cli->expanded, char *);
	if (!BUF_SLOT(&cli->expanded, char *, (size_t)cli->operand_count) || cli->diag.stopped)
		return false;
	cli->operands = BUF_ITEMS(&cli->expanded, char *);
	cli->folder_len = is_one_folder ? common_folder_len(cli->operands) : 0;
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
