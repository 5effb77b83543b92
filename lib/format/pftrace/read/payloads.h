/* The readers of each kind of packet, and the little that they offer one another. */
#ifndef FORMAT_PFTRACE_READ_PAYLOADS_H
#define FORMAT_PFTRACE_READ_PAYLOADS_H

#include "ev/fields.h"
#include "format/pftrace/read/reader.h"
#include "format/pftrace/words.h"
#include "proto/message.h"

/* Each starts with the reader's fields empty. A message is of the type that reader.c lists. */
typedef void pf_message_reader(struct pf_reader *reader, const void *message);
typedef void pf_payload_reader(struct pf_reader *reader, struct str payload);

/* read/track_event.c. `arguments` come before the event's own. */
pf_message_reader pf_read_event;
void pf_put_track_event(struct pf_reader *reader, const Pf__Event *event, struct text arguments);

/*
 * The number of the site of an event that has only a type, a track, a name, categories and a scope.
 * 0 if it needs more care.
 */
#define PF_NO_EVENT UINT16_MAX /* for one that stands for nothing */
uint16_t pf_site_of_event(struct pf_reader *reader, const Pf__Event *event);

/* read/usual_event.c. False, with nothing done, for an event that pf_read_event() must read. */
MUST_USE bool pf_read_usual_event(struct pf_reader *reader, struct str event);

/*
 * Reads the packets that hold only an event of the reader's present sequence, and returns the rest.
 * The bytes need slack. It moves `offset`, which messages give, past each.
 */
struct str pf_read_usual_packets(struct pf_reader *reader, struct str rest, uint64_t *offset);

/* read/counters.c */

static inline struct pf_value
pf_integer(int64_t value)
{
	return (struct pf_value){false, value, (double)value};
}

static inline struct pf_value
pf_real(double value)
{
	return (struct pf_value){true, 0, value};
}

static inline struct pf_value
pf_product(uint64_t count, uint64_t unit)
{
	int64_t product;

	return __builtin_mul_overflow(count, unit, &product) ? pf_real((double)count * (double)unit)
							     : pf_integer(product);
}

/* Adds a value of a counter's track, which may be NULL. */
void pf_put_value(
    struct pf_reader *reader, struct pf_track *track, struct pf_value value, struct text attrs);

/* Adds a value of a counter that has no descriptor. Overwrites the reader's fields. */
void pf_put_counter(struct pf_reader *reader, struct pf_head head, struct text name,
    struct pf_value value, struct text unit);

/* The value of an event of the type counter. */
void pf_read_value(
    struct pf_reader *reader, const Pf__Event *event, struct pf_track *track, struct text attrs);

/* The values that any event may carry beside its own, such as its thread's CPU time. */
void pf_read_extra_values(struct pf_reader *reader, const Pf__Event *event, struct pf_head head);

/* read/corrections.c */

/* Takes any packet of the sequence OWN_SYSTEM_SEQUENCE. The last adds its events to the output. */
void pf_read_own_system(struct pf_reader *reader, struct pf_packet *packet);

/* Adds the events of such a sequence that has not ended, and reports that. */
void pf_end_own_system(struct pf_reader *reader);

/* Takes the payload of PACKET_OWN_TEXT_COPY. */
void pf_read_text_copy(struct pf_reader *reader, struct str packed);

/* read/descriptors.c */
pf_message_reader pf_read_track, pf_read_process, pf_read_thread, pf_read_tree;
void pf_put_task(struct pf_reader *reader, struct pf_head head, const struct pf_task_news *news,
    struct text name, struct text facts);

/* read/facts.c. The second is false for a kind of packet that it does not read. */
pf_message_reader pf_read_attributes;
MUST_USE bool pf_read_typed_packet(struct pf_reader *reader, uint32_t kind, struct str payload);

/* read/machines.c */
pf_payload_reader pf_read_clock_sync;

/* android/logcat.c */
pf_message_reader pf_read_log;
void pf_add_log_priority(struct buf *fields, uint32_t priority);

/* android/device.c and android/power.c */
pf_message_reader pf_read_packages, pf_read_properties, pf_read_display_state;
pf_message_reader pf_read_battery, pf_read_power_rails;

/* chrome/bundle.c */
pf_message_reader pf_read_chrome_events;

/* gpu/counters.c and gpu/stages.c */
pf_message_reader pf_read_gpu_counters, pf_read_gpu_memory;
pf_message_reader pf_read_gpu_stage, pf_read_gpu_log;
struct pf_head pf_at_gpu(struct pf_reader *reader, int64_t gpu, struct text track);

/* profile/samples.c. An event's stack is an InlineCallstack, or else an iid. */
pf_message_reader pf_read_perf_sample, pf_read_streamed_samples, pf_read_stack_sample;
pf_message_reader pf_read_symbols;
void pf_add_callstack(struct pf_reader *reader, struct str frames, uint64_t iid);

struct pf_weight {
	int64_t value;
	struct text unit; /* empty for samples */
};

/* Takes the reader's fields and time. */
void pf_put_sample(struct pf_reader *reader, struct pf_head head, struct str stack, uint64_t iid,
    struct pf_weight weight);

/* profile/heap.c. The dumps are those of the reader's sequence. */
pf_message_reader pf_read_heap_profile;
void pf_read_waiting_dumps(struct pf_reader *reader);

/* system/system_stats.c and system/process_stats.c */
pf_message_reader pf_read_system_stats;
pf_payload_reader pf_read_process_stats;

#endif
