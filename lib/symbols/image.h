/* An ELF file in memory, and what its headers say. */
#ifndef SYMBOLS_IMAGE_H
#define SYMBOLS_IMAGE_H

#include <gelf.h>

#include "base/buf.h"
#include "symbols/build_id.h"

/* The zero value is no image. */
struct image {
	Elf *elf;
	struct mapped_file file;
	struct diag *diag; /* fails if libelf runs out of memory */
	bool is_mapped; /* else the bytes are on the heap */
	struct build_id build_id;
	uint16_t machine;
	bool has_code; /* which a separate debug file has not */
	bool has_all_symbols; /* which a stripped file has not */
	bool has_lines; /* in DWARF */
	struct str debug_name; /* of its separate debug file, if it names one */
	uint32_t debug_checksum;
	struct str packed_symbols; /* .gnu_debugdata */
};

/* A part of a file that holds code. */
struct segment {
	uint64_t offset, size, address;
};

/* These are false for what is no ELF file, and *image then needs no closing. */
MUST_USE bool image_open(struct image *image, const char *path, struct diag *diag);
MUST_USE bool image_copy(struct image *image, struct str bytes, struct diag *diag);

/* The file with the functions that a stripped one does not export, if that holds one. */
MUST_USE bool image_unpack_symbols(const struct image *image, struct image *inner);

/* Leaves no image. */
void image_close(struct image *image);

/* Appends the segments. For a debug file, they are those of the program that it came from. */
void image_add_segments(const struct image *image, struct buf *segments);

/* Where the first segment, of code or not, is loaded. */
uint64_t image_base(const struct image *image);

struct image_section {
	Elf_Scn *handle; /* NULL before the first */
	GElf_Shdr header;
	struct str name;
};

/* Moves a section, which starts zeroed, to the next. False after the last. */
MUST_USE bool image_next_section(const struct image *image, struct image_section *section);

/* Empty if the file does not hold them. */
struct str image_section_bytes(const struct image *image, const struct image_section *section);

/* In this machine's form, or NULL. The section may be NULL. */
Elf_Data *image_section_data(const struct image *image, Elf_Scn *section);

#endif
