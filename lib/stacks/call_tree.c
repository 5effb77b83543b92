#include "stacks/call_tree.h"

#include <stdlib.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#define FIRST_SLOT_COUNT 256

_Static_assert(CALL_SECRET_SIZE == XXH3_SECRET_DEFAULT_SIZE, "as xxHash makes it from a seed");

struct call_tree *
call_tree_open(struct diag *diag)
{
	struct call_tree *tree = allocate(diag, sizeof *tree);

	if (!tree)
		return NULL;
	tree->diag = diag;
	tree->frames = tree->stack_hashes = interner_new(diag);
	tree->nodes = tree->stack_nodes = buf_new(diag);
	tree->key = tree->name = tree->source = tree->spelling = buf_new(diag);
	for (size_t i = 0; i < COUNT_OF(tree->secrets); i++)
		XXH3_generateSecret_fromSeed(tree->secrets[i], tree->frames.seed + i);

	/* Node 0 and frame 0 are there to take what is added after a failure. */
	if (BUF_SLOT(&tree->nodes, struct call_tree_node, 0) &&
	    interner_add(&tree->frames, STR("")) != INTERNER_NONE)
		return tree;
	call_tree_close(tree);
	return NULL;
}

void
call_tree_trim(struct call_tree *tree)
{
	interner_trim(&tree->frames);
	interner_free(&tree->stack_hashes);
	buf_free(&tree->stack_nodes);
	free(tree->slots);
	tree->slots = NULL;
	tree->slot_count = 0;
}

void
call_tree_close(struct call_tree *tree)
{
	if (!tree)
		return;
	call_tree_trim(tree);
	interner_free(&tree->frames);
	BUFS_FREE(&tree->nodes, &tree->key, &tree->name, &tree->source, &tree->spelling);
	free(tree);
}

static uint32_t
add_node(struct call_tree *tree, uint32_t parent, uint32_t frame)
{
	struct call_tree_node *node = BUF_NEW(&tree->nodes, struct call_tree_node);

	if (!node)
		return 0;
	*node = (struct call_tree_node){0, parent, frame};
	return call_tree_size(tree) - 1;
}

uint32_t
call_tree_add_root(struct call_tree *tree)
{
	return add_node(tree, 0, 0);
}

static bool
is_anonymous(struct text name)
{
	return !name.len || text_equal(name, TEXT("(anonymous)"));
}

bool
call_tree_wants_source(const struct call_tree *tree, struct text name)
{
	return tree->detail == CALL_ANONYMOUS_LINES ? is_anonymous(name)
						    : tree->detail != CALL_NAMES;
}

uint32_t
call_tree_frame(struct call_tree *tree, struct text name, struct text source)
{
	if (source.len && !call_tree_wants_source(tree, name))
		source.len = 0;
	if (tree->detail == CALL_FILES && !is_anonymous(name))
		(void)ev_take_line(&source);

	struct text key = tree->spell ? tree->spell(name, &tree->spelling) : name;
	if (source.len) {
		text_keep(&tree->key, key);
		buf_add_byte(&tree->key, '\t');
		text_add(&tree->key, tree->spell ? tree->spell(source, &tree->spelling) : source);
		key = text_in(&tree->key);
	}

	uint32_t frame = interner_add(&tree->frames, text_str(key));
	return frame == INTERNER_NONE ? 0 : frame;
}

struct call_frame
call_tree_frame_at(const struct call_tree *tree, uint32_t frame)
{
	struct text key = text_trusted(interner_at(&tree->frames, frame));
	size_t len = scan(key.ptr, key.len, find_tab);

	return (struct call_frame){{key.ptr, len}, text_after(key, MIN(len + 1, key.len))};
}

void
call_frame_add_label(struct buf *to, struct call_frame frame)
{
	text_add(to, frame.name);
	if (!frame.source.len)
		return;
	buf_add(to, STR(" ("));
	text_add(to, frame.source);
	buf_add_byte(to, ')');
}

/* The slot of a node, or the free one where it would go. */
ALWAYS_INLINE uint32_t *
find_slot(const struct call_tree *tree, uint32_t parent, uint32_t frame)
{
	uint64_t hash = XXH64_avalanche(((uint64_t)parent << 32 | frame) ^ tree->frames.seed);

	for (;; hash++) {
		uint32_t *slot = &tree->slots[hash & (tree->slot_count - 1)];
		const struct call_tree_node *node = call_tree_node(tree, *slot);

		if (!*slot || (node->parent == parent && node->frame == frame))
			return slot;
	}
}

COLD static bool
grow_slots(struct call_tree *tree)
{
	size_t count = FIRST_SLOT_COUNT;

	while (count <= 4 * tree->branches)
		count *= 2;

	uint32_t *slots = count <= UINT32_MAX ? calloc(count, sizeof *slots) : NULL;
	if (!slots) {
		diag_fail_memory(tree->diag);
		return false;
	}
	free(tree->slots);
	tree->slots = slots;
	tree->slot_count = count;
	for (uint32_t i = 1; i < call_tree_size(tree); i++) {
		const struct call_tree_node *node = call_tree_node(tree, i);

		if (node->parent && node->parent != i - 1)
			*find_slot(tree, node->parent, node->frame) = i;
	}
	return true;
}

/* The new frames of a stack are added in a row, so most nodes of a large tree need no slot. */
uint32_t
call_tree_child(struct call_tree *tree, uint32_t parent, uint32_t frame)
{
	if (!parent)
		return 0;
	if (parent + 1 == call_tree_size(tree))
		return add_node(tree, parent, frame);

	const struct call_tree_node *next = call_tree_node(tree, parent + 1);
	if ((next->parent == parent) & (next->frame == frame))
		return parent + 1;
	if (2 * tree->branches >= tree->slot_count && !grow_slots(tree))
		return 0;

	uint32_t *slot = find_slot(tree, parent, frame);
	if (!*slot) {
		*slot = add_node(tree, parent, frame);
		tree->branches++;
	}
	return *slot;
}

static struct text
sources_of(const struct call_tree *tree, const struct ev_sample *sample)
{
	return tree->detail == CALL_NAMES ? (struct text){0} : sample->sources;
}

FLATTEN uint32_t
call_tree_add_frames(struct call_tree *tree, uint32_t node, const struct ev_sample *sample)
{
	struct text stack = sample->stack;
	struct text sources = sources_of(tree, sample);
	size_t depth = 0;

	for (struct text name, source; ev_next_frame_text(&stack, &name, &tree->name); depth++) {
		if (!sources.ptr || !ev_next_frame_text(&sources, &source, &tree->source))
			source = (struct text){0};
		node = call_tree_child(tree, node, call_tree_frame(tree, name, source));
	}
	tree->deepest_stack = MAX(tree->deepest_stack, depth);
	return node;
}

static XXH128_hash_t
hash_list(const struct call_tree *tree, struct text list, size_t which)
{
	return XXH3_128bits_withSecretandSeed(list.ptr, list.len, tree->secrets[which],
	    sizeof *tree->secrets, tree->frames.seed + which);
}

struct call_hash
call_tree_hash(const struct call_tree *tree, const struct ev_sample *sample)
{
	XXH128_hash_t names = hash_list(tree, sample->stack, 0);
	struct text sources = sources_of(tree, sample);
	XXH128_hash_t more = sources.len ? hash_list(tree, sources, 1) : (XXH128_hash_t){0};

	return (struct call_hash){names.low64 ^ more.low64, names.high64 ^ more.high64};
}

uint32_t *
call_tree_known_stack(struct call_tree *tree, uint32_t root, struct call_hash hash)
{
	struct __attribute__((packed)) {
		struct call_hash hash;
		uint32_t root;
	} key = {hash, root};
	uint32_t number = interner_add(&tree->stack_hashes, STR_OF(key));

	return number == INTERNER_NONE ? NULL : BUF_SLOT(&tree->stack_nodes, uint32_t, number);
}

uint32_t
call_tree_stack(struct call_tree *tree, uint32_t root, const struct ev_sample *sample)
{
	uint32_t *node = call_tree_known_stack(tree, root, call_tree_hash(tree, sample));

	if (node && !*node)
		*node = call_tree_add_frames(tree, root, sample);
	return node ? *node : 0;
}

/* A parent has a lower number, so the higher of two nodes is not above the other. */
uint32_t
call_tree_path(const struct call_tree *tree, uint32_t node, uint32_t from, struct buf *path)
{
	for (path->len = 0; node != from;) {
		if (node < from) {
			from = call_tree_node(tree, from)->parent;
		} else {
			BUF_PUSH(path, node);
			node = call_tree_node(tree, node)->parent;
		}
	}
	return node;
}
