#include "io/output.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "io/codec.h"
#include "cli/os.h"

static void
fail(struct output *out)
{
	diag_fail_errno(out->diag, "cannot write %s", out->path ? out->path : "standard output");
}

void
output_attach(struct output *out, int fd, struct diag *diag)
{
	*out =
	    (struct output){.buf = buf_new(diag), .diag = diag, .fd = fd, .packed = buf_new(diag)};
}

static int
open_path(struct output *out)
{
	struct stat existing;
	bool exists = stat(out->path, &existing) == 0;

	/* A device or a named pipe must be written to, never replaced. */
	if (exists && !S_ISREG(existing.st_mode))
		return open(out->path, O_WRONLY | O_CLOEXEC);
	out->target = exists ? realpath(out->path, NULL) : strdup(out->path);
	if (!out->target || !pending_open(&out->pending, out->target, out->diag))
		return -1;
	return out->pending.fd;
}

bool
output_open(struct output *out, const char *path, struct diag *diag)
{
	output_attach(out, STDOUT_FILENO, diag);
	if (!path || strcmp(path, "-") == 0 || strcmp(path, "/dev/stdout") == 0) {
		os_widen_pipe(out->fd);
		return true;
	}
	out->path = path;
	out->fd = open_path(out);
	if (out->fd < 0)
		fail(out);
	else if (str_ends(str_from(path), STR(".gz")))
		out->packer = packer_open(CODEC_GZIP, diag);
	else if (str_ends(str_from(path), STR(".zst")))
		out->packer = packer_open(CODEC_ZSTD, diag);
	return !diag->stopped;
}

static void
drain(struct output *out, bool last)
{
	struct str bytes = buf_str(&out->buf);

	out->flushed += bytes.len;
	out->buf.len = 0;
	if (out->fd < 0)
		return;
	if (out->packer) {
		out->packed.len = 0;
		pack(out->packer, bytes, last, &out->packed);
		bytes = buf_str(&out->packed);
	}
	if (!os_write_all(out->fd, bytes)) {
		fail(out);
		out->fd = -1;
	}
}

void
output_flush(struct output *out)
{
	drain(out, false);
}

static void
commit(struct output *out)
{
	bool set_aside = out->diag->status == STATUS_PARTIAL && !out->keep_partial;
	struct buf path = buf_new(out->diag);

	buf_add(&path, str_from(out->target));
	if (set_aside)
		buf_add(&path, STR(".partial"));
	diag_report(out->diag);
	if (!buf_c_string(&path) || out->diag->stopped || !pending_commit(&out->pending, path.data))
		fail(out);
	else if (set_aside)
		diag_say(out->diag, "left the partial result as %s.partial", out->path);
	buf_free(&path);
}

void
output_close(struct output *out)
{
	drain(out, true);
	if (out->target) {
		if (out->diag->status != STATUS_ERROR)
			commit(out);
		pending_discard(&out->pending);
	} else if (out->fd >= 0 && (out->path || out->fd == STDOUT_FILENO) && close(out->fd) != 0) {
		fail(out); /* NFS may report a full disk only now */
	}
	codec_close(out->packer);
	buf_free(&out->packed);
	buf_free(&out->buf);
	free(out->target);
}
