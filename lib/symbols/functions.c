#include "symbols/functions.h"

struct functions
functions_new(struct diag *diag)
{
	return (struct functions){buf_new(diag), buf_new(diag)};
}

void
functions_free(struct functions *functions)
{
	BUFS_FREE(&functions->items, &functions->names);
}

void
functions_add(
    struct functions *functions, struct function function, struct str name, struct str suffix)
{
	size_t len = MIN(name.len, (size_t)FUNCTION_NAME_LIMIT);
	char *to = buf_room(&functions->names, len + suffix.len + 1);

	if (!to || functions->names.len > UINT32_MAX)
		return;
	function.name = (uint32_t)functions->names.len;
	to = put_bytes(put_bytes(to, name.ptr, len), suffix.ptr, suffix.len);
	*to++ = '\0';
	buf_commit(&functions->names, to);
	BUF_PUSH(&functions->items, function);
}

static int
compare_addresses(const void *left, const void *right)
{
	const struct function *a = left;
	const struct function *b = right;

	return (a->address > b->address) - (a->address < b->address);
}

static bool
is_sorted(const struct function *items, size_t count)
{
	for (size_t i = 1; i < count; i++) {
		if (items[i].address < items[i - 1].address)
			return false;
	}
	return true;
}

static bool
is_better(const struct function *a, const struct function *b)
{
	return a->rank != b->rank ? a->rank > b->rank : a->name < b->name;
}

/* Of the functions up to `last`, the innermost that holds an address; or NULL. */
static struct function *
holder_of(struct function *last, uint64_t address)
{
	while (last && address - last->address >= last->size)
		last = last->outer ? last - last->outer : NULL;
	return last;
}

void
functions_sort(struct functions *functions)
{
	struct function *items = BUF_ITEMS(&functions->items, struct function);
	size_t count = BUF_COUNT(&functions->items, struct function);
	size_t kept = 0;

	if (!is_sorted(items, count))
		BUF_SORT(&functions->items, struct function, compare_addresses);
	for (size_t i = 0; i < count;) {
		struct function best = items[i];
		struct function *last = kept ? &items[kept - 1] : NULL;

		for (; i < count && items[i].address == best.address; i++)
			best = is_better(&items[i], &best) ? items[i] : best;
		if (last && last->is_open)
			last->size = MIN(last->size, best.address - last->address);

		const struct function *outer = holder_of(last, best.address);
		/* A label inside a function is no function. */
		if (outer && best.is_open)
			continue;
		best.outer = outer ? (uint32_t)(&items[kept] - outer) : 0;
		items[kept++] = best;
	}
	functions->items.len = kept * sizeof *items;
}

struct function *
function_at(const struct functions *functions, uint64_t address)
{
	struct function *last = BUF_ITEMS(&functions->items, struct function);
	size_t count = BUF_COUNT(&functions->items, struct function);

	if (!count || address < last->address)
		return NULL;
	for (; count > 1; count -= count / 2)
		last += last[count / 2].address <= address ? count / 2 : 0;
	return holder_of(last, address);
}
