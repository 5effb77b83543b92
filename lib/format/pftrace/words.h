/* The word for a value of one of Perfetto's enums. */
#ifndef FORMAT_PFTRACE_WORDS_H
#define FORMAT_PFTRACE_WORDS_H

#include "ev/text.h"

/* android/logcat.c */
#define PF_LOG_WORDS 8
extern const char *const pf_log_buffers[PF_LOG_WORDS], *const pf_log_priorities[PF_LOG_WORDS];

/* Makes `store` hold the word, or for a value that has none `prefix` and the number. */
static inline struct text
pf_word(
    struct buf *store, const char *const *words, size_t count, uint64_t value, struct text prefix)
{
	if (value < count && words[value])
		return text_of(store, str_from(words[value]));
	text_keep(store, prefix);
	text_add_uint(store, value);
	return text_in(store);
}

#define PF_WORD(store, words, value) pf_word(store, words, COUNT_OF(words), value, TEXT(""))

#endif
