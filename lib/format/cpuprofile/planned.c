#include "format/cpuprofile/planned.h"

#include "base/decimal.h"
#include "format/cpuprofile/nodes.h"

#define MOST_ID_DIGITS 8

enum { FRAME_NAME, FRAME_URL, FRAME_LINE, FRAME_COLUMN, FRAME_MEMBERS };

/* Where the values of a shape are, as indexes of tokens. 0 stands for none. */
struct plan {
	uint16_t id, parent, first_child, child_count;
	uint16_t frame[FRAME_MEMBERS];
};

/* A result is this, the ids of the children, the name and the URL. */
struct head {
	uint32_t start; /* of the record */
	uint32_t id, parent, line, column;
	uint32_t name_len, url_len;
	uint16_t child_count;
	bool has_parent;
} __attribute__((packed, may_alias));

static bool
plan_value(const struct json *json, json_token *token, jsmntype_t type, uint16_t *index)
{
	if (!token || token->type != type || !json_is_value(json, token))
		return false;
	*index = (uint16_t)(token - BUF_ITEMS(&json->tokens, json_token));
	return true;
}

static bool
plan_frame(const struct json *json, json_token *root, struct plan *plan)
{
	static const char *const keys[] = {"functionName", "url", "lineNumber", "columnNumber"};
	json_token *frame = json_member(json, root, STR("callFrame"));

	for (size_t i = 0; i < FRAME_MEMBERS; i++) {
		if (json_member(json, root, str_from(keys[i])) ||
		    !plan_value(json, json_member(json, frame, str_from(keys[i])),
			i < FRAME_LINE ? JSMN_STRING : JSMN_PRIMITIVE, &plan->frame[i]))
			return false;
	}
	return true;
}

static bool
plan_children(const struct json *json, json_token *children, struct plan *plan)
{
	if (children->type != JSMN_ARRAY)
		return false;
	plan->child_count = (uint16_t)children->size;
	for (int i = children->size; i > 0; i--) {
		if (!plan_value(json, children + i, JSMN_PRIMITIVE, &plan->first_child))
			return false;
	}
	return true;
}

static bool
make_plan(void *unused, struct json_chunk *chunk)
{
	const struct json *json = &chunk->json;
	json_token *root = BUF_ITEMS(&json->tokens, json_token);
	json_token *parent = json_member(json, root, STR("parent"));
	json_token *children = json_member(json, root, STR("children"));
	struct plan plan = {0};

	(void)unused;
	if (!plan_value(json, json_member(json, root, STR("id")), JSMN_PRIMITIVE, &plan.id) ||
	    !plan_frame(json, root, &plan) ||
	    (parent && !plan_value(json, parent, JSMN_PRIMITIVE, &plan.parent)) ||
	    (children && !plan_children(json, children, &plan)))
		return false;
	BUF_PUSH(&chunk->plans, plan);
	return true;
}

static bool
learn(struct json_chunk *chunk, json_token *root)
{
	(void)root;
	return json_chunk_add_shape(chunk, NULL, 0, make_plan, NULL);
}

ALWAYS_INLINE bool
read_small(const struct json_value *value, uint32_t *number)
{
	if (!value->is_simple || value->whole_digits != value->len || value->len > MOST_ID_DIGITS)
		return false;
	*number = value_of_digits(value->ptr, value->len);
	return true;
}

ALWAYS_INLINE uint32_t
read_position(const struct json_value *value)
{
	uint32_t number;

	return read_small(value, &number) ? number + 1 : profile_position(json_value_str(value), 0);
}

static NOINLINE struct text
unescaped_name(const struct json_value *name, struct buf *scratch)
{
	return text_of(&scratch[0], json_unescape(json_value_str(name), &scratch[1]));
}

static NOINLINE char *
put_unescaped_url(char *to, const struct json_value *url, struct buf *scratch)
{
	struct str bytes = json_unescape(json_value_str(url), scratch);

	return put_bytes(to, bytes.ptr, bytes.len);
}

ALWAYS_INLINE bool
follow(enum vector_path path, struct json_chunk *chunk, const void *given,
    const struct json_values *values, struct str record)
{
	const struct plan *plan = given;
	const struct json_value *name = &values->at[plan->frame[FRAME_NAME]];
	const struct json_value *url = &values->at[plan->frame[FRAME_URL]];
	uint32_t id;
	uint32_t parent = 0;

	/* A child's id, or an escape, may take twice its room. */
	struct head *head =
	    (struct head *)buf_room(&chunk->results, sizeof *head + 2 * record.len + VECTOR_SLACK);
	if (!head || !read_small(&values->at[plan->id], &id) ||
	    (plan->parent && !read_small(&values->at[plan->parent], &parent)))
		return false;

	char *to = (char *)(head + 1);
	for (uint32_t i = 0, child; i < plan->child_count; i++) {
		if (!read_small(&values->at[plan->first_child + i], &child))
			return false;
		to = put_bytes(to, &child, sizeof child);
	}

	char *name_end = name->is_simple ? vector_put(path, to, name->ptr, name->len)
					 : put_text(to, unescaped_name(name, chunk->scratch));
	char *end = url->is_simple ? vector_put(path, name_end, url->ptr, url->len)
				   : put_unescaped_url(name_end, url, chunk->scratch);
	*head = (struct head){(uint32_t)(record.ptr - chunk->text.ptr), id, parent,
	    read_position(&values->at[plan->frame[FRAME_LINE]]),
	    read_position(&values->at[plan->frame[FRAME_COLUMN]]), (uint32_t)(name_end - to),
	    (uint32_t)(end - name_end), plan->child_count, plan->parent != 0};
	if (chunk->results.diag->stopped)
		return false;
	buf_commit(&chunk->results, end);
	return true;
}

ALWAYS_INLINE void
parse(enum vector_path path, struct json_chunk *chunk)
{
	json_chunk_parse(path, chunk, follow);
}

VECTOR_VERSIONS(parsers, parse, struct json_chunk *);

const struct json_record_format profile_planned_nodes = {"id", learn, parsers};

/* An id is spelled out only for a message. */
static struct str
id_if(bool is_needed, struct ev_digits *store, uint32_t id)
{
	return is_needed ? text_str(ev_id(store, id)) : STR("");
}

static void
adopt(struct node_tree *tree, uint32_t parent, uint32_t child_id)
{
	uint32_t child = node_tree_find_number(tree, child_id);
	struct ev_digits digits;

	node_tree_set_parent(tree, parent, child,
	    id_if(child && node_tree_at(tree, child)->parent, &digits, child_id));
}

static void
add_node(struct profile *profile, const struct head *head, struct text name, struct str url)
{
	struct node_tree *tree = &profile->tree;
	const char *children = (const char *)(head + 1);
	struct tree_node node = {
	    .name = node_tree_intern(tree, name), .line = head->line, .column = head->column};
	struct ev_digits digits;

	node.fields = profile_fields_of_url(profile, url);

	uint32_t number = node_tree_find_number(tree, head->id);
	if (!number ||
	    !node_tree_define(
		tree, id_if(node_tree_at(tree, number)->name, &digits, head->id), number, node))
		return;
	if (head->has_parent)
		adopt(tree, node_tree_find_number(tree, head->parent), head->id);
	for (size_t i = 0; i < head->child_count; i++)
		adopt(tree, number, load_u32(children + i * sizeof(uint32_t)));
}

FLATTEN void
profile_add_planned(struct profile *profile, struct input *in, struct str results, uint64_t offset)
{
	for (size_t at = 0; at < results.len;) {
		const struct head *head = (const struct head *)(results.ptr + at);
		struct text name = {(const char *)(head + 1) + head->child_count * sizeof(uint32_t),
		    head->name_len};
		struct str url = {name.ptr + name.len, head->url_len};

		json_prefetch_results(results, at);
		at = (size_t)(url.ptr + url.len - results.ptr);
		input_at_byte(in, offset + head->start);
		add_node(profile, head, name, url);
	}
}
