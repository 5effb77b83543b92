/* What ev2pftrace writes for pftrace2ev alone, beside the Origin of pftrace.proto. */
#ifndef FORMAT_PFTRACE_OWN_H
#define FORMAT_PFTRACE_OWN_H

/* Fields of a packet that Perfetto ignores. */
enum {
	/*
	 * Lines of ev text, packed with zstd: the events that also went into ftrace, frame or log
	 * packets. Those cannot hold all that an event says, so pftrace2ev reads the lines instead.
	 */
	PACKET_OWN_LINES = 25974,

	/* A TrackEvent: the end of a slice that Perfetto is to show as unfinished. */
	PACKET_OWN_END = 25975,
};

/* A begin and an end whose legacy event has only this scope stand for an instant. */
enum { OWN_INSTANT_SCOPE = 3 };

#endif
