#include "io/output.h"

#include "io/output_jobs.h"
#include "run/job.h"

struct output
output_new(struct destination *to, enum codec_kind packing, struct diag *diag)
{
	return (struct output){.buf = buf_new(diag),
	    .diag = diag,
	    .to = to,
	    .packing = packing,
	    .rest = buf_new(diag)};
}

/* With `is_ending`, nothing else is left to do meanwhile, so no job is worth opening. */
static void
send(struct output *out, struct buf *bytes, bool is_ending)
{
	bool wants_jobs = out->to &&
	    (out->packing != CODEC_NONE ||
		(!is_ending && out->to->never_stalls && job_threads(out->diag) > 1));
	bool is_sent;

	if (wants_jobs && !out->jobs)
		out->jobs = output_jobs_open(out->to, out->packing, out->diag);
	out->flushed += bytes->len;
	if (out->to && out->jobs)
		is_sent = output_jobs_give(out->jobs, bytes, is_ending) &&
		    (!is_ending || output_jobs_finish(out->jobs));
	else
		is_sent =
		    out->to && !wants_jobs && out->to->write(out->to, buf_str(bytes), out->diag);
	if (!is_sent)
		out->to = NULL;
	bytes->len = 0;
}

/*
 * Blocks are cut at fixed places. Compressed bytes depend on those, and the kernel takes a fifth
 * less time to write a file in aligned pieces.
 */
static void
send_whole_blocks(struct output *out)
{
	size_t block = OUTPUT_CHUNK - out->flushed % OUTPUT_CHUNK;
	size_t at = 0;

	if (out->buf.len >= block && out->buf.len - block < OUTPUT_CHUNK) {
		buf_add(&out->rest, str_after(buf_str(&out->buf), block));
		out->buf.len = block;
		send(out, &out->buf, false);
		buf_add(&out->buf, buf_str(&out->rest));
		out->rest.len = 0;
		return;
	}
	for (; out->buf.len - at >= block; at += block, block = OUTPUT_CHUNK) {
		buf_add(&out->rest, (struct str){out->buf.data + at, block});
		send(out, &out->rest, false);
	}
	if (at) {
		out->buf.len -= at;
		memcpy(out->buf.data, out->buf.data + at, out->buf.len);
	}
}

void
output_pass(struct output *out)
{
	if (out->packing != CODEC_NONE || (out->to && out->to->never_stalls))
		send_whole_blocks(out);
	else
		send(out, &out->buf, false);
}

void
output_flush(struct output *out)
{
	if (out->packing == CODEC_NONE)
		send(out, &out->buf, true);
}

void
output_close(struct output *out)
{
	if (out->packing != CODEC_NONE)
		send_whole_blocks(out);
	send(out, &out->buf, true);
	output_jobs_close(out->jobs);
	buf_free(&out->rest);
	buf_free(&out->buf);
	out->jobs = NULL;
	out->to = NULL;
}
