/* What the table says about names: those of formats, and those of files. */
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

struct str
format_suffix_in(const char *list, struct str name)
{
	struct str longest = {0};

	while (list && *list) {
		struct str suffix = {list, strcspn(list, " ")};

		if (suffix.len > longest.len && str_ends(unpacked_name(name), suffix))
			longest = suffix;
		list += suffix.len + (list[suffix.len] == ' ');
	}
	return longest;
}

struct str
format_stem(struct str name)
{
	size_t longest = 0;

	for (const struct format *format = formats; format->name; format++) {
		longest = MAX(longest, format_suffix_in(format->suffixes, name).len);
		longest = MAX(longest, format_suffix_in(format->other_suffixes, name).len);
	}
	name = unpacked_name(name);
	name.len -= longest;
	return name;
}
