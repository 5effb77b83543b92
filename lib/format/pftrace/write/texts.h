/* Texts in messages: interned while the tables have room, and after that spelled out. */
#ifndef FORMAT_PFTRACE_WRITE_TEXTS_H
#define FORMAT_PFTRACE_WRITE_TEXTS_H

#include "base/table.h"
#include "format/pftrace/write/writer.h"

enum pf_text_kind { TEXT_CATEGORY, TEXT_EVENT_NAME, TEXT_KEY, TEXT_VALUE, TEXT_SYMBOL, TEXT_KINDS };

struct pf_texts {
	struct pf_writer *writer;
	struct table iids[TEXT_KINDS];
	size_t table_bytes[TEXT_KINDS];
	struct buf bytes, entry, interned;
};

struct pf_texts pf_texts_new(struct pf_writer *writer);
void pf_texts_free(struct pf_texts *texts);

/*
 * Appends a text to its TrackEvent or annotation. A new iid is defined at once and never forgotten,
 * so the message may be written at any later time, and any number of times.
 */
void pf_add_text(
    struct pf_texts *texts, struct buf *message, enum pf_text_kind kind, struct text text);

/* The iid of a kernel function, which cannot be spelled out. 0 if its table is full. */
uint32_t pf_symbol_iid(struct pf_texts *texts, struct text name);

#endif
