#include "io/output.h"

struct output
output_new(struct destination *to, enum codec_kind packing, struct diag *diag)
{
	return (struct output){.buf = buf_new(diag),
	    .diag = diag,
	    .to = to,
	    .packer = packing == CODEC_NONE ? NULL : packer_open(packing, diag),
	    .packed = buf_new(diag)};
}

static void
drain(struct output *out, bool last)
{
	struct str bytes = buf_str(&out->buf);

	out->flushed += bytes.len;
	out->buf.len = 0;
	if (!out->to)
		return;
	if (out->packer) {
		out->packed.len = 0;
		codec_pack(out->packer, bytes, last, &out->packed);
		bytes = buf_str(&out->packed);
	}
	if (!out->to->write(out->to, bytes, out->diag))
		out->to = NULL;
}

void
output_flush(struct output *out)
{
	drain(out, false);
}

void
output_close(struct output *out)
{
	drain(out, true);
	codec_close(out->packer);
	buf_free(&out->packed);
	buf_free(&out->buf);
	out->packer = NULL;
	out->to = NULL;
}
