#include "format/pftrace/read/machines.h"

#include "ev/relabel.h"
#include "format/pftrace/read/payloads.h"
#include "format/pftrace/read/replay.h"

enum { SYNC_EXCHANGE = 1 };
enum { EXCHANGE_CLIENT = 2, EXCHANGE_HOST };

/* Exchanges that are further apart than this, in ns, are of different rounds. */
#define ROUND_INTERVAL 30000000000

struct pf_machines
pf_machines_new(const struct reader_options *options, struct diag *diag)
{
	return (struct pf_machines){diag, *options, table_new(sizeof(struct pf_reader), diag)};
}

struct pf_reader *
pf_machine_reader(struct pf_machines *machines, uint32_t id)
{
	bool added;

	if (machines->last && machines->last->machine == id)
		return machines->last;

	struct pf_reader *reader = table_add(&machines->all, STR_OF(id), &added);
	if (added) {
		pf_reader_start(reader, machines->options.keeps_all, machines->diag);
		reader->machine = id;
		reader->needs = &machines->needs;
		reader->stacks.adds_libraries =
		    machines->needs.libraries || machines->options.sources;
	}
	if (table_count(&machines->all) > PF_MOST_MACHINES)
		diag_fail(
		    machines->diag, "the trace is over the limit of %d machines", PF_MOST_MACHINES);
	return machines->last = machines->diag->stopped ? NULL : reader;
}

/* 0 if the snapshot has none. */
static int128
boot_time_in(const Pf__Snapshot *snapshot)
{
	for (size_t i = 0; snapshot && i < snapshot->n_clocks; i++) {
		if (snapshot->clocks[i]->clock_id == BOOTTIME_CLOCK)
			return snapshot->clocks[i]->timestamp;
	}
	return 0;
}

/*
 * In an exchange the client reads its clocks, and then the host does. Two in a row make a round
 * trip from each side, whose middle is taken for the time of the reading between its ends.
 */
void
pf_read_clock_sync(struct pf_reader *reader, struct str payload)
{
	const ProtobufCMessageDescriptor *type = &pf__snapshot__descriptor;
	int128 last_client = 0;
	int128 last_host = 0;

	for (struct str exchange; pb_next_bytes(&payload, SYNC_EXCHANGE, &exchange);) {
		int128 host =
		    boot_time_in(pf_unpack(reader, type, pb_bytes(exchange, EXCHANGE_HOST)));
		const Pf__Snapshot *own =
		    pf_unpack(reader, type, pb_bytes(exchange, EXCHANGE_CLIENT));
		int128 client = boot_time_in(own);

		if (own)
			pf_clocks_snapshot(&reader->records.clocks, reader->sequence->id, own);
		if (last_client && last_host && host && client >= last_client &&
		    client - last_client < ROUND_INTERVAL) {
			reader->sync.sum += (last_client + client) / 2 - last_host;
			reader->sync.sum += client - (last_host + host) / 2;
			reader->sync.count += 2;
		}
		last_client = client;
		last_host = host;
	}
}

/* What to add to a time on a machine's trace clock, to get one on the recorder's boot clock. */
static ev_time
to_boot_clock(struct pf_reader *reader)
{
	struct pf_clocks *clocks = &reader->records.clocks;
	struct pf_reading boot = pf_clocks_read(clocks, 0, BOOTTIME_CLOCK, 0);
	int128 ahead = reader->sync.count ? reader->sync.sum / reader->sync.count : 0;

	return -(ahead + (pf_clocks_convert(clocks, &boot) && boot.valid ? boot.ns : 0)) * EV_NS;
}

struct name_taker {
	struct ev_sink sink;
	struct pf_places *places;
};

static void
take_name(struct ev_sink *sink, const struct ev *ev)
{
	pf_places_take_name(((struct name_taker *)sink)->places, ev, NAMED_BY_KERNEL);
}

static void
give_machine(struct pf_reader *reader, bool gives_clock, struct ev_sink *sink)
{
	pf_end_packets(reader);
	if (gives_clock && !reader->saw_own) {
		reader->fields.len = 0;
		pf_clocks_describe(&reader->records.clocks, &reader->fields);
		pf_put_fact(reader, TEXT("clock"));
	}
	pf_records_settle(&reader->records);
	if (gives_clock && !reader->saw_own && !reader->records.has_slices)
		pf_ftrace_own_threads(reader->ftrace);
	pf_ftrace_settle(
	    reader->ftrace, &(struct name_taker){{take_name}, &reader->tracks.places}.sink, sink);
	pf_replay(reader);
	pf_places_give_names(&reader->tracks.places, reader->events);
	pf_tasks_give_facts(&reader->tracks.tasks, reader->events);
	pf_played_give(&reader->played, &reader->records, reader->events, reader->ftrace, sink);
}

struct labeller {
	struct ev_sink sink;
	struct ev_sink *next;
	struct relabeller relabeller;
};

static void
put_labelled(struct ev_sink *sink, const struct ev *ev)
{
	struct labeller *labeller = (struct labeller *)sink;

	relabel(&labeller->relabeller, ev, labeller->next);
}

/* As evmerge would label it. */
static void
give_remote_machine(struct pf_reader *reader, ev_time shift, struct ev_sink *sink)
{
	struct diag *diag = reader->diag;
	struct labeller labeller = {{put_labelled, NULL, sink->needs}, sink, relabeller_new(diag)};
	struct buf label = buf_new(diag);

	text_keep(&label, TEXT("machine "));
	text_add_uint(&label, reader->machine);
	relabeller_set(&labeller.relabeller, text_in(&label), shift);
	give_machine(reader, false, &labeller.sink);
	relabeller_free(&labeller.relabeller);
	buf_free(&label);
}

void
pf_machines_finish(struct pf_machines *machines, struct ev_sink *sink)
{
	size_t count = table_count(&machines->all);
	struct pf_reader *host = table_find(&machines->all, STR_OF((uint32_t){0}));

	if (!host && count)
		host = table_at(&machines->all, 0);
	if (host && !machines->diag->stopped)
		give_machine(host, !machines->options.embedded, sink);
	for (size_t i = 0; host && i < count && !machines->diag->stopped; i++) {
		struct pf_reader *reader = table_at(&machines->all, i);

		if (reader != host)
			give_remote_machine(
			    reader, to_boot_clock(reader) - to_boot_clock(host), sink);
	}
	for (size_t i = 0; i < count; i++)
		pf_reader_free(table_at(&machines->all, i));
	table_free(&machines->all);
}
