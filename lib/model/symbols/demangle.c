#include "model/symbols/demangle.h"

#include <libiberty/demangle.h>
#include <setjmp.h>

#include "base/limits.h"
#include "model/symbols/functions.h"

/* A mangled name refers back to its own parts, so a short one can stand for gigabytes. */
#define DEMANGLED_LIMIT (64 * KIB)

typedef int demangler(const char *name, int options, demangle_callbackref print, void *printer);

struct printer {
	struct buf *to;
	jmp_buf give_up;
};

/* libiberty has no other way to be stopped. */
static void
print(const char *part, size_t len, void *opaque)
{
	struct printer *printer = opaque;

	if (printer->to->len + len > DEMANGLED_LIMIT || printer->to->diag->stopped)
		longjmp(printer->give_up, 1);
	buf_add(printer->to, (struct str){part, len});
}

static NOINLINE bool
attempt(demangler *run, const char *name, int options, struct buf *to)
{
	struct printer printer = {to};

	to->len = 0;
	if (setjmp(printer.give_up))
		return false;
	return run(name, options, print, &printer) && to->len;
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
