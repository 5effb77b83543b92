/* A list of functions, to be searched by address. */
#ifndef SYMBOLS_FUNCTIONS_H
#define SYMBOLS_FUNCTIONS_H

#include "base/buf.h"

/* Longer names are cut. */
#define FUNCTION_NAME_LIMIT 4096

struct function {
	uint64_t address, size;
	uint32_t name; /* where it starts in `names` */
	uint32_t rank : 31; /* of several at one address, the highest is kept, and then the first */
	uint32_t is_open : 1; /* its size is only a bound: it ends where the next one starts */
	uint32_t outer; /* how many places back the one is that it lies inside, or 0 */
	uint32_t label; /* for the list's user; 0 at first */
};

struct functions {
	struct buf items;
	struct buf names; /* each ends with a NUL */
};

struct functions functions_new(struct diag *diag);
void functions_free(struct functions *functions);

/* The name is `name` and then `suffix`. */
void functions_add(
    struct functions *functions, struct function function, struct str name, struct str suffix);

/* Call this between adding and searching. */
void functions_sort(struct functions *functions);

static inline const char *
function_name(const struct functions *functions, const struct function *function)
{
	return functions->names.data + function->name;
}

/* The innermost that holds an address, or NULL. */
struct function *function_at(const struct functions *functions, uint64_t address);

#endif
