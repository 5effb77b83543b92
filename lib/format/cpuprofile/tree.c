#include "format/cpuprofile/tree.h"

#include "base/number.h"
#include "ev/sample.h"
#include "json/json.h"

/* Ids up to this many times the number of nodes index an array, and the rest are hashed. */
#define SMALL_ID_SPREAD 4
#define FILTER_BITS (1 << 17)

/* Depths during linking. */
#define UNLINKED UINT32_MAX
#define ON_PATH (UINT32_MAX - 1)

struct node_tree
node_tree_new(struct diag *diag)
{
	struct node_tree tree = {.diag = diag,
	    .nodes = buf_new(diag),
	    .frames = buf_new(diag),
	    .by_small_id = buf_new(diag),
	    .by_other_id = table_new(sizeof(uint32_t), diag),
	    .hashed_numbers = buf_new(diag),
	    .texts = table_new(0, diag),
	    .program = NO_SUCH_NODE,
	    .idle = NO_SUCH_NODE,
	    .collector = NO_SUCH_NODE};
	struct tree_node empty_stack = {0};

	BUF_PUSH(&tree.nodes, empty_stack);
	return tree;
}

void
node_tree_free(struct node_tree *tree)
{
	table_free(&tree->by_other_id);
	BUFS_FREE(&tree->nodes, &tree->frames, &tree->by_small_id, &tree->hashed_numbers);
	table_free(&tree->texts);
}

static uint32_t
node_count(const struct node_tree *tree)
{
	return (uint32_t)BUF_COUNT(&tree->nodes, struct tree_node);
}

static bool
is_small(const struct node_tree *tree, uint64_t id)
{
	return id / SMALL_ID_SPREAD <= node_count(tree);
}

static bool
may_be_hashed(const struct node_tree *tree, uint64_t id)
{
	size_t byte = id % FILTER_BITS / 8;

	return byte < tree->hashed_numbers.len &&
	    BUF_ITEMS(&tree->hashed_numbers, uint8_t)[byte] >> id % 8 & 1;
}

/* Where an id's node number is kept. An id that was once hashed stays so. */
static uint32_t *
slot_of(struct node_tree *tree, struct str id)
{
	uint64_t index;

	if (!parse_uint(id, &index))
		return table_add(&tree->by_other_id, id, NULL);
	if (!is_small(tree, index)) {
		uint8_t *byte =
		    BUF_SLOT(&tree->hashed_numbers, uint8_t, (size_t)(index % FILTER_BITS / 8));

		if (byte)
			*byte |= (uint8_t)(1 << index % 8);
		return table_add(&tree->by_other_id, id, NULL);
	}

	uint32_t *slot = BUF_SLOT(&tree->by_small_id, uint32_t, (size_t)index);
	uint32_t *hashed = slot && !*slot ? table_find(&tree->by_other_id, id) : NULL;
	return hashed ? hashed : slot;
}

static inline uint32_t
number_in(struct node_tree *tree, uint32_t *slot)
{
	struct tree_node *node;

	if (slot && !*slot && (node = BUF_NEW(&tree->nodes, struct tree_node))) {
		*node = (struct tree_node){.depth = UNLINKED};
		if ((*slot = node_count(tree) - 1) == ON_PATH)
			diag_fail_memory(tree->diag);
	}
	return slot && !tree->diag->stopped ? *slot : 0;
}

static struct str
spelling_of(const struct node_id *id, char digits[NUMBER_SIZE])
{
	return id->text.ptr ? id->text : str_between(digits, put_uint(digits, id->number));
}

static NOINLINE uint32_t
find_by_spelling(struct node_tree *tree, const struct node_id *id)
{
	char digits[NUMBER_SIZE];

	return number_in(tree, slot_of(tree, json_without_point(spelling_of(id, digits))));
}

uint32_t
node_tree_find(struct node_tree *tree, const struct node_id *id)
{
	if (!id->text.ptr && is_small(tree, id->number) && !may_be_hashed(tree, id->number))
		return number_in(tree, BUF_SLOT(&tree->by_small_id, uint32_t, id->number));
	return find_by_spelling(tree, id);
}

uint32_t
node_tree_add_frame(
    struct node_tree *tree, uint32_t name, uint32_t fields, uint32_t line, uint32_t column)
{
	struct text text = name ? node_tree_text(tree, name) : TEXT("(anonymous)");
	struct tree_frame *frame = BUF_NEW(&tree->frames, struct tree_frame);

	if (!frame)
		return 0;
	*frame = (struct tree_frame){text.ptr, (uint32_t)text.len, fields, line, column};
	return (uint32_t)BUF_COUNT(&tree->frames, struct tree_frame);
}

FLATTEN uint32_t
node_tree_set_frame(struct node_tree *tree, const struct node_id *id, uint32_t frame)
{
	uint32_t number = node_tree_find(tree, id);
	char digits[NUMBER_SIZE];

	if (!number)
		return 0;

	struct tree_node *known = node_tree_at(tree, number);
	if (known->frame) {
		diag_damage(tree->diag, "cpuprofile.repeated_nodes",
		    "two nodes have the id %.*s; kept the first", STR_ARG(spelling_of(id, digits)));
		return 0;
	}
	known->frame = frame;
	known->depth = UNLINKED;
	tree->defined++;
	return number;
}

FLATTEN void
node_tree_adopt(struct node_tree *tree, uint32_t parent, const struct node_id *id)
{
	uint32_t number = node_tree_find(tree, id);
	char digits[NUMBER_SIZE];

	if (!number)
		return;

	struct tree_node *child = node_tree_at(tree, number);
	if (child->parent && child->parent != parent)
		diag_damage(tree->diag, "cpuprofile.second_parents",
		    "node %.*s has a second parent, or is in a cycle; kept its first parent",
		    STR_ARG(spelling_of(id, digits)));
	else
		child->parent = parent;
}

uint32_t
node_tree_intern(struct node_tree *tree, struct text text)
{
	void *entry = text.len ? table_add(&tree->texts, text_str(text), NULL) : NULL;

	return entry ? (uint32_t)table_index(entry) + 1 : 0;
}

struct text
node_tree_url(const struct node_tree *tree, const struct tree_frame *frame)
{
	return ev_unquoted(ev_find_field(node_tree_text(tree, frame->fields), TEXT("url")));
}

struct text
node_tree_sample_name(const struct node_tree *tree, const struct tree_frame *frame,
    struct buf *store, struct buf *scratch)
{
	if (!text_equal(tree_frame_name(frame), EV_ANONYMOUS) || !frame->fields || !frame->line)
		return tree_frame_name(frame);
	text_keep(scratch, node_tree_url(tree, frame));
	buf_add_byte(scratch, ':');
	text_add_uint(scratch, frame->line);
	store->len = 0;
	ev_add_anonymous(store, text_in(scratch));
	return text_in(store);
}

static struct text
name_of(const struct node_tree *tree, uint32_t number)
{
	uint32_t frame = node_tree_at(tree, number)->frame;

	return frame ? tree_frame_name(node_tree_frame(tree, frame)) : TEXT("");
}

static void
check_defined(struct node_tree *tree, uint32_t number, struct node_id id)
{
	char digits[NUMBER_SIZE];

	if (!number || node_tree_at(tree, number)->frame)
		return;
	node_tree_at(tree, number)->depth = 0;
	diag_damage(tree->diag, "cpuprofile.missing_nodes",
	    "node %.*s is missing; its samples are gaps, and its callees have no caller",
	    STR_ARG(spelling_of(&id, digits)));
}

static void
check_all_defined(struct node_tree *tree)
{
	for (size_t id = 0; id < BUF_COUNT(&tree->by_small_id, uint32_t); id++)
		check_defined(tree, BUF_ITEMS(&tree->by_small_id, uint32_t)[id],
		    (struct node_id){.number = (uint32_t)id});
	TABLE_EACH (const uint32_t, number, &tree->by_other_id)
		check_defined(
		    tree, *number, (struct node_id){table_key(&tree->by_other_id, number)});
}

/* The first node that V8 named as the root, else the first with no parent, else 0. */
static uint32_t
find_root(const struct node_tree *tree)
{
	uint32_t first = 0;

	for (uint32_t number = 1; number < node_count(tree); number++) {
		const struct tree_node *node = node_tree_at(tree, number);

		if ((number == 1 || !node->parent) &&
		    text_equal(name_of(tree, number), TEXT("(root)")))
			return number;
		if (!first && !node->parent)
			first = number;
	}
	return first;
}

static void
report_cycle(struct node_tree *tree, uint32_t number)
{
	diag_damage(tree->diag, "cpuprofile.cycles",
	    "the node of \"%.*s\" is in a cycle; drew it with no caller",
	    STR_ARG(name_of(tree, number)));
}

static void
note_if_special(struct node_tree *tree, uint32_t number)
{
	struct text name = name_of(tree, number);

	if (text_equal(name, TEXT("(program)")))
		tree->program = MIN(tree->program, number);
	else if (text_equal(name, TEXT("(idle)")))
		tree->idle = MIN(tree->idle, number);
	else if (text_equal(name, TEXT("(garbage collector)")))
		tree->collector = MIN(tree->collector, number);
}

/* Climbs to a node that has a depth, and gives one to each node on the way back. */
static void
link_path(struct node_tree *tree, uint32_t number, struct buf *path)
{
	while (node_tree_at(tree, number)->depth == UNLINKED) {
		struct tree_node *node = node_tree_at(tree, number);

		node->depth = ON_PATH;
		BUF_PUSH(path, number);
		if (!node->parent && !tree->has_no_root)
			diag_damage(tree->diag, "cpuprofile.orphans",
			    "the node of \"%.*s\" has no parent; drew it with no caller",
			    STR_ARG(name_of(tree, number)));
		if (node_tree_at(tree, node->parent)->depth == ON_PATH) {
			report_cycle(tree, number);
			node->parent = 0;
		}
		number = node->parent;
	}
	for (; path->len; BUF_POP(path, uint32_t)) {
		struct tree_node *node = node_tree_at(tree, number = *BUF_LAST(path, uint32_t));
		const struct tree_node *parent = node_tree_at(tree, node->parent);

		node->depth = parent->depth + 1;
		node->bottom = parent->depth ? parent->bottom : number;
		if (!parent->depth)
			note_if_special(tree, number);
	}
}

void
node_tree_link(struct node_tree *tree)
{
	if (tree->linked || tree->diag->stopped)
		return;
	tree->linked = true;
	if (tree->defined + 1 < node_count(tree))
		check_all_defined(tree);

	uint32_t root = tree->has_no_root ? 0 : find_root(tree);
	if (node_tree_at(tree, root)->parent)
		report_cycle(tree, root);
	node_tree_at(tree, root)->depth = 0;

	struct buf path = buf_new(tree->diag);
	for (uint32_t number = 1; number < node_count(tree) && !tree->diag->stopped; number++)
		link_path(tree, number, &path);
	buf_free(&path);
}
