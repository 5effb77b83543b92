#include "format/spe/lines.h"

#include "ev/whole_line.h"
#include "format/spe/parser.h"
#include "format/spe/spelling.h"

/* Holds a duration, a process and a track, or else a category and a CPU. */
#define PART_SIZE 48

/* A part of a line that is copied whole, whatever its length. */
struct part {
	char text[PART_SIZE + SCAN_SLACK];
	size_t len;
};

struct spe_lines {
	struct spe_stream *stream;
	struct str rest;
	bool may_wait;
	struct recent_time recent;

	/* Of the latest thread. */
	uint64_t tid; /* UINT64_MAX before the first */
	uint32_t pid;
	struct range times;
	struct part before_name, after_name;
};

ALWAYS_INLINE char *
put_part(char *to, const struct part *part)
{
	memcpy(to, part->text, PART_SIZE);
	return to + part->len;
}

static NOINLINE void
change_thread(struct spe_lines *lines, uint32_t tid, uint64_t time)
{
	struct spe_samples *samples = lines->stream->context->samples;
	struct ev ev;
	lines->pid =
	    spe_place_event(samples, &(struct spe_origin){time, lines->stream->cpu, tid}, &ev);
	char *before = lines->before_name.text, *after = lines->after_name.text;

	lines->tid = tid;
	lines->times = tid == NO_ID ? RANGE_ALL : samples->system.tasks->answers[tid % 256].times;
	lines->before_name.len =
	    (size_t)(PUT(put_line_place(put_line_place(PUT(before, "-"), ev.process), ev.track),
			 "\t") -
		before);
	lines->after_name.len =
	    (size_t)(put_text(PUT(after, "\t@cat=spe"), text_in(&samples->cpu_fields)) - after);
}

/* False if the record is left to the general way. */
ALWAYS_INLINE bool
put_line(enum vector_path path, struct spe_lines *lines, const struct spe_record *record)
{
	struct spe_stream *stream = lines->stream;
	struct spe_samples *samples = stream->context->samples;
	uint64_t time = spe_nanoseconds(&stream->context->clock, record->payload[SPE_TIMESTAMP]);
	uint32_t tid = spe_thread_of(stream, record, spe_timeline_thread(&stream->timeline, time));
	uint64_t pc = code_address(record->payload[SPE_PC]);

	if (tid != lines->tid || !range_has(lines->times, time))
		change_thread(lines, tid, time);

	const struct mapped_place *place =
	    maps_find(samples->system.maps, owner_of(lines->pid, pc), pc, time);
	if (time > INT64_MAX || (lines->may_wait && is_unplaced(tid, lines->pid, pc, place)))
		return false;

	const struct spe_description *description = find_description(samples, record);
	const struct spe_file *file = file_of(samples, place->object);
	uint64_t offset = pc - place->bias;
	struct text function = function_of(samples, file, offset);
	size_t size = FIELDS_SIZE + description->fields.len + file->field.len + function.len;
	char *to = size <= EV_SHORT_LINE ? buf_room(&samples->lines->buf, size) : NULL;
	if (!to)
		return false;
	to = put_part(put_line_start(to, EV_INSTANT, time, &lines->recent), &lines->before_name);
	memcpy(to, description->name.ptr, SCAN_WIDTH);
	to = put_part(to + description->name.len, &lines->after_name);
	to = put_record(path, to, record, description, stream->source_names);
	end_line(samples->lines, put_code_place(path, to, file, offset, function));
	stream->time = time;
	stream->threadless += tid == NO_ID;
	return true;
}

ALWAYS_INLINE void
put_lines(enum vector_path path, struct spe_lines *lines)
{
	const uint32_t needed = 1U << SPE_PC | 1U << SPE_TIMESTAMP;
	const unsigned char *at = (const unsigned char *)lines->rest.ptr;
	const unsigned char *end = at + lines->rest.len;
	struct spe_record record = {0};

	while (end - at > LONGEST_PASS) {
		struct parser parser = {at, end, &record, 0, true};

		if (*at == HEADER_PADDING) {
			skip_padding(&parser);
			at = parser.at;
			continue;
		}
		if (!make_pass(&parser, true) || (parser.taken & needed) != needed)
			break;
		record.present = parser.taken;
		if (!put_line(path, lines, &record))
			break;
		at = parser.at;
	}
	lines->rest = str_between((const char *)at, (const char *)end);
}

VECTOR_VERSIONS(versions, put_lines, struct spe_lines *);

struct str
spe_put_lines(struct spe_stream *stream, struct str bytes, bool may_wait)
{
	const struct spe_context *context = stream->context;

	if (!context->samples->lines || !context->clock.is_known)
		return bytes;

	struct spe_lines lines = {stream, bytes, may_wait, .tid = UINT64_MAX};
	versions[context->path](&lines);
	return lines.rest;
}
