#include "cli/pieces.h"

#include <dirent.h>
#include <inttypes.h>
#include <stdlib.h>

#define LEAST_DIGITS 3
#define MOST_NAMED 5 /* in the warning of leftovers */

struct piece {
	struct output_file file;
	struct buf path;
};

struct pieces {
	struct cut_pieces cut;
	struct cli *cli;
	struct str folder, stem, suffix; /* of the name from -o */
	struct buf made; /* of struct piece * */
	struct piece *open;
};

/* How many digits each of so many pieces is numbered with. */
static size_t
width_for(uint64_t count)
{
	struct ev_digits digits;

	return MAX(ev_id(&digits, count).len, LEAST_DIGITS);
}

static struct output *
open_piece(struct cut_pieces *cut, uint64_t number, uint64_t count)
{
	struct pieces *pieces = (struct pieces *)cut;
	struct diag *diag = &pieces->cli->diag;
	struct piece *piece = allocate(diag, sizeof *piece);
	struct piece **slot = piece ? BUF_NEW(&pieces->made, struct piece *) : NULL;

	if (!slot) {
		free(piece);
		return NULL;
	}
	*slot = piece;
	piece->path = buf_new(diag);

	const char *path = buf_printf(&piece->path, "%.*s.%0*" PRIu64 "%s",
	    (int)(pieces->folder.len + pieces->stem.len), pieces->folder.ptr, (int)width_for(count),
	    number, pieces->suffix.ptr);
	if (path && file_set_has_path(&pieces->cli->inputs, path))
		cli_misuse(pieces->cli, "the piece %s is the input file", path);
	if (diag->stopped)
		return NULL;
	pieces->open = piece;
	return cli_open_file(pieces->cli, &piece->file, path) ? &piece->file.out : NULL;
}

static void
close_piece(struct cut_pieces *cut)
{
	struct pieces *pieces = (struct pieces *)cut;

	if (!pieces->open)
		return;
	output_file_close(&pieces->open->file);
	pieces->cli->bytes_written += pieces->open->file.out.flushed;
	pieces->open = NULL;
}

/* Whether a file is named as a piece, but as none of this run's. */
static bool
is_leftover(const struct pieces *pieces, struct str name, uint64_t count)
{
	uint64_t number;

	if (!str_starts(name, pieces->stem) || !str_ends(name, pieces->suffix) ||
	    name.len < pieces->stem.len + 1 + LEAST_DIGITS + pieces->suffix.len ||
	    name.ptr[pieces->stem.len] != '.')
		return false;

	struct str digits = str_after(str_without(name, pieces->suffix), pieces->stem.len + 1);
	return parse_uint(digits, &number) &&
	    (digits.len != width_for(count) || !number || number > count);
}

static void
warn_of_leftovers(const struct pieces *pieces)
{
	struct diag *diag = &pieces->cli->diag;
	uint64_t count = BUF_COUNT(&pieces->made, struct piece *);
	struct buf text = buf_new(diag);
	struct dirent **entries = NULL;
	size_t found = 0;

	buf_add(&text, pieces->folder.len ? pieces->folder : STR("."));

	int listed = buf_c_string(&text) ? scandir(text.data, &entries, NULL, alphasort) : 0;
	text.len = 0;
	for (int i = 0; i < listed; free(entries[i++])) {
		if (is_leftover(pieces, str_from(entries[i]->d_name), count) &&
		    found++ < MOST_NAMED)
			buf_printf(&text, "%s%s", found > 1 ? ", " : "", entries[i]->d_name);
	}
	if (found && buf_c_string(&text))
		diag_say(diag, "pieces of an earlier split are still there: %s%s (%zu in all)",
		    text.data, found > MOST_NAMED ? ", ..." : "", found);
	free(entries);
	buf_free(&text);
}

static void
name_pieces(struct pieces *pieces)
{
	struct cli *cli = pieces->cli;
	struct piece **made = BUF_ITEMS(&pieces->made, struct piece *);
	size_t count = BUF_COUNT(&pieces->made, struct piece *);

	for (size_t i = 0; i < count && !cli->diag.stopped; i++)
		output_file_name(&made[i]->file, cli->keep_partial, &cli->inputs);
	if (cli->diag.status != STATUS_ERROR)
		warn_of_leftovers(pieces);
	while (count--) {
		output_file_free(&made[count]->file);
		buf_free(&made[count]->path);
		free(made[count]);
	}
	buf_free(&pieces->made);
}

void
pieces_write(struct cli *cli, const struct cut_options *options, struct cut_pieces how)
{
	const char *path = cli->output_path;
	const char *name = str_file_name(str_from(path)).ptr;
	struct stat folder;
	struct input in;

	if (!*name || (stat(path, &folder) == 0 && S_ISDIR(folder.st_mode))) {
		cli_misuse(cli, "pieces need a file's name from -o, such as %s%spiece.ev", path,
		    *name ? "/" : "");
		return;
	}

	const char *suffix = name + 1 + strcspn(name + 1, ".");
	struct pieces pieces = {{open_piece, close_piece, how.length, how.count}, cli,
	    str_between(path, name), str_between(name, suffix), str_from(suffix),
	    buf_new(&cli->diag)};
	cli_note_inputs(cli);
	cli->lineage.is_name_derived = true;
	cli_open_archives(cli);
	if (cli_open_input(cli, &in))
		cut_split(&in, options, &pieces.cut);
	cli_close_input(cli, &in);
	name_pieces(&pieces);
}
