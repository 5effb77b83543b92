#include "format/pftrace/write/facts.h"

#include "format/pftrace/write/args.h"

static void
add_text(struct pf_writer *writer, uint32_t number, struct text text)
{
	pb_add_bytes(&writer->part, number, text_bytes(text, &writer->bytes));
}

static void
end_part(struct pf_writer *writer, uint32_t number)
{
	pb_add_bytes(&writer->message, number, buf_str(&writer->part));
	writer->part.len = 0;
}

/* Its key is "PROCESS/NAME.KEY", and its value is spelled as in ev. `field` may be NULL. */
static void
add_attribute(struct pf_writer *writer, const struct ev *fact, const struct ev_field *field)
{
	struct buf *key = &writer->key;

	text_keep(key, fact->process);
	text_add(key, fact->process.len ? TEXT("/") : TEXT(""));
	text_add(key, fact->name);
	if (field) {
		buf_add_byte(key, '.');
		text_add(key, pf_own_key(field, &writer->bytes));
	}
	add_text(writer, ATTRIBUTE_KEY, text_in(key));
	add_text(writer, ATTRIBUTE_STRING, field ? field->value : TEXT(""));
	end_part(writer, ATTRIBUTES_ENTRY);
}

void
pf_write_fact(struct pf_writer *writer, const struct ev *fact)
{
	writer->message.len = 0;
	ev_split_fields(fact->fields, NULL, &writer->list);
	for (size_t i = 0; i < BUF_COUNT(&writer->list, struct ev_field); i++) {
		add_attribute(writer, fact, &BUF_ITEMS(&writer->list, struct ev_field)[i]);
		if (writer->message.len > LIMIT_RECORD) {
			diag_fail_limit(writer->list.diag, "a fact", LIMIT_RECORD);
			return;
		}
	}
	if (!writer->list.len)
		add_attribute(writer, fact, NULL);
	add_text(writer, ORIGIN_PROCESS, fact->process);
	add_text(writer, ORIGIN_NAME, fact->name);
	end_part(writer, OWN_ORIGIN);
	pf_write_packed(writer, PACKET_ATTRIBUTES, buf_str(&writer->message));
}
