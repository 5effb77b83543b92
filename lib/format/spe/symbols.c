#include "format/spe/symbols.h"

#include <gelf.h>
#include <limits.h>

#include "ev/fields.h"

/* More than any linker makes. */
#define SEGMENT_LIMIT 64

/* Longer names are cut. */
#define NAME_LIMIT 4096

/* What offsets count from. */
enum base { BASE_FILE, BASE_TEXT, BASE_STEXT };

struct reader {
	Elf *elf;
	struct spe_elf *file;
	GElf_Phdr code[SEGMENT_LIMIT];
	size_t code_count;
};

struct spe_symbols
spe_symbols_new(const char *folder, struct diag *diag)
{
	return (struct spe_symbols){folder, table_new(sizeof(struct spe_elf), diag), buf_new(diag)};
}

void
spe_symbols_free(struct spe_symbols *symbols)
{
	for (size_t i = 0; i < table_count(&symbols->files); i++) {
		struct spe_elf *file = table_at(&symbols->files, i);

		buf_free(&file->functions);
		buf_free(&file->fields);
	}
	table_free(&symbols->files);
	buf_free(&symbols->path);
}

struct spe_build_id
spe_build_id_of(struct str bytes)
{
	struct spe_build_id id = {0};

	put_bytes(id.bytes, bytes.ptr, MIN(bytes.len, sizeof id.bytes));
	return id;
}

bool
spe_has_build_id(const struct spe_build_id *id)
{
	static const struct spe_build_id none;

	return !str_equal(STR_OF(*id), STR_OF(none));
}

static void
read_notes(struct reader *reader, const GElf_Phdr *segment)
{
	Elf_Data *notes = elf_getdata_rawchunk(reader->elf, (int64_t)segment->p_offset,
	    segment->p_filesz, segment->p_align == 8 ? ELF_T_NHDR8 : ELF_T_NHDR);
	GElf_Nhdr note;
	size_t name;
	size_t body;

	for (size_t at = 0; notes && (at = gelf_getnote(notes, at, &note, &name, &body)) > 0;) {
		const char *bytes = notes->d_buf;

		if (note.n_type == NT_GNU_BUILD_ID &&
		    str_equal((struct str){bytes + name, note.n_namesz}, STR("GNU\0")))
			reader->file->build_id =
			    spe_build_id_of((struct str){bytes + body, note.n_descsz});
	}
}

static void
read_segments(struct reader *reader)
{
	GElf_Phdr segment;

	for (int i = 0; i < SEGMENT_LIMIT && gelf_getphdr(reader->elf, i, &segment); i++) {
		if (segment.p_type == PT_NOTE)
			read_notes(reader, &segment);
		else if (segment.p_type == PT_LOAD && segment.p_flags & PF_X)
			reader->code[reader->code_count++] = segment;
	}
}

static bool
find_offset(const struct reader *reader, uint64_t address, uint64_t *offset)
{
	for (size_t i = 0; i < reader->code_count; i++) {
		const GElf_Phdr *segment = &reader->code[i];

		*offset = address - segment->p_vaddr + segment->p_offset;
		if (address - segment->p_vaddr < segment->p_memsz)
			return true;
	}
	return false;
}

static void
add_function(struct spe_elf *file, const GElf_Sym *symbol, const char *name, uint64_t offset)
{
	struct spe_function function = {offset, symbol->st_size, file->fields.len};

	ev_add_string(&file->fields, TEXT("func"), (struct str){name, strnlen(name, NAME_LIMIT)});
	function.field_len = file->fields.len - function.field_start;
	/* "malloc" says more than "__libc_malloc". */
	function.rank = 2 * (*name != '_') + (GELF_ST_BIND(symbol->st_info) != STB_LOCAL);
	BUF_PUSH(&file->functions, function);
}

/* The full table, else that of the exported symbols. */
static Elf_Data *
find_symbols(Elf *elf, size_t *names)
{
	Elf_Scn *best = NULL;
	GElf_Shdr header;

	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section)) != NULL;) {
		if (gelf_getshdr(section, &header) &&
		    (header.sh_type == SHT_SYMTAB || (header.sh_type == SHT_DYNSYM && !best))) {
			best = section;
			*names = header.sh_link;
		}
	}
	return best ? elf_getdata(best, NULL) : NULL;
}

static void
read_functions(struct reader *reader, enum base base)
{
	const char *base_name = base == BASE_STEXT ? "_stext" : "_text";
	bool is_kernel = base != BASE_FILE;
	struct buf *functions = &reader->file->functions;
	size_t names = 0;
	Elf_Data *table = find_symbols(reader->elf, &names);
	uint64_t text = 0;
	GElf_Sym symbol;

	for (int i = 0; table && i < INT_MAX && gelf_getsym(table, i, &symbol); i++) {
		const char *name = elf_strptr(reader->elf, names, symbol.st_name);
		int type = GELF_ST_TYPE(symbol.st_info);
		uint64_t offset = symbol.st_value;

		if (!name || !*name || symbol.st_shndx == SHN_UNDEF)
			continue;
		if (is_kernel && strcmp(name, base_name) == 0)
			text = symbol.st_value;
		if ((type == STT_FUNC || type == STT_GNU_IFUNC) && symbol.st_size &&
		    (is_kernel || find_offset(reader, symbol.st_value, &offset)))
			add_function(reader->file, &symbol, name, offset);
	}
	for (size_t i = 0; i < BUF_COUNT(functions, struct spe_function); i++)
		BUF_ITEMS(functions, struct spe_function)[i].offset -= text;
}

static int
compare_functions(const void *left, const void *right)
{
	const struct spe_function *a = left;
	const struct spe_function *b = right;

	if (a->offset != b->offset)
		return a->offset < b->offset ? -1 : 1;
	if (a->rank != b->rank)
		return a->rank - b->rank;
	return (a->field_start < b->field_start) - (a->field_start > b->field_start);
}

static void
read_elf(struct spe_elf *file, const struct mapped_file *mapped, enum base base)
{
	elf_version(EV_CURRENT);

	struct reader reader = {elf_memory(mapped->bytes, mapped->size), file};
	GElf_Ehdr header;
	if (gelf_getehdr(reader.elf, &header)) {
		file->is_valid = true;
		file->is_arm = header.e_machine == EM_AARCH64;
		read_segments(&reader);
		read_functions(&reader, base);
		BUF_SORT(&file->functions, struct spe_function, compare_functions);
	}
	elf_end(reader.elf);
}

static const struct spe_elf *
load(struct spe_symbols *symbols, const char *path, enum base base)
{
	const struct host *host = symbols->path.diag->host;
	struct mapped_file mapped;
	bool added = false;

	if (!path || !host->map_file(path, &mapped))
		return NULL;

	const uint64_t key[] = {mapped.id[0], mapped.id[1], base};
	struct spe_elf *file = table_add(&symbols->files, STR_OF(key), &added);
	if (added) {
		file->functions = file->fields = buf_new(symbols->path.diag);
		read_elf(file, &mapped, base);
	}
	host->unmap_file(&mapped);
	return file;
}

const struct spe_elf *
spe_symbols_find(struct spe_symbols *symbols, struct str name, const struct spe_build_id *id)
{
	bool is_kernel = str_starts(name, STR(SPE_KERNEL_NAME));
	enum base base = !is_kernel	    ? BASE_FILE
	    : str_ends(name, STR("_stext")) ? BASE_STEXT
					    : BASE_TEXT;
	struct str path = is_kernel ? STR("/vmlinux") : name;
	bool differs = false;

	if (!str_starts(path, STR("/")))
		return NULL;

	enum { UNDER_FOLDER, IN_FOLDER, HERE };
	for (int place = symbols->folder ? UNDER_FOLDER : HERE; place <= HERE - is_kernel;
	     place++) {
		symbols->path.len = 0;
		buf_add(&symbols->path, str_from(place == HERE ? NULL : symbols->folder));
		buf_add(&symbols->path, place == IN_FOLDER ? STR("/") : STR(""));
		buf_add(&symbols->path, place == IN_FOLDER ? str_file_name(path) : path);

		const struct spe_elf *file = load(symbols, buf_c_string(&symbols->path), base);
		if (!file || !file->is_valid)
			continue;
		/* With no id to go by, a program of another architecture is still not it. */
		if (spe_has_build_id(id) ? str_equal(STR_OF(*id), STR_OF(file->build_id))
					 : file->is_arm || place != HERE)
			return file;
		differs = true;
	}
	if (differs)
		diag_warn(symbols->path.diag, "spe.other_builds",
		    "%.*s here is not the build that was recorded; left out its functions",
		    STR_ARG(name));
	return NULL;
}

const struct spe_function *
spe_function_at(const struct spe_elf *elf, uint64_t offset)
{
	const struct spe_function *last = BUF_ITEMS(&elf->functions, struct spe_function);
	size_t count = BUF_COUNT(&elf->functions, struct spe_function);

	if (!count)
		return NULL;
	for (; count > 1; count -= count / 2)
		last += last[count / 2].offset <= offset ? count / 2 : 0;
	return offset >= last->offset && offset - last->offset < last->size ? last : NULL;
}
