/* Which traces are known to be copies of others. A like name only says where to look. */
#include "cli/folder/entry.h"

#include "base/table.h"
#include "cli/archive/members.h"
#include "cli/folder/same_events.h"
#include "cli/same_bytes.h"
#include "cli/stamp.h"
#include "format/chrome/chrome.h"
#include "io/unpacked_name.h"

/* What evconv leaves of a suffix or adds to one, and the mark of a partial result. */
#define ADDITIONS "_gtrace .trace .speedscope .partial"

/* A path less all that a conversion may add or take off. */
static struct str
family_of(const struct entry *entry)
{
	struct str name = unpacked_name(entry->name);
	size_t before;

	if (format_stem(name).len == name.len)
		name = name_before_dot(name);
	do {
		before = name.len;
		name = format_stem(name);
		name = str_without(name, format_suffix_in(ADDITIONS, name));
	} while (name.len < before);
	return str_between(entry->path.data, name.ptr + name.len);
}

/* Without a stamp, as after cp or on NFS, the proof is to make the copy again. */
static bool
is_conversion(const struct entry *copy, const struct entry *other, const struct diag *diag)
{
	const struct chrome_options streaming = {.streams = true};
	ev_encoder *encode = copy->format->encode;

	return encode &&
	    ((encode == chrome_encoder_open &&
		 same_as_conversion(copy->path.data, other->path.data, encode, &streaming, diag)) ||
		same_as_conversion(copy->path.data, other->path.data, encode, NULL, diag));
}

static bool
is_stamped_as_copy(const struct entry *copy, const struct entry *other, const struct diag *diag)
{
	(void)diag;
	return (copy->format != other->format || copy->is_indexed) &&
	    stamp_is(copy->path.data, other->name.ptr);
}

static bool
proves_to_be_copy(const struct entry *copy, const struct entry *other, const struct diag *diag)
{
	if (copy->is_indexed)
		return same_events(copy->path.data, other->path.data, diag);
	if (copy->format != other->format)
		return is_conversion(copy, other, diag);
	return other < copy && str_equal(unpacked_name(copy->name), unpacked_name(other->name)) &&
	    same_bytes(copy->path.data, other->path.data, diag);
}

/* Two files can each be a conversion of the other, and one of them must be read. */
static bool
descends_from(const struct entry *entry, const struct entry *ancestor)
{
	while (entry && entry != ancestor)
		entry = entry->original;
	return entry != NULL;
}

typedef bool copy_test(
    const struct entry *copy, const struct entry *other, const struct diag *diag);

static void
search_family(struct entry *first, copy_test *is_copy, const struct diag *diag)
{
	for (struct entry *copy = first; copy; copy = copy->namesake) {
		for (const struct entry *other = first; other && !copy->original;
		     other = other->namesake) {
			if (!descends_from(other, copy) && is_copy(copy, other, diag))
				copy->original = other;
		}
	}
}

/* The name under which an XSpace is entered for a file that JAX may have written; or empty. */
static struct str
jax_key(const struct entry *entry)
{
	if (str_equal(entry->name, STR("perfetto_trace.json.gz")))
		return str_between(entry->path.data, entry->name.ptr);
	return str_ends(entry->name, STR(".trace.json.gz")) ? family_of(entry) : (struct str){0};
}

static void
add_capture(struct table *captures, struct str key, const struct entry *entry)
{
	const struct entry **capture = table_add(captures, key, NULL);

	if (capture && !*capture)
		*capture = entry;
}

void
entries_find_jax_copies(struct entry *entries, size_t count, struct diag *diag)
{
	struct table captures = table_new(sizeof(struct entry *), diag);

	for (struct entry *entry = entries; entry < entries + count; entry++) {
		if (entry->format == format_named("xspace")) {
			add_capture(
			    &captures, str_between(entry->path.data, entry->name.ptr), entry);
			add_capture(&captures, family_of(entry), entry);
		}
	}
	for (struct entry *entry = entries; entry < entries + count; entry++) {
		const struct entry **capture = entry->format == format_named("json")
		    ? table_find(&captures, jax_key(entry))
		    : NULL;

		if (capture)
			entry->original = *capture;
	}
	table_free(&captures);
}

static unsigned
archives_around(const struct entry *entry)
{
	const struct member *member = member_find(entry->path.data);

	return member ? member->depth : 0;
}

/* Of the traces with its size and name, the one inside the fewest archives so far. */
static const struct entry *
outermost_like(const struct entry *entry, struct table *outermost, struct buf *key)
{
	key->len = 0;
	BUF_PUSH(key, entry->file.st_size);
	buf_add(key, entry->name);

	const struct entry **other =
	    entry->format ? table_add(outermost, buf_str(key), NULL) : NULL;
	if (other && (!*other || archives_around(entry) < archives_around(*other)))
		*other = entry;
	return other ? *other : entry;
}

void
entries_find_unpacked(struct entry *entries, size_t count, struct diag *diag)
{
	struct table outermost = table_new(sizeof(struct entry *), diag);
	struct buf key = buf_new(diag);

	for (size_t i = 0; member_count() && i < count; i++)
		outermost_like(&entries[i], &outermost, &key);
	for (size_t i = 0; member_count() && i < count; i++) {
		const struct entry *other = outermost_like(&entries[i], &outermost, &key);

		if (archives_around(&entries[i]) > archives_around(other) &&
		    same_bytes(entries[i].path.data, other->path.data, diag))
			entries[i].original = other;
	}
	table_free(&outermost);
	buf_free(&key);
}

void
entries_find_copies(struct entry *entries, size_t count, struct diag *diag)
{
	struct table families = table_new(sizeof(struct entry *), diag);

	while (count--) {
		struct entry *entry = &entries[count];
		struct entry **first =
		    entry->format ? table_add(&families, family_of(entry), NULL) : NULL;

		if (first) {
			entry->namesake = *first;
			*first = entry;
		}
	}
	TABLE_EACH (struct entry *, first, &families) {
		search_family(*first, is_stamped_as_copy, diag);
		search_family(*first, proves_to_be_copy, diag);
	}
	table_free(&families);
}
