/* Reading a call tree that is finished. */
#include "stacks/call_tree.h"

/* Node 0 is nobody's child, so it stands for none. */
struct link {
	uint32_t first_child, next_sibling;
};

struct sibling {
	const char *key;
	uint32_t len, node;
};

static int
by_key(const void *a, const void *b)
{
	const struct sibling *left = a;
	const struct sibling *right = b;

	return str_compare(
	    (struct str){left->key, left->len}, (struct str){right->key, right->len});
}

static void
sort_children(const struct call_tree *tree, struct link *links, uint32_t parent, struct buf *list)
{
	uint32_t *next = &links[parent].first_child;

	list->len = 0;
	for (uint32_t node = *next; node; node = links[node].next_sibling) {
		struct str key = interner_at(&tree->frames, call_tree_node(tree, node)->frame);
		struct sibling sibling = {key.ptr, (uint32_t)key.len, node};

		BUF_PUSH(list, sibling);
	}
	BUF_SORT(list, struct sibling, by_key);
	for (size_t i = 0; i < BUF_COUNT(list, struct sibling); i++) {
		*next = BUF_ITEMS(list, struct sibling)[i].node;
		next = &links[*next].next_sibling;
	}
	*next = 0;
}

static NOINLINE void
link_nodes(const struct call_tree *tree, struct link *links, uint32_t root, enum call_order order)
{
	struct buf list = buf_new(tree->diag);
	uint32_t size = call_tree_size(tree);

	for (uint32_t node = size - 1; node > root; node--) {
		uint32_t parent = call_tree_node(tree, node)->parent;

		if (parent) {
			links[node].next_sibling = links[parent].first_child;
			links[parent].first_child = node;
		}
	}
	for (uint32_t node = root; order == CALL_BY_NAME && node < size; node++) {
		if (links[links[node].first_child].next_sibling)
			sort_children(tree, links, node, &list);
	}
	buf_free(&list);
}

struct call_walk
call_walk_start(const struct call_tree *tree, uint32_t root, enum call_order order)
{
	struct call_walk walk = {.node = root, .tree = tree, .links = buf_new(tree->diag)};

	if (BUF_SLOT(&walk.links, struct link, call_tree_size(tree) - 1))
		link_nodes(tree, BUF_ITEMS(&walk.links, struct link), root, order);
	return walk;
}

bool
call_walk_next(struct call_walk *walk)
{
	if (walk->tree->diag->stopped)
		return false;

	struct link link = BUF_ITEMS(&walk->links, struct link)[walk->node];
	if (!walk->leaving && link.first_child) {
		walk->node = link.first_child;
		walk->depth++;
	} else if (!walk->leaving) {
		walk->leaving = true;
	} else if (link.next_sibling) {
		walk->node = link.next_sibling;
		walk->leaving = false;
	} else {
		walk->node = call_tree_node(walk->tree, walk->node)->parent;
		walk->depth--;
	}
	return walk->depth > 0;
}

void
call_walk_free(struct call_walk *walk)
{
	buf_free(&walk->links);
}
