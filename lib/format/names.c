/* What the table says about names: those of formats, of options and of files. */
#include "format/format.h"
#include "io/unpacked_name.h"

const struct format *
format_named(const char *name)
{
	for (const struct format *format = formats; format->name; format++) {
		if (strcmp(format->name, name) == 0)
			return format;
	}
	return NULL;
}

/* Empty at the end of the list. */
static struct str
next_word(const char **list)
{
	struct str word = {*list, *list ? strcspn(*list, " ") : 0};

	if (word.len)
		*list += word.len + (word.ptr[word.len] == ' ');
	return word;
}

static bool
heeds(const struct format *format, const char *option)
{
	const char *list = format->options;
	struct str word;

	while ((word = next_word(&list)).len && !str_equal(word, str_from(option)))
		continue;
	return word.len;
}

void
format_check_options(
    const struct format *format, const struct reader_options *options, struct input *in)
{
	for (size_t i = 0; options && i < READER_OPTIONS; i++) {
		const char *option = options->given[i];

		if (!option || heeds(format, option))
			continue;
		if (options->may_not_apply)
			diag_raise(in->diag, STATUS_OK,
			    "--%s does not apply to %s; read it without", option,
			    format->description);
		else
			diag_fail(in->diag, "--%s does not apply to %s%s", option,
			    format->description,
			    format == format_named("ev") ? "; give it where the original is read"
							 : "");
	}
}

struct str
format_suffix_in(const char *list, struct str name)
{
	struct str longest = {0};

	for (struct str suffix; (suffix = next_word(&list)).len;) {
		if (suffix.len > longest.len && str_ends(unpacked_name(name), suffix))
			longest = suffix;
	}
	return longest;
}

struct str
format_stem(struct str name)
{
	struct str archive = format_suffix_in(ARCHIVE_SUFFIXES, name);
	size_t longest = 0;

	if (archive.len)
		name = str_without(unpacked_name(name), archive);
	for (const struct format *format = formats; format->name; format++) {
		longest = MAX(longest, format_suffix_in(format->suffixes, name).len);
		longest = MAX(longest, format_suffix_in(format->other_suffixes, name).len);
	}
	name = unpacked_name(name);
	name.len -= longest;
	return name;
}
