/* The functions of ELF files. */
#ifndef FORMAT_SPE_SYMBOLS_H
#define FORMAT_SPE_SYMBOLS_H

#include "base/table.h"
#include "ev/text.h"

/* perf appends the symbol that the kernel's mapping starts at: "_text" or "_stext". */
#define SPE_KERNEL_NAME "[kernel.kallsyms]"

/* Padded with zeros, as perf does. All zeros for none. */
struct spe_build_id {
	char bytes[20];
};

struct spe_function {
	uint64_t offset, size;
	size_t field_start, field_len; /* in the file's `fields` */
	int rank; /* among names for one place, the highest is used */
};

struct spe_elf {
	struct spe_build_id build_id;
	bool is_valid, is_arm;
	struct buf functions; /* by offset: in the file, or from the symbol that starts a kernel */
	struct buf fields;
};

struct spe_symbols {
	const char *folder; /* or NULL */
	struct table files; /* by device and inode, so that each is read once */
	struct buf path;
};

struct spe_symbols spe_symbols_new(const char *folder, struct diag *diag);
void spe_symbols_free(struct spe_symbols *symbols);

struct spe_build_id spe_build_id_of(struct str bytes);
bool spe_has_build_id(const struct spe_build_id *id);

/* The file that was mapped under this name, or NULL. One that is another build is reported. */
const struct spe_elf *spe_symbols_find(
    struct spe_symbols *symbols, struct str name, const struct spe_build_id *id);

/* NULL if no function holds that offset. */
const struct spe_function *spe_function_at(const struct spe_elf *elf, uint64_t offset);

/* Its name, as a field of an event. */
static inline struct text
spe_function_field(const struct spe_elf *elf, const struct spe_function *function)
{
	return (struct text){elf->fields.data + function->field_start, function->field_len};
}

#endif
