#include "format/cpuprofile/quick_nodes.h"

#include "base/decimal.h"
#include "format/cpuprofile/node.h"

#define MOST_ID_DIGITS 8

/* Where the values of a shape are, as indexes of tokens. 0 stands for none. */
struct node_template {
	uint16_t id, parent, first_child, child_count, name, url, line, column;
	uint8_t first_line, first_column;
};

/* A result is this, the ids of the children, the name and the URL. */
struct head {
	uint32_t start; /* of the record */
	uint32_t id, parent, line, column;
	uint32_t name_len, url_len;
	uint16_t child_count;
	bool has_parent;
} __attribute__((packed, may_alias));

static uint16_t
index_of(const struct json *json, json_token *token, bool *are_values)
{
	*are_values &= !token || json_is_value(json, token);
	return json_index(json, token);
}

static bool
make_template(struct json_chunk *chunk, json_token *root)
{
	const struct json *json = &chunk->json;
	struct node_members has;
	bool fits = true;

	node_find_members(json, root, chunk->scratch, &has);

	struct node_template holes = {
	    .first_line = has.first_line, .first_column = has.first_column};
	holes.id = index_of(json, has.id, &fits);
	holes.parent = index_of(json, has.parent, &fits);
	holes.name = index_of(json, has.name, &fits);
	holes.url = index_of(json, has.url, &fits);
	holes.line = index_of(json, has.line, &fits);
	holes.column = index_of(json, has.column, &fits);
	for (int i = has.children ? has.children->size : 0; i > 0; i--, holes.child_count++)
		holes.first_child = index_of(json, has.children + i, &fits);
	BUF_PUSH(&chunk->templates, holes);
	return fits;
}

ALWAYS_INLINE bool
read_small(const struct json_value *value, uint32_t *number)
{
	if (!value->is_simple || value->whole_digits != value->len ||
	    value->len - 1 >= MOST_ID_DIGITS)
		return false;
	*number = value_of_digits(value->ptr, value->len);
	return true;
}

ALWAYS_INLINE uint32_t
read_position(const struct json_value *value, unsigned first)
{
	uint32_t number;

	return read_small(value, &number) ? number + 1 - first
					  : node_position(json_value_str(value), first);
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
fill(enum vector_path path, struct json_chunk *chunk, const void *given,
    const struct json_values *values, struct str record)
{
	const struct node_template *holes = given;
	const struct json_value *name = &values->at[holes->name];
	const struct json_value *url = &values->at[holes->url];
	uint32_t id;
	uint32_t parent = 0;

	/* A child's id, or an escape, may take twice its room. */
	struct head *head =
	    (struct head *)buf_room(&chunk->results, sizeof *head + 2 * record.len + VECTOR_SLACK);
	if (!head || !read_small(&values->at[holes->id], &id) ||
	    (holes->parent && !read_small(&values->at[holes->parent], &parent)))
		return false;

	char *to = (char *)(head + 1);
	for (uint32_t i = 0, child; i < holes->child_count; i++) {
		if (!read_small(&values->at[holes->first_child + i], &child))
			return false;
		to = put_bytes(to, &child, sizeof child);
	}

	char *name_end = name->is_simple ? vector_put(path, to, name->ptr, name->len)
					 : put_text(to, unescaped_name(name, chunk->scratch));
	char *end = url->is_simple ? vector_put(path, name_end, url->ptr, url->len)
				   : put_unescaped_url(name_end, url, chunk->scratch);
	*head = (struct head){(uint32_t)(record.ptr - chunk->text.ptr), id, parent,
	    read_position(&values->at[holes->line], holes->first_line),
	    read_position(&values->at[holes->column], holes->first_column),
	    (uint32_t)(name_end - to), (uint32_t)(end - name_end), holes->child_count,
	    holes->parent != 0};
	if (chunk->results.diag->stopped)
		return false;
	buf_commit(&chunk->results, end);
	return true;
}

ALWAYS_INLINE void
parse(enum vector_path path, struct json_chunk *chunk)
{
	json_chunk_parse(path, chunk, fill);
}

VECTOR_VERSIONS(parsers, parse, struct json_chunk *);

const struct json_record_format profile_quick_nodes = {"id", {NULL}, make_template, parsers};

static void
add_node(struct profile *profile, const struct head *head, struct text name, struct str url)
{
	const char *children = (const char *)(head + 1);
	struct node node = {{{NULL, 0}, head->id}, {{NULL, 0}, head->parent}, head->has_parent,
	    name, url, head->line, head->column};
	uint32_t number = profile_add_node(profile, &node);

	for (size_t i = 0; number && i < head->child_count; i++)
		node_tree_adopt(&profile->tree, number,
		    &(struct node_id){.number = load_u32(children + i * sizeof(uint32_t))});
}

FLATTEN void
profile_add_quick_nodes(
    struct profile *profile, struct input *in, struct str results, uint64_t offset)
{
	for (size_t at = 0; at < results.len;) {
		const struct head *head = (const struct head *)(results.ptr + at);
		struct text name = {(const char *)(head + 1) + head->child_count * sizeof(uint32_t),
		    head->name_len};
		struct str url = {name.ptr + name.len, head->url_len};

		FETCH_AHEAD(head);
		at = (size_t)(url.ptr + url.len - results.ptr);
		input_at_byte(in, offset + head->start);
		add_node(profile, head, name, url);
	}
}
