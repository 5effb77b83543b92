#include "model/symbols/demangle.h"

#include <libiberty/demangle.h>

#include "base/limits.h"
#include "model/symbols/functions.h"
#include "model/symbols/stoppable.h"

/* A mangled name refers back to its own parts, so a short one can stand for gigabytes. */
#define DEMANGLED_LIMIT (64 * KIB)

typedef int demangler(const char *name, int options, demangle_callbackref print, void *printer);

struct attempt {
	demangler *run;
	const char *name;
	int options;
	struct buf *to;
	struct stop *stop;
};

/* libiberty has no other way to be stopped. */
static void
print(const char *part, size_t len, void *context)
{
	struct attempt *attempt = context;

	if (attempt->to->len + len > DEMANGLED_LIMIT || attempt->to->diag->stopped)
		stoppable_stop(attempt->stop);
	buf_add(attempt->to, (struct str){part, len});
}

static bool
run_attempt(struct stop *stop, void *context)
{
	struct attempt *attempt = context;

	attempt->stop = stop;
	return attempt->run(attempt->name, attempt->options, print, attempt) && attempt->to->len;
}

static bool
attempt(demangler *run, const char *name, int options, struct buf *to)
{
	to->len = 0;
	return stoppable_run(run_attempt, &(struct attempt){run, name, options, to});
}

struct str
demangle(struct str name, struct buf *store)
{
	char mangled[FUNCTION_NAME_LIMIT + 1];

	if (!may_be_mangled(name))
		return name;

	const char *suffix = memchr(name.ptr, '@', name.len);
	size_t len = suffix ? (size_t)(suffix - name.ptr) : name.len;
	if (len >= sizeof mangled)
		return name;
	*put_bytes(mangled, name.ptr, len) = '\0';

	/*
	 * Rust's older names are valid C++ too, so Rust goes first. libiberty's own limit refuses
	 * C++ names of over 1024 bytes, which are common; ours bounds the stack instead.
	 */
	if (!attempt(rust_demangle_callback, mangled, DMGL_NO_OPTS, store) &&
	    !attempt(cplus_demangle_v3_callback, mangled, DMGL_NO_RECURSE_LIMIT, store))
		return name;
	buf_add(store, str_after(name, len));
	return buf_str(store);
}
