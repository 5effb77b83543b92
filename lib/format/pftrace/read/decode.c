/* Finding the packets in a run of bytes, and again after damage. */

#include <stdlib.h>

#include "format/pftrace/read/inflater.h"
#include "format/pftrace/read/machines.h"
#include "format/pftrace/read/payloads.h"

#define PACKET_TAG WIRE_TAG(TRACE_PACKET, WIRE_BYTES)

/* After damage, a longer packet is not waited for. Perfetto keeps compressed ones to half this. */
#define LONGEST_CANDIDATE MIB

/* Bytes that hold packets: the trace, or what a compressed packet held. */
struct run {
	struct str rest;
	bool is_complete, is_inflated;
	bool lost; /* looking for the next packet, after damage */
};

struct pftrace_feed {
	struct input *in;
	struct source *source; /* if packets can be read from it again */
	const char *start; /* of the packet at `offset` */
	struct pf_machines machines;
	bool saw_damage;
	struct run run;
	struct buf held; /* ends with run.rest */
	uint64_t offset; /* of run.rest */
	uint64_t piece_end; /* the offset after the latest piece */
	size_t piece_len;
	struct pf_inflater inflater;
};

enum found { FOUND_PACKET, FOUND_TOO_LITTLE, FOUND_TOO_LONG, FOUND_DAMAGE };

/* Consumes a packet, if there is one. */
static enum found
find_packet(struct str *rest, size_t longest, struct pf_packet *packet)
{
	struct str after = str_after(*rest, 1);
	uint64_t len;

	if (*rest->ptr != PACKET_TAG)
		return FOUND_DAMAGE;
	if (!wire_varint(&after, &len))
		return after.len < WIRE_VARINT_SIZE ? FOUND_TOO_LITTLE : FOUND_DAMAGE;
	if (len > longest)
		return FOUND_TOO_LONG;
	if (len > after.len)
		return FOUND_TOO_LITTLE;
	if (!pf_packet_split((struct str){after.ptr, (size_t)len}, packet))
		return FOUND_DAMAGE;
	*rest = str_after(after, (size_t)len);
	return FOUND_PACKET;
}

static bool
is_compressed(const struct pf_packet *packet)
{
	return packet->kind == PACKET_DEFLATED || packet->kind == PACKET_ZSTD;
}

/* Many inner messages would pass for a packet, so the first after damage must show more. */
static enum found
find_convincing_packet(struct run *run, struct pf_packet *packet)
{
	struct str after = run->rest;
	enum found found = find_packet(&after, LONGEST_CANDIDATE, packet);

	if (found != FOUND_PACKET)
		return found;
	if (!after.len && !run->is_complete)
		return FOUND_TOO_LITTLE;
	if ((after.len && *after.ptr != PACKET_TAG) || (!packet->kind && !packet->flags) ||
	    (!packet->sequence_id && !packet->has_timestamp && !is_compressed(packet) &&
		packet->kind != PACKET_TRACK))
		return FOUND_DAMAGE;
	run->rest = after;
	return FOUND_PACKET;
}

static void
report_damage(struct pftrace_feed *feed, enum found found)
{
	struct diag *diag = feed->in->diag;

	feed->saw_damage = true;
	if (found == FOUND_TOO_LITTLE)
		diag_damage(diag, "pftrace.cut_packets",
		    "a packet runs past the end of the input; kept all others");
	else if (found == FOUND_TOO_LONG)
		diag_damage(diag, "pftrace.long_packets",
		    "a packet's length is false or over the limit of %zu MiB; went on at the next",
		    LIMIT_RECORD / MIB);
	else
		diag_damage(
		    diag, "pftrace.bad_packets", "a packet is damaged; went on at the next");
}

static bool step(struct pftrace_feed *feed, struct run *run);

static void
take_usual_packets(struct pftrace_feed *feed, struct run *run, uint64_t *offset)
{
	if (!run->lost && feed->machines.last &&
	    (run->is_inflated || !queue_out(&feed->inflater.queue)))
		run->rest = pf_read_usual_packets(feed->machines.last, run->rest, offset);
}

static void
read_inflated(struct pftrace_feed *feed, struct pf_inflated inflated)
{
	struct run inner = {inflated.bytes, .is_complete = true, .is_inflated = true};
	struct diag *diag = feed->in->diag;

	if (inflated.result == UNPACKED_TOO_BIG)
		diag_fail_limit(diag, "what a compressed packet holds", LIMIT_RECORD);
	if (inflated.result == UNPACKED_DAMAGED) {
		feed->saw_damage = true;
		diag_damage(diag, "pftrace.bad_compression",
		    "a compressed packet is damaged; kept what could be read");
	}
	while (step(feed, &inner))
		take_usual_packets(feed, &inner, &(uint64_t){0});
}

static void
read_compressed(struct pftrace_feed *feed, const struct pf_packet *packet, bool is_nested)
{
	if (is_nested)
		diag_damage(feed->in->diag, "pftrace.bad_compression",
		    "a compressed packet holds another; skipped that");
	else
		read_inflated(feed, pf_inflate(&feed->inflater, packet));
}

static void
read_oldest_started(struct pftrace_feed *feed)
{
	struct position position = feed->in->position;
	struct pf_inflated inflated = pf_inflater_take(&feed->inflater);

	input_at_byte(feed->in, inflated.offset);
	read_inflated(feed, inflated);
	feed->in->position = position;
}

/* This must come before anything else is read or said. */
static void
read_all_started(struct pftrace_feed *feed)
{
	while (queue_out(&feed->inflater.queue))
		read_oldest_started(feed);
}

/* Whether a packet of the trace itself is left to another thread for now. */
static bool
put_off(struct pftrace_feed *feed, const struct pf_packet *packet)
{
	if (!is_compressed(packet) || packet->more.len)
		return false;
	if (pf_inflater_is_full(&feed->inflater))
		read_oldest_started(feed);
	return pf_inflater_start(&feed->inflater, packet, feed->offset);
}

static void
read_packet(struct pftrace_feed *feed, struct pf_packet *packet, bool is_nested)
{
	if (is_compressed(packet) && !packet->more.len) {
		read_compressed(feed, packet, is_nested);
		return;
	}

	struct pf_reader *reader = pf_machine_reader(&feed->machines, packet->machine);
	if (!reader)
		return;
	reader->start = feed->start;
	reader->origin = (struct pf_origin){is_nested ? NULL : feed->source, feed->offset};
	if (packet->sequence_id == OWN_SYSTEM_SEQUENCE && reader->saw_own) {
		pf_read_own_system(reader, packet);
		return;
	}
	reader->saw_damage = feed->saw_damage;
	for (bool more = pf_begin_packet(reader, packet) && packet->payload.ptr; more;
	     more = pf_packet_next_payload(packet)) {
		if (is_compressed(packet))
			read_compressed(feed, packet, is_nested);
		else
			pf_read_payload(reader, packet);
	}
}

/* Consumes a packet, or some damage. False when it needs more bytes. */
static bool
step(struct pftrace_feed *feed, struct run *run)
{
	struct pf_packet packet;

	if (!run->rest.len || feed->in->diag->stopped)
		return false;

	enum found found = run->lost ? find_convincing_packet(run, &packet)
				     : find_packet(&run->rest, LIMIT_RECORD, &packet);
	if (found == FOUND_TOO_LITTLE && !run->is_complete)
		return false;
	if (!run->is_inflated && found == FOUND_PACKET && put_off(feed, &packet)) {
		run->lost = false;
		return true;
	}
	if (!run->is_inflated)
		read_all_started(feed);
	if (found != FOUND_PACKET && !run->lost)
		report_damage(feed, found);
	run->lost = found != FOUND_PACKET;
	if (run->lost)
		run->rest = str_after(run->rest, 1);
	else
		read_packet(feed, &packet, run->is_inflated);
	return true;
}

static void
read_held(struct pftrace_feed *feed)
{
	for (bool more = true; more;) {
		/* Other bytes may lie between pieces. */
		if (feed->run.rest.len <= feed->piece_len) {
			input_at_byte(feed->in, feed->piece_end - feed->run.rest.len);
			take_usual_packets(feed, &feed->run, &feed->in->position.at);
			feed->offset = feed->in->position.at;
		}

		size_t before = feed->run.rest.len;
		input_at_byte(feed->in, feed->offset);
		feed->start = feed->run.rest.ptr;
		more = step(feed, &feed->run);
		feed->offset += before - feed->run.rest.len;
	}
}

void
pftrace_feed_add(struct pftrace_feed *feed, struct str piece, uint64_t offset)
{
	struct buf *held = &feed->held;
	size_t consumed = held->len - feed->run.rest.len;

	if (held->data && consumed >= feed->run.rest.len) {
		memmove(held->data, feed->run.rest.ptr, feed->run.rest.len);
		held->len -= consumed;
		consumed = 0;
	}
	buf_add(held, piece);
	feed->run.rest = str_after(buf_str(held), consumed);
	feed->piece_end = offset + piece.len;
	feed->piece_len = piece.len;
	read_held(feed);
	read_all_started(feed);
}

struct pftrace_feed *
pftrace_feed_open(const struct reader_options *options, struct input *in)
{
	struct pftrace_feed *feed = allocate(in->diag, sizeof *feed);

	if (!feed)
		return NULL;
	feed->in = in;
	feed->machines = pf_machines_new(options, in->diag);
	feed->held = buf_new(in->diag);
	pf_inflater_open(&feed->inflater, in->diag);
	return feed;
}

void
pftrace_feed_finish(struct pftrace_feed *feed, struct ev_sink *sink)
{
	if (!feed)
		return;
	feed->run.is_complete = true;
	read_held(feed);
	read_all_started(feed);
	pf_inflater_close(&feed->inflater);
	buf_free(&feed->held);
	input_nowhere(feed->in);
	pf_machines_finish(&feed->machines, sink);
	free(feed);
}

static bool
read_more(struct pftrace_feed *feed)
{
	size_t left = input_left(feed->in);

	/* What has been started waits only for bytes that come with no message. */
	if (queue_out(&feed->inflater.queue))
		input_gather(feed->in, left + 64 * KIB);
	if (input_left(feed->in) > left)
		return true;
	read_all_started(feed);
	return input_more(feed->in);
}

/* In the input's window, with no copy. */
static void
read_input(struct pftrace_feed *feed, const struct ev_sink *sink)
{
	struct input *in = feed->in;

	feed->machines.needs = sink->needs;
	if (input_need(in, 1) && input_can_read_at(in))
		feed->source = in->source;
	for (;;) {
		feed->run.rest = input_window(in);
		feed->piece_len = input_left(in);
		feed->piece_end = input_offset(in) + input_left(in);
		read_held(feed);
		in->at = feed->run.rest.ptr;
		if (feed->run.is_complete)
			return;
		input_at_byte(in, feed->piece_end);
		feed->run.is_complete = !read_more(feed);
	}
}

void
pftrace_decode(struct input *in, const void *given, struct ev_sink *sink)
{
	const struct reader_options *options = EV_OPTIONS(struct reader_options, given);
	struct pftrace_feed *feed = pftrace_feed_open(options, in);

	if (feed)
		read_input(feed, sink);
	pftrace_feed_finish(feed, sink);
}
