/*
 * Binder, Android's calls between processes. A call is a slice on the thread that waits, and one on
 * the thread that replies, with a flow from the first to the second.
 */
#include "kernel/ftrace/model.h"

#define ONE_WAY 1

/* Transactions that are never received must not fill the memory. */
#define MOST_IN_FLIGHT 100000

enum { BR_DEAD_REPLY = 0x7205, BR_FAILED_REPLY = 0x7211, BR_FROZEN_REPLY = 0x7212 };

static void
start_fields(struct ftrace_model *model, int64_t id)
{
	ftrace_start_fields(model, TEXT("binder"));
	ftrace_add_int(model, TEXT("transaction"), id);
}

static void
put_flow(struct ftrace_model *model, enum ev_kind kind, const struct ftrace_event *event,
    const struct slice_stack *stack, int64_t id)
{
	if (!ftrace_must_put(model, BULK_FLOWS, event->time, stack->place))
		return;
	ev_add_attr(ftrace_start_fields(model, TEXT("binder")), TEXT("id"), TEXT("binder."));
	text_add_int(&model->fields, id);
	ftrace_put(model, kind, event->time, stack->place, TEXT("binder"));
}

static void
remember(struct ftrace_model *model, int64_t id, struct transaction transaction)
{
	if (table_count(&model->transactions) == MOST_IN_FLIGHT) {
		diag_warn(model->diag, "ftrace.unreceived_transactions",
		    "%d binder transactions have not been received; stopped waiting for them",
		    MOST_IN_FLIGHT);
		table_free(&model->transactions);
	}

	struct transaction *kept = table_add(&model->transactions, STR_OF(id), NULL);
	if (kept)
		*kept = transaction;
}

static bool
play_transaction(struct ftrace_model *model, const struct ftrace_event *event)
{
	enum { ID, NODE, TO_PID, TO_TID, IS_REPLY, CODE, FLAGS };
	const struct ftrace_value *values = event->values;
	struct slice_stack *stack = ftrace_thread_track(model, event);
	int64_t id = values[ID].number;

	if (!stack || !values[ID].has_number)
		return false;

	struct transaction sent = {
	    stack->place.task, values[IS_REPLY].number != 0, values[FLAGS].number & ONE_WAY};
	remember(model, id, sent);
	if (sent.is_reply) {
		model->fields.len = 0;
		ftrace_add_int(model, TEXT("to_pid"), values[TO_PID].number);
		ftrace_add_int(model, TEXT("to_tid"), values[TO_TID].number);
		slice_end(model, stack, event->time, TAG_ANY, text_in(&model->fields));
		return true;
	}

	start_fields(model, id);
	ftrace_add_int(model, TEXT("node"), values[NODE].number);
	ftrace_add_int(model, TEXT("code"), values[CODE].number);
	if (model->spells_arguments)
		ev_add_address(&model->fields, TEXT("flags"), (uint64_t)values[FLAGS].number);
	ftrace_add_int(model, TEXT("to_pid"), values[TO_PID].number);
	if (sent.is_oneway)
		ftrace_put(
		    model, EV_SLICE, event->time, stack->place, TEXT("binder transaction async"));
	else
		slice_begin(model, stack, event->time, TEXT("binder transaction"), TAG_BINDER_CALL);
	put_flow(model, EV_FLOW_START, event, stack, id);
	return true;
}

/* Only now is it known which thread serves a call. */
static void
tell_sender(struct ftrace_model *model, const struct task *sender, uint32_t receiver)
{
	struct ftrace_thread *thread = ftrace_thread_of(model, sender);

	model->fields.len = 0;
	ftrace_add_int(model, TEXT("to_tid"), receiver);
	if (thread && slice_is_innermost(&thread->slices, TAG_BINDER_CALL))
		slice_add_fields(&thread->slices, text_in(&model->fields));
}

static bool
play_received(struct ftrace_model *model, const struct ftrace_event *event)
{
	int64_t id = event->values[0].number;
	struct transaction *kept = table_find(&model->transactions, STR_OF(id));

	if (!kept)
		return false;

	struct transaction sent = *kept;
	table_remove(&model->transactions, kept);
	if (!sent.is_reply && !sent.is_oneway)
		tell_sender(model, sent.sender, event->tid);

	struct slice_stack *stack = ftrace_thread_track(model, event);
	if (!stack || sent.is_reply) {
		slice_end(model, stack, event->time, TAG_ANY, TEXT(""));
		return true;
	}
	start_fields(model, id);
	ftrace_add_int(model, TEXT("from_tid"), (int64_t)sent.sender->tid);
	if (sent.is_oneway)
		ftrace_put(model, EV_SLICE, event->time, stack->place, TEXT("binder async rcv"));
	else
		slice_begin(model, stack, event->time, TEXT("binder reply"), TAG_ANY);
	put_flow(model, EV_FLOW_FINISH, event, stack, id);
	return true;
}

/* This follows a transaction at once, by when a reply or a one-way call has no slice open. */
static bool
play_allocation(struct ftrace_model *model, const struct ftrace_event *event)
{
	enum { ID, SIZE };
	const struct transaction *sent =
	    table_find(&model->transactions, STR_OF(event->values[ID].number));
	struct slice_stack *stack = ftrace_thread_track(model, event);

	if (!sent || sent->is_reply || sent->is_oneway ||
	    !slice_is_innermost(stack, TAG_BINDER_CALL))
		return false;
	model->fields.len = 0;
	ftrace_add_int(model, TEXT("bytes"), event->values[SIZE].number);
	slice_add_fields(stack, text_in(&model->fields));
	return true;
}

/* A call that fails gets no reply. */
static bool
play_return(struct ftrace_model *model, const struct ftrace_event *event)
{
	int64_t command = event->values[0].number;
	struct slice_stack *stack = ftrace_thread_track(model, event);

	if ((command != BR_DEAD_REPLY && command != BR_FAILED_REPLY &&
		command != BR_FROZEN_REPLY) ||
	    !slice_is_innermost(stack, TAG_BINDER_CALL))
		return false;
	slice_end(model, stack, event->time, TAG_BINDER_CALL, TEXT("\tfailed=true"));
	return true;
}

/*
 * Before Linux 4.14, binder had one lock. Calls begin and end while it is held, so its slices
 * cannot nest among the thread's own, and have a track of the system's.
 */
static struct async_key
lock_key(const struct ftrace_event *event)
{
	return (struct async_key){NULL, STR("binder lock"), event->tid};
}

static void
begin_lock(struct ftrace_model *model, const struct ftrace_event *event, struct text name)
{
	ev_add_uint(ftrace_start_fields(model, TEXT("binder")), TEXT("tid"), event->tid);
	async_begin(model, lock_key(event), event->time, name, false);
}

static bool
play_lock(struct ftrace_model *model, const struct ftrace_event *event)
{
	begin_lock(model, event, TEXT("binder lock waiting"));
	return true;
}

static bool
play_unlock(struct ftrace_model *model, const struct ftrace_event *event)
{
	async_end(model, lock_key(event), event->time);
	return true;
}

static bool
play_locked(struct ftrace_model *model, const struct ftrace_event *event)
{
	play_unlock(model, event);
	begin_lock(model, event, TEXT("binder lock held"));
	return true;
}

const struct ftrace_kind ftrace_binder_kinds[] = {
    {"binder_transaction",
	"debug_id|transaction target_node|dest_node to_proc|dest_proc to_thread|dest_thread reply "
	"code flags",
	play_transaction},
    {"binder_transaction_received", "debug_id|transaction", play_received},
    {"binder_transaction_alloc_buf", "debug_id|transaction data_size", play_allocation},
    {"binder_return", "cmd", play_return},
    {"binder_lock", "", play_lock},
    {"binder_locked", "", play_locked},
    {"binder_unlock", "", play_unlock},
    {0},
};
