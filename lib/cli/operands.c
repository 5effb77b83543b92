#include "cli/operands.h"

#include <stdlib.h>
#include <unistd.h>

#include "cli/folder.h"

struct expansion {
	struct folder_search search;
	struct cli *cli;
	struct stat output; /* zeros if there is none yet */
};

static void
add_operand(struct cli *cli, const char *path)
{
	char *copy = strdup(path);
	char **slot = copy ? BUF_NEW(&cli->expanded, char *) : NULL;

	if (slot) {
		*slot = copy;
		return;
	}
	free(copy);
	diag_fail_memory(&cli->diag);
}

/* The result of an earlier run may lie in the folder. */
static void
add_unless_output(struct folder_search *search, const char *path, const struct stat *file)
{
	struct expansion *expansion = (struct expansion *)search;

	if (file->st_dev == expansion->output.st_dev && file->st_ino == expansion->output.st_ino &&
	    format_suffix_in(".ev", str_from(path)).len)
		return;
	add_operand(expansion->cli, path);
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
	struct expansion expansion = {{add_unless_output, &cli->diag, true}, cli};
	bool is_one_folder = false;
	struct stat file;

	if (cli->output_path ? stat(cli->output_path, &file) == 0
			     : fstat(STDOUT_FILENO, &file) == 0)
		expansion.output = file;
	for (char **operand = cli->operands; *operand; operand++) {
		size_t before = cli->expanded.len;

		if (strcmp(*operand, "-") == 0 || stat(*operand, &file) != 0 ||
		    !S_ISDIR(file.st_mode)) {
			add_operand(cli, *operand);
			continue;
		}
		folder_search(&expansion.search, *operand);
		if (cli->expanded.len == before)
			diag_fail(&cli->diag, "%s: there is no trace in this folder", *operand);
		is_one_folder = cli->operand_count == 1;
	}
	cli->operand_count = (int)BUF_COUNT(&cli->expanded, char *);
	if (!BUF_SLOT(&cli->expanded, char *, (size_t)cli->operand_count) || cli->diag.stopped)
		return false;
	cli->operands = BUF_ITEMS(&cli->expanded, char *);
	cli->folder_len = is_one_folder ? common_folder_len(cli->operands) : 0;
	return true;
}

bool
operands_take(struct cli *cli)
{
	const struct program *program = cli->program;
	int dashes = 0;

	for (int i = 0; i < cli->operand_count; i++)
		dashes += strcmp(cli->operands[i], "-") == 0;
	if (cli->operand_count > MAX(program->most_operands, 1))
		cli_misuse(cli, "too many files");
	else if (program->names_outputs)
		return true;
	else if (dashes > 1)
		cli_misuse(cli, "standard input can be read only once");
	else if (!cli->operand_count && !program->reads_ev && isatty(STDIN_FILENO))
		cli_misuse(cli, "name a file, or pipe one in");
	else
		return !program->takes_folders || expand_folders(cli);
	return false;
}

void
operands_free(struct cli *cli)
{
	for (size_t i = 0; i < BUF_COUNT(&cli->expanded, char *); i++)
		free(BUF_ITEMS(&cli->expanded, char *)[i]);
	buf_free(&cli->expanded);
}

void
cli_note_inputs(struct cli *cli)
{
	struct stat file;

	for (int i = 0; i < MAX(cli->operand_count, 1); i++) {
		const char *path = cli->operands[i];

		if ((path && strcmp(path, "-") != 0 ? stat(path, &file)
						    : fstat(STDIN_FILENO, &file)) == 0 &&
		    S_ISREG(file.st_mode))
			file_set_add(&cli->inputs, &file);
	}
}
