#include "format/xspace/op_names.h"

#include "ev/args.h"
#include "ev/fields.h"

#define MOST_WRAPPERS 32

/* The stats that say something of an op's name. */
struct clues {
	struct text hlo_module, hlo_op, name, tf_op, annotation, long_name;
};

struct scope {
	struct buf *parts;
	bool is_forward, is_backward;
	bool follows_loop;
};

struct op_names
op_names_new(struct diag *diag)
{
	return (struct op_names){hlo_new(diag), 0, buf_new(diag), buf_new(diag)};
}

void
op_names_free(struct op_names *names)
{
	hlo_free(&names->hlo);
	BUFS_FREE(&names->fields, &names->scope);
}

static struct clues
clues_in(struct text fields)
{
	struct clues clues = {0};
	const struct {
		struct text key, *value;
	} wanted[] = {{TEXT_INIT("hlo_module"), &clues.hlo_module},
	    {TEXT_INIT("hlo_op"), &clues.hlo_op}, {TEXT_INIT("name"), &clues.name},
	    {TEXT_INIT("tf_op"), &clues.tf_op}, {TEXT_INIT("annotation"), &clues.annotation},
	    {TEXT_INIT("long_name"), &clues.long_name}};

	for (struct ev_field field; ev_next_field(&fields, &field);) {
		for (size_t i = 0; i < COUNT_OF(wanted); i++) {
			if (text_equal(field.key, wanted[i].key))
				*wanted[i].value = ev_unquoted(field.value);
		}
	}
	return clues;
}

/* TensorFlow writes "dense/MatMul:MatMul", and XLA the same with no type. Empty for all else. */
static struct text
without_type(struct text both, struct text *type)
{
	const char *colon = both.len ? memchr(both.ptr, ':', both.len) : NULL;
	struct text name = {both.ptr, colon ? (size_t)(colon - both.ptr) : 0};

	*type = colon ? text_after(both, name.len + 1) : TEXT("");
	return str_starts(text_str(*type), STR(":")) || text_equal(name, TEXT("XlaModule"))
	    ? TEXT("")
	    : name;
}

static struct text
framework_name(struct op_names *names, const struct xview *view, struct clues clues)
{
	uint64_t program;
	struct text name = {0};
	struct text type;

	if (xlinks_have(&view->links, XROLE_PROGRAM_ID))
		name = hlo_find_name(&names->hlo, view->links.values[XROLE_PROGRAM_ID],
		    clues.hlo_op.len ? clues.hlo_op : view->name);
	else if (clues.hlo_op.len && hlo_find_module(&names->hlo, clues.hlo_module, &program))
		name = hlo_find_name(&names->hlo, program, clues.hlo_op);
	if (!name.len && clues.hlo_op.len)
		name = clues.name;
	if (!name.len)
		name = without_type(clues.tf_op.len ? clues.tf_op : clues.annotation, &type);
	if (name.len)
		return name;

	/* On the host, TensorFlow shows an op as its type. */
	name = without_type(clues.long_name, &type);
	return text_equal(type, view->name) ? name : TEXT("");
}

/* Consumes a part of a path. Brackets may hold slashes, and a ";" starts another op's path. */
static struct str
take_part(struct str *path, bool *is_last)
{
	size_t depth = 0;
	size_t len = 0;

	for (; len < path->len && (depth || (path->ptr[len] != '/' && path->ptr[len] != ';'));
	     len++) {
		if (path->ptr[len] == '(' || path->ptr[len] == '[')
			depth++;
		else if (depth && (path->ptr[len] == ')' || path->ptr[len] == ']'))
			depth--;
	}

	struct str part = {path->ptr, len};
	*is_last = len == path->len || path->ptr[len] == ';';
	*path = str_after(*path, MIN(len + 1, path->len));
	return part;
}

static bool
is_among(struct str word, const char *const *words)
{
	while (*words && !str_equal(word, str_from(*words)))
		words++;
	return *words != NULL;
}

/* Takes JAX's transforms off a part, as in "transpose(jvp(mlp))". A jitted function is no scope. */
static struct str
unwrap(struct scope *scope, struct str part)
{
	static const char *const transforms[] = {"jvp", "transpose", "vmap", "remat", NULL};
	static const char *const calls[] = {"jit", "pjit", "pmap", "xla_pmap", "shmap", NULL};

	for (int i = 0; i < MOST_WRAPPERS && part.ptr && str_ends(part, STR(")")); i++) {
		const char *bracket = memchr(part.ptr, '(', part.len);
		struct str word = str_between(part.ptr, bracket ? bracket : part.ptr);

		if (is_among(word, calls))
			return STR("");
		if (!is_among(word, transforms))
			break;
		scope->is_forward |= str_equal(word, STR("jvp"));
		scope->is_backward |= str_equal(word, STR("transpose"));
		part = str_between(bracket + 1, part.ptr + part.len - 1);
	}
	return part;
}

static void
add_part(struct scope *scope, struct str part)
{
	static const char *const machinery[] = {"while", "cond", "checkpoint",
	    "rematted_computation", "closed_call", "core_call", "custom_jvp_call",
	    "custom_vjp_call", "pjit", "jit", "shard_map", "gradient_tape", NULL};
	bool is_body = scope->follows_loop && str_equal(part, STR("body"));
	bool is_branch = str_starts(part, STR("branch_")) && str_ends(part, STR("_fun"));

	scope->follows_loop = str_equal(part, STR("while"));
	scope->is_backward |= str_equal(part, STR("gradient_tape"));
	if (!part.len || is_body || is_branch || is_among(part, machinery))
		return;
	if (scope->parts->len)
		buf_add_byte(scope->parts, '/');
	buf_add(scope->parts, part);
}

void
op_names_add(struct op_names *names, struct xview *view, bool on_device)
{
	struct clues clues = clues_in(view->fields);
	struct text name = framework_name(names, view, clues);
	struct scope scope = {&names->scope};
	struct str path = text_str(name);

	if (!name.len && !on_device && !clues.hlo_op.len)
		return;
	names->named += name.len > 0;
	names->scope.len = 0;
	for (bool is_last = !name.len; !is_last;) {
		struct str part = unwrap(&scope, take_part(&path, &is_last));

		if (!is_last)
			add_part(&scope, part);
	}
	text_keep(&names->fields, view->fields);
	if (name.len)
		ev_add_text(&names->fields, TEXT("op_name"), name);
	ev_add_text(
	    &names->fields, TEXT("scope"), names->scope.len ? text_in(&names->scope) : TEXT("/"));
	if (scope.is_backward || scope.is_forward)
		ev_add_literal(&names->fields, TEXT("pass"),
		    scope.is_backward ? TEXT("backward") : TEXT("forward"));
	view->fields = text_in(&names->fields);
}
