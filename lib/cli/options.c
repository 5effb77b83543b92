#include "cli/options.h"

#include <getopt.h>
#include <stdio.h>

#include "base/limits.h"
#include "ev/time.h"

#define VERSION_OPTION 256

const char *
cli_flag(const char *text, void *into)
{
	(void)text;
	*(bool *)into = true;
	return NULL;
}

const char *
cli_string(const char *text, void *into)
{
	*(const char **)into = text;
	return *text ? NULL : "some text";
}

const char *
cli_uint(const char *text, void *into)
{
	return parse_uint(str_from(text), into) ? NULL : "a whole number";
}

const char *
cli_count(const char *text, void *into)
{
	return cli_uint(text, into) || !*(uint64_t *)into ? "a whole number from 1" : NULL;
}

const char *
cli_size(const char *text, void *into)
{
	uint64_t bytes;

	if (!parse_size(str_from(text), &bytes) || !bytes)
		return "a size such as 500K, 64M or 2G";
	*(size_t *)into = (size_t)MIN(bytes, SIZE_MAX);
	return NULL;
}

const char *
cli_budget(const char *text, void *into)
{
	const char *expected = cli_size(text, into);

	return expected || *(size_t *)into >= KIB ? expected : "a size of 1K or more, such as 64M";
}

const char *
cli_time(const char *text, void *into)
{
	return ev_parse_duration(str_from(text), into)
	    ? NULL
	    : "a time with a unit, such as 250us or 1.5s";
}

const char *
cli_duration(const char *text, void *into)
{
	const char *expected = cli_time(text, into);

	return expected || *(ev_time *)into >= 0 ? expected : "a time that is not negative";
}

void
options_append(struct cli_option *all, const struct cli_option *more)
{
	while (all->letter)
		all++;
	while (more && more->letter)
		*all++ = *more++;
}

static void
apply(const struct cli_option *option, int letter, struct options_result *result)
{
	while (option->letter != letter)
		option++;

	const char *expected = option->parse(optarg, option->into);
	if (expected)
		snprintf(result->error, sizeof result->error, "-%c needs %s, not \"%s\"", letter,
		    expected, optarg);
}

void
options_parse(
    const struct cli_option *options, int argc, char **argv, struct options_result *result)
{
	static const struct option long_options[] = {
	    {"help", no_argument, NULL, 'h'}, {"version", no_argument, NULL, VERSION_OPTION}, {0}};
	char letters[2 * OPTIONS_MOST + 3] = ":h";
	char *to = letters + strlen(letters);
	char *error = result->error;

	for (const struct cli_option *option = options; option->letter; option++) {
		*to++ = option->letter;
		if (option->value_name)
			*to++ = ':';
	}
	*result = (struct options_result){0};
	for (int letter;
	     !*error && (letter = getopt_long(argc, argv, letters, long_options, NULL)) != -1;) {
		if (letter == 'h')
			result->help = true;
		else if (letter == VERSION_OPTION)
			result->version = true;
		else if (letter == ':')
			snprintf(error, sizeof result->error, "-%c needs a value", optopt);
		else if (letter == '?' && optopt && optopt != 'h' && optopt != VERSION_OPTION)
			snprintf(error, sizeof result->error, "unknown option -%c", optopt);
		else if (letter == '?')
			snprintf(
			    error, sizeof result->error, "unknown option %s", argv[optind - 1]);
		else
			apply(options, letter, result);
	}
	result->first_operand = optind;
}

void
options_print(const struct cli_option *options)
{
	for (const struct cli_option *option = options; option->letter; option++)
		printf("  -%c %-10s %s\n", option->letter,
		    option->value_name ? option->value_name : "", option->help);
	printf("  %-13s %s\n  %-13s %s\n", "-h, --help", "print this help", "--version",
	    "print the version");
}
