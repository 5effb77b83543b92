#include "cli/options.h"

#include <getopt.h>
#include <stdio.h>

#include "cli/cli.h"
#include "select/words.h"

/* getopt_long() gives a long name as this plus its index, which is no character. */
#define FIRST_NAME 0x110000

#define CLI(member) offsetof(struct cli, member)

static const struct cli_option common[] = {
    {'o', "output", CLI(output_path)},
    {'S', "buffer-size", CLI(budget)},
    {'k', "keep-partial", CLI(keep_partial)},
    {'q', "quiet", CLI(diag.quiet)},
    {'v', "verbose", CLI(verbose)},
    {'h', "help", CLI(wants_help)},
    {0, "version", CLI(wants_version)},
    {0},
};

static const struct cli_option reading[] = {
    {0, "symbols", CLI(reading.symbol_folder)},
    {0, "no-demangle", CLI(reading.keeps_mangled)},
    {0, "add-sources", CLI(reading.sources)},
    {0, "keep-all", CLI(reading.keeps_all)},
    {0, "add-flows", CLI(reading.flows)},
    {0, "op-names", CLI(reading.op_names)},
    {0, "match-xla", CLI(reading.as_xla)},
    {0, "sample-type", CLI(reading.type)},
    {0, "input-unit", CLI(reading.unit)},
    {0, "set-process", CLI(reading.process)},
    {0, "set-track", CLI(reading.track)},
    {0},
};
_Static_assert(COUNT_OF(reading) <= READER_OPTIONS, "each needs a slot");

/* NULL for none. */
static const struct cli_option *
row_named(const struct cli_option *row, const char *name)
{
	for (; row && (row->name || row->shared); row++) {
		if (row->shared ? row_named(row->shared, name) != NULL
				: strcmp(row->name, name) == 0)
			return row;
	}
	return NULL;
}

static void
add_rows(struct option_list *list, const struct cli_option *rows, size_t offset)
{
	for (; rows && (rows->name || rows->shared); rows++) {
		if (rows->shared) {
			add_rows(list, rows->shared, rows->offset);
			continue;
		}

		const struct cli_option *read = row_named(reading, rows->name);
		struct listed_option *option = &list->at[list->count++];

		*option = (struct listed_option){*rows, option_named(rows->name),
		    read				? OPTION_READING
			: row_named(common, rows->name) ? OPTION_COMMON
							: OPTION_OWN};
		option->row.offset = read ? read->offset : offset + rows->offset;
	}
}

void
options_list(const struct program *program, struct option_list *list)
{
	list->count = 0;
	add_rows(list, program->options, 0);
	add_rows(list, common + program->names_outputs, 0);
	add_rows(list, program->reads ? NULL : reading, 0);
}

/* NULL for none. */
static const struct listed_option *
find_name(const struct option_list *list, struct str name)
{
	for (size_t i = 0; i < list->count; i++) {
		if (str_equal(str_from(list->at[i].row.name), name))
			return &list->at[i];
	}
	return NULL;
}

/* Puts letters for the long names in a text, unless the user has typed a long name. */
static const char *
respell(struct cli *cli, const char *text, struct buf *to)
{
	for (const char *dashes; !cli->has_long_names && (dashes = strstr(text, "--"));) {
		struct str name = {dashes + 2, strspn(dashes + 2, "abcdefghijklmnopqrstuvwxyz-")};
		const struct listed_option *option = find_name(&cli->options, name);
		bool has_letter = option && option->row.letter;

		buf_add(to, str_between(text, has_letter ? dashes + 1 : name.ptr + name.len));
		if (has_letter)
			buf_add_byte(to, option->row.letter);
		text = name.ptr + name.len;
	}
	return buf_printf(to, "%s", text) ? to->data : "";
}

void
cli_refuse(struct cli *cli, const char *text)
{
	struct buf spelled = buf_new(&cli->diag);

	cli_misuse(cli, "%s", respell(cli, text, &spelled));
	buf_free(&spelled);
}

static void
refuse_foreign(struct cli *cli, const char *name)
{
	struct buf owners = buf_new(&cli->diag);

	for (const struct program *const *program = cli->programs; *program; program++) {
		if (row_named((*program)->options, name))
			buf_printf(
			    &owners, ", %s%s", owners.len ? "" : "but of ", (*program)->name);
	}
	cli_misuse(cli, "--%s is not an option of %s%.*s", name, cli->program->name,
	    STR_ARG(buf_str(&owners)));
	buf_free(&owners);
}

/* Reports an unknown option, with the name that is nearest to the word that it came in. */
static void
refuse_unknown(struct cli *cli, const char *spelled, const char *word)
{
	struct nearest nearest = {.wrong = {word, strcspn(word, "=")}};

	for (size_t i = 0; i < cli->options.count; i++)
		nearest_offer(&nearest, str_from(cli->options.at[i].row.name));
	if (nearest.word.len)
		cli_misuse(cli, "unknown option %s; did you mean --%s?", spelled, nearest.word.ptr);
	else
		cli_misuse(cli, "unknown option %s", spelled);
}

/* A name must be whole, so that a new option cannot make a script's abbreviation ambiguous. */
static bool
check_name(struct cli *cli, const char *word)
{
	struct str name = {word, strcspn(word, "=")};
	char spelled[DIAG_NAME_SIZE];

	cli->has_long_names = true;
	if (find_name(&cli->options, name))
		return true;
	snprintf(spelled, sizeof spelled, "--%.*s", STR_ARG(name));
	if (option_named(spelled + 2))
		refuse_foreign(cli, spelled + 2);
	else
		refuse_unknown(cli, spelled, word);
	return false;
}

/* The choice that is nearest to the first word of a list that is no choice. */
static struct nearest
nearest_choice(const struct option_meaning *meaning, const char *list)
{
	const char *equals = strchr(list, '=');

	if (meaning->choice == kind_choice)
		return nearest_kind(list);
	if (equals && str_starts(str_from(list + (*list == '!')), STR("kind")))
		return nearest_kind(equals + 1);
	for (;; list++) {
		struct nearest nearest = {.wrong = {list, strcspn(list, ",")}};

		for (size_t i = 0; meaning->choice && meaning->choice(i); i++)
			nearest_offer(&nearest, str_from(meaning->choice(i)));
		if (!str_equal(nearest.word, nearest.wrong))
			return nearest;
		if (!*(list += nearest.wrong.len))
			return (struct nearest){0};
	}
}

static void
store(struct cli *cli, const struct listed_option *option, const char *spelled, void *request)
{
	const struct cli_option *row = &option->row;
	void *into = (char *)(option->scope == OPTION_OWN ? request : cli) + row->offset;
	cli_parser *parse = row->parse ? row->parse : option->meaning->parse;
	const char *expected = parse ? parse(optarg, into) : NULL;

	if (!parse)
		*(bool *)into = true;
	if (option->scope == OPTION_READING) {
		ptrdiff_t slot = row_named(reading, row->name) - reading;

		cli->reading.given[slot] = row->name;
		cli->reading_values[slot] = parse ? optarg : NULL;
	}
	if (expected) {
		struct nearest nearest = nearest_choice(option->meaning, optarg);
		struct buf text = buf_new(&cli->diag);

		cli_misuse(cli, "%s needs %s, not \"%s\"" NEAREST_FORMAT, spelled,
		    respell(cli, expected, &text), optarg, NEAREST_ARG(nearest));
		buf_free(&text);
	}
}

/* Acts on what getopt_long() has returned for an option. */
static void
take_option(struct cli *cli, const char *word, int result, void *request)
{
	int code = result == '?' || result == ':' ? optopt : result;
	const struct listed_option *option = NULL;
	char spelled[DIAG_NAME_SIZE] = {'-', (char)code};

	for (size_t i = 0; i < cli->options.count; i++) {
		if (code == cli->options.at[i].row.letter || code == FIRST_NAME + (int)i)
			option = &cli->options.at[i];
	}
	if (option && code >= FIRST_NAME)
		snprintf(spelled, sizeof spelled, "--%s", option->row.name);
	if (!option)
		refuse_unknown(cli, spelled, word + 1);
	else if (result != code)
		cli_misuse(cli, "%s %s value", spelled, result == ':' ? "needs a" : "takes no");
	else
		store(cli, option, spelled, request);
}

bool
options_parse(struct cli *cli, void *request)
{
	char letters[2 * OPTIONS_MOST + 3] = "+:"; /* keep the order, and print nothing */
	struct option names[OPTIONS_MOST + 1] = {0};
	char **argv = cli->argv, *to = letters + 2;

	options_list(cli->program, &cli->options);
	for (size_t i = 0; i < cli->options.count; i++) {
		const struct listed_option *option = &cli->options.at[i];
		int has_value = option->meaning->value ? required_argument : no_argument;

		names[i] = (struct option){option->row.name, has_value, NULL, FIRST_NAME + (int)i};
		if (option->row.letter)
			*to++ = option->row.letter;
		if (option->row.letter && has_value)
			*to++ = ':';
	}

	/* Operands move down over arguments that have been read. */
	cli->operands = cli->typed_operands = argv + 1;
	for (bool only_operands = false; optind < cli->argc && !cli->misused;) {
		const char *word = argv[optind];

		if (only_operands || word[0] != '-' || !word[1])
			cli->operands[cli->operand_count++] = argv[optind++];
		else if ((only_operands = strcmp(word, "--") == 0) ||
		    (cli->program->take_word && !cli->program->take_word(word + 1, request)))
			optind++;
		else if (word[1] != '-' || check_name(cli, word + 2))
			take_option(
			    cli, word, getopt_long(cli->argc, argv, letters, names, NULL), request);
	}
	cli->operands[cli->operand_count] = NULL;
	return !cli->misused;
}
