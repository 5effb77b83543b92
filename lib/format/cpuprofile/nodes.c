#include "format/cpuprofile/nodes.h"

#include "ev/fields.h"
#include "format/cpuprofile/planned.h"

/* A trace holds its profiles in many small parts, which do not repay learning their shapes. */
#define FEW_NODES_SIZE (4 * KIB)

static bool
is_set(const struct json *json, json_token *value)
{
	return value->type == JSMN_STRING ||
	    (value->type == JSMN_PRIMITIVE && *json_span(json, value).ptr != 'n');
}

uint32_t
profile_position(struct str number, unsigned first)
{
	uint64_t value;

	if (!parse_uint(json_without_point(number), &value) || value >= UINT32_MAX)
		return 0;
	return (uint32_t)value + 1 - first;
}

/* Most nodes have the URL of the one before. */
uint32_t
profile_fields_of_url(struct profile *profile, struct str url)
{
	if (url.len && !str_equal(url, buf_str(&profile->last_url))) {
		profile->last_url.len = profile->text.len = 0;
		buf_add(&profile->last_url, url);
		ev_add_string(&profile->text, TEXT("url"), url);
		profile->last_fields = node_tree_intern(&profile->tree, text_in(&profile->text));
	}
	return url.len ? profile->last_fields : 0;
}

/* Takes a member if it is one of a call frame's. */
ALWAYS_INLINE void
read_frame_member(struct profile *profile, const struct json *json, json_token *member,
    unsigned first, struct tree_node *node)
{
	struct str key = json_bytes(json, member, &profile->bytes);

	if (!is_set(json, member + 1))
		return;
	if (str_equal(key, STR("functionName"))) {
		struct str name = json_bytes(json, member + 1, &profile->bytes);

		node->name = node_tree_intern(&profile->tree,
		    json_is_plain(json, member + 1) ? text_trusted(name)
						    : text_of(&profile->text, name));
	} else if (str_equal(key, STR("url"))) {
		node->fields =
		    profile_fields_of_url(profile, json_bytes(json, member + 1, &profile->bytes));
	} else if (str_equal(key, STR("lineNumber"))) {
		node->line = profile_position(json_span(json, member + 1), first);
	} else if (str_equal(key, STR("columnNumber"))) {
		node->column = profile_position(json_span(json, member + 1), first);
	}
}

/* Returns the node's id, which is empty if it has none. */
static struct str
add_node(struct profile *profile, const struct json *json, json_token *root)
{
	struct node_tree *tree = &profile->tree;
	struct tree_node node = {0};
	struct str id = {0};
	json_token *parent = NULL;
	json_token *children = NULL;

	JSON_EACH (member, root) {
		struct str key = json_bytes(json, member, &profile->bytes);
		json_token *value = member + 1;

		if (str_equal(key, STR("id")) && is_set(json, value)) {
			id = json_span(json, value);
		} else if (str_equal(key, STR("callFrame")) && value->type == JSMN_OBJECT) {
			JSON_EACH (inner, value)
				read_frame_member(profile, json, inner, 0, &node);
		} else if (str_equal(key, STR("children")) && value->type == JSMN_ARRAY) {
			children = value;
		} else if (str_equal(key, STR("parent")) && is_set(json, value)) {
			parent = value;
		} else {
			read_frame_member(profile, json, member, 1, &node);
		}
	}
	if (!id.len) {
		diag_damage(tree->diag, "cpuprofile.bad_nodes", "a node has no \"id\"; skipped it");
		return id;
	}

	uint32_t number = node_tree_find(tree, id);
	if (!node_tree_define(tree, id, number, node))
		return id;
	if (parent)
		node_tree_adopt(tree, node_tree_find(tree, json_span(json, parent)), id);
	if (children) {
		JSON_EACH (child, children)
			node_tree_adopt(tree, number, json_span(json, child));
	}
	return id;
}

struct node_reader {
	struct json_records records;
	struct profile *profile;
	struct json_walk *walk;
};

static void
take_results(struct json_records *records, struct str results, uint64_t offset)
{
	struct node_reader *reader = OWNER_OF(records, struct node_reader, records);

	profile_add_planned(reader->profile, reader->walk->in, results, offset);
}

static void
take_record(struct json_records *records, json_token *root)
{
	struct node_reader *reader = OWNER_OF(records, struct node_reader, records);

	add_node(reader->profile, &reader->walk->json, root);
}

void
profile_read_nodes(struct profile *profile, struct json_walk *walk)
{
	struct node_reader reader = {
	    {&profile_planned_nodes, take_results, take_record}, profile, walk};
	uint64_t start = input_offset(walk->in);

	while (json_walk_element(walk)) {
		if (input_offset(walk->in) - start > FEW_NODES_SIZE &&
		    json_records_read(&reader.records, walk))
			continue;

		json_token *node = json_walk_record(walk);
		if (node || (node = json_walk_salvage(walk, "a node", STR("id"))))
			add_node(profile, &walk->json, node);
	}
	json_records_free(&reader.records);
}

/*
 * The legacy tree is flattened as it is read. Each open node gathers its own text, in which the
 * id of each child takes the child's place, and is added as a flat node when it closes.
 */
struct flattener {
	struct buf text; /* of all the open nodes, the innermost last */
	struct buf starts; /* of size_t, into the text */
};

static void
open_node(struct flattener *flat)
{
	BUF_PUSH(&flat->starts, flat->text.len);
	buf_add_byte(&flat->text, '{');
}

static void
close_node(struct flattener *flat, struct profile *profile, struct json *json)
{
	size_t start = *BUF_LAST(&flat->starts, size_t);
	struct diag *diag = profile->tree.diag;
	json_token *root = NULL;

	buf_add_byte(&flat->text, '}');
	if (flat->text.len - start > LIMIT_RECORD)
		diag_fail_limit(diag, "a node", LIMIT_RECORD);
	else if (!(root = json_parse_leniently(json, str_after(buf_str(&flat->text), start))))
		diag_damage(diag, "json.bad_records", "a node does not parse; skipped it");

	struct str id = root ? add_node(profile, json, root) : STR("");
	profile->bytes.len = 0;
	buf_add(&profile->bytes, id);
	flat->text.len = start;
	BUF_POP(&flat->starts, size_t);
	if (id.len) {
		buf_add_byte(&flat->text, '"');
		buf_add(&flat->text, buf_str(&profile->bytes));
		buf_add(&flat->text, STR("\","));
	}
}

/* Copies a member, or the start of it. True if that leaves the walk inside "children". */
static bool
copy_member(struct flattener *flat, struct json_walk *walk)
{
	struct str value;

	json_add_string(&flat->text, buf_str(&walk->key));
	buf_add_byte(&flat->text, ':');
	if (json_walk_enter(walk, STR("children"), '[')) {
		buf_add_byte(&flat->text, '[');
		return true;
	}
	if (json_frame(walk->in, &value))
		buf_add(&flat->text, value);
	else
		json_walk_skip(walk); /* reports the cut */
	buf_add_byte(&flat->text, ',');
	return false;
}

void
profile_read_head(struct profile *profile, struct json_walk *walk)
{
	struct diag *diag = profile->tree.diag;
	struct flattener flat = {buf_new(diag), buf_new(diag)};
	bool among_children = false;

	open_node(&flat);
	while (flat.starts.len && !walk->lost && !diag->stopped) {
		if (!among_children && json_walk_key(walk)) {
			among_children = copy_member(&flat, walk);
		} else if (!among_children && !walk->lost) {
			close_node(&flat, profile, &walk->json);
			among_children = true;
		} else if (!json_walk_element(walk)) {
			buf_add(&flat.text, STR("],"));
			among_children = false;
		} else if (json_accept(walk->in, '{')) {
			open_node(&flat);
			among_children = false;
		} else {
			json_walk_lose(walk, "a node");
		}
	}
	buf_free(&flat.text);
	buf_free(&flat.starts);
}
