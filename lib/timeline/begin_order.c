#include "timeline/begin_order.h"

/* Copying this much of every record is quicker than a loop of the right length. */
#define USUAL_SIZE 64

struct page_job {
	struct queue_job job;
	struct buf records;
	uint64_t first;
	size_t count;
	struct spool in_order; /* an empty record stands for the next of the late ones */
	struct sorter *late; /* records whose tickets were in an earlier page */
	const struct ticket_head *by_ticket[BEGIN_ORDER_TICKETS];
};

static void
open_job(struct queue_job *base)
{
	struct page_job *job = (struct page_job *)base;

	job->records = buf_new(&base->diag);
	job->in_order = spool_new(&base->diag);
	job->late = sorter_open(SHARE_MEDIUM, &base->diag);
}

static void
close_job(struct queue_job *base)
{
	struct page_job *job = (struct page_job *)base;

	buf_free(&job->records);
	spool_free(&job->in_order);
	sorter_close(job->late);
}

static void
order_page(struct queue_job *base)
{
	static const struct ticket_head late[USUAL_SIZE];
	struct page_job *job = (struct page_job *)base;
	size_t size = job->records.len + job->count * sizeof late->len + USUAL_SIZE;
	char *to = buf_room(&job->records, USUAL_SIZE) ? spool_room(&job->in_order, size) : NULL;

	for (size_t i = 0; i < job->count; i++)
		job->by_ticket[i] = late;
	for (struct str rest = buf_str(&job->records); to && rest.len;) {
		const struct ticket_head *head = (const struct ticket_head *)rest.ptr;

		if (head->ticket >= job->first)
			job->by_ticket[head->ticket - job->first] = head;
		else
			sorter_add_bytes(job->late, (struct sort_key){(int64_t)head->ticket},
			    (struct str){rest.ptr + sizeof *head, head->len});
		rest = str_after(rest, sizeof *head + head->len);
	}
	for (size_t i = 0; to && i < job->count; i++) {
		const char *record = (const char *)job->by_ticket[i] + sizeof late->ticket;

		size = sizeof late->len + job->by_ticket[i]->len;
		memcpy(to, record, USUAL_SIZE);
		if (size > USUAL_SIZE)
			memcpy(to, record, size);
		to += size;
	}
	if (to)
		spool_commit(&job->in_order, to);
	job->records.len = 0;
}

struct begin_order
begin_order_new(struct diag *diag)
{
	static const struct queue_steps steps = {
	    sizeof(struct page_job), open_job, order_page, .close = close_job};
	struct begin_order order = {.records = buf_new(diag)};

	queue_open(&order.queue, &steps, NULL, 1, diag);
	return order;
}

void
begin_order_free(struct begin_order *order)
{
	queue_close(&order->queue);
	buf_free(&order->records);
	*order = begin_order_new(order->records.diag);
}

static struct page_job *
fill_job(struct begin_order *order)
{
	struct page_job *job = queue_next(&order->queue);

	if (job) {
		buf_swap(&job->records, &order->records);
		job->first = order->first;
		job->count = (size_t)(order->next - order->first);
	}
	order->first = order->next;
	order->records.len = 0;
	return job;
}

void
begin_order_turn_page(struct begin_order *order)
{
	if (fill_job(order))
		queue_start(&order->queue);
}

struct str
begin_order_next(struct begin_order *order)
{
	struct diag *diag = order->records.diag;
	struct sort_key key;
	struct str record;

	if (!order->finished && (order->finished = fill_job(order)))
		queue_run(&order->queue);

	struct page_job *job = order->finished;
	if (job && !diag->stopped && spool_next_record(&job->in_order, &record) &&
	    (record.len || sorter_next(job->late, &key, &record)))
		return record;
	if (job)
		diag_take_failure(diag, &job->job.diag);
	return STR("");
}
