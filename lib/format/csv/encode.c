/* A slice's row is written when the slice ends, since only then is its self time known. */
#include <stdlib.h>
#include <strings.h>

#include "ev/sample.h"
#include "ev/value.h"
#include "format/csv/csv.h"
#include "select/key_search.h"
#include "timeline/nester.h"

/* The last group of columns is all that an event has by itself, so it is made before sorting. */
#define NESTING_COLUMNS "kind,start_ns,duration_ns,self_ns,depth,id,parent_id,parent,"
#define PLACE_COLUMNS "process,track,process_id,track_id,lane,"
#define EVENT_COLUMNS "name,category,open,series,value,unit,stack"

/* On its track's stack, after the slice's cells. */
struct __attribute__((packed, may_alias)) open_slice {
	ev_time in_children;
	uint64_t id, depth;
	uint32_t cells_len, name_len;
};

/* What a sample or a counter has in the columns from "series" to "stack". */
struct value_cells {
	struct text series, number, unit, stack;
};

struct encoder {
	struct nest_visitor visitor;
	struct ev_sink sink, *nester;
	struct buf trimmed;
	const struct csv_options *options;
	struct output *out;
	uint64_t last_id, flows;
	struct key_search search;

	struct buf stacks; /* of struct buf, by track */
	const struct ev_track *placed; /* the track that `place` has the cells of */
	struct buf place;
	struct buf cells, row_end, scratch, list;
};

static void
add_cell(const struct encoder *encoder, struct buf *to, struct text text)
{
	if (text.len)
		csv_add_text(to, text, encoder->options->reader);
	buf_add_byte(to, ',');
}

static void
add_attribute_cells(struct encoder *encoder, const struct ev *ev)
{
	struct ev_attrs attrs;

	ev_attrs_of(ev, &attrs);
	add_cell(encoder, &encoder->cells, attrs.cat);
	add_cell(encoder, &encoder->cells, attrs.open);
}

/* `value` may be NULL. */
static void
add_value_cells(struct encoder *encoder, const struct value_cells *value)
{
	struct buf *to = &encoder->cells;

	if (!value) {
		buf_add(to, STR(",,,"));
		return;
	}
	add_cell(encoder, to, value->series);
	text_add(to, value->number);
	buf_add_byte(to, ',');
	add_cell(encoder, to, value->unit);
	csv_add_text(to, value->stack, encoder->options->reader);
}

/* These end a row. */
static void
add_argument_cells(struct encoder *encoder, struct buf *to, const struct ev *ev)
{
	const struct csv_options *options = encoder->options;
	bool may_have_any = key_search_see(&encoder->search, ev);

	for (size_t i = 0; i < options->argument_count; i++) {
		struct text key = options->arguments[i];
		struct text value =
		    may_have_any ? ev_find_field(ev->fields, key) : (struct text){0};

		buf_add_byte(to, ',');
		if (!value.ptr)
			continue;
		if (*key.ptr == '@' || !value.len || !ev_type_is_number(ev_value_type(&value)))
			csv_add_text(to, value, options->reader);
		else
			text_add(to, value);
	}
	buf_add_byte(to, '\n');
}

/* Fills encoder->cells for EVENT_COLUMNS and the arguments. Returns the first one's length. */
static uint32_t
make_event_cells(struct encoder *encoder, const struct ev *ev, const struct value_cells *value)
{
	encoder->cells.len = 0;
	add_cell(encoder, &encoder->cells, ev->name);

	uint32_t name_len = (uint32_t)encoder->cells.len;
	add_attribute_cells(encoder, ev);
	add_value_cells(encoder, value);
	add_argument_cells(encoder, &encoder->cells, ev);
	return name_len;
}

/* Those cells, and then the length of the first. */
static struct str
excerpt(struct nest_visitor *visitor, const struct ev *slice)
{
	struct encoder *encoder = (struct encoder *)visitor;
	uint32_t name_len = make_event_cells(encoder, slice, NULL);

	BUF_PUSH(&encoder->cells, name_len);
	return encoder->out->diag->stopped ? (struct str){0} : buf_str(&encoder->cells);
}

static struct buf *
stack_of(struct encoder *encoder, const struct ev_track *track)
{
	struct buf *stack = BUF_SLOT(&encoder->stacks, struct buf, track->index);

	if (stack)
		stack->diag = encoder->stacks.diag;
	return stack;
}

/* NULL if the stack is empty. */
static struct open_slice *
top_of(const struct buf *stack)
{
	return stack->len ? BUF_LAST(stack, struct open_slice) : NULL;
}

static struct text
cells_of(const struct open_slice *slice)
{
	return (struct text){(const char *)slice - slice->cells_len, slice->cells_len};
}

static void
enter(struct nest_visitor *visitor, const struct ev_track *track, struct str cells,
    struct nest_slice *slice, const struct nest_slice *parent)
{
	struct encoder *encoder = (struct encoder *)visitor;
	struct buf *stack = stack_of(encoder, track);
	struct open_slice open = {0, ++encoder->last_id, 0};

	(void)parent;
	cells.len -= sizeof open.name_len;
	if (!stack || !buf_room(stack, cells.len + sizeof open))
		return;

	struct open_slice *outer = top_of(stack);
	if (outer) {
		outer->in_children += slice->end - slice->start;
		open.depth = outer->depth + 1;
	}
	open.cells_len = (uint32_t)cells.len;
	open.name_len = load_u32(cells.ptr + cells.len);
	buf_add(stack, cells);
	BUF_PUSH(stack, open);
}

static struct text
place_cells(struct encoder *encoder, const struct ev_track *track)
{
	struct buf *title = &encoder->scratch;
	struct buf *to = &encoder->place;

	if (track == encoder->placed)
		return text_in(to);
	encoder->placed = track;
	to->len = title->len = 0;
	ev_add_process_title(title, track->process, false);
	add_cell(encoder, to, text_in(title));
	title->len = 0;
	ev_add_track_title(title, track->home, false);
	add_cell(encoder, to, text_in(title));
	add_cell(encoder, to, ev_unquoted(track->process->id));
	add_cell(encoder, to, ev_unquoted(track->id));
	text_add_uint(to, track->lane);
	buf_add_byte(to, ',');
	return text_in(to);
}

/* Writes a row from "id" on. `parent` may be NULL. */
static void
finish_row(struct encoder *encoder, uint64_t id, const struct open_slice *parent,
    const struct ev_track *track, struct text cells)
{
	struct text place = place_cells(encoder, track);
	struct text parent_name =
	    parent ? (struct text){cells_of(parent).ptr, parent->name_len} : TEXT(",");
	struct buf *out = &encoder->out->buf;
	char *to = buf_room(out, 2 * NUMBER_SIZE + parent_name.len + place.len + cells.len);

	if (!to)
		return;
	to = PUT(put_uint(to, id), ",");
	to = PUT(parent ? put_uint(to, parent->id) : to, ",");
	buf_commit(out, put_text(put_text(put_text(to, parent_name), place), cells));
	output_tick(encoder->out);
}

static void
leave(struct nest_visitor *visitor, const struct ev_track *track, const struct nest_slice *slice)
{
	struct encoder *encoder = (struct encoder *)visitor;
	struct buf *stack = stack_of(encoder, track);
	char *to = buf_room(&encoder->out->buf, 5 * NUMBER_SIZE);
	ev_time duration = slice->end - slice->start;

	if (encoder->out->diag->stopped || !stack || !to)
		return;

	const struct open_slice *open = top_of(stack);
	to = put_nanoseconds(PUT(to, "slice,"), slice->start);
	to = put_nanoseconds(PUT(to, ","), duration);
	to = put_nanoseconds(PUT(to, ","), duration - open->in_children);
	buf_commit(&encoder->out->buf, PUT(put_uint(PUT(to, ","), open->depth), ","));
	stack->len -= open->cells_len + sizeof *open;
	finish_row(encoder, open->id, top_of(stack), track, cells_of(open));
}

/*
 * Writes a row that ends in encoder->cells. A counter lies in no slice; anything else is in the
 * innermost that its track has open.
 */
static void
write_point(
    struct encoder *encoder, struct str kind, const struct ev_track *track, const struct ev *ev)
{
	struct buf *stack = ev->kind == EV_COUNTER ? NULL : stack_of(encoder, track);
	const struct open_slice *parent = stack ? top_of(stack) : NULL;
	char *to = buf_room(&encoder->out->buf, 3 * NUMBER_SIZE);

	if (!to)
		return;
	to = PUT(put_nanoseconds(PUT(put_bytes(to, kind.ptr, kind.len), ","), ev->time), ",,,");
	if (stack)
		to = put_uint(to, parent ? parent->depth + 1 : 0);
	buf_commit(&encoder->out->buf, PUT(to, ","));
	finish_row(encoder, ++encoder->last_id, parent, track, text_in(&encoder->cells));
}

/* Each series has a row. The cells around its value are made once, as there may be thousands. */
static void
write_counter(struct encoder *encoder, const struct ev_track *track, const struct ev *ev)
{
	struct ev_attrs attrs;

	ev_split_fields(ev->fields, &attrs, &encoder->list);
	ev_drop_attrs(&encoder->list);
	ev_keep_series(&encoder->list, "csv.counter_texts");
	if (!encoder->list.len)
		return;
	encoder->cells.len = encoder->row_end.len = 0;
	add_cell(encoder, &encoder->cells, ev->name);
	add_attribute_cells(encoder, ev);
	add_argument_cells(encoder, &encoder->row_end, ev);

	struct text unit = ev_find_attr(ev->fields, TEXT("@unit"));
	size_t shared_len = encoder->cells.len;
	BUF_EACH (const struct ev_field, field, &encoder->list) {
		struct buf *series = &encoder->scratch;

		text_keep(series, field->key);
		if (attrs.id.len) {
			buf_add(series, STR(" ["));
			text_add(series, attrs.id);
			buf_add_byte(series, ']');
		}
		encoder->cells.len = shared_len;
		add_value_cells(
		    encoder, &(struct value_cells){text_in(series), field->value, unit});
		buf_add(&encoder->cells, buf_str(&encoder->row_end));
		write_point(encoder, STR("counter"), track, ev);
	}
}

static void
point(struct nest_visitor *visitor, const struct ev_track *track, const struct ev *ev)
{
	struct encoder *encoder = (struct encoder *)visitor;
	struct ev_sample sample;

	if (ev_is_flow(ev->kind)) {
		encoder->flows++;
	} else if (ev->kind == EV_COUNTER) {
		write_counter(encoder, track, ev);
	} else if (ev_read_sample(ev, &sample, &encoder->scratch)) {
		char digits[NUMBER_SIZE + SCAN_SLACK] = "";
		struct text weight =
		    text_trusted(str_between(digits, put_weight(digits, sample.weight)));

		make_event_cells(
		    encoder, ev, &(struct value_cells){{0}, weight, sample.unit, sample.stack});
		write_point(encoder, STR("sample"), track, ev);
	} else {
		make_event_cells(encoder, ev, NULL);
		write_point(encoder, STR("instant"), track, ev);
	}
}

static void
end(struct nest_visitor *visitor, struct ev_tracks *tracks)
{
	struct encoder *encoder = (struct encoder *)visitor;
	struct diag *diag = encoder->out->diag;

	(void)tracks;
	diag_count(diag, "csv.flows", encoder->flows);
	for (size_t i = 0; i < encoder->options->argument_count && !diag->stopped; i++) {
		struct text key = encoder->options->arguments[i];

		if (key_search_lacks(&encoder->search, key))
			diag_say(diag, "-a %.*s matches nothing: no row has that key%s",
			    STR_ARG(key), key_search_advice(&encoder->search, key, false));
	}
	key_search_free(&encoder->search);
	buf_free_bufs(&encoder->stacks);
	BUFS_FREE(&encoder->place, &encoder->cells, &encoder->row_end, &encoder->scratch,
	    &encoder->list, &encoder->trimmed);
	free(encoder);
}

/* An SPE record is mostly arguments, of which a row has only its frame. The rest is not sorted. */
static void
put_without_arguments(struct ev_sink *sink, const struct ev *ev)
{
	struct encoder *encoder = OWNER_OF(sink, struct encoder, sink);
	struct text rest = ev->fields;

	if (ev->kind != EV_INSTANT || !text_equal(ev_take_leading_category(&rest), TEXT("spe")) ||
	    scan(rest.ptr, rest.len, find_at) < rest.len) {
		ev_put(encoder->nester, ev);
		return;
	}

	struct ev sample = *ev;
	encoder->trimmed.len = 0;
	buf_add(&encoder->trimmed, STR("\t@cat=spe" EV_STACK_KEY));
	text_add(&encoder->trimmed, ev_spe_frame(rest, &encoder->scratch));
	sample.fields = text_in(&encoder->trimmed);
	ev_put(encoder->nester, &sample);
}

static void
end_input(struct ev_sink *sink)
{
	struct ev_sink *nester = OWNER_OF(sink, struct encoder, sink)->nester;

	nester->end(nester);
}

/* SQL takes no notice of case. */
static bool
is_fixed_column(struct text key)
{
	for (const char *name = NESTING_COLUMNS PLACE_COLUMNS EVENT_COLUMNS ","; *name;) {
		size_t len = strcspn(name, ",");

		if (len == key.len && strncasecmp(name, key.ptr, len) == 0)
			return true;
		name += len + 1;
	}
	return false;
}

static void
write_headings(struct encoder *encoder)
{
	const struct csv_options *options = encoder->options;
	struct buf *to = &encoder->out->buf;

	buf_add(to, STR(NESTING_COLUMNS PLACE_COLUMNS EVENT_COLUMNS));
	for (size_t i = 0; i < options->argument_count; i++) {
		struct text key = options->arguments[i];

		if (*key.ptr == '@') {
			text_keep(&encoder->scratch, TEXT("attr_"));
			key = text_after(key, 1);
		} else {
			text_keep(
			    &encoder->scratch, is_fixed_column(key) ? TEXT("arg_") : TEXT(""));
		}
		text_add(&encoder->scratch, key);
		buf_add_byte(to, ',');
		csv_add_text(to, text_in(&encoder->scratch), options->reader);
	}
	buf_add_byte(to, '\n');
}

struct ev_sink *
csv_encoder_open(struct output *out, const void *given)
{
	static const struct csv_options defaults;
	const struct csv_options *options = given ? given : &defaults;
	struct encoder *encoder = allocate(out->diag, sizeof *encoder);

	if (!encoder)
		return NULL;
	*encoder = (struct encoder){{NULL, excerpt, enter, leave, point, end},
	    {put_without_arguments, end_input, {.ignores_slice_arguments = true}},
	    .options = options, .out = out, .search = key_search_new(out->diag)};
	encoder->stacks = encoder->place = encoder->cells = buf_new(out->diag);
	encoder->trimmed = encoder->row_end = encoder->scratch = encoder->list = buf_new(out->diag);
	write_headings(encoder);

	struct ev_sink *sink = nester_open(PAIR_ASYNC_TOO, &encoder->visitor, out->diag);
	if (sink && !options->argument_count) {
		encoder->nester = sink;
		return &encoder->sink;
	}
	for (size_t i = 0; sink && i < options->argument_count; i++) {
		ev_need_argument(&sink->needs, text_str(options->arguments[i]));
		key_search_add(&encoder->search, options->arguments[i]);
	}
	return sink;
}
