#include "format/otlp/family.h"

#include "ev/sample.h"

/* A context that leaks can make one chain of all spans, and each would then list all before it. */
#define MOST_CALLERS 128

/* A link is an index plus 1, or 0 for none. */
struct member {
	struct span span;
	struct span_place place;
	uint32_t parent, first_child, next_sibling; /* siblings are in order of start */
	uint32_t leader; /* of its group, which may be itself; 0 until it is known */
	uint32_t serial; /* in the family, from 1; 0 until it is visited */
	bool is_repeat;
};

/* The spans of one trace, in order of start. */
struct family {
	struct span_timeline *timeline;
	struct sorter *details;
	struct buf members;
	struct table by_id; /* links */
	struct buf path, callers;
	uint32_t visited;
	uint64_t serials, flows; /* of all families so far */
	uint64_t repeats, orphans, backward, open, deep;
};

bool
families_open(struct families *families, struct diag *diag)
{
	*families =
	    (struct families){sorter_open(SHARE_LARGE, diag), sorter_open(SHARE_LARGE, diag)};
	return families->spans && families->details;
}

void
families_add(struct families *families, struct traced_span *traced, struct text details)
{
	struct sort_key key = {(int64_t)traced->trace[1], {traced->trace[0], traced->span.start}};

	traced->span.has_details = details.len;
	sorter_add_bytes(families->spans, key, STR_OF(traced->span));
	if (details.len)
		sorter_add_bytes(families->details, key, text_str(details));
}

static struct member *
member_at(const struct family *family, uint32_t link)
{
	return link ? BUF_ITEMS(&family->members, struct member) + link - 1 : NULL;
}

static uint32_t
member_count(const struct family *family)
{
	return (uint32_t)BUF_COUNT(&family->members, struct member);
}

/* An exporter that tries again may send a span twice. Of two that differ, the first has the id. */
static void
add_member(struct family *family, struct str record)
{
	struct member *member = BUF_NEW(&family->members, struct member);

	if (!member)
		return;
	*member = (struct member){0};
	memcpy(&member->span, record.ptr, sizeof member->span);

	const struct span *span = &member->span;
	uint32_t *link = span->id ? table_add(&family->by_id, STR_OF(span->id), NULL) : NULL;
	if (link && *link) {
		const struct span *first = &member_at(family, *link)->span;

		member->is_repeat = first->start == span->start && first->end == span->end &&
		    first->name == span->name && first->track == span->track;
	} else if (link) {
		*link = member_count(family);
	}
}

static void
link_members(struct family *family)
{
	for (uint32_t link = member_count(family); link; link--) {
		struct member *child = member_at(family, link);
		const uint32_t *found = child->span.parent && !child->is_repeat
		    ? table_find(&family->by_id, STR_OF(child->span.parent))
		    : NULL;

		family->orphans += child->span.parent && !child->is_repeat && !found;
		if (!found)
			continue;
		child->parent = *found;
		child->next_sibling = member_at(family, *found)->first_child;
		member_at(family, *found)->first_child = link;
	}
	for (size_t left = table_count(&family->by_id); left; left--)
		table_remove(&family->by_id, table_at(&family->by_id, left - 1));
}

/*
 * Whether a child can lie inside its parent. A flow's point is attached to the innermost slice at
 * its time, so the parent must have its start to itself, and its end too if a flow finishes there.
 */
static bool
can_nest(const struct member *parent, const struct span *child)
{
	const struct span *outer = &parent->span;

	return child->track == outer->track && child->start > outer->start &&
	    child->start < outer->end && child->end <= outer->end - parent->place.is_early;
}

/* A flow cannot go back in time, so there is none to a child that ends before its parent starts. */
static void
give_flow(struct family *family, struct member *parent, struct member *child)
{
	bool is_early = child->span.start < parent->span.start;

	if (is_early && child->span.end <= parent->span.start) {
		family->backward++;
		return;
	}
	child->place.is_early = is_early;
	child->place.flow = ++family->flows;
	if (!parent->place.flow_count++)
		parent->place.first_flow = family->flows;
}

static void
place_children(struct family *family, struct member *parent)
{
	uint64_t covered_until = parent->span.start;
	uint64_t nested_until = 0;

	for (uint32_t link = parent->first_child; link;) {
		struct member *child = member_at(family, link);
		const struct span *span = &child->span;
		uint64_t start = MAX(span->start, covered_until);
		uint64_t end = MIN(span->end, parent->span.end);

		if (end > start) {
			parent->place.waits += end - start;
			covered_until = end;
		}
		child->leader = link;
		if (span->start >= nested_until && can_nest(parent, span)) {
			child->leader = parent->leader;
			nested_until = MAX(span->end, span->start + 1);
			parent->place.waits -= span->end - span->start;
		}
		give_flow(family, parent, child);
		link = child->next_sibling;
	}
}

/* Visits a span and all below it, parents first. */
static void
place_tree(struct family *family, uint32_t root)
{
	member_at(family, root)->leader = root;
	for (struct member *member = member_at(family, root); member;) {
		member->serial = ++family->visited;
		place_children(family, member);
		if (member->first_child) {
			member = member_at(family, member->first_child);
			continue;
		}
		while (member->parent && !member->next_sibling)
			member = member_at(family, member->parent);
		member = member->parent ? member_at(family, member->next_sibling) : NULL;
	}
}

/* From a span that no root leads to, climbs into the cycle above it and makes a root there. */
static uint32_t
break_cycle(struct family *family, uint32_t link)
{
	for (; !member_at(family, link)->leader; link = member_at(family, link)->parent)
		member_at(family, link)->leader = link;

	struct member *root = member_at(family, link);
	uint32_t *next = &member_at(family, root->parent)->first_child;
	while (*next != link)
		next = &member_at(family, *next)->next_sibling;
	*next = root->next_sibling;
	root->parent = 0;
	diag_damage(family->timeline->diag, "otlp.cycles",
	    "a span is among its own ancestors; took it to have no parent");
	return link;
}

static struct text
callers_of(struct family *family, const struct member *member)
{
	const struct member *caller = member_at(family, member->parent);
	struct buf *path = &family->path;

	family->callers.len = 0;
	for (size_t i = 0; caller && i < MOST_CALLERS; i++) {
		BUF_PUSH(path, caller->span.name);
		caller = member_at(family, caller->parent);
	}
	family->deep += caller != NULL;
	for (; path->len && family->callers.len <= LIMIT_LINE; BUF_POP(path, uint32_t)) {
		ev_add_frame(&family->callers,
		    text_trusted(interner_at(&family->timeline->texts, *BUF_LAST(path, uint32_t))));
		if (path->len > sizeof(uint32_t))
			buf_add_byte(&family->callers, ';');
	}
	path->len = 0;
	return text_in(&family->callers);
}

static void
pass_on(struct family *family, const struct member *member)
{
	const struct member *leader = member_at(family, member->leader);
	struct str details = {0};
	struct sort_key key;

	if (member->span.has_details && !sorter_next(family->details, &key, &details))
		return;
	family->repeats += member->is_repeat;
	if (member->is_repeat)
		return;
	family->open += member->span.is_open;
	span_timeline_add(family->timeline, &member->span, &member->place,
	    (struct span_order){leader->span.start, family->serials + leader->serial,
		family->serials + member->serial},
	    leader == member ? callers_of(family, member) : TEXT(""), text_trusted(details));
}

static void
settle(struct family *family)
{
	link_members(family);
	for (uint32_t link = 1; link <= member_count(family); link++) {
		if (!member_at(family, link)->parent)
			place_tree(family, link);
	}
	for (uint32_t link = 1; link <= member_count(family); link++) {
		if (!member_at(family, link)->serial)
			place_tree(family, break_cycle(family, link));
	}
	BUF_EACH (const struct member, member, &family->members)
		pass_on(family, member);
	family->serials += family->visited;
	family->members.len = family->visited = 0;
}

static void
report(const struct family *family, struct diag *diag)
{
	diag_tally(diag, DIAG_NOTE, "otlp.repeated_spans", family->repeats,
	    "a span is in the input twice; kept the first");
	diag_tally(diag, DIAG_NOTE, "otlp.missing_parents", family->orphans,
	    "a span's parent is not in the input, so its stack starts with itself");
	diag_tally(diag, DIAG_NOTE, "otlp.early_children", family->backward,
	    "a span ends before its parent starts, so no flow leads to it; the clocks may differ");
	diag_tally(diag, DIAG_WARNING, "otlp.unended_spans", family->open,
	    "a span has no end, or one before its start; left it open, with no length");
	diag_tally(diag, DIAG_NOTE, "otlp.deep_spans", family->deep,
	    "a span has over %d ancestors; its stack has only the nearest", MOST_CALLERS);
}

void
families_finish(struct families *families, struct span_timeline *timeline)
{
	struct diag *diag = timeline->diag;
	struct family family = {timeline, families->details, buf_new(diag),
	    table_new(sizeof(uint32_t), diag), buf_new(diag), buf_new(diag)};
	struct sort_key last = {0};
	struct sort_key key;

	for (struct str record; !diag->stopped && sorter_next(families->spans, &key, &record);
	     last = key) {
		if (key.major != last.major || key.minor[0] != last.minor[0])
			settle(&family);
		add_member(&family, record);
	}
	if (!diag->stopped)
		settle(&family);
	report(&family, diag);
	table_free(&family.by_id);
	BUFS_FREE(&family.members, &family.path, &family.callers);
	sorter_close(families->spans);
	sorter_close(families->details);
}
