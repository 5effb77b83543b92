#include "merge/hold.h"

#include <unistd.h>

#include "base/limits.h"
#include "base/spool.h"
#include "ev/store.h"

#define CHUNK (128 * KIB)

struct head {
	ev_time time, duration;
	uint32_t size;
} __attribute__((packed));

struct hold
hold_new(struct diag *diag)
{
	return (struct hold){.fd = -1, .bytes = buf_new(diag)};
}

void
hold_free(struct hold *hold)
{
	if (hold->fd >= 0)
		close(hold->fd);
	buf_free(&hold->bytes);
}

static void
write_out(struct hold *hold)
{
	struct diag *diag = hold->bytes.diag;

	if (hold->fd < 0)
		hold->fd = spool_open(diag);
	if (hold->fd >= 0 && spool_write(hold->fd, buf_str(&hold->bytes), diag))
		hold->written += hold->bytes.len;
	hold->bytes.len = 0;
}

void
hold_put(struct hold *hold, const struct ev *ev)
{
	struct head head = {ev->time, ev->duration, (uint32_t)ev_packed_size(ev)};
	char *to = buf_room(&hold->bytes, sizeof head + head.size);

	if (to)
		buf_commit(&hold->bytes, put_packed_ev(put_bytes(to, &head, sizeof head), ev));
	if (hold->bytes.len >= CHUNK)
		write_out(hold);
}

void
hold_rewind(struct hold *hold)
{
	if (hold->written)
		write_out(hold);
}

static bool
need(struct hold *hold, size_t len)
{
	struct buf *bytes = &hold->bytes;
	size_t left = bytes->len - hold->at;
	size_t more = MIN(MAX(len, CHUNK), hold->written - hold->read);

	if (left >= len || !more)
		return left >= len;
	memmove(bytes->data, bytes->data + hold->at, left);
	bytes->len = left;
	hold->at = 0;

	char *to = buf_room(bytes, more);
	if (!to || !spool_read(hold->fd, to, more, hold->read, bytes->diag))
		return false;
	bytes->len += more;
	hold->read += more;
	return bytes->len >= len;
}

bool
hold_next(struct hold *hold, struct ev *ev)
{
	struct head head;

	if (hold->bytes.diag->stopped || !need(hold, sizeof head))
		return false;
	memcpy(&head, hold->bytes.data + hold->at, sizeof head);
	hold->at += sizeof head;
	if (!need(hold, head.size))
		return false;
	ev_unpack((struct str){hold->bytes.data + hold->at, head.size}, ev);
	hold->at += head.size;
	ev->time = head.time;
	ev->duration = head.duration;
	return true;
}
