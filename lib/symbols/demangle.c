#include "symbols/demangle.h"

#include <libiberty/demangle.h>

#include "base/limits.h"
#include "symbols/files.h"
#include "symbols/functions.h"
#include "symbols/stoppable.h"

/* libiberty has a macro of this name. */
#undef hex_value

/* A mangled name refers back to its own parts, so a short one can stand for gigabytes. */
#define DEMANGLED_LIMIT (64 * KIB)

/*
 * In C++ those parts may also print nothing, so that only a clock can stop them. Real names take a
 * thousandth of this. Each doubling of the work takes a few bytes, so a short name needs no clock.
 */
#define MILLISECONDS_LIMIT 100
#define SHORT_NAME 48

/* libiberty takes some hundreds of bytes of stack for each byte of a name. */
#define SHALLOW_NAME 200

typedef int demangler(const char *name, int options, demangle_callbackref print, void *printer);

struct attempt {
	demangler *run;
	const char *name;
	int options;
	struct buf *to; /* has room for DEMANGLED_LIMIT */
	struct stop *stop;
};

/* libiberty has no other way to be stopped. */
static void
print(const char *part, size_t len, void *context)
{
	struct attempt *attempt = context;

	if (attempt->to->len + len > DEMANGLED_LIMIT)
		stoppable_stop(attempt->stop);
	buf_add(attempt->to, (struct str){part, len});
}

static bool
run_demangler(struct stop *stop, void *context)
{
	struct attempt *attempt = context;

	attempt->stop = stop;
	attempt->to->len = 0;
	return attempt->run(attempt->name, attempt->options, print, attempt) && attempt->to->len;
}

static bool
run_attempt(void *attempt)
{
	return stoppable_run(run_demangler, attempt);
}

/* libiberty's own limit refuses names of over 1024 bytes, which are common. */
static bool
try_cpp(const char *name, int options, struct buf *to)
{
	struct attempt attempt = {
	    cplus_demangle_v3_callback, name, options | DMGL_NO_RECURSE_LIMIT, to};

	return strlen(name) <= SHORT_NAME
	    ? run_attempt(&attempt)
	    : to->diag->host->run_briefly(MILLISECONDS_LIMIT, run_attempt, &attempt);
}

/* It allocates for a name that is not ASCII. */
static bool
run_rust(const char *name, struct buf *to)
{
	errno = 0;
	if (run_attempt(&(struct attempt){rust_demangle_callback, name, DMGL_NO_OPTS, to}))
		return true;
	fail_if_starved(to->diag);
	return false;
}

/* "FG" or "DG", and then a number of lifetimes that is not "_" or a digit and "_". */
static bool
may_bind_many_lifetimes(const char *at)
{
	return (at[0] == 'F' || at[0] == 'D') && at[1] == 'G' && at[2 + is_digit(at[2])] != '_';
}

/*
 * libiberty counts through the lifetimes that a type binds, be they 2^64, even where it prints
 * nothing. The same letters are common in identifiers. So a copy goes first, with another letter
 * for each such "G": an identifier takes any, and a type does not.
 */
static bool
try_rust(const char *name, struct buf *to)
{
	char copy[FUNCTION_NAME_LIMIT + 1];
	bool is_changed = false;

	memcpy(copy, name, strlen(name) + 1);
	for (char *at = copy; *at; at++) {
		if (may_bind_many_lifetimes(at)) {
			at[1] = 'H';
			is_changed = true;
		}
	}
	return (!is_changed || run_rust(copy, to)) && run_rust(name, to);
}

/* After "caml", "__" stands for a dot, and "$" with two hex digits for any byte. */
static bool
try_ocaml(const char *name, struct buf *to)
{
	if (!is_ocaml_name(str_from(name)))
		return false;
	for (const char *at = name + strlen("caml"); *at; at++) {
		char byte = *at;

		if (byte == '_' && at[1] == '_') {
			byte = '.';
			at++;
		} else if (byte == '$' && hex_value(at[1]) >= 0 && hex_value(at[2]) >= 0) {
			byte = (char)(16 * hex_value(at[1]) + hex_value(at[2]));
			at += 2;
		}
		buf_add_byte(to, byte);
	}
	return true;
}

struct request {
	const char *name;
	int cpp_options;
	struct buf *to;
	bool is_done;
};

/* Rust's older names are valid C++ too, so Rust goes first. */
static void *
try_all(void *context)
{
	struct request *request = context;

	request->is_done = try_ocaml(request->name, request->to) ||
	    try_rust(request->name, request->to) ||
	    try_cpp(request->name, request->cpp_options, request->to);
	return NULL;
}

static struct str
demangle_with(int cpp_options, struct str name, struct buf *store)
{
	char mangled[FUNCTION_NAME_LIMIT + 1];

	if (!may_be_mangled(name))
		return name;

	const char *suffix = memchr(name.ptr, '@', name.len);
	size_t len = suffix ? (size_t)(suffix - name.ptr) : name.len;
	store->len = 0;
	if (len >= sizeof mangled || !buf_room(store, DEMANGLED_LIMIT + 1))
		return name;
	*put_bytes(mangled, name.ptr, len) = '\0';

	struct request request = {mangled, cpp_options, store};
	if (len > SHALLOW_NAME)
		store->diag->host->call_deep(try_all, &request);
	else
		try_all(&request);
	if (!request.is_done)
		return name;
	buf_add(store, str_after(name, len));
	return buf_str(store);
}

struct str
demangle(struct str name, struct buf *store)
{
	return demangle_with(DMGL_NO_OPTS, name, store);
}

struct str
demangle_fully(struct str name, struct buf *store)
{
	return demangle_with(DMGL_PARAMS | DMGL_ANSI, name, store);
}

void
spell_mangled(struct buf *to, struct str name, struct buf *scratch)
{
	(void)scratch;
	text_add_bytes(to, name);
}

void
spell_demangled(struct buf *to, struct str name, struct buf *scratch)
{
	text_add_bytes(to, demangle(name, scratch));
}
