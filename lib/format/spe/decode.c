#include "format/spe/spe.h"

#include <errno.h>
#include <sys/stat.h>

#include "format/format.h"
#include "format/spe/perf_data.h"

/* How far into a raw buffer its first whole record may start. */
#define FIRST_RECORD_WITHIN 256

/* A buffer that starts inside a record has no telling first byte, but a full record follows. */
static bool
decodes_as_spe(struct input *in)
{
	const uint32_t usual =
	    1U << SPE_PC | 1U << SPE_OPERATION | 1U << SPE_EVENTS | 1U << SPE_TOTAL;
	size_t size = input_need(in, SPE_RECORD_LIMIT) ? SPE_RECORD_LIMIT : input_left(in);
	struct spe_record record;
	size_t len;

	for (size_t at = 0; at < MIN(size, (size_t)FIRST_RECORD_WITHIN); at++) {
		struct str bytes = {in->at + at, size - at};

		if (spe_starts_with_pc(bytes) && spe_parse(bytes, &record, &len) != SPE_INVALID &&
		    (record.present & usual) == usual && !record.unknown_packets)
			return true;
	}
	return false;
}

static void
read_raw(struct input *in, struct spe_context *context)
{
	struct spe_stream stream;

	context->is_raw = true;
	context->clock = (struct spe_clock){.is_known = true, .mult = 1, .mask = UINT64_MAX};
	spe_put_clock(context->samples, TEXT("ticks"));
	spe_stream_init(&stream, context, SPE_NONE, SPE_NONE);
	for (; input_need(in, 1); in->at = in->end) {
		char *to = spe_stream_room(&stream, input_left(in));

		if (!to)
			break;
		diag_nowhere(in->diag);
		memcpy(to, in->at, input_left(in));
		spe_stream_decode(&stream, input_left(in), 0, false);
	}
	diag_at_byte(in->diag, input_offset(in) - stream.rest.len);
	if (stream.rest.len)
		diag_damage(
		    in->diag, "spe.cut_records", "the last record has no end; marked it lost");
	if (!in->diag->stopped)
		spe_stream_finish(&stream);
	spe_stream_free(&stream);
}

static bool
check_folder(const char *folder, struct diag *diag)
{
	struct stat info;

	errno = ENOTDIR;
	if (!folder || (stat(folder, &info) == 0 && S_ISDIR(info.st_mode)))
		return true;
	diag_fail_errno(diag, "cannot look for symbols in %s", folder);
	return false;
}

void
spe_decode(struct input *in, const struct spe_options *options, struct ev_sink *sink)
{
	if (!check_folder(options->symbol_folder, in->diag))
		return;

	enum format format = format_detect(in);
	if (format != FORMAT_PERF_DATA && format != FORMAT_RAW_SPE &&
	    (format == FORMAT_ZIP || !decodes_as_spe(in))) {
		format_refuse(in, format, FORMAT_PERF_DATA);
		return;
	}

	struct spe_context context = {
	    .samples = spe_samples_open(options->symbol_folder, sink, in->diag),
	    .diag = in->diag,
	    .work = buf_new(in->diag)};
	if (!context.samples)
		return;
	if (format == FORMAT_PERF_DATA)
		spe_read_perf_data(in, &context);
	else
		read_raw(in, &context);
	spe_samples_close(context.samples);
	buf_free(&context.work);
}
