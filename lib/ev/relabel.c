#include "ev/relabel.h"

#include "ev/args.h"
#include "ev/fields.h"
#include "ev/window.h"

struct relabeller
relabeller_new(struct diag *diag)
{
	return (struct relabeller){.no_process = buf_new(diag),
	    .process = buf_new(diag),
	    .name = buf_new(diag),
	    .fields = buf_new(diag)};
}

void
relabeller_free(struct relabeller *relabeller)
{
	BUFS_FREE(
	    &relabeller->no_process, &relabeller->process, &relabeller->name, &relabeller->fields);
}

void
relabeller_set(struct relabeller *relabeller, struct text label, ev_time shift)
{
	relabeller->label = label;
	relabeller->shift = shift;
	ev_label(&relabeller->no_process, label);
	text_keep(&relabeller->name, label);
	text_add(&relabeller->name, TEXT(":"));
	relabeller->prefix_len = ev_label(&relabeller->process, text_in(&relabeller->name)).len;
}

static struct text
own_process(struct relabeller *relabeller, struct text process)
{
	if (!process.len)
		return text_in(&relabeller->no_process);
	relabeller->process.len = relabeller->prefix_len;
	text_add(&relabeller->process, process);
	return text_in(&relabeller->process);
}

static struct text
own_name(struct relabeller *relabeller, struct text name)
{
	text_keep(&relabeller->name, relabeller->label);
	text_add(&relabeller->name, TEXT(": "));
	text_add(&relabeller->name, name);
	return text_in(&relabeller->name);
}

static struct text
with_own_id(struct relabeller *relabeller, struct text fields)
{
	struct buf *to = &relabeller->fields;

	to->len = 0;
	ev_add_fields_except(to, fields, TEXT("@id"));
	ev_add_attr(to, TEXT("id"), relabeller->label);
	text_add(to, TEXT(":"));
	text_add(to, ev_find_attr(fields, TEXT("@id")));
	return text_in(to);
}

void
relabel(struct relabeller *relabeller, const struct ev *ev, struct ev_sink *next)
{
	struct ev moved = *ev;

	moved.process = own_process(relabeller, ev->process);
	if (ev_is_timed(ev->kind))
		moved.time += relabeller->shift;
	if (ev_is_async(ev->kind) || ev_is_flow(ev->kind))
		moved.fields = with_own_id(relabeller, ev->fields);
	else if (ev->kind == EV_PROCESS_NAME && ev->name.len)
		moved.name = own_name(relabeller, ev->name);
	else if (ev->kind == EV_FACT)
		ev_shift_fact(&moved, relabeller->shift, &relabeller->fields);
	ev_put(next, &moved);
}
