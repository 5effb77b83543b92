/* What a program says about itself, on standard output. */
#include <stdio.h>

#include "cli/cli.h"

#define WIDTH 80
#define HELP_COLUMN 28

/* Goes on with a line that has reached `column`, and breaks it between words. */
static void
wrap(int *column, int indent, const char *text, const char *ending)
{
	while (*text) {
		int len = (int)strcspn(text, " ");
		const char *after = text[len] ? "" : ending;

		if (*column + 1 + len + (int)strcspn(after, "\n") > WIDTH) {
			putchar('\n');
			*column = 0;
		}
		*column += printf("%*s%.*s%s", MAX(indent - *column, 1), "", len, text, after);
		text += len + (text[len] == ' ');
	}
}

static void
print_option(const struct listed_option *option)
{
	const struct option_meaning *meaning = option->meaning;
	int column = option->row.letter ? printf("  -%c, ", option->row.letter) : printf("      ");

	column += printf("--%s%s%s", meaning->name, meaning->value ? " " : "",
	    meaning->value ? meaning->value : "");
	if (column + 2 > HELP_COLUMN)
		column = WIDTH;
	wrap(&column, HELP_COLUMN, meaning->help, meaning->choice ? ":" : "\n");
	for (size_t i = 0; meaning->choice && meaning->choice(i); i++)
		wrap(&column, HELP_COLUMN, meaning->choice(i), meaning->choice(i + 1) ? "," : "\n");
}

void
help_print(const struct program *program)
{
	struct option_list list;
	int column = 0;
	size_t i = 0;

	options_list(program, &list);
	printf("%s: %s\n\nusage: %s [options] %s\n\n", program->name, program->about, program->name,
	    program->operands ? program->operands : "[file]");
	for (; i < list.count && (program->reads || list.at[i].scope != OPTION_READING); i++)
		print_option(&list.at[i]);
	if (i < list.count)
		column = printf("\nreaders' options, as in evtools(7):") - 1;
	for (; i < list.count; i++) {
		char name[DIAG_NAME_SIZE];

		snprintf(name, sizeof name, "--%s", list.at[i].row.name);
		wrap(&column, 2, name, i + 1 < list.count ? "," : "\n");
	}
	printf("\nexample: %s\n", program->example);
}

void
help_print_options(const struct program *program)
{
	struct option_list list;

	options_list(program, &list);
	for (const struct listed_option *option = list.at; option < list.at + list.count;
	     option++) {
		const struct option_meaning *meaning = option->meaning;

		printf("-%.1s\t--%s\t%s\t%s", &option->row.letter, meaning->name,
		    meaning->value ? meaning->value : "-",
		    meaning->choice ? meaning->choice(0) : "-");
		for (size_t i = 1; meaning->choice && meaning->choice(i); i++)
			printf(" %s", meaning->choice(i));
		putchar('\n');
	}
}
