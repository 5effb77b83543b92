/* What the C tests share. Each is a program that a bats file runs, and is silent if all holds. */
#ifndef TESTS_CHECK_H
#define TESTS_CHECK_H

#include <stdio.h>
#include <stdlib.h>

#include "cli/host.h"
#include "ev/ev.h"
#include "memory_source.h"

#define CHECK(condition) ((condition) ? (void)0 : check_failed(#condition, __FILE__, __LINE__))

static inline _Noreturn void
check_failed(const char *condition, const char *file, int line)
{
	fprintf(stderr, "%s:%d: does not hold: %s\n", file, line, condition);
	exit(1);
}

/* SplitMix64: the same numbers from the same seed on every machine. */
static inline uint64_t
random_word(uint64_t *seed)
{
	uint64_t word = *seed += 0x9e3779b97f4a7c15;

	word = (word ^ word >> 30) * 0xbf58476d1ce4e5b9;
	word = (word ^ word >> 27) * 0x94d049bb133111eb;
	return word ^ word >> 31;
}

static inline uint64_t
random_below(uint64_t *seed, uint64_t bound)
{
	return random_word(seed) % bound;
}

/* As likely to have few digits as many. */
static inline uint64_t
random_magnitude(uint64_t *seed)
{
	uint64_t word = random_word(seed);

	return word >> random_below(seed, 64);
}

/* Opens an input that holds these bytes. */
static inline void
input_of_bytes(struct input *in, struct str bytes, struct diag *diag)
{
	CHECK(input_open(in, source_of_bytes(bytes, diag), NULL, diag));
}

/* A destination that keeps what it is given. */
struct kept_bytes {
	struct destination destination;
	struct buf bytes;
};

static inline bool
keep_bytes(struct destination *to, struct str bytes, struct diag *diag)
{
	buf_add(&((struct kept_bytes *)to)->bytes, bytes);
	return !diag->stopped;
}

static inline struct output
output_kept_in(struct kept_bytes *kept, struct diag *diag)
{
	*kept = (struct kept_bytes){{keep_bytes}, buf_new(diag)};
	return output_new(&kept->destination, CODEC_NONE, diag);
}

/* Runs a decoder over some bytes. The sink is not ended. */
static inline void
decode_bytes(ev_decoder *decode, struct str bytes, struct ev_sink *sink, struct diag *diag)
{
	struct input in;

	input_of_bytes(&in, bytes, diag);
	decode(&in, NULL, sink);
	input_close(&in);
}

#endif
