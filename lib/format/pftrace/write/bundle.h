/* The ftrace events of one CPU, gathered into packets. They must be given in time order. */
#ifndef FORMAT_PFTRACE_WRITE_BUNDLE_H
#define FORMAT_PFTRACE_WRITE_BUNDLE_H

#include "base/table.h"
#include "format/pftrace/write/writer.h"

/* Perfetto refuses a trace with a higher number. */
#define PF_MOST_CPUS 1024

/* The idle task is tid 0. */
struct pf_task {
	int32_t tid, priority;
	struct str name;
};

/* Switches and wakings are written compactly, as columns. */
enum { PF_COLUMNS = 11 };

/* In the order in which Perfetto takes those of one bundle that have the same time. */
enum pf_bundle_part { PART_SWITCHES, PART_WAKINGS, PART_EVENTS };

struct pf_bundle {
	struct pf_writer *writer;
	uint32_t cpu;
	int32_t running; /* a tid */
	bool has_switched;

	size_t count;
	enum pf_bundle_part last_part;
	uint64_t last_time, last_switch, last_waking;
	struct buf columns[PF_COLUMNS + 1]; /* by field number */
	struct table names;
	struct buf events;
};

struct pf_bundle pf_bundle_new(struct pf_writer *writer, uint32_t cpu);

/* Writes what is left, and frees all. */
void pf_bundle_finish(struct pf_bundle *bundle);

/* `state` is what `from` leaves as, in the bits of Linux 4.4, which Perfetto assumes. */
void pf_bundle_switch(struct pf_bundle *bundle, uint64_t time, const struct pf_task *from,
    uint32_t state, const struct pf_task *to);

void pf_bundle_waking(struct pf_bundle *bundle, uint64_t time, int32_t waker,
    const struct pf_task *woken, uint32_t target_cpu);

/* Unlike a waking, it begins no state in Perfetto, and so may come after later events. */
void pf_bundle_wakeup(struct pf_bundle *bundle, uint64_t time, int32_t waker, int32_t tid);

/* `symbol` is an iid, or 0. */
void pf_bundle_blocked_reason(
    struct pf_bundle *bundle, uint64_t time, int32_t tid, uint32_t symbol, bool waits_for_io);

/* The task is gone, and its tid is free. */
void pf_bundle_free_task(struct pf_bundle *bundle, uint64_t time, const struct pf_task *task);

/* The fields of an FtraceEvent. */
enum pf_cpu_counter { CPU_FREQUENCY = 11, CPU_IDLE = 13 };

void pf_bundle_counter(
    struct pf_bundle *bundle, uint64_t time, enum pf_cpu_counter counter, uint32_t value);

#endif
