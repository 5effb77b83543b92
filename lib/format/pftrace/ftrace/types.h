/* The types of ftrace event in a Perfetto trace, and the way from their messages to the model. */
#ifndef FORMAT_PFTRACE_FTRACE_TYPES_H
#define FORMAT_PFTRACE_FTRACE_TYPES_H

#include "kernel/ftrace/ftrace.h"

#define PF_NUMBERED_EVENTS 640

/*
 * By the number of an event: its name, and then those of its fields from number 1 on, with blanks
 * between them. "-" marks one that is signed, and "_" a number that is not used.
 */
extern const char *const pf_event_layouts[PF_NUMBERED_EVENTS];

struct pf_event_type {
	bool is_described; /* if not, the trace may yet describe it */
	const struct ftrace_kind *kind; /* NULL if it has no meaning of its own */
	uint32_t symbol_field; /* that holds a kernel function, or 0 */
	uint64_t skipped;
	struct buf names; /* its own, and then its fields' */
	size_t name_len;
	struct buf fields; /* by number */
};

struct pf_event_types {
	struct table all;
	struct pf_event_type *numbered[PF_NUMBERED_EVENTS];
	bool keeps_all;
	struct buf name, fields;
};

void pf_event_types_init(struct pf_event_types *types, bool keeps_all, struct diag *diag);
void pf_event_types_free(struct pf_event_types *types);

MUST_USE struct pf_event_type *pf_event_type_search(struct pf_event_types *types, uint32_t number);

/* Types never move. NULL without memory. */
MUST_USE static inline struct pf_event_type *
pf_event_type(struct pf_event_types *types, uint32_t number)
{
	return number < PF_NUMBERED_EVENTS && types->numbered[number]
	    ? types->numbered[number]
	    : pf_event_type_search(types, number);
}

/* Takes in a GenericEventDescriptor. */
void pf_event_types_describe(struct pf_event_types *types, struct str descriptor);

/* Plays an event whose time, thread and CPU are set. `symbol` names its function, or is empty. */
void pf_event_play(struct pf_event_types *types, struct ftrace_model *model,
    struct ftrace_event *event, uint32_t number, struct str message, struct str symbol);

/* Tells the model how many events of each type were not played. */
void pf_event_types_count(const struct pf_event_types *types, struct ftrace_model *model);

#endif
