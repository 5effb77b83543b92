/* The statistics of the whole machine, as counters with Perfetto's names. */

#include "format/pftrace/read/payloads.h"
#include "format/pftrace/system/system.pb-c.h"

static const struct pf_words irqs = {.before = "num_irq (id: ", .after = ")"};
static const struct pf_words softirqs = {.before = "num_softirq (id: ", .after = ")"};

/* Makes the reader's name "BEFORE" "NAME" "AFTER", to which more may be added. */
static struct text
start_name(
    struct pf_reader *reader, struct text before, ProtobufCBinaryData name, struct text after)
{
	text_keep(&reader->name, before);
	text_add_bytes(&reader->name, str_from_binary(name));
	text_add(&reader->name, after);
	return text_in(&reader->name);
}

static void
put(struct pf_reader *reader, struct pf_head head, struct text name, uint64_t value,
    struct text unit)
{
	pf_put_counter(reader, head, name, pf_product(value, 1), unit);
}

static void
put_statistics(struct pf_reader *reader, struct pf_head system, const Pf__SystemStats *stats)
{
	const struct {
		Pf__Statistic **values;
		size_t count;
		const struct pf_words *names;
		uint64_t factor;
		struct text unit;
	} lists[] = {
	    {stats->meminfo, stats->n_meminfo, &pf_meminfo, 1024, TEXT("bytes")},
	    {stats->vmstat, stats->n_vmstat, &pf_vmstat, 1, TEXT("")},
	    {stats->num_irq, stats->n_num_irq, &irqs, 1, TEXT("")},
	    {stats->num_softirq, stats->n_num_softirq, &softirqs, 1, TEXT("")},
	    {stats->psi, stats->n_psi, &pf_pressure, 1, TEXT("ns")},
	};

	for (size_t list = 0; list < COUNT_OF(lists); list++) {
		for (size_t i = 0; i < lists[list].count; i++) {
			const Pf__Statistic *given = lists[list].values[i];

			pf_put_counter(reader, system,
			    pf_word(&reader->name, lists[list].names, given->key),
			    pf_product(given->value, lists[list].factor), lists[list].unit);
		}
	}
	if (stats->has_num_forks)
		put(reader, system, TEXT("num_forks"), stats->num_forks, TEXT(""));
	if (stats->has_num_irq_total)
		put(reader, system, TEXT("num_irq_total"), stats->num_irq_total, TEXT(""));
	if (stats->has_num_softirq_total)
		put(reader, system, TEXT("num_softirq_total"), stats->num_softirq_total, TEXT(""));
}

/* Each uint64 that a message has is a counter, whose name is the reader's and then the field's. */
static void
put_fields(struct pf_reader *reader, struct pf_head head, const ProtobufCMessage *message,
    struct text unit)
{
	size_t stem = reader->name.len;

	for (unsigned i = 0; i < message->descriptor->n_fields; i++) {
		const ProtobufCFieldDescriptor *field = &message->descriptor->fields[i];

		if (field->type != PROTOBUF_C_TYPE_UINT64 ||
		    !load_u32((const char *)message + field->quantifier_offset))
			continue;
		reader->name.len = stem;
		buf_add(&reader->name, str_from(field->name));
		put(reader, head, text_in(&reader->name),
		    load_u64((const char *)message + field->offset), unit);
	}
}

static void
put_cpus(struct pf_reader *reader, const Pf__SystemStats *stats)
{
	for (size_t i = 0; i < stats->n_cpu_stat; i++) {
		text_keep(&reader->name, TEXT("cpu.times."));
		put_fields(reader, pf_at_cpu(reader, stats->cpu_stat[i]->cpu_id),
		    &stats->cpu_stat[i]->base, TEXT("ns"));
	}
	for (size_t i = 0; i < stats->n_cpufreq_khz; i++)
		put(reader, pf_at_cpu(reader, i), TEXT("cpufreq"), stats->cpufreq_khz[i], TEXT(""));
	for (size_t i = 0; i < stats->n_cpuidle_state; i++) {
		const Pf__IdleStates *cpu = stats->cpuidle_state[i];

		for (size_t j = 0; j < cpu->n_cpuidle_state_entry; j++)
			put(reader, pf_at_cpu(reader, cpu->cpu_id),
			    start_name(reader, TEXT("cpuidle."), cpu->cpuidle_state_entry[j]->state,
				TEXT("")),
			    cpu->cpuidle_state_entry[j]->duration_us, TEXT("us"));
	}
}

static void
put_devices(struct pf_reader *reader, struct pf_head system, const Pf__SystemStats *stats)
{
	for (size_t i = 0; i < stats->n_devfreq; i++)
		put(reader, system,
		    start_name(reader, TEXT(""), stats->devfreq[i]->key, TEXT(" Frequency")),
		    stats->devfreq[i]->value, TEXT(""));
	for (size_t i = 0; i < stats->n_disk_stat; i++) {
		start_name(
		    reader, TEXT("diskstat.["), stats->disk_stat[i]->device_name, TEXT("]."));
		put_fields(reader, system, &stats->disk_stat[i]->base, TEXT(""));
	}
	for (size_t i = 0; i < stats->n_thermal_zone; i++)
		put(reader, system,
		    start_name(reader, TEXT(""), stats->thermal_zone[i]->type, TEXT("")),
		    stats->thermal_zone[i]->temp, TEXT("C"));
	for (size_t i = 0; i < stats->n_gpufreq_mhz; i++)
		put(reader, pf_at_gpu(reader, (int64_t)i, TEXT("")), TEXT("gpufreq"),
		    stats->gpufreq_mhz[i], TEXT("MHz"));
}

static void
put_pages(struct pf_reader *reader, struct pf_head system, const Pf__SystemStats *stats)
{
	for (size_t i = 0; i < stats->n_buddy_info; i++) {
		const Pf__FreePages *zone = stats->buddy_info[i];

		for (size_t order = 0; order < zone->n_order_pages; order++) {
			start_name(reader, TEXT("mem.buddyinfo["), zone->node, TEXT("]["));
			text_add_bytes(&reader->name, str_from_binary(zone->zone));
			text_add(&reader->name, TEXT("][order "));
			text_add_uint(&reader->name, order);
			text_add(&reader->name, TEXT("]"));
			put(reader, system, text_in(&reader->name), zone->order_pages[order],
			    TEXT(""));
		}
	}
	for (size_t i = 0; i < stats->n_slab_info; i++) {
		const Pf__Slab *slab = stats->slab_info[i];

		put(reader, system, start_name(reader, TEXT("mem.slab."), slab->name, TEXT("")),
		    (uint64_t)slab->pages_per_slab * slab->num_slabs, TEXT("pages"));
	}
}

void
pf_read_system_stats(struct pf_reader *reader, const void *message)
{
	const Pf__SystemStats *stats = message;
	struct pf_head system = pf_at_system(reader);

	put_statistics(reader, system, stats);
	put_cpus(reader, stats);
	put_devices(reader, system, stats);
	put_pages(reader, system, stats);
}
