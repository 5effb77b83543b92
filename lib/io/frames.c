#include "io/frames.h"

#include "base/table.h"

#define MAGIC 0x184d2a5e
#define TAG "evx"

struct stored_head {
	uint32_t magic, skipped; /* as in every skippable frame */
	char tag[3], kind;
	uint32_t size;
	uint64_t lines_before;
	uint32_t lines, sum;
	uint32_t check; /* of all before it */
} __attribute__((packed));

_Static_assert(sizeof(struct stored_head) == FRAME_HEAD_SIZE, "the size of a head is fixed");

#define SKIPPED_OF_HEAD (FRAME_HEAD_SIZE - offsetof(struct stored_head, tag))

static uint32_t
sum_of(struct str bytes)
{
	return (uint32_t)stable_hash(bytes, 0);
}

static uint32_t
check_of(const struct stored_head *head)
{
	return sum_of((struct str){(const char *)head, offsetof(struct stored_head, check)});
}

void
frame_start(struct buf *frame)
{
	frame->len = 0;
	BUF_PUSH(frame, (struct stored_head){0});
}

void
frame_finish(struct buf *frame, enum frame_kind kind, uint32_t lines, uint64_t lines_before)
{
	if (frame->len < FRAME_HEAD_SIZE)
		return;

	struct str body = str_after(buf_str(frame), FRAME_HEAD_SIZE);
	struct stored_head head = {MAGIC,
	    (uint32_t)(SKIPPED_OF_HEAD + (kind == FRAME_TEXT ? 0 : body.len)), TAG, (char)kind,
	    (uint32_t)body.len, lines_before, lines, sum_of(body)};
	head.check = check_of(&head);
	memcpy(frame->data, &head, sizeof head);
}

bool
frame_has_magic(struct str bytes)
{
	return bytes.len >= sizeof(uint32_t) && load_u32(bytes.ptr) == MAGIC;
}

bool
frame_read_head(struct str bytes, struct frame_head *head)
{
	struct stored_head stored;

	if (bytes.len < sizeof stored || !frame_has_magic(bytes))
		return false;
	memcpy(&stored, bytes.ptr, sizeof stored);
	*head = (struct frame_head){(enum frame_kind)stored.kind, stored.size, stored.lines,
	    stored.lines_before, stored.sum};
	return stored.check == check_of(&stored) && stored.size <= LIMIT_FRAME;
}

bool
frame_read(struct str bytes, struct frame_head *head)
{
	return frame_read_head(bytes, head) && bytes.len - FRAME_HEAD_SIZE >= head->size &&
	    sum_of((struct str){bytes.ptr + FRAME_HEAD_SIZE, head->size}) == head->sum;
}

bool
frame_may_be_text(struct str bytes)
{
	return bytes.len >= FRAME_HEAD_SIZE &&
	    (load_u32(bytes.ptr + offsetof(struct stored_head, skipped)) == SKIPPED_OF_HEAD ||
		str_starts(str_after(bytes, offsetof(struct stored_head, tag)), STR(TAG "T")));
}
