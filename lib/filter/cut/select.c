#include "filter/cut/select.h"

#include <fnmatch.h>

#include "ev/args.h"

bool
selectors_add(struct selectors *selectors, const char *text, bool keeps)
{
	static const char *const prefixes[] = {[SELECT_NAME] = "name=",
	    [SELECT_CATEGORY] = "cat=",
	    [SELECT_PROCESS] = "process=",
	    [SELECT_TRACK] = "track="};
	struct selector selector = {SELECT_NAME, keeps, text};

	if (selectors->count == MOST_SELECTORS)
		return false;
	for (size_t key = 0; key < SELECT_KEYS; key++) {
		if (str_starts(str_from(text), str_from(prefixes[key])))
			selector = (struct selector){
			    (enum select_key)key, keeps, text + strlen(prefixes[key])};
	}
	selectors->items[selectors->count++] = selector;
	selectors->used[selector.key] = true;
	return true;
}

bool
pattern_matches(const char *pattern, struct text text, struct buf *scratch)
{
	struct str bytes = text_bytes(text, scratch);
	struct str literal_start = {pattern, strcspn(pattern, "*?[\\")};

	if (!str_starts(bytes, literal_start))
		return false;
	if (str_equal(bytes, str_from(pattern)))
		return true;
	if (!pattern[literal_start.len])
		return false;
	if (bytes.ptr == text.ptr)
		text_keep(scratch, text);
	return buf_c_string(scratch) && fnmatch(pattern, scratch->data, 0) == 0;
}

/* Chrome puts an event in several categories with commas. */
static bool
category_matches(const char *pattern, struct text list, struct buf *scratch)
{
	if (pattern_matches(pattern, list, scratch))
		return true;
	for (size_t start = 0, end = 0; end < list.len; start = ++end) {
		while (end < list.len && list.ptr[end] != ',')
			end++;
		if (end - start < list.len &&
		    pattern_matches(pattern, (struct text){list.ptr + start, end - start}, scratch))
			return true;
	}
	return false;
}

/* Kept if no pattern drops it, and one keeps it or none is there to. `alias` may be empty. */
static bool
is_selected(const struct selectors *selectors, enum select_key key, struct text text,
    struct text alias, struct buf *scratch)
{
	bool wanted = false;
	bool choosy = false;

	for (const struct selector *item = selectors->items;
	     item < selectors->items + selectors->count; item++) {
		if (item->key != key)
			continue;

		bool matches = (key == SELECT_CATEGORY ? category_matches : pattern_matches)(
				   item->pattern, text, scratch) ||
		    (alias.len && pattern_matches(item->pattern, alias, scratch));
		if (matches && !item->keeps)
			return false;
		choosy |= item->keeps;
		wanted |= matches;
	}
	return wanted || !choosy;
}

bool
select_by_name(const struct selectors *selectors, const struct ev *ev, struct buf *scratch)
{
	return (!selectors->used[SELECT_NAME] ||
		   is_selected(selectors, SELECT_NAME, ev->name, TEXT(""), scratch)) &&
	    (!selectors->used[SELECT_CATEGORY] ||
		is_selected(selectors, SELECT_CATEGORY, ev_find_attr(ev->fields, TEXT("@cat")),
		    TEXT(""), scratch));
}

bool
select_process(
    const struct selectors *selectors, const struct ev_process *process, struct buf *scratch)
{
	return is_selected(selectors, SELECT_PROCESS, ev_unquoted(process->id),
	    text_in(&process->naming.name), scratch);
}

bool
select_track(const struct selectors *selectors, const struct ev_track *track, struct buf *scratch)
{
	return select_process(selectors, track->process, scratch) &&
	    is_selected(selectors, SELECT_TRACK, ev_unquoted(track->id),
		text_in(&track->home->naming.name), scratch);
}
