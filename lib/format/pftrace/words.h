/* The word for a value of one of Perfetto's enums. */
#ifndef FORMAT_PFTRACE_WORDS_H
#define FORMAT_PFTRACE_WORDS_H

#include "ev/text.h"

/* android/logcat.c */
#define PF_LOG_WORDS 8
extern const char *const pf_log_buffers[PF_LOG_WORDS], *const pf_log_priorities[PF_LOG_WORDS];

struct pf_words {
	const char *const *words;
	size_t count;
	const char *before, *after; /* the number of a value that has no word */
};

/* chrome/task_names.c: for a trace that gives only the types of its tasks. 0 has an empty name. */
extern const struct pf_words pf_chrome_processes, pf_chrome_threads;

/* system/names.c: the kernel's names for the statistics that Perfetto numbers. */
extern const struct pf_words pf_meminfo, pf_vmstat, pf_pressure;

/* Makes `store` hold the word, and returns it. */
static inline struct text
pf_word(struct buf *store, const struct pf_words *list, uint64_t value)
{
	if (value < list->count && list->words[value])
		return text_of(store, str_from(list->words[value]));
	text_of(store, str_from(list->before));
	text_add_uint(store, value);
	buf_add(store, str_from(list->after));
	return text_in(store);
}

#define PF_WORD(store, words, value) \
	pf_word(store, &(struct pf_words){words, COUNT_OF(words)}, value)

#endif
