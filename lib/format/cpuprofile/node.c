#include "format/cpuprofile/node.h"

#include "ev/fields.h"
#include "ev/quick_hash.h"
#include "ev/sample.h"

#define RECENT_BITS 13

static bool
is_set(const struct json *json, json_token *value)
{
	return value->type == JSMN_STRING ||
	    (value->type == JSMN_PRIMITIVE && *json_span(json, value).ptr != 'n');
}

/* Takes a member if it is one of a call frame's. */
static void
find_in_frame(struct str key, json_token *value, uint8_t first, struct node_members *has)
{
	if (str_equal(key, STR("functionName"))) {
		has->name = value;
	} else if (str_equal(key, STR("url"))) {
		has->url = value;
	} else if (str_equal(key, STR("lineNumber"))) {
		has->line = value;
		has->first_line = first;
	} else if (str_equal(key, STR("columnNumber"))) {
		has->column = value;
		has->first_column = first;
	}
}

void
node_find_frame(
    const struct json *json, json_token *frame, struct buf *scratch, struct node_members *has)
{
	JSON_EACH (member, frame) {
		if (is_set(json, member + 1))
			find_in_frame(json_bytes(json, member, scratch), member + 1, 0, has);
	}
}

/* A legacy node has the members of a call frame itself, and counts from 1. */
void
node_find_members(
    const struct json *json, json_token *root, struct buf *scratch, struct node_members *has)
{
	*has = (struct node_members){0};
	JSON_EACH (member, root) {
		struct str key = json_bytes(json, member, scratch);
		json_token *value = member + 1;

		if (value->type == JSMN_OBJECT && str_equal(key, STR("callFrame"))) {
			node_find_frame(json, value, scratch, has);
		} else if (value->type == JSMN_ARRAY && str_equal(key, STR("children"))) {
			has->children = value;
		} else if (!is_set(json, value)) {
			continue;
		} else if (str_equal(key, STR("id"))) {
			has->id = value;
		} else if (str_equal(key, STR("parent"))) {
			has->parent = value;
		} else {
			find_in_frame(key, value, 1, has);
		}
	}
}

uint32_t
node_position(struct str number, unsigned first)
{
	uint64_t value;

	if (!parse_uint(json_without_point(number), &value) || value >= UINT32_MAX)
		return 0;
	return (uint32_t)value + 1 - first;
}

static struct str
span_of(const struct json *json, json_token *token)
{
	return token ? json_span(json, token) : STR("");
}

struct node
node_of_members(struct profile *profile, const struct json *json, const struct node_members *has)
{
	struct node node = {.id.text = span_of(json, has->id),
	    .parent.text = span_of(json, has->parent),
	    .has_parent = has->parent,
	    .line = node_position(span_of(json, has->line), has->first_line),
	    .column = node_position(span_of(json, has->column), has->first_column)};

	if (has->name && json_is_plain(json, has->name))
		node.name = text_trusted(json_span(json, has->name));
	else if (has->name)
		node.name = text_of(&profile->text, json_bytes(json, has->name, &profile->bytes));
	if (has->url)
		node.url = json_bytes(json, has->url, &profile->bytes);
	return node;
}

/* Most nodes have the URL of the one before. */
static uint32_t
fields_of_url(struct profile *profile, struct str url)
{
	if (url.len && !str_equal(url, buf_str(&profile->last_url))) {
		profile->last_url.len = profile->url_field.len = 0;
		buf_add(&profile->last_url, url);
		ev_add_string(&profile->url_field, TEXT("url"), url);
		profile->last_fields =
		    node_tree_intern(&profile->tree, text_in(&profile->url_field));
	}
	return url.len ? profile->last_fields : 0;
}

uint32_t
profile_add_frame(struct profile *profile, const struct node *node)
{
	struct node_tree *tree = &profile->tree;
	uint32_t fields = fields_of_url(profile, node->url);
	struct text name = node->name.len ? node->name : EV_ANONYMOUS;
	uint64_t hash = quick_hash(name, (uint64_t)node->line << 32 | node->column);
	uint32_t *recent = BUF_SLOT(&profile->recent_frames, uint32_t, hash >> (64 - RECENT_BITS));

	if (!recent)
		return 0;

	const struct tree_frame *frame = *recent ? node_tree_frame(tree, *recent) : NULL;
	if (!frame || frame->fields != fields || frame->line != node->line ||
	    frame->column != node->column || !text_equal(tree_frame_name(frame), name))
		*recent = node_tree_add_frame(
		    tree, node_tree_intern(tree, name), fields, node->line, node->column);
	return *recent;
}

FLATTEN uint32_t
profile_add_node(struct profile *profile, const struct node *node)
{
	struct node_tree *tree = &profile->tree;
	uint32_t number = node_tree_set_frame(tree, &node->id, profile_add_frame(profile, node));

	if (number && node->has_parent)
		node_tree_adopt(tree, node_tree_find(tree, &node->parent), &node->id);
	return number;
}
