/* Packets that tell of the whole trace, and triggers. */

#include "format/pftrace/read/facts.pb-c.h"
#include "format/pftrace/read/payloads.h"
#include "store/ev_sorter.h"

enum { TRIGGER_NAME = 1 };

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
pf_read_attributes(struct pf_reader *reader, struct str payload)
{
	const Pf__Attributes *attributes = pf_unpack(reader, &pf__attributes__descriptor, payload);
	struct ev fact = {.kind = EV_FACT, .name = TEXT("attributes")};

	if (!attributes)
		return;
	reader->fields.len = 0;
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

static void
add_message(struct pf_reader *reader, const ProtobufCMessageDescriptor *type, struct str message)
{
	reader->fields.len = 0;
	pf_add_typed(&reader->typed, &reader->fields, reader->sequence, TEXT(""),
	    pf_schema_builtin(&reader->typed.schema, type), message);
}

void
pf_read_system_info(struct pf_reader *reader, struct str payload)
{
	add_message(reader, &perfetto__protos__system_info__descriptor, payload);
	pf_put_fact(reader, TEXT("system"));
	pf_ftrace_system_info(reader->ftrace, payload);
}

void
pf_read_cpu_info(struct pf_reader *reader, struct str payload)
{
	add_message(reader, &perfetto__protos__cpu_info__descriptor, payload);
	pf_put_fact(reader, TEXT("cpus"));
}

void
pf_read_chrome_metadata(struct pf_reader *reader, struct str payload)
{
	add_message(reader, &perfetto__protos__chrome_metadata_packet__descriptor, payload);
	pf_put_fact(reader, TEXT("chrome_build"));
}

void
pf_read_chrome_benchmark(struct pf_reader *reader, struct str payload)
{
	add_message(reader, &perfetto__protos__chrome_benchmark_metadata__descriptor, payload);
	pf_put_fact(reader, TEXT("chrome_benchmark"));
}

static void
put_trigger(struct pf_reader *reader, const ProtobufCMessageDescriptor *type, struct str message)
{
	struct text name = text_of(&reader->name, pb_bytes(message, TRIGGER_NAME));

	add_message(reader, type, message);
	pf_put_event(reader, pf_at_place(reader, TEXT(SYSTEM_PROCESS), TEXT("Trace Triggers")),
	    EV_INSTANT, name.len ? name : TEXT("chrome_trigger"));
}

void
pf_read_trigger(struct pf_reader *reader, struct str payload)
{
	put_trigger(reader, &perfetto__protos__trigger__descriptor, payload);
}

void
pf_read_chrome_trigger(struct pf_reader *reader, struct str payload)
{
	put_trigger(reader, &perfetto__protos__chrome_trigger__descriptor, payload);
}
