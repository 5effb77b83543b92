#include "format/pftrace/write/texts.h"

/* For each kind, so that values which never repeat leave room for names. */
#define MOST_TABLE_BYTES (4 * MIB)
#define ENTRY_OVERHEAD 80

static const struct {
	enum pf_interned table;
	uint32_t by_iid, spelled_out;
} numbers[] = {
    [TEXT_CATEGORY] = {INTERNED_CATEGORY, EVENT_CATEGORY_IID, EVENT_CATEGORY},
    [TEXT_EVENT_NAME] = {INTERNED_EVENT_NAME, EVENT_NAME_IID, EVENT_NAME},
    [TEXT_KEY] = {INTERNED_ANNOTATION_NAME, ANNOTATION_NAME_IID, ANNOTATION_NAME},
    [TEXT_VALUE] = {INTERNED_STRING, ANNOTATION_STRING_IID, ANNOTATION_STRING},
    [TEXT_SYMBOL] = {INTERNED_KERNEL_SYMBOL},
};

struct pf_texts
pf_texts_new(struct pf_writer *writer)
{
	struct buf empty = buf_new(writer->out->diag);
	struct pf_texts texts = {writer, .bytes = empty, .entry = empty, .interned = empty};

	for (size_t kind = 0; kind < TEXT_KINDS; kind++)
		texts.iids[kind] = table_new(0, empty.diag);
	return texts;
}

void
pf_texts_free(struct pf_texts *texts)
{
	for (size_t kind = 0; kind < TEXT_KINDS; kind++)
		table_free(&texts->iids[kind]);
	buf_free(&texts->bytes);
	buf_free(&texts->entry);
	buf_free(&texts->interned);
}

/* The new entry, or NULL. */
static NOINLINE const void *
intern(struct pf_texts *texts, enum pf_text_kind kind, struct text text)
{
	size_t size = texts->table_bytes[kind] + ENTRY_OVERHEAD + text.len;
	const void *entry =
	    size <= MOST_TABLE_BYTES ? table_add(&texts->iids[kind], text_str(text), NULL) : NULL;

	if (!entry)
		return NULL;
	texts->table_bytes[kind] = size;
	texts->entry.len = texts->interned.len = 0;
	pb_add_number(&texts->entry, NAME_IID, table_index(entry) + 1);
	pb_add_bytes(&texts->entry, NAME_TEXT, text_bytes(text, &texts->bytes));
	pb_add_bytes(&texts->interned, numbers[kind].table, buf_str(&texts->entry));
	pf_write_packed(texts->writer, PACKET_INTERNED, buf_str(&texts->interned));
	return entry;
}

static uint32_t
iid_of(struct pf_texts *texts, enum pf_text_kind kind, struct text text)
{
	const void *entry = table_find(&texts->iids[kind], text_str(text));

	return entry || (entry = intern(texts, kind, text)) ? (uint32_t)table_index(entry) + 1 : 0;
}

uint32_t
pf_symbol_iid(struct pf_texts *texts, struct text name)
{
	return iid_of(texts, TEXT_SYMBOL, name);
}

void
pf_add_text(struct pf_texts *texts, struct buf *message, enum pf_text_kind kind, struct text text)
{
	uint32_t iid = iid_of(texts, kind, text);

	if (iid)
		pb_add_number(message, numbers[kind].by_iid, iid);
	else
		pb_add_bytes(message, numbers[kind].spelled_out, text_bytes(text, &texts->bytes));
}
