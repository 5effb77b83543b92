#include "model/symbols/image.h"

#include <stdlib.h>

/* More than any linker makes. */
#define SEGMENT_LIMIT 64

bool
image_next_section(const struct image *image, struct image_section *section)
{
	size_t names;

	section->handle = elf_nextscn(image->elf, section->handle);
	if (!section->handle || !gelf_getshdr(section->handle, &section->header))
		return false;
	section->name = elf_getshdrstrndx(image->elf, &names) == 0
	    ? str_from(elf_strptr(image->elf, names, section->header.sh_name))
	    : (struct str){0};
	return true;
}

struct str
image_section_bytes(const struct image_section *section)
{
	const Elf_Data *data = elf_rawdata(section->handle, NULL);

	return data && data->d_buf ? (struct str){data->d_buf, data->d_size} : (struct str){0};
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
	image->elf = elf_memory(image->file.bytes, image->file.size);
	if (!gelf_getehdr(image->elf, &header)) {
		image_close(image);
		return false;
	}
	image->machine = header.e_machine;
	image->has_code = true;
	for (struct image_section section = {0}; image_next_section(image, &section);) {
		const GElf_Shdr *about = &section.header;

		image->has_all_symbols |= about->sh_type == SHT_SYMTAB;
		if (about->sh_type == SHT_NOBITS && str_equal(section.name, STR(".text")))
			image->has_code = false;
		else if (about->sh_type == SHT_NOTE)
			read_notes(image, about->sh_offset, about->sh_size, about->sh_addralign);
		else if (str_equal(section.name, STR(".gnu_debuglink")))
			read_debug_link(image, image_section_bytes(&section));
	}
	for (int i = 0; i < SEGMENT_LIMIT && gelf_getphdr(image->elf, i, &segment); i++) {
		if (segment.p_type == PT_NOTE)
			read_notes(image, segment.p_offset, segment.p_filesz, segment.p_align);
	}
	return true;
}

bool
image_open(struct image *image, const char *path, struct diag *diag)
{
	*image = (struct image){.host = diag->host};
	return diag->host->map_file(path, &image->file) && read_headers(image);
}

bool
image_copy(struct image *image, struct str bytes, struct diag *diag)
{
	*image = (struct image){.file = {bytes.len ? allocate(diag, bytes.len) : NULL, bytes.len}};
	if (!image->file.bytes)
		return false;
	memcpy(image->file.bytes, bytes.ptr, bytes.len);
	return read_headers(image);
}

void
image_close(struct image *image)
{
	elf_end(image->elf);
	if (!image->host)
		free(image->file.bytes);
	else
		image->host->unmap_file(&image->file);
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

	for (int i = 0; i < SEGMENT_LIMIT && gelf_getphdr(image->elf, i, &header); i++) {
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
