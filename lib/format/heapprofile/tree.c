#include "format/heapprofile/tree.h"

#include "format/cpuprofile/node.h"

struct reader {
	struct json_walk *walk;
	struct profile *profile;
	struct buf *nodes;
	struct buf open; /* of size_t: the indexes of the nodes that have not closed */
};

static struct heap_node *
innermost(const struct reader *reader)
{
	return BUF_ITEMS(reader->nodes, struct heap_node) + *BUF_LAST(&reader->open, size_t);
}

/* The quick way. Each of these takes NULL for a mismatch, and stops at the window's zeros. */
ALWAYS_INLINE const char *
pass(const char *at, struct str expected)
{
	return at && memcmp(at, expected.ptr, expected.len) == 0 ? at + expected.len : NULL;
}

static scan_block
find_quote_or_unplain(scan_block block)
{
	return find_unplain(block) | (block == '"');
}

ALWAYS_INLINE const char *
pass_string(const char *at, struct str before, struct str *string)
{
	if (!(at = pass(at, before)))
		return NULL;
	*string = (struct str){at, scan_onward(at, find_quote_or_unplain)};
	return at + string->len;
}

ALWAYS_INLINE const char *
pass_number(const char *at, struct str before, struct str *number)
{
	if (!(at = pass(at, before)))
		return NULL;

	bool has_sign = *at == '-';
	*number = (struct str){at, has_sign + scan_onward(at + has_sign, find_non_digit)};
	return at + number->len;
}

/* Consumes a node up to its first child, if it is spelled exactly as Node and Chrome do it. */
static bool
read_usual_start(struct reader *reader)
{
	struct input *in = reader->walk->in;
	struct node node = {0};
	struct str name, script, line, column, size, id;
	uint64_t bytes;

	const char *at = pass_string(in->at, STR("\"callFrame\":{\"functionName\":\""), &name);
	at = pass_string(at, STR("\",\"scriptId\":\""), &script);
	at = pass_string(at, STR("\",\"url\":\""), &node.url);
	at = pass_number(at, STR("\",\"lineNumber\":"), &line);
	at = pass_number(at, STR(",\"columnNumber\":"), &column);
	at = pass_number(at, STR("},\"selfSize\":"), &size);
	at = pass_number(at, STR(",\"id\":"), &id);
	if (!(at = pass(at, STR(",\"children\":["))) || !parse_uint(size, &bytes))
		return false;
	in->at = at;
	node.name = text_trusted(name);
	node.line = node_position(line, 0);
	innermost(reader)->frame = profile_add_frame(reader->profile, &node);
	innermost(reader)->bytes = bytes;
	return true;
}

/* Returns whether the walk is then among its children. */
static bool
open_node(struct reader *reader)
{
	size_t index = BUF_COUNT(reader->nodes, struct heap_node);
	struct heap_node node = {.depth = (uint32_t)BUF_COUNT(&reader->open, size_t)};

	BUF_PUSH(reader->nodes, node);
	BUF_PUSH(&reader->open, index);
	return !reader->open.diag->stopped && read_usual_start(reader);
}

static void
read_frame(struct reader *reader)
{
	struct json_walk *walk = reader->walk;
	json_token *root = json_walk_record(walk);
	struct node_members has = {0};

	if (!root) {
		json_walk_skip(walk);
		if (!walk->lost)
			diag_damage(walk->in->diag, "heapprofile.bad_nodes",
			    "a \"callFrame\" does not parse; its function is unknown");
		return;
	}
	node_find_frame(&walk->json, root, &reader->profile->bytes, &has);

	struct node node = node_of_members(reader->profile, &walk->json, &has);
	innermost(reader)->frame = profile_add_frame(reader->profile, &node);
}

static void
read_size(struct reader *reader)
{
	struct str text;
	int128 bytes;

	if (!json_walk_text(reader->walk, &text))
		return;
	if (parse_scaled(text, 0, &bytes) && bytes >= 0 && bytes <= UINT64_MAX)
		innermost(reader)->bytes = (uint64_t)bytes;
	else
		diag_damage(reader->open.diag, "heapprofile.bad_nodes",
		    "a \"selfSize\" is not a number of bytes; took it as 0");
}

/* Returns whether that leaves the walk among the node's children. */
static bool
read_member(struct reader *reader)
{
	struct json_walk *walk = reader->walk;

	if (json_walk_enter(walk, STR("children"), '['))
		return true;
	if (json_walk_key_is(walk, STR("callFrame")))
		read_frame(reader);
	else if (json_walk_key_is(walk, STR("selfSize")))
		read_size(reader);
	else
		json_walk_skip(walk);
	return false;
}

void
heap_read_tree(struct json_walk *walk, struct profile *profile, struct buf *nodes)
{
	struct reader reader = {walk, profile, nodes, buf_new(nodes->diag)};
	bool among_children = open_node(&reader);

	while (reader.open.len && !walk->lost && !nodes->diag->stopped) {
		if (!among_children && json_walk_key(walk)) {
			among_children = read_member(&reader);
		} else if (!among_children) {
			BUF_POP(&reader.open, size_t);
			among_children = true;
		} else if (!json_walk_element(walk)) {
			among_children = false;
		} else if (json_accept(walk->in, '{')) {
			among_children = open_node(&reader);
		} else {
			json_walk_lose(walk, "a node");
		}
	}
	buf_free(&reader.open);
}
