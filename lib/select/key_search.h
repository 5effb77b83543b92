/*
 * Finding out whether a trace has the arguments that the user named, and if not, which it has.
 * Once all are found, an event costs one test. Memory does not grow with the trace.
 */
#ifndef SELECT_KEY_SEARCH_H
#define SELECT_KEY_SEARCH_H

#include "base/table.h"
#include "select/selector.h"

struct key_search {
	size_t lacking; /* how many of the keys that are sought are not yet found */
	size_t sought; /* how many there are in all */
	struct table keys; /* those first, and then some of the others */
	bool has_more; /* others than are kept */
	struct text recent[128]; /* some of `keys`, by their length and ends */
	struct buf text;
};

struct key_search key_search_new(struct diag *diag);
void key_search_free(struct key_search *search);

/* Call these before the first event. An empty key is ignored. */
void key_search_add(struct key_search *search, struct text key);
void key_search_add_tests(struct key_search *search, const struct selector *selector);

void key_search_look(struct key_search *search, struct text fields);

/* False if the event surely has none of the keys, so the caller need not look again. */
static inline bool
key_search_see(struct key_search *search, const struct ev *ev)
{
	if (search->lacking && ev->fields.len)
		key_search_look(search, ev->fields);
	return search->lacking < search->sought;
}

/* Whether a key that was added is in none of the events that were seen. */
bool key_search_lacks(const struct key_search *search, struct text key);

/*
 * The end of a message about a key that was added: "; the keys are a, b, c; did you mean a?", with
 * the nearest first. It is empty if the key was found, and lasts until the next call. `takes_words`
 * says that the option also takes the words for keys.
 */
const char *key_search_advice(struct key_search *search, struct text key, bool takes_words);

/* The same, for the first of some tests whose argument is lacking. */
const char *key_search_advice_on_tests(struct key_search *search, const struct selector *selector);

#endif
