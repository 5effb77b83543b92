/* The memory and the CPU time of each process, as counters with Perfetto's names. */

#include "format/pftrace/read/payloads.h"

enum { STATS_PROCESS = 1, STATS_END_TIME };
enum { PROCESS_PID = 1 };

enum measure { NOT_READ, KILOBYTES, NANOSECONDS, SIGNED };

/* By field number. */
static const struct {
	struct text name;
	enum measure measure;
} fields[] = {
    [2] = {TEXT_INIT("mem.virt"), KILOBYTES},
    [3] = {TEXT_INIT("mem.rss"), KILOBYTES},
    [4] = {TEXT_INIT("mem.rss.anon"), KILOBYTES},
    [5] = {TEXT_INIT("mem.rss.file"), KILOBYTES},
    [6] = {TEXT_INIT("mem.rss.shmem"), KILOBYTES},
    [7] = {TEXT_INIT("mem.swap"), KILOBYTES},
    [8] = {TEXT_INIT("mem.locked"), KILOBYTES},
    [9] = {TEXT_INIT("mem.rss.watermark"), KILOBYTES},
    [10] = {TEXT_INIT("oom_score_adj"), SIGNED},
    [11] = {TEXT_INIT("threads"), NOT_READ},
    [12] = {TEXT_INIT("is_peak_rss_resettable"), NOT_READ},
    [13] = {TEXT_INIT("chrome.private_footprint"), KILOBYTES},
    [14] = {TEXT_INIT("chrome.peak_resident_set"), KILOBYTES},
    [15] = {TEXT_INIT("fds"), NOT_READ},
    [16] = {TEXT_INIT("mem.smaps.rss"), KILOBYTES},
    [17] = {TEXT_INIT("mem.smaps.pss"), KILOBYTES},
    [18] = {TEXT_INIT("mem.smaps.pss.anon"), KILOBYTES},
    [19] = {TEXT_INIT("mem.smaps.pss.file"), KILOBYTES},
    [20] = {TEXT_INIT("mem.smaps.pss.shmem"), KILOBYTES},
    [21] = {TEXT_INIT("runtime.user_ns"), NANOSECONDS},
    [22] = {TEXT_INIT("runtime.kernel_ns"), NANOSECONDS},
    [23] = {TEXT_INIT("mem.smaps.swap.pss"), KILOBYTES},
    [24] = {TEXT_INIT("mem.dmabuf_rss"), KILOBYTES},
};

static void
read_process(struct pf_reader *reader, struct str process)
{
	struct pf_head head = pf_in_process((int32_t)pb_number(process, PROCESS_PID));

	for (struct wire_field field; wire_next(&process, &field);) {
		uint32_t number = wire_number(&field);
		size_t row = number < COUNT_OF(fields) ? number : 0;
		enum measure measure =
		    wire_type(&field) == WIRE_VARINT ? fields[row].measure : NOT_READ;

		if (measure == KILOBYTES)
			pf_put_counter(reader, head, fields[row].name,
			    pf_product(field.value, 1024), TEXT("bytes"));
		else if (measure != NOT_READ)
			pf_put_counter(reader, head, fields[row].name,
			    pf_integer((int64_t)field.value),
			    measure == NANOSECONDS ? TEXT("ns") : TEXT(""));
		else if (number != PROCESS_PID)
			pf_skip_field(
			    &reader->skipped, "ProcessStats.Process", fields[row].name.ptr, number);
	}
	if (process.len)
		pf_count_damage(reader);
}

void
pf_read_process_stats(struct pf_reader *reader, struct str payload)
{
	for (struct wire_field field; wire_next(&payload, &field);) {
		uint32_t number = wire_number(&field);

		if (field.tag == WIRE_TAG(STATS_PROCESS, WIRE_BYTES))
			read_process(reader, field.bytes);
		else
			pf_skip_field(&reader->skipped, "ProcessStats",
			    number == STATS_END_TIME ? "collection_end_timestamp" : NULL, number);
	}
	if (payload.len)
		pf_count_damage(reader);
}
