#include "format/cpuprofile/nodes.h"

#include "format/cpuprofile/hot_lines.h"
#include "format/cpuprofile/node.h"
#include "format/cpuprofile/quick_nodes.h"

/* A trace holds its profiles in many small parts, which do not repay learning their shapes. */
#define FEW_NODES_SIZE (4 * KIB)

/* Returns the node's id, which is empty if it has none. */
static struct str
add_node(struct profile *profile, const struct json *json, json_token *root)
{
	struct node_members has;

	node_find_members(json, root, &profile->bytes, &has);

	struct node node = node_of_members(profile, json, &has);
	if (!node.id.text.len) {
		diag_damage(
		    profile->tree.diag, "cpuprofile.bad_nodes", "a node has no \"id\"; skipped it");
		return node.id.text;
	}

	uint32_t number = profile_add_node(profile, &node);
	if (number && profile->keeps_ticks)
		hot_lines_read(profile, number, json, root);
	if (number && has.children) {
		JSON_EACH (child, has.children)
			node_tree_adopt(
			    &profile->tree, number, &(struct node_id){json_span(json, child)});
	}
	return node.id.text;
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

	profile_add_quick_nodes(reader->profile, reader->walk->in, results, offset);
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
	    {&profile_quick_nodes, take_results, take_record}, profile, walk};
	uint64_t start = input_offset(walk->in);

	while (json_walk_element(walk)) {
		if (input_offset(walk->in) - start > FEW_NODES_SIZE && !profile->keeps_ticks &&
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
	BUFS_FREE(&flat.text, &flat.starts);
}
