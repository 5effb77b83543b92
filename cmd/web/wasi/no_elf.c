/*
 * A page cannot open the programs that a recording names, so libelf and libdw are left out. This
 * stands in for symbols/image.c, elf_symbols.c and lines.c: no image opens, and the result is that
 * of a machine on which those programs are missing.
 */
#include <elfutils/libdw.h>
#include <stdlib.h>

#include "symbols/elf_symbols.h"
#include "symbols/lines.h"

#pragma clang diagnostic ignored "-Wunused-parameter"

/* clang-format off */
bool image_open(struct image *image, const char *path, struct diag *diag) { return false; }
bool image_copy(struct image *image, struct str bytes, struct diag *diag) { return false; }
void image_close(struct image *image) {}
bool image_next_section(const struct image *image, struct image_section *section) { return false; }
void line_finder_close(struct line_finder *finder) {}

/* These are given what does not exist, as libdw allows. */
int dwarf_end(Dwarf *dwarf) { return 0; }
int dwarf_cfi_end(Dwarf_CFI *table) { return 0; }
Dwarf_CFI *dwarf_getcfi(Dwarf *dwarf) { return NULL; }
int dwarf_cfi_addrframe(Dwarf_CFI *table, Dwarf_Addr address, Dwarf_Frame **frame) { return -1; }

/* Only an open image leads to these. */
bool image_unpack_symbols(const struct image *image, struct image *inner) { abort(); }
void image_add_segments(const struct image *image, struct buf *segments) { abort(); }
struct str image_section_bytes(const struct image *image, const struct image_section *section) { abort(); }
uint64_t image_base(const struct image *image) { abort(); }
void elf_add_functions(const struct image *image, bool like_perf, struct functions *to) { abort(); }
void elf_add_stubs(const struct image *image, const struct functions *own, struct functions *to) { abort(); }
uint64_t elf_symbol_value(const struct image *image, struct str name) { abort(); }
struct line_finder *line_finder_open(struct symbols *symbols) { abort(); }
void line_finder_find(struct line_finder *finder, const struct symbol_file *file, uint64_t offset, struct buf *lines) { abort(); }
Dwarf *dwarf_begin_elf(Elf *elf, Dwarf_Cmd command, Elf_Scn *group) { abort(); }
Dwarf_CFI *dwarf_getcfi_elf(Elf *elf) { abort(); }
int dwarf_frame_cfa(Dwarf_Frame *frame, Dwarf_Op **ops, size_t *count) { abort(); }
int dwarf_frame_info(Dwarf_Frame *frame, Dwarf_Addr *start, Dwarf_Addr *end, bool *is_signal) { abort(); }
int dwarf_frame_register(Dwarf_Frame *frame, int number, Dwarf_Op room[3], Dwarf_Op **ops, size_t *count) { abort(); }
/* clang-format on */
