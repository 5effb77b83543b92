#include "format/pprof/names.h"

#include "symbols/demangle.h"

#define ANONYMOUS "(anonymous namespace)"
#define OPERATOR "operator"
#define RUST_HASH_LEN (sizeof "17h0123456789abcdefE" - 1)

static bool
has_any(struct str name, const char *bytes)
{
	while (*bytes && !(name.len && memchr(name.ptr, *bytes, name.len)))
		bytes++;
	return *bytes;
}

/* The length of a start that has brackets which enclose nothing, or 1. */
static size_t
word_length(struct str rest)
{
	static const char *const words[] = {ANONYMOUS, OPERATOR "()", OPERATOR "<=>", OPERATOR "<<",
	    OPERATOR "<", OPERATOR ">>", OPERATOR ">", OPERATOR "->"};

	for (size_t i = 0; (*rest.ptr == '(' || *rest.ptr == 'o') && i < COUNT_OF(words); i++) {
		if (str_starts(rest, str_from(words[i])))
			return strlen(words[i]);
	}
	return 1;
}

/* The name itself if its brackets do not pair. Those of "{lambda(int)#1}" stay. */
static struct str
without_brackets(struct str name, struct buf *store)
{
	size_t depth = 0, braces = 0;

	store->len = 0;
	for (struct str rest = name; rest.len;) {
		struct str word = {rest.ptr, word_length(rest)};
		int byte = word.len == 1 ? *word.ptr : 0;

		rest = str_after(rest, word.len);
		braces += (size_t)((byte == '{') - (byte == '}' && braces));
		depth += !braces && (byte == '<' || byte == '(');
		if (!depth)
			buf_add(store, word);
		if (!braces && (byte == '>' || byte == ')') && !depth--)
			return name;
	}
	if (depth || !store->len || !store->data)
		return name;
	return str_without(buf_str(store), STR(" "));
}

static bool
is_mangled_rust(struct str name)
{
	return str_starts(name, STR("_R")) ||
	    (name.len > RUST_HASH_LEN &&
		str_starts(str_after(name, name.len - RUST_HASH_LEN), STR("17h")));
}

bool
pprof_would_shorten(struct str name)
{
	bool looks_like_cpp = (has_any(name, "<>[]") || str_find(name, STR("::")).len) &&
	    !str_find(name, STR(".<")).len && !str_find(name, STR("]).")).len;

	return looks_like_cpp && has_any(name, "<(");
}

struct text
pprof_plain_name(struct text name, struct buf *store, struct buf *scratch)
{
	struct str given = text_str(name);
	struct str symbol = str_after(given, str_starts(given, STR("__"))); /* as on macOS */
	struct str demangled = may_be_mangled(symbol) ? demangle(symbol, store) : symbol;

	if (demangled.ptr != symbol.ptr) {
		name = text_of(scratch, demangled);
		if (is_mangled_rust(symbol))
			return name;
	} else if (!pprof_would_shorten(given) || *given.ptr == '<') {
		/* pprof would make nothing of Python's "<module>", and "::f" of Rust's "<T>::f". */
		return name;
	}
	return text_trusted(without_brackets(text_str(name), store));
}

struct str
pprof_name_to_match(struct str name)
{
	size_t len = 0;

	name = str_after(name, str_starts(name, STR(".")));
	for (size_t word; len < name.len; len += word) {
		word = word_length(str_after(name, len));
		if (word == 1 && name.ptr[len] == '(')
			break;
	}
	return (struct str){name.ptr, len};
}
