#include "cli/option_values.h"

#include "base/limits.h"
#include "ev/time.h"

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

const char *
cli_length(const char *text, void *into)
{
	return cli_duration(text, into) || !*(ev_time *)into ? "a time above 0, such as 1.5s"
							     : NULL;
}
