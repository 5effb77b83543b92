#include "stacks/call_tree.h"

#include <stdlib.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

/* Of a stack, whose slots are fetched together. */
#define FRAMES_AT_ONCE 32

struct call_tree *
call_tree_open(struct diag *diag)
{
	struct call_tree *tree = allocate(diag, sizeof *tree);

	if (!tree)
		return NULL;
	tree->diag = diag;
	tree->frames = interner_new(diag);
	tree->nodes = tree->weights = buf_new(diag);
	tree->key = tree->name = tree->source = tree->spelling = tree->function = buf_new(diag);

	/* Node 0 and frame 0 are there to take what is added after a failure. */
	if (BUF_SLOT(&tree->nodes, struct call_tree_node, 0) &&
	    BUF_SLOT(&tree->weights, ev_weight, 0) &&
	    interner_add(&tree->frames, STR("")) != INTERNER_NONE)
		return tree;
	call_tree_close(tree);
	return NULL;
}

void
call_tree_trim(struct call_tree *tree)
{
	interner_trim(&tree->frames);
	hash_numbers_free(&tree->branches);
	hash_numbers_free(&tree->stacks);
	hash_numbers_free(&tree->spelled_frames);
}

void
call_tree_close(struct call_tree *tree)
{
	if (!tree)
		return;
	call_tree_trim(tree);
	interner_free(&tree->frames);
	BUFS_FREE(&tree->nodes, &tree->weights, &tree->key, &tree->name, &tree->source,
	    &tree->spelling, &tree->function);
	free(tree);
}

static uint32_t
add_node(struct call_tree *tree, uint32_t parent, uint32_t frame)
{
	struct call_tree_node *node = BUF_NEW(&tree->nodes, struct call_tree_node);

	if (!node)
		return 0;
	*node = (struct call_tree_node){parent, frame, 0};
	return call_tree_size(tree) - 1;
}

uint32_t
call_tree_add_root(struct call_tree *tree)
{
	return add_node(tree, 0, 0);
}

bool
call_tree_give_weight(struct call_tree *tree, uint32_t node)
{
	ev_weight *weight = BUF_NEW(&tree->weights, ev_weight);

	if (!weight)
		return false;
	*weight = 0;
	call_tree_node(tree, node)->weight = (uint32_t)BUF_COUNT(&tree->weights, ev_weight) - 1;
	return true;
}

static bool
is_anonymous(struct text name)
{
	return !name.len || text_equal(name, EV_ANONYMOUS);
}

bool
call_tree_wants_source(const struct call_tree *tree, struct text name)
{
	return tree->detail == CALL_ANONYMOUS_LINES ? is_anonymous(name)
						    : tree->detail != CALL_NAMES;
}

static struct ev_frame
as_function(struct call_tree *tree, struct ev_frame frame)
{
	ev_split_label(&frame);
	if (is_anonymous(frame.name)) {
		tree->function.len = 0;
		ev_add_anonymous(&tree->function, frame.source);
		frame.name = text_in(&tree->function);
	}
	return frame;
}

uint32_t
call_tree_frame(struct call_tree *tree, struct text name, struct text source)
{
	if (tree->names_functions) {
		struct ev_frame frame = as_function(tree, (struct ev_frame){name, source});

		name = frame.name;
		source = frame.source;
	}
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

/* Mixing the bits loses none, so different branches have different hashes. */
ALWAYS_INLINE uint32_t *
place_of_branch(struct call_tree *tree, uint32_t parent, uint32_t frame)
{
	uint64_t hash = XXH64_avalanche(((uint64_t)parent << 32 | frame) ^ tree->frames.seed);

	return hash_numbers_place(&tree->branches, (struct long_hash){hash, 0}, tree->diag);
}

static NOINLINE void
restore_branches(struct call_tree *tree)
{
	for (uint32_t i = 1; i < call_tree_size(tree); i++) {
		const struct call_tree_node *node = call_tree_node(tree, i);
		uint32_t *place;

		if (node->parent && node->parent != i - 1 &&
		    (place = place_of_branch(tree, node->parent, node->frame)))
			*place = i;
	}
}

/* The new frames of a stack are added in a row, so most nodes of a large tree are no branches. */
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
	if (!tree->branches.size && !tree->diag->stopped)
		restore_branches(tree);

	uint32_t *place = place_of_branch(tree, parent, frame);
	if (place && !*place)
		*place = add_node(tree, parent, frame);
	return place ? *place : 0;
}

static struct text
sources_of(const struct call_tree *tree, const struct ev_sample *sample)
{
	return tree->detail == CALL_NAMES ? (struct text){0} : sample->sources;
}

/* Of a frame, or of a list of them. */
ALWAYS_INLINE struct long_hash
hash_of(const struct call_tree *tree, struct text name, struct text source)
{
	XXH128_hash_t hash = XXH3_128bits_withSeed(name.ptr, name.len, tree->frames.seed);

	if (source.len) {
		XXH128_hash_t more =
		    XXH3_128bits_withSeed(source.ptr, source.len, ~tree->frames.seed);

		hash = (XXH128_hash_t){hash.low64 ^ more.low64, hash.high64 ^ more.high64};
	}
	return (struct long_hash){hash.low64, (uint32_t)hash.high64};
}

/* As a sample's lists spell it. */
struct spelled_frame {
	struct text name, source;
	struct long_hash hash;
};

/* Frame 0 is a number like others here, so each is kept with 1 added. */
static uint32_t
find_frame(struct call_tree *tree, const struct spelled_frame *spelled)
{
	uint32_t *place = hash_numbers_place(&tree->spelled_frames, spelled->hash, tree->diag);

	if (place && !*place)
		*place = 1 +
		    call_tree_frame(tree, ev_frame_text(spelled->name, &tree->name),
			ev_frame_text(spelled->source, &tree->source));
	return place ? *place - 1 : 0;
}

uint32_t
call_tree_add_frames(struct call_tree *tree, uint32_t node, const struct ev_sample *sample)
{
	struct spelled_frame frames[FRAMES_AT_ONCE];
	struct text stack = sample->stack;
	struct text sources = sources_of(tree, sample);
	size_t depth = 0;

	while (stack.ptr) {
		struct spelled_frame *end = frames;

		for (; end < frames + FRAMES_AT_ONCE && ev_next_frame(&stack, &end->name); end++) {
			if (!ev_next_frame(&sources, &end->source) ||
			    !call_tree_wants_source(tree, end->name))
				end->source = (struct text){0};
			end->hash = hash_of(tree, end->name, end->source);
			hash_numbers_fetch(&tree->spelled_frames, end->hash);
		}
		for (const struct spelled_frame *frame = frames; frame < end; frame++, depth++)
			node = call_tree_child(tree, node, find_frame(tree, frame));
	}
	tree->deepest_stack = MAX(tree->deepest_stack, depth);
	return node;
}

struct long_hash
call_tree_hash(const struct call_tree *tree, const struct ev_sample *sample)
{
	return hash_of(tree, sample->stack, sources_of(tree, sample));
}

uint32_t *
call_tree_known_stack(struct call_tree *tree, uint32_t root, struct long_hash hash)
{
	hash.low += root * 0x9e3779b97f4a7c15;
	return hash_numbers_place(&tree->stacks, hash, tree->diag);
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
