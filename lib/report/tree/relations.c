#include "report/tree/relations.h"

#include "stacks/frame_marks.h"

#define NO_CALLER TEXT("(no caller)")

struct finder {
	const struct weights *weights;
	struct buf *lists;
	struct interner names;
	struct buf functions; /* uint32_t by frame: 1 plus the number of its name, or 0 */
	struct buf matches; /* a bool by that */
	struct buf places[RELATIONS]; /* uint32_t by function or frame: 1 plus its list index */
	struct buf scratch;
	bool is_alone, has_lines;
};

/* 0 for the root. */
static uint32_t
function_of(const struct finder *finder, uint32_t node)
{
	return node == finder->weights->root
	    ? 0
	    : BUF_ITEMS(
		  &finder->functions, uint32_t)[call_tree_node(finder->weights->tree, node)->frame];
}

/*
 * The tree also has frames that were hidden, or are of another kind of event. Nothing under those
 * has a weight. A total of 0 does not tell, as the weights in a difference can cancel out.
 */
static void
number_functions(struct finder *finder)
{
	const struct weights *weights = finder->weights;
	const struct call_tree *tree = weights->tree;
	uint32_t last = call_tree_size(tree) - 1 - weights->root;
	struct buf marks = buf_new(tree->diag);
	bool has_room = BUF_SLOT(&finder->functions, uint32_t, interner_count(&tree->frames)) &&
	    BUF_SLOT(&marks, bool, last);
	bool *weighs = BUF_ITEMS(&marks, bool);

	for (uint32_t at = last; has_room && at; at--) {
		struct call_tree_node node = *call_tree_node(tree, weights->root + at);
		uint32_t *function = &BUF_ITEMS(&finder->functions, uint32_t)[node.frame];
		struct weight_pair self = weights_self(weights, weights->root + at);

		if (!weighs[at] && !self.before && !self.after)
			continue;
		weighs[node.parent - weights->root] = true;
		if (!*function)
			*function = 1 +
			    interner_add(&finder->names,
				text_str(call_tree_frame_at(tree, node.frame).name));
	}
	buf_free(&marks);
}

enum closeness { IS_SPELLED, IS_MATCHED, IS_PART, CLOSENESSES };

static bool
is_close(const struct selector *selector, struct text name, enum closeness how, struct buf *scratch)
{
	if (how == IS_SPELLED)
		return frame_is_focus(selector, name, scratch);
	return how == IS_MATCHED ? frame_marks(selector, name, scratch) & MARK_FOCUS
				 : frame_holds_focus(selector, name, scratch);
}

/* Returns how many there are. */
static size_t
match(struct finder *finder, const struct selector *selector)
{
	uint32_t names = interner_count(&finder->names);
	size_t count = 0;

	if (!BUF_SLOT(&finder->matches, bool, names))
		return 0;
	for (enum closeness how = 0; how < CLOSENESSES && !count; how++) {
		for (uint32_t i = 0; i < names; i++)
			count += BUF_ITEMS(&finder->matches, bool)[i + 1] = is_close(selector,
			    text_trusted(interner_at(&finder->names, i)), how, &finder->scratch);
	}
	return count;
}

static void
fail_to_match(struct finder *finder, const struct selector *selector)
{
	const struct test *test = selector->tests;

	while (test->key != KEY_NAME || test->drops)
		test++;

	struct nearest nearest = test_nearest_key(test);
	if (!nearest.word.len) {
		nearest = (struct nearest){.wrong = str_from(test->pattern)};
		for (uint32_t i = 0; i < interner_count(&finder->names); i++)
			nearest_offer(&nearest, interner_at(&finder->names, i));
	}
	diag_fail(finder->scratch.diag, "no function has \"%s\" in its name" NEAREST_FORMAT,
	    test->pattern, NEAREST_ARG(nearest));
}

static void
count(struct finder *finder, const struct call_walk *walk, enum relation relation, uint32_t key,
    struct text name)
{
	struct buf *list = &finder->lists[relation];
	uint32_t *place = BUF_SLOT(&finder->places[relation], uint32_t, key);

	if (place && !*place) {
		struct related new = {.name = name};

		BUF_PUSH(list, new);
		*place = (uint32_t)BUF_COUNT(list, struct related);
	}
	if (!place || list->diag->stopped)
		return;

	struct related *related = &BUF_ITEMS(list, struct related)[*place - 1];
	if (walk->leaving) {
		related->open--;
		return;
	}
	pair_add(&related->total, weights_total(finder->weights, walk->node), !related->open++);
	pair_add(&related->self, weights_self(finder->weights, walk->node), 1);
}

static struct call_frame
frame_at(const struct call_tree *tree, uint32_t node)
{
	return call_tree_frame_at(tree, call_tree_node(tree, node)->frame);
}

static void
visit(struct finder *finder, const struct call_walk *walk)
{
	const struct call_tree *tree = walk->tree;
	const bool *matches = BUF_ITEMS(&finder->matches, bool);
	struct call_tree_node node = *call_tree_node(tree, walk->node);
	uint32_t function = function_of(finder, walk->node);
	uint32_t caller = function_of(finder, node.parent);

	if (!function || (!matches[function] && !matches[caller]))
		return;

	struct call_frame frame = frame_at(tree, walk->node);
	struct text file = frame.source;
	if (matches[function])
		count(finder, walk, IS_FUNCTION, function, frame.name);
	if (!finder->is_alone)
		return;
	if (!matches[function])
		count(finder, walk, IS_CALLEE, function, frame.name);
	if (!matches[caller])
		count(finder, walk, IS_CALLER, caller,
		    caller ? frame_at(tree, node.parent).name : NO_CALLER);
	if (matches[function] && finder->has_lines && ev_take_line(&file))
		count(finder, walk, IS_LINE, node.frame, frame.source);
}

static int
largest_first(const void *a, const void *b)
{
	const struct related *left = a;
	const struct related *right = b;

	if (pair_size(left->total) != pair_size(right->total))
		return pair_size(left->total) > pair_size(right->total) ? -1 : 1;
	return str_compare(text_str(left->name), text_str(right->name));
}

static void
settle(struct buf *list, bool keeps_all)
{
	size_t kept = 0;

	BUF_EACH (const struct related, related, list) {
		if (keeps_all || related->total.before || related->total.after)
			BUF_ITEMS(list, struct related)[kept++] = *related;
	}
	list->len = kept * sizeof(struct related);
	BUF_SORT(list, struct related, largest_first);
}

void
relations_find(const struct weights *weights, const struct selector *selector, bool has_lines,
    struct buf lists[RELATIONS])
{
	struct diag *diag = weights->tree->diag;
	struct buf empty = buf_new(diag);
	struct finder finder = {weights, lists, interner_new(diag), empty, empty,
	    {empty, empty, empty, empty}, empty, .has_lines = has_lines};

	number_functions(&finder);

	size_t matched = diag->stopped ? 0 : match(&finder, selector);
	if (!matched)
		fail_to_match(&finder, selector);
	finder.is_alone = matched == 1;

	struct call_walk walk = call_walk_start(weights->tree, weights->root, CALL_AS_ADDED);
	while (call_walk_next(&walk))
		visit(&finder, &walk);
	call_walk_free(&walk);
	for (size_t i = 0; i < RELATIONS; i++) {
		settle(&lists[i], i == IS_FUNCTION);
		buf_free(&finder.places[i]);
	}
	interner_free(&finder.names);
	BUFS_FREE(&finder.functions, &finder.matches, &finder.scratch);
}
