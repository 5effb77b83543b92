#include "format/pftrace/write/facts.h"

#include "format/pftrace/write/args.h"

struct pf_facts
pf_facts_new(struct pf_writer *writer)
{
	struct buf empty = buf_new(writer->out->diag);

	return (struct pf_facts){writer, empty, empty, empty, empty, empty};
}

void
pf_facts_free(struct pf_facts *facts)
{
	buf_free(&facts->attributes);
	buf_free(&facts->part);
	buf_free(&facts->list);
	buf_free(&facts->key);
	buf_free(&facts->bytes);
}

static void
add_text(struct pf_facts *facts, uint32_t number, struct text text)
{
	pf_add_bytes(&facts->part, number, text_bytes(text, &facts->bytes));
}

static void
end_part(struct pf_facts *facts, uint32_t number)
{
	pf_add_bytes(&facts->attributes, number, buf_str(&facts->part));
	facts->part.len = 0;
}

/* Its key is "PROCESS/NAME.KEY", and its value is spelled as in ev. `field` may be NULL. */
static void
add_attribute(struct pf_facts *facts, const struct ev *fact, const struct ev_field *field)
{
	struct buf *key = &facts->key;

	text_keep(key, fact->process);
	text_add(key, fact->process.len ? TEXT("/") : TEXT(""));
	text_add(key, fact->name);
	if (field) {
		buf_add_byte(key, '.');
		text_add(key, pf_own_key(field, &facts->bytes));
	}
	add_text(facts, ATTRIBUTE_KEY, text_in(key));
	add_text(facts, ATTRIBUTE_STRING, field ? field->value : TEXT(""));
	end_part(facts, ATTRIBUTES_ENTRY);
}

void
pf_write_fact(struct pf_facts *facts, const struct ev *fact)
{
	facts->attributes.len = 0;
	ev_split_fields(fact->fields, NULL, &facts->list);
	for (size_t i = 0; i < BUF_COUNT(&facts->list, struct ev_field); i++) {
		add_attribute(facts, fact, &BUF_ITEMS(&facts->list, struct ev_field)[i]);
		if (facts->attributes.len > LIMIT_RECORD) {
			diag_fail_limit(facts->list.diag, "a fact", LIMIT_RECORD);
			return;
		}
	}
	if (!facts->list.len)
		add_attribute(facts, fact, NULL);
	add_text(facts, ORIGIN_PROCESS, fact->process);
	add_text(facts, ORIGIN_NAME, fact->name);
	end_part(facts, OWN_ORIGIN);
	pf_write_packed(facts->writer, PACKET_ATTRIBUTES, buf_str(&facts->attributes));
}
