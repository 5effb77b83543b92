/* Packets that tell of the whole trace, and triggers. */

#include "format/pftrace/read/payloads.h"
#include "store/ev_sorter.h"

enum { TRIGGER_NAME = 1 };

/* Each field of these becomes an argument of a fact or, with no name for one, of a trigger. */
static const struct typed_packet {
	uint32_t kind;
	const char *type;
	struct text fact;
} typed_packets[] = {
    {PACKET_SYSTEM_INFO, "perfetto.protos.SystemInfo", TEXT_INIT("system")},
    {PACKET_CPU_INFO, "perfetto.protos.CpuInfo", TEXT_INIT("cpus")},
    {PACKET_CHROME_METADATA, "perfetto.protos.ChromeMetadataPacket", TEXT_INIT("chrome_build")},
    {PACKET_CHROME_BENCHMARK, "perfetto.protos.ChromeBenchmarkMetadata",
	TEXT_INIT("chrome_benchmark")},
    {PACKET_TRIGGER, "perfetto.protos.Trigger"},
    {PACKET_CLONE_TRIGGER, "perfetto.protos.Trigger"},
    {PACKET_CHROME_TRIGGER, "perfetto.protos.ChromeTrigger"},
};

/* ev2pftrace writes a fact's keys as "NAME.KEY", after "PROCESS/" if it has one. */
static void
read_own_fact(struct pf_reader *reader, const Pf__Attributes *attributes, struct ev *fact)
{
	const Pf__Origin *origin = attributes->origin;
	size_t prefix = origin->process.len + (origin->process.len > 0) + origin->name.len + 1;

	fact->process = pf_origin_place(&reader->tracks, &reader->flows, origin->process);
	for (size_t i = 0; i < attributes->n_attribute; i++) {
		const Pf__Attribute *attribute = attributes->attribute[i];

		if (attribute->key.len >= prefix)
			pf_add_own_field(&reader->fields,
			    text_of(
				&reader->name, str_after(str_from_binary(attribute->key), prefix)),
			    text_of(&reader->scratch, str_from_binary(attribute->string_value)));
	}
	fact->name = text_of(&reader->name, str_from_binary(origin->name));
}

void
pf_read_attributes(struct pf_reader *reader, const void *message)
{
	const Pf__Attributes *attributes = message;
	struct ev fact = {.kind = EV_FACT, .name = TEXT("attributes")};

	if (attributes->origin)
		read_own_fact(reader, attributes, &fact);
	for (size_t i = 0; !attributes->origin && i < attributes->n_attribute; i++) {
		const Pf__Attribute *attribute = attributes->attribute[i];
		struct text key = text_of(&reader->name, str_from_binary(attribute->key));

		if (attribute->has_long_value)
			ev_add_int(&reader->fields, key, attribute->long_value);
		else
			ev_add_string(
			    &reader->fields, key, str_from_binary(attribute->string_value));
	}
	fact.fields = text_in(&reader->fields);
	sorter_add_ev(reader->events, &fact, 0);
}

bool
pf_read_typed_packet(struct pf_reader *reader, uint32_t kind, struct str payload)
{
	const struct typed_packet *row = typed_packets;

	while (row->kind != kind) {
		if (++row == typed_packets + COUNT_OF(typed_packets))
			return false;
	}
	pf_add_typed(&reader->args, &reader->fields, TEXT(""),
	    pf_schema_named(&reader->args.schema, str_from(row->type)), payload);
	if (kind == PACKET_SYSTEM_INFO)
		pf_ftrace_system_info(reader->ftrace, payload);
	if (row->fact.len) {
		pf_put_fact(reader, row->fact);
		return true;
	}

	struct text name = text_of(&reader->name, pb_bytes(payload, TRIGGER_NAME));
	pf_put_event(reader, pf_at_place(reader, TEXT(SYSTEM_PROCESS), TEXT("Trace Triggers")),
	    EV_INSTANT, name.len ? name : TEXT("chrome_trigger"));
	return true;
}
