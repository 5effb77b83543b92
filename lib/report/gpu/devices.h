/* The devices of a report: their order, and the cells that name them. */
#ifndef REPORT_GPU_DEVICES_H
#define REPORT_GPU_DEVICES_H

#include "device/layout.h"
#include "report/table/sheet.h"

struct device {
	const struct ev_process *process;
	uint32_t input;
	uint64_t rank; /* or NO_NUMBER */
	struct buf label, title;
};

struct devices {
	struct table ranks; /* by the process of the fact that gave them */
	struct buf list; /* of device, in the report's order */
	struct buf places; /* of uint32_t: where each process is in the list */
	uint64_t world_size; /* the number of ranks in the job; 0 if unknown */
	bool has_ranks, has_many_inputs;
};

struct devices devices_new(struct diag *diag);
void devices_free(struct devices *devices);

/* Takes PyTorch's rank from a fact, and ignores other events. */
void devices_note_rank(struct devices *devices, const struct ev *ev);

/* Lists the processes that are devices. */
void devices_list(struct devices *devices, const struct layout *layout);

static inline size_t
devices_count(const struct devices *devices)
{
	return BUF_COUNT(&devices->list, struct device);
}

static inline const struct device *
devices_at(const struct devices *devices, size_t place)
{
	return &BUF_ITEMS(&devices->list, struct device)[place];
}

static inline uint32_t
devices_place(const struct devices *devices, const struct ev_process *process)
{
	return BUF_ITEMS(&devices->places, uint32_t)[process->index];
}

/* Appends what a message calls a device: "GPU:0 in trace rank1". */
void devices_add_name(const struct devices *devices, uint32_t place, struct buf *to);

#define NO_DEVICE UINT32_MAX /* a place whose cells have no value */

/* A table for people leaves out the columns that would tell nothing. */
void devices_add_headings(const struct devices *devices, struct sheet *sheet);
void devices_add_cells(const struct devices *devices, uint32_t place, struct sheet *sheet);

/* A step's or a rank's number, with all its digits; no value for NO_NUMBER. */
void add_number_cell(struct sheet *sheet, uint64_t number);

#endif
