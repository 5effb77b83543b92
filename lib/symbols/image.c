#include "symbols/image.h"

#include <lzma.h>
#include <stdlib.h>

#include "base/limits.h"
#include "symbols/files.h"

/* More than any linker makes. */
#define SEGMENT_LIMIT 64

/* For .gnu_debugdata once it is unpacked, and for the work of that. */
#define UNPACKED_LIMIT (256 * MIB)

bool
image_next_section(const struct image *image, struct image_section *section)
{
	size_t names;

	errno = 0;
	section->handle = elf_nextscn(image->elf, section->handle);
	if (!section->handle || !gelf_getshdr(section->handle, &section->header)) {
		fail_if_starved(image->diag);
		return false;
	}
	section->name = elf_getshdrstrndx(image->elf, &names) == 0
	    ? str_from(elf_strptr(image->elf, names, section->header.sh_name))
	    : (struct str){0};
	return true;
}

static Elf_Data *
read_section(const struct image *image, Elf_Scn *section, Elf_Data *read(Elf_Scn *, Elf_Data *))
{
	errno = 0;

	Elf_Data *data = read(section, NULL);
	if (!data)
		fail_if_starved(image->diag);
	return data;
}

struct str
image_section_bytes(const struct image *image, const struct image_section *section)
{
	const Elf_Data *data = read_section(image, section->handle, elf_rawdata);

	return data && data->d_buf ? (struct str){data->d_buf, data->d_size} : (struct str){0};
}

Elf_Data *
image_section_data(const struct image *image, Elf_Scn *section)
{
	return read_section(image, section, elf_getdata);
}

/* False past the last. */
static bool
read_segment(const struct image *image, int index, GElf_Phdr *segment)
{
	errno = 0;
	if (index < SEGMENT_LIMIT && gelf_getphdr(image->elf, index, segment))
		return true;
	fail_if_starved(image->diag);
	return false;
}

static void
read_notes(struct image *image, uint64_t offset, uint64_t size, uint64_t alignment)
{
	if (!build_id_is_set(&image->build_id) && offset <= image->file.size &&
	    size <= image->file.size - offset)
		image->build_id = build_id_in_notes(
		    (struct str){image->file.bytes + offset, size}, alignment == 8 ? 8 : 4);
}

/* A name, padding, and a checksum. */
static void
read_debug_link(struct image *image, struct str link)
{
	if (link.len <= sizeof(uint32_t))
		return;
	link.len -= sizeof(uint32_t);
	image->debug_name = (struct str){link.ptr, strnlen(link.ptr, link.len)};
	image->debug_checksum = load_u32(link.ptr + link.len);
}

static bool
read_headers(struct image *image)
{
	GElf_Ehdr header;
	GElf_Phdr segment;

	elf_version(EV_CURRENT);
	errno = 0;
	image->elf = elf_memory(image->file.bytes, image->file.size);
	if (!gelf_getehdr(image->elf, &header)) {
		fail_if_starved(image->diag);
		image_close(image);
		return false;
	}
	image->machine = header.e_machine;
	image->has_code = true;
	for (struct image_section section = {0}; image_next_section(image, &section);) {
		const GElf_Shdr *about = &section.header;

		image->has_all_symbols |= about->sh_type == SHT_SYMTAB;
		image->has_lines |=
		    about->sh_type != SHT_NOBITS && str_ends(section.name, STR("debug_line"));
		if (about->sh_type == SHT_NOBITS && str_equal(section.name, STR(".text")))
			image->has_code = false;
		else if (about->sh_type == SHT_NOTE)
			read_notes(image, about->sh_offset, about->sh_size, about->sh_addralign);
		else if (str_equal(section.name, STR(".gnu_debuglink")))
			read_debug_link(image, image_section_bytes(image, &section));
		else if (str_equal(section.name, STR(".gnu_debugdata")))
			image->packed_symbols = image_section_bytes(image, &section);
	}
	for (int i = 0; read_segment(image, i, &segment); i++) {
		if (segment.p_type == PT_NOTE)
			read_notes(image, segment.p_offset, segment.p_filesz, segment.p_align);
	}
	return true;
}

bool
image_open(struct image *image, const char *path, struct diag *diag)
{
	*image = (struct image){.diag = diag, .is_mapped = true};
	errno = 0;
	if (diag->host->map_file(path, &image->file))
		return read_headers(image);
	fail_if_starved(diag);
	return false;
}

bool
image_copy(struct image *image, struct str bytes, struct diag *diag)
{
	*image = (struct image){
	    .file = {bytes.len ? allocate(diag, bytes.len) : NULL, bytes.len}, .diag = diag};
	if (!image->file.bytes)
		return false;
	memcpy(image->file.bytes, bytes.ptr, bytes.len);
	return read_headers(image);
}

static bool
unpack_xz(struct str packed, struct buf *to)
{
	lzma_stream stream = {.next_in = (const uint8_t *)packed.ptr, .avail_in = packed.len};
	lzma_ret result = lzma_stream_decoder(&stream, UNPACKED_LIMIT, 0);

	while (result == LZMA_OK && to->len < UNPACKED_LIMIT && buf_room(to, 64 * KIB)) {
		stream.next_out = (uint8_t *)to->data + to->len;
		stream.avail_out = 64 * KIB;
		result = lzma_code(&stream, LZMA_FINISH);
		buf_commit(to, (char *)stream.next_out);
	}
	lzma_end(&stream);
	if (result == LZMA_MEM_ERROR)
		diag_fail_memory(to->diag);
	return result == LZMA_STREAM_END;
}

bool
image_unpack_symbols(const struct image *image, struct image *inner)
{
	struct buf bytes = buf_new(image->diag);

	if (!image->packed_symbols.len || !unpack_xz(image->packed_symbols, &bytes)) {
		buf_free(&bytes);
		return false;
	}
	*inner = (struct image){.file = {bytes.data, bytes.len}, .diag = image->diag};
	return read_headers(inner);
}

void
image_close(struct image *image)
{
	elf_end(image->elf);
	if (image->is_mapped)
		image->diag->host->unmap_file(&image->file);
	else
		free(image->file.bytes);
	*image = (struct image){0};
}

/*
 * Taking the code out of a file moves its segments, but leaves their addresses, sizes and
 * alignment. A linker puts each at the first offset after the one before that is aligned like its
 * address.
 */
static uint64_t
original_offset(const GElf_Phdr *segment, uint64_t previous_end)
{
	bool holds_headers = !segment->p_offset && segment->p_filesz;
	uint64_t first = previous_end || holds_headers ? previous_end : sizeof(GElf_Ehdr);

	return first + (segment->p_vaddr - first) % MAX(segment->p_align, 1);
}

void
image_add_segments(const struct image *image, struct buf *segments)
{
	uint64_t end = 0;
	GElf_Phdr header;

	for (int i = 0; read_segment(image, i, &header); i++) {
		if (header.p_type != PT_LOAD)
			continue;

		struct segment segment = {
		    image->has_code ? header.p_offset : original_offset(&header, end),
		    header.p_memsz, header.p_vaddr};
		end = segment.offset + segment.size;
		if (header.p_flags & PF_X)
			BUF_PUSH(segments, segment);
	}
}

uint64_t
image_base(const struct image *image)
{
	GElf_Phdr header;

	for (int i = 0; gelf_getphdr(image->elf, i, &header); i++) {
		if (header.p_type == PT_LOAD)
			return header.p_vaddr;
	}
	return 0;
}
