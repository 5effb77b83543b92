#include "format/pftrace/readback.h"

/* The kinds of row that packets give. One more stands for all others. */
#define ROW_KINDS "X0ICsf"

/* The start of a record. Its track and its contents follow. */
struct head {
	size_t next; /* the link to the next record of its row, once it is among the present */
	uint32_t place, track_len, len;
	char kind;
	bool is_paired;
} __attribute__((packed, may_alias));

static inline scan_block
find_slash(scan_block block)
{
	return block == '/';
}

static inline struct pf_address
address_of(const struct ev *ev)
{
	int64_t time = ev_round_ns(ev->time);
	bool is_empty = ev->kind == EV_SLICE && time == ev_round_ns(ev_end_time(ev));

	return (struct pf_address){time, (char)(is_empty ? '0' : ev->kind),
	    {ev->track.ptr, scan(ev->track.ptr, ev->track.len, find_slash)}, PF_ANY_PLACE};
}

static struct head *
head_at(const struct pf_readback *readback, size_t link)
{
	return (struct head *)(readback->present.data + link - 1);
}

static struct str
contents_of(const struct head *head)
{
	return (struct str){(const char *)(head + 1) + head->track_len, head->len};
}

static NOINLINE struct pf_row *
unlisted_row(struct pf_readback *readback, char kind, struct text track)
{
	struct pf_row *row = table_add(&readback->rows, text_str(track), NULL);

	if (!row)
		return NULL;
	for (const char *known = ROW_KINDS; *known && *known != kind; known++)
		row++;
	if (row->time != readback->now)
		*row = (struct pf_row){readback->now};
	return row;
}

/* NULL without memory. */
static inline struct pf_row *
present_row(struct pf_readback *readback, char kind, struct text track)
{
	struct pf_listed_row *listed = readback->listed;

	for (; listed < readback->listed + readback->listed_count; listed++) {
		if (listed->kind == kind &&
		    text_equal(track, (struct text){listed->track, listed->track_len}))
			return &listed->row;
	}
	if (readback->listed_count == COUNT_OF(readback->listed) ||
	    track.len > sizeof listed->track)
		return unlisted_row(readback, kind, track);
	readback->listed_count++;
	listed->kind = kind;
	listed->track_len = (uint8_t)track.len;
	put_text(listed->track, track);
	listed->row = (struct pf_row){readback->now};
	return &listed->row;
}

static void
fetch(struct pf_readback *readback)
{
	if (!readback->records ||
	    !sorter_next(readback->records, &readback->next_key, &readback->next))
		readback->next.len = 0;
}

/* Gives the records that are left over, and makes those of another time the present ones. */
static void
step_to(struct pf_readback *readback, int64_t time)
{
	struct buf *present = &readback->present;

	for (size_t link = 1; link <= present->len;) {
		const struct head *head = head_at(readback, link);

		if (!head->is_paired)
			readback->take(
			    readback, &(struct pf_address){readback->now}, NULL, contents_of(head));
		link += sizeof *head + head->track_len + head->len;
	}
	present->len = readback->listed_count = 0;
	for (readback->now = time; readback->next.len && readback->next_key.major == time;
	     fetch(readback)) {
		const struct head *head = (const struct head *)readback->next.ptr;
		struct pf_row *row = present_row(
		    readback, head->kind, (struct text){(const char *)(head + 1), head->track_len});
		size_t link = present->len + 1;

		text_add(present, text_trusted(readback->next));
		if (!row || link > present->len)
			return;
		if (row->first)
			head_at(readback, row->last)->next = link;
		else
			row->first = link;
		row->last = link;
	}
}

static void
advance(struct pf_readback *readback, int64_t time)
{
	while (readback->next.len && readback->next_key.major < time && !readback->diag->stopped)
		step_to(readback, readback->next_key.major);
	step_to(readback, time);
}

static void
put(struct ev_sink *sink, const struct ev *ev)
{
	struct pf_readback *readback = (struct pf_readback *)sink;
	struct ev shifted;

	if (readback->time_shift) {
		shifted = *ev;
		shifted.time -= (ev_time)readback->time_shift * EV_NS;
		ev = &shifted;
	}
	if (!ev_is_timed(ev->kind) || !ev_check_time(ev, readback->diag))
		return;

	struct pf_address address = address_of(ev);
	if (!readback->event_count++ || address.time > readback->now)
		advance(readback, address.time);
	address.time = readback->now;

	struct pf_row *row = present_row(readback, address.kind, address.track);
	struct str record = {0};
	if (!row)
		return;
	address.place = row->read_count++;

	struct head *head = row->first ? head_at(readback, row->first) : NULL;
	if (head && (head->place == PF_ANY_PLACE || head->place == address.place)) {
		row->first = head->next;
		head->is_paired = true;
		record = contents_of(head);
	}
	readback->take(readback, &address, ev, record);
}

void *
pf_readback_open(size_t size, pf_pair_taker *take, struct diag *diag)
{
	struct pf_readback *readback = allocate(diag, size);

	if (!readback)
		return NULL;
	diag_mute(diag, &readback->silent);
	readback->sink.put = put;
	readback->take = take;
	readback->diag = diag;
	readback->machines = pf_machines_new(&(struct reader_options){0}, &readback->silent);
	readback->present = buf_new(diag);
	readback->rows = table_new(sizeof(struct pf_row[sizeof ROW_KINDS]), diag);
	return readback;
}

bool
pf_readback_read(struct pf_readback *readback, struct pf_packet *packet)
{
	struct pf_reader *reader = pf_machine_reader(&readback->machines, 0);

	readback->silent.status = STATUS_OK;
	if (reader && pf_begin_packet(reader, packet) && packet->payload.ptr)
		pf_read_payload(reader, packet);
	diag_take_failure(readback->diag, &readback->silent);
	return readback->silent.status == STATUS_OK;
}

char *
pf_readback_add(struct pf_readback *readback, struct pf_address address, size_t len)
{
	if (!readback->records && !(readback->records = sorter_open(SHARE_SMALL, readback->diag)))
		return NULL;

	struct head *head = (struct head *)sorter_add(readback->records,
	    (struct sort_key){.major = address.time}, sizeof *head + address.track.len + len);
	if (!head)
		return NULL;
	*head = (struct head){
	    0, address.place, (uint32_t)address.track.len, (uint32_t)len, address.kind};
	return put_bytes((char *)(head + 1), address.track.ptr, address.track.len);
}

FLATTEN char *
pf_readback_add_for(struct pf_readback *readback, const struct ev *ev, size_t len)
{
	return pf_readback_add(readback, address_of(ev), len);
}

void
pf_readback_finish(struct pf_readback *readback, uint64_t time_shift)
{
	readback->time_shift = time_shift;
	readback->silent.stopped |= readback->diag->stopped;
	fetch(readback);
	pf_machines_finish(&readback->machines, &readback->sink);
	diag_take_failure(readback->diag, &readback->silent);
	advance(readback, INT64_MAX);
	step_to(readback, INT64_MIN);
	sorter_close(readback->records);
	buf_free(&readback->present);
	table_free(&readback->rows);
}
