#include "cli/archive/unpack.h"

#include <archive_entry.h>
#include <locale.h>

#include "base/limits.h"
#include "format/unreadable.h"
#include "io/archive_reader.h"

struct unpacker {
	struct source watched; /* the input's, with the limit on what it may come to */
	struct input *in;
	struct input_file *file;
	const struct member *archive;
	struct archive_reader reader;
	struct saved *store;
	struct buf path;
};

/* One limit holds for all archives together, so that nesting gains nothing. */
static uint64_t
packed_so_far(const struct unpacker *self)
{
	const struct source *stored = &self->file->source;
	uint64_t given = self->archive->depth ? 0 : self->file->given;

	/* A zip can point to the same bytes many times. */
	return member_store()->packed + (stored->seekable ? MIN(given, stored->size) : given);
}

static bool
check_growth(const struct unpacker *self, uint64_t unpacked)
{
	if (unpacked > LIMIT_ARCHIVE_FREE + LIMIT_ARCHIVE_GROWTH * packed_so_far(self))
		diag_fail(self->in->diag,
		    "this archive unpacks to over %d times its size, which is the limit; "
		    "if you trust it, unpack it yourself",
		    LIMIT_ARCHIVE_GROWTH);
	return !self->in->diag->stopped;
}

static size_t
read_watched(struct source *source, char *to, size_t room, uint64_t offset, struct diag *diag)
{
	const struct unpacker *self = (struct unpacker *)source;
	struct source *origin = self->in->source;

	return !self->in->is_packed || check_growth(self, offset)
	    ? origin->read(origin, to, room, offset, diag)
	    : 0;
}

static void
report_damage(struct unpacker *self, const char *member, const char *fault)
{
	input_at_byte(self->in, archive_reader_position(&self->reader));
	diag_damage(self->in->diag, "input.bad_archive", "%s%s%s", member ? member : "",
	    member ? ": " : "", fault);
}

/* The archive's path and then this one, less the steps that lead nowhere or out of the archive. */
static const char *
path_inside(struct unpacker *self, const char *name)
{
	self->path.len = 0;
	buf_add(&self->path, str_from(self->archive->path));
	while (*name) {
		struct str step = {name, strcspn(name, "/")};

		if (step.len && !str_equal(step, STR(".")) && !str_equal(step, STR(".."))) {
			buf_add_byte(&self->path, '/');
			buf_add(&self->path, step);
		}
		name += step.len + (name[step.len] == '/');
	}
	return buf_c_string(&self->path);
}

/* The holes of a sparse file. */
static void
store_zeros(struct unpacker *self, uint64_t end)
{
	static const char zeros[4 * KIB];
	struct spool *bytes = &self->store->bytes;

	while (spool_size(bytes) < end && check_growth(self, end))
		spool_add(
		    bytes, (struct str){zeros, (size_t)MIN(end - spool_size(bytes), sizeof zeros)});
}

/* Keeps what comes before any damage. Returns libarchive's last result. */
static int
store_data(struct unpacker *self, struct member *member)
{
	struct spool *bytes = &self->store->bytes;
	int result = ARCHIVE_OK;

	member->start = spool_size(bytes);
	while (result == ARCHIVE_OK && check_growth(self, spool_size(bytes))) {
		struct str block;
		int64_t offset = 0;

		result = archive_reader_next(&self->reader, &block, &offset);
		if (result >= ARCHIVE_OK && offset > 0)
			store_zeros(self, member->start + (uint64_t)offset);
		spool_add(bytes, block);
	}
	member->file.st_size = (off_t)(spool_size(bytes) - member->start);
	return result;
}

/* A plain tar file holds each member whole, right after its header. */
static bool
leave_in_place(struct unpacker *self, struct archive_entry *entry, struct member *member)
{
	uint64_t start = archive_reader_position(&self->reader);
	uint64_t size = (uint64_t)archive_entry_size(entry);

	if (!self->archive->is_in_place || self->in->is_packed ||
	    archive_format(self->reader.archive) == ARCHIVE_FORMAT_ZIP ||
	    archive_entry_sparse_count(entry) || size > input_size(self->in) - start)
		return false;
	member->start = start;
	member->file.st_size = (off_t)size;
	return member->is_in_place = true;
}

/* Returns libarchive's last result. */
static int
take_entry(struct unpacker *self, struct archive_entry *entry, struct str wanted)
{
	const char *name = archive_entry_pathname(entry);
	const char *link = archive_entry_hardlink(entry);
	const struct member *linked = link ? member_find(path_inside(self, link)) : NULL;
	struct member member = linked ? *linked : *self->archive;
	int result = ARCHIVE_OK;

	if (!name)
		report_damage(self, NULL, "the name of a file cannot be read; left it out");
	if (!name || archive_entry_filetype(entry) == AE_IFDIR || !path_inside(self, name) ||
	    !str_starts(buf_str(&self->path), wanted) ||
	    self->path.len == strlen(self->archive->path))
		return ARCHIVE_OK;
	if (!linked) {
		bool is_file = archive_entry_filetype(entry) == AE_IFREG && !link;

		member.depth++;
		member.is_in_place = false;
		member.file.st_mode = (member.file.st_mode & 0777) | (is_file ? S_IFREG : S_IFLNK);
		member.file.st_mtime = archive_entry_mtime(entry);
		if (!leave_in_place(self, entry, &member))
			result = store_data(self, &member);
	}
	if (result < ARCHIVE_OK)
		report_damage(self, name,
		    archive_entry_is_data_encrypted(entry) ? "this is encrypted; unpack it yourself"
							   : archive_reader_fault(&self->reader));

	struct member *added = result >= ARCHIVE_OK || member.file.st_size
	    ? member_add(buf_str(&self->path), self->in->diag)
	    : NULL;
	if (added) {
		member.path = added->path;
		*added = member;
	}
	if (member_count() > LIMIT_ARCHIVE_FILES)
		diag_fail(self->in->diag, "this archive has more than the limit of %d files",
		    LIMIT_ARCHIVE_FILES);
	return result;
}

static void
take_entries(struct unpacker *self, bool is_zip, struct str wanted)
{
	struct archive *archive = self->reader.archive;
	int result = ARCHIVE_OK;

	while (result != ARCHIVE_FATAL && !self->in->diag->stopped) {
		struct archive_entry *entry;

		result = archive_read_next_header(archive, &entry);
		if (result == ARCHIVE_EOF)
			break;
		/* A warning is about such things as owners. */
		if (result == ARCHIVE_OK || result == ARCHIVE_WARN)
			result = take_entry(self, entry, wanted);
		else
			report_damage(self, NULL, archive_reader_fault(&self->reader));
	}
	/* libarchive does not miss the empty blocks at the end of a tar file. */
	if (result == ARCHIVE_EOF && !is_zip &&
	    archive_filter_bytes(archive, 0) == archive_read_header_position(archive))
		report_damage(self, NULL, "the input is cut");
}

static void
read_archive(struct unpacker *self, struct str wanted)
{
	struct archive *archive = self->reader.archive;
	bool is_zip = zip_probe(self->in);

	if (is_zip) {
		archive_read_support_format_zip(archive);
	} else {
		archive_read_support_format_tar(archive);
		archive_read_set_format_option(archive, "tar", "read_concatenated_archives", "1");
	}
	/* Otherwise libarchive drops a name that it cannot spell in ASCII. */
	locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
	locale_t before = uselocale(utf8);
	if (archive_reader_start(&self->reader))
		take_entries(self, is_zip, wanted);
	else
		report_damage(self, NULL, archive_reader_fault(&self->reader));
	/* The checksum of any compression comes last, and a pipe's writer must not be cut off. */
	archive_reader_drain(&self->reader);
	uselocale(before);
	if (utf8)
		freelocale(utf8);
}

void
archive_unpack(
    struct input *in, struct input_file *file, const struct member *archive, struct str wanted)
{
	struct unpacker self = {{read_watched}, in, file, archive, .path = buf_new(in->diag)};
	struct member_store *store = member_store();

	if (archive->depth == LIMIT_ARCHIVE_DEPTH)
		diag_fail(in->diag, "this is inside %d archives, which is the limit",
		    LIMIT_ARCHIVE_DEPTH);
	if (!store->unpacked)
		store->unpacked = saved_open(in->diag);
	if (!input_need(in, 4) || !(self.store = store->unpacked))
		return;
	self.watched.seekable = in->source->seekable;
	self.watched.size = in->source->size;
	if (archive_reader_new(
		&self.reader, &self.watched, input_window(in), in->source_offset, in->diag))
		read_archive(&self, wanted);
	store->packed = packed_so_far(&self);
	saved_settle(self.store);
	archive_reader_free(&self.reader);
	buf_free(&self.path);
}
