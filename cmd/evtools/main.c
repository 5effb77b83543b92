/* All the programs are one file, which runs the one that it was called as. */
#include <errno.h>
#include <stdio.h>
#include <unistd.h>

#include "base/nearest.h"
#include "cli/cli.h"
#include "cli/host.h"
#include "cli/input_file.h"
#include "cli/version.h"

/* The Makefile defines PROGRAMS as PROGRAM(name) for each file of cmd/. */
#define PROGRAM(name) extern const struct program name##_program;
PROGRAMS
#undef PROGRAM

#define PROGRAM(name) &name##_program,
static const struct program *const programs[] = {PROGRAMS NULL};

static const struct program *
find_program(struct str name)
{
	const struct program *const *program = programs;

	while (*program && !str_equal(str_from((*program)->name), name))
		program++;
	return *program;
}

static void
print_help(FILE *to)
{
	fputs("usage: evtools PROGRAM [options] [file ...]\n"
	      "       evtools FILE, which is evinfo FILE\n\n",
	    to);
	for (const struct program *const *program = programs; *program; program++)
		fprintf(to, "  %-14s%s\n", (*program)->name, (*program)->about);
	fputs("\n"
	      "  --link             give this file each program's name, by links beside it\n"
	      "  --programs         list the programs\n"
	      "  --options PROGRAM  list each option's letter, name, value and choices\n"
	      "  --formats          list each format's name, reader, writer and suffixes\n"
	      "  --format-of FILE   print the name of a file's format, or exit 1\n"
	      "  --version          print the version\n",
	    to);
}

static const char *
or_dash(const char *text)
{
	return text ? text : "-";
}

static void
print_formats(void)
{
	for (const struct format *format = formats; format->name; format++) {
		const char *own = format->suffixes;
		const char *other = format->other_suffixes;

		printf("%s\t%s\t%s\t%s\t%s%s%s\n", format->name, or_dash(format->reader),
		    or_dash(format->writer), or_dash(format->output_suffix),
		    own ? own : or_dash(other), own && other ? " " : "", own && other ? other : "");
	}
}

static int
print_format_of(const char *path)
{
	struct diag diag = {.program = "evtools", .host = &process_host};
	struct input in;
	const struct format *format =
	    input_file_open(&in, path, &diag) ? format_certain(&in) : NULL;

	input_close(&in);
	return format && puts(format->name) >= 0 ? EXIT_WHOLE : EXIT_FAILED;
}

static int
make_links(char *self)
{
	const char *name = str_file_name(str_from(self)).ptr;
	char path[4096];

	if (name == self) {
		fputs("evtools: give this file's path, as in ./evtools --link\n", stderr);
		return EXIT_USAGE;
	}
	for (const struct program *const *program = programs; *program; program++) {
		snprintf(path, sizeof path, "%.*s%s", (int)(name - self), self, (*program)->name);
		if (symlink(name, path) != 0 && errno != EEXIST) {
			fprintf(stderr, "evtools: cannot make %s: %s\n", path, strerror(errno));
			return EXIT_FAILED;
		}
	}
	return EXIT_WHOLE;
}

/* A copy may have been given another name, such as "evstat-0.1" or "old.evstat". */
static const struct program *
find_within(const char *path)
{
	const char *name = str_file_name(str_from(path)).ptr;
	const struct program *longest = NULL;

	for (const struct program *const *program = programs; *program; program++) {
		if (strstr(name, (*program)->name) &&
		    (!longest || strlen((*program)->name) > strlen(longest->name)))
			longest = *program;
	}
	return longest;
}

static int
refuse(const char *word)
{
	struct nearest nearest = {.wrong = str_from(word)};

	for (const struct program *const *program = programs; *program; program++)
		nearest_offer(&nearest, str_from((*program)->name));
	print_help(stderr);
	if (nearest.word.len)
		fprintf(stderr, "\nevtools: there is no such program; did you mean %s?\n",
		    nearest.word.ptr);
	else if (*word && *word != '-')
		fputs("\nevtools: there is no such program or file\n", stderr);
	return EXIT_USAGE;
}

int
main(int argc, char **argv)
{
	const struct program *program = argc ? find_within(argv[0]) : NULL;
	const char *word = argc > 1 ? argv[1] : "";

	if (program)
		return cli_main(program, programs, NULL, argc, argv);
	if ((program = find_program(str_from(word))))
		return cli_main(program, programs, argv[0], argc - 1, argv + 1);
	if (strcmp(word, "--link") == 0)
		return make_links(argv[0]);
	if (strcmp(word, "--format-of") == 0)
		return print_format_of(argv[2]);
	if (strcmp(word, "--programs") == 0) {
		for (const struct program *const *each = programs; *each; each++)
			puts((*each)->name);
	} else if (strcmp(word, "--options") == 0 && (program = find_program(str_from(argv[2])))) {
		help_print_options(program);
	} else if (strcmp(word, "--formats") == 0) {
		print_formats();
	} else if (strcmp(word, "--version") == 0) {
		puts("evtools " EVTOOLS_VERSION);
	} else if (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0) {
		print_help(stdout);
	} else if (access(word, F_OK) == 0 || strcmp(word, "-") == 0) {
		return cli_main(find_program(STR("evinfo")), programs, argv[0], argc, argv);
	} else {
		return refuse(word);
	}
	return fflush(stdout) == 0 ? EXIT_WHOLE : EXIT_FAILED;
}
