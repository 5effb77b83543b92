/*
 * The bytes of a Spall file: a header, then records. In version 1 each record has its pid and tid.
 * In version 3 records come in buffers of one thread.
 */
#ifndef FORMAT_SPALL_LAYOUT_H
#define FORMAT_SPALL_LAYOUT_H

#include <stdint.h>

#define SPALL_MAGIC 0x0badf00d
#define SPALL_MOST_TEXT 255

/* The argument of a slice that holds Spall's one free text. */
#define SPALL_ARGS_KEY "args"

enum spall_type {
	SPALL_BEGIN = 3,
	SPALL_END = 4,
	SPALL_PAD = 7,
	SPALL_PROCESS_NAME = 8,
	SPALL_THREAD_NAME = 9,
};

struct spall_header {
	uint64_t magic, version;
	double tick; /* microseconds in version 1, nanoseconds in version 3 */
	uint64_t zero;
};

/* A begin is followed by its name and arguments, a name by its text, a pad by `size` bytes. */
#pragma pack(push, 1)
struct spall_v1_begin {
	uint8_t type, category;
	uint32_t pid, tid;
	double ticks;
	uint8_t name_len, args_len;
};

struct spall_v1_end {
	uint8_t type;
	uint32_t pid, tid;
	double ticks;
};

struct spall_buffer {
	uint32_t size; /* of the records that follow */
	uint32_t tid, pid;
	uint64_t first_ticks; /* unused */
};

struct spall_begin {
	uint8_t type;
	uint64_t ticks;
	uint8_t name_len, args_len;
};

struct spall_end {
	uint8_t type;
	uint64_t ticks;
};

struct spall_name {
	uint8_t type, len;
};

struct spall_pad {
	uint8_t type;
	uint32_t size;
};
#pragma pack(pop)

#endif
