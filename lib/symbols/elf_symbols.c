#include "symbols/elf_symbols.h"

#include <limits.h>

#include "base/table.h"

struct symbol_list {
	Elf *elf;
	Elf_Data *data;
	size_t names; /* the section that has them */
};

static struct symbol_list
list_in(const struct image *image, Elf_Scn *section)
{
	GElf_Shdr header;

	if (!section || !gelf_getshdr(section, &header))
		return (struct symbol_list){0};
	/* The names are read now, so that no later call needs memory. */
	image_section_data(image, elf_getscn(image->elf, header.sh_link));
	return (struct symbol_list){image->elf, image_section_data(image, section), header.sh_link};
}

static struct symbol_list
fullest_list(const struct image *image)
{
	uint32_t type = image->has_all_symbols ? SHT_SYMTAB : SHT_DYNSYM;
	struct image_section section = {0};

	while (image_next_section(image, &section) && section.header.sh_type != type)
		continue;
	return list_in(image, section.handle);
}

/* False past the end of the list. */
static bool
read_symbol(const struct symbol_list *list, uint64_t index, GElf_Sym *symbol, struct str *name)
{
	if (!list->data || index > INT_MAX || !gelf_getsym(list->data, (int)index, symbol))
		return false;

	const char *start = elf_strptr(list->elf, list->names, symbol->st_name);
	*name = (struct str){start, start ? strnlen(start, FUNCTION_NAME_LIMIT) : 0};
	return true;
}

/* "malloc" says more than "__libc_malloc". */
static uint32_t
rank_of(const GElf_Sym *symbol, struct str name, bool like_perf)
{
	int binding = GELF_ST_BIND(symbol->st_info);
	uint32_t underscores = 0;

	while (underscores < MIN(name.len, 15) && name.ptr[underscores] == '_')
		underscores++;
	if (!like_perf)
		return 2U * !underscores + (binding != STB_LOCAL);
	return (uint32_t)(symbol->st_size != 0) << 22 | (uint32_t)(binding != STB_WEAK) << 21 |
	    (uint32_t)(binding == STB_GLOBAL) << 20 | (15 - underscores) << 16 | (uint32_t)name.len;
}

/* The bytes from a symbol to the end of its section, if that holds code; else 0. */
static uint64_t
code_after(const struct image *image, const GElf_Sym *symbol)
{
	GElf_Shdr section;

	if (!gelf_getshdr(elf_getscn(image->elf, symbol->st_shndx), &section) ||
	    !(section.sh_flags & SHF_EXECINSTR) ||
	    symbol->st_value - section.sh_addr > section.sh_size)
		return 0;
	return section.sh_addr + section.sh_size - symbol->st_value;
}

void
elf_add_functions(const struct image *image, bool like_perf, struct functions *functions)
{
	struct symbol_list list = fullest_list(image);
	GElf_Sym symbol;
	struct str name;

	for (uint64_t i = 0; read_symbol(&list, i, &symbol, &name); i++) {
		if (!name.len || symbol.st_shndx == SHN_UNDEF)
			continue;

		int type = GELF_ST_TYPE(symbol.st_info);
		bool is_function = type == STT_FUNC || type == STT_GNU_IFUNC;
		/* Assemblers leave labels untyped. Arm's mark code and data with "$x" and "$d". */
		bool is_label = type == STT_NOTYPE && *name.ptr != '$';
		/* On 32-bit Arm, the low bit says which instruction set a function uses. */
		struct function function = {
		    symbol.st_value & (image->machine == EM_ARM ? ~1ULL : ~0ULL),
		    is_function ? symbol.st_size : 0};

		if (!function.size && like_perf && (is_function || is_label)) {
			function.size = code_after(image, &symbol);
			function.is_open = true;
		}
		function.rank = rank_of(&symbol, name, like_perf) & INT32_MAX;
		if (function.size)
			functions_add(functions, function, name, STR(""));
	}
}

uint64_t
elf_symbol_value(const struct image *image, struct str name)
{
	struct symbol_list list = fullest_list(image);
	GElf_Sym symbol;
	struct str found;

	for (uint64_t i = 0; read_symbol(&list, i, &symbol, &found); i++) {
		if (symbol.st_shndx != SHN_UNDEF && str_equal(found, name))
			return symbol.st_value;
	}
	return 0;
}

/*
 * A stub jumps through a slot, and a relocation says which function's address goes in that slot.
 * The stubs are not always in the order of the relocations, so their code is read.
 */
static void
add_stub(struct table *by_slot, uint64_t slot, uint64_t address, uint64_t size)
{
	struct function *stub = table_add(by_slot, STR_OF(slot), NULL);

	if (stub)
		*stub = (struct function){address, size};
}

/* "jmp *slot(%rip)", perhaps after "endbr64" and with the prefix "bnd". */
static void
find_x86_stubs(const GElf_Shdr *section, struct str code, struct table *by_slot)
{
	size_t size = section->sh_entsize == 8 ? 8 : 16;

	for (size_t at = 0; at + size <= code.len; at += size) {
		struct str stub = {code.ptr + at, size};
		size_t jump = str_starts(stub, STR("\xf3\x0f\x1e\xfa")) ? 4 : 0;

		jump += stub.ptr[jump] == '\xf2';
		if (jump + 6 > size || !str_starts(str_after(stub, jump), STR("\xff\x25")))
			continue;

		int64_t distance = (int32_t)load_u32(stub.ptr + jump + 2);
		uint64_t address = section->sh_addr + at;
		add_stub(by_slot, address + jump + 6 + (uint64_t)distance, address, size);
	}
}

/* "adrp x16, page" and "ldr x17, [x16, offset]", perhaps after "bti c". */
static void
find_arm64_stubs(const GElf_Shdr *section, struct str code, struct table *by_slot)
{
	for (size_t at = 0; at + 8 <= code.len; at += 4) {
		uint32_t adrp = load_u32(code.ptr + at);
		uint32_t ldr = load_u32(code.ptr + at + 4);

		if ((adrp & 0x9f00001f) != 0x90000010 || (ldr & 0xffc003ff) != 0xf9400211)
			continue;

		const uint64_t sign = 1 << 20;
		uint64_t pages = ((bits(adrp, 5, 23) << 2 | bits(adrp, 29, 30)) ^ sign) - sign;
		uint64_t address = section->sh_addr + at;
		uint64_t bti = at && load_u32(code.ptr + at - 4) == 0xd503245f ? 4 : 0;
		add_stub(by_slot, ((address >> 12) + pages) << 12 | 8 * bits(ldr, 10, 21),
		    address - bti, 16 + bti);
	}
}

static void
name_stubs(const struct image *image, const struct image_section *relocations,
    const struct table *by_slot, const struct functions *own, struct functions *stubs)
{
	struct symbol_list list =
	    list_in(image, elf_getscn(image->elf, relocations->header.sh_link));
	Elf_Data *data = image_section_data(image, relocations->handle);
	GElf_Rela relocation;
	GElf_Sym symbol;

	for (int i = 0; data && i < INT_MAX && gelf_getrela(data, i, &relocation); i++) {
		const struct function *stub = table_find(by_slot, STR_OF(relocation.r_offset));
		struct str name = {0};

		if (!stub)
			continue;
		/* With no symbol, it is one of the file's own that is chosen for the processor. */
		if (!read_symbol(&list, GELF_R_SYM(relocation.r_info), &symbol, &name) ||
		    !name.len) {
			const struct function *target =
			    function_at(own, (uint64_t)relocation.r_addend);

			name = str_from(target ? function_name(own, target) : NULL);
		}
		if (name.len)
			functions_add(stubs, *stub, name, STR("@plt"));
	}
}

void
elf_add_stubs(const struct image *image, const struct functions *own, struct functions *stubs)
{
	struct table by_slot = table_new(sizeof(struct function), stubs->items.diag);

	for (struct image_section section = {0}; image_next_section(image, &section);) {
		if (!str_starts(section.name, STR(".plt")) &&
		    !str_equal(section.name, STR(".iplt")))
			continue;
		if (image->machine == EM_X86_64)
			find_x86_stubs(
			    &section.header, image_section_bytes(image, &section), &by_slot);
		else if (image->machine == EM_AARCH64)
			find_arm64_stubs(
			    &section.header, image_section_bytes(image, &section), &by_slot);
	}
	for (struct image_section section = {0}; image_next_section(image, &section);) {
		if (section.header.sh_type == SHT_RELA && table_count(&by_slot))
			name_stubs(image, &section, &by_slot, own, stubs);
	}
	table_free(&by_slot);
}
