#include "symbols/search.h"

#include <zlib.h>

#include "base/number.h"

enum { NARROW_COUNT = 3 };

static const char *const patterns[] = {
    "%s%p",
    "%s/%n",
    "%p",

    /* perf's cache, as `perf archive` packs it and where it lives; and its older form. */
    "%s/.build-id/%b/elf",
    "%s/.build-id/%b/vdso",
    "%s/.build-id/%b/debug",
    "%h/.debug/.build-id/%b/elf",
    "%h/.debug/.build-id/%b/vdso",
    "%h/.debug/.build-id/%b/debug",
    "%h/.debug/.build-id/%b",

    "%s/.build-id/%b.debug",
    "%s/usr/lib/debug/.build-id/%b.debug",
    "/usr/lib/debug/.build-id/%b.debug",
    "%h/.cache/debuginfod_client/%i/executable",
    "%h/.cache/debuginfod_client/%i/debuginfo",

    "%s/%l",
    "%s%d%l",
    "%s%d.debug/%l",
    "%s/usr/lib/debug%d%l",
    "%d%l",
    "%d.debug/%l",
    "/usr/lib/debug%d%l",
    "%s/%n.debug",
};

static struct str
id_in_hex(const struct build_id *id, bool has_slash, char *to)
{
	struct str bytes = build_id_bytes(id);
	char *end = to;

	for (size_t i = 0; i < bytes.len; i++)
		end = put_bytes(put_hex_byte(end, bytes.ptr[i]), "/", has_slash && !i);
	return str_between(to, end);
}

static struct str
part_for(const struct search *search, char letter, const struct host *host, char *room)
{
	struct str path = str_starts(search->path, STR("/")) ? search->path : STR("");

	switch (letter) {
	case 's':
		return str_from(search->folder);
	case 'p':
		return path;
	case 'd':
		return str_without(path, str_file_name(path));
	case 'n':
		return str_file_name(path);
	case 'h':
		return str_from(host->home_folder());
	case 'l':
		return search->code.debug_name;
	default:
		return id_in_hex(&search->id, letter == 'b', room);
	}
}

const char *
search_path(const struct search *search, const char *pattern, struct buf *store)
{
	char room[2 * sizeof search->id + 1];

	for (store->len = 0; *pattern; pattern++) {
		struct str part = *pattern == '%'
		    ? part_for(search, *++pattern, store->diag->host, room)
		    : (struct str){pattern, 1};

		if (!part.len)
			return NULL;
		buf_add(store, part);
	}
	return buf_c_string(store);
}

static bool
is_wanted(const struct search *search, const struct image *image, const char *pattern)
{
	if (build_id_is_set(&search->id))
		return build_id_equal(&search->id, &image->build_id);
	if (strstr(pattern, "%l"))
		return search->code.debug_checksum ==
		    crc32_z(0, (const Bytef *)image->file.bytes, image->file.size);
	/* The first file that is found is trusted, but nothing shows that a second goes with it. */
	if (search->code.elf || search->debug.elf)
		return false;
	/* An overlay file system may put the number of a layer in an inode's high bits. */
	return strstr(pattern, "%s") ||
	    ((!search->machine || image->machine == search->machine) &&
		(!search->inode || (uint32_t)image->file.id[1] == (uint32_t)search->inode));
}

static bool
lacks_lines(const struct search *search)
{
	return search->wants_lines && !search->code.has_lines && !search->debug.has_lines;
}

static void
consider(struct search *search, struct image *image, const char *pattern)
{
	struct image *use = NULL;

	if (!is_wanted(search, image, pattern))
		search->saw_other_build = true;
	else if (image->has_code && !search->code.elf)
		use = &search->code;
	else if (image->has_all_symbols &&
	    (!search->debug.elf || (image->has_lines && lacks_lines(search))))
		use = &search->debug;
	if (use) {
		image_close(use);
		*use = *image;
		search->id = image->build_id;
	} else {
		image_close(image);
	}
}

void
search_images(struct search *search, struct buf *scratch)
{
	struct diag *diag = scratch->diag;
	struct image image;

	/* The vdso is no file, but this process has a copy. */
	if (search->is_wide && !search->only_folder && str_equal(search->path, STR(VDSO_NAME)) &&
	    image_copy(&image, diag->host->vdso(), diag))
		consider(search, &image, "");
	for (size_t i = 0; i < (search->is_wide ? COUNT_OF(patterns) : NARROW_COUNT); i++) {
		const char *path = search_path(search, patterns[i], scratch);

		if (search->code.elf && (search->code.has_all_symbols || search->debug.elf) &&
		    !lacks_lines(search))
			break;
		if (path && !(search->only_folder && strcmp(patterns[i], "%p") == 0) &&
		    image_open(&image, path, diag))
			consider(search, &image, patterns[i]);
	}
}
