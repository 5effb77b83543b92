/* The file of symbols that samply saves beside a profile, as NAME.syms.json. */
#ifndef FORMAT_FIREFOX_SYMBOL_LIST_H
#define FORMAT_FIREFOX_SYMBOL_LIST_H

#include "base/table.h"
#include "format/firefox/values.h"

/* How Breakpad knows a build. For ELF it is the start of the build id. */
struct debug_id {
	char bytes[16];
};

/* Fills `size` bytes from pairs of hex digits, which dashes may part. False if they are too few. */
bool read_hex_bytes(struct str text, char *bytes, size_t size);

struct symbol_list {
	struct strings names;
	struct table by_address; /* of uint32_t: the number of a name */
};

struct symbol_list symbol_list_new(struct diag *diag);
void symbol_list_free(struct symbol_list *list);

/* Reads the profile's list, if it has one in the folder or beside it. Both may be NULL. */
void symbol_list_read(struct symbol_list *list, const char *profile, const char *folder);

/* Empty if the list lacks the address. */
struct text symbol_list_find(const struct symbol_list *list, struct debug_id id, uint64_t address);

#endif
