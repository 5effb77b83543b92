#include "base/utf8.h"
#include "format/cpuprofile/cpuprofile.h"
#include "format/cpuprofile/profile.h"
#include "io/unpacked_name.h"

/* The numbers in CPU.YYYYMMDD.HHMMSS.PID.TID.SEQ.cpuprofile */
enum { NAME_DATE, NAME_TIME, NAME_PID, NAME_TID, NAME_SEQUENCE, NAME_NUMBERS };

static bool
parse_node_name(const char *path, uint64_t *numbers)
{
	const char *name = str_file_name(str_from(path)).ptr;

	if (!str_starts(str_from(name), STR("CPU.")))
		return false;
	name += strlen("CPU.");
	for (int i = 0; i < NAME_NUMBERS; i++) {
		const char *dot = strchr(name, '.');

		if (!dot || !parse_uint(str_between(name, dot), &numbers[i]))
			return false;
		name = dot + 1;
	}
	return true;
}

static void
set_place(struct buf *place, const char *option, uint64_t id, struct buf *scratch)
{
	if (!option || ev_is_id(text_of(scratch, str_from(option)), &id))
		text_add_uint(place, id);
	else
		ev_label(place, text_in(scratch));
}

/* A profile has no names of its own, and its file's tells it from others. */
static void
put_name(enum ev_kind kind, struct text process, struct text track, struct text name,
    struct ev_sink *sink)
{
	struct ev ev = ev_new(kind, process, track, name);

	if (name.len)
		ev_put(sink, &ev);
}

/* Empty unless the file is named as a profile. */
static struct str
stem_of(const char *path)
{
	struct str name = unpacked_name(str_file_name(str_from(path)));

	return str_ends(name, STR(".cpuprofile")) ? str_without(name, STR(".cpuprofile")) : STR("");
}

static void
draw(struct profile *profile, const char *path, const struct reader_options *options,
    struct ev_sink *sink)
{
	struct diag *diag = profile->tree.diag;
	struct buf process = buf_new(diag);
	struct buf track = buf_new(diag);
	uint64_t numbers[NAME_NUMBERS];
	bool is_nodes = path && parse_node_name(path, numbers);

	if (!is_nodes)
		numbers[NAME_PID] = numbers[NAME_TID] = 1;
	set_place(&process, options->process, numbers[NAME_PID], &profile->text);
	set_place(&track, options->track, numbers[NAME_TID], &profile->text);

	struct text name = text_of(&profile->text,
	    profile_sample_count(profile) && !diag->stopped ? stem_of(path) : STR(""));
	/* Node writes a file for each thread of a process. */
	if (!options->process && !is_nodes)
		put_name(EV_PROCESS_NAME, text_in(&process), TEXT(""), name, sink);
	if (!options->track)
		put_name(EV_TRACK_NAME, text_in(&process), text_in(&track), name, sink);
	profile_draw(profile, text_in(&process), text_in(&track), sink);
	BUFS_FREE(&process, &track);
}

static void
check_whole(const struct profile *profile, struct json_walk *walk)
{
	struct diag *diag = walk->in->diag;

	if (json_peek(walk->in) >= 0)
		json_walk_lose(walk, "nothing after the profile");
	input_nowhere(walk->in);
	if (!profile->has_nodes)
		diag_fail(diag, "this is not a V8 CPU profile: it has no \"nodes\" or \"head\"");
	else if (!profile->has_samples)
		diag_fail(diag, "the profile has no \"samples\", so there is no timeline to draw");
	else if (!profile_sample_count(profile))
		diag_warn(diag, "cpuprofile.empty",
		    "the profile's \"samples\" are empty, so there is no timeline to draw");
}

void
cpuprofile_decode(struct input *in, const void *given, struct ev_sink *sink)
{
	const struct reader_options *options = EV_OPTIONS(struct reader_options, given);
	struct json_walk walk = json_walk_new(in);
	struct profile profile = profile_new(in->diag);

	profile.keeps_ticks = sink->needs.hot_lines;
	input_accept(in, STR(UTF8_BOM));
	profile_read(&profile, &walk);
	if (!profile.cut)
		check_whole(&profile, &walk);
	json_walk_free(&walk);
	input_nowhere(in);
	draw(&profile, in->position.name, options, sink);
	profile_free(&profile);
}
