#include "format/strace/frames.h"

#include "format/strace/fields.h"

#define MOST_TEXT MIB

struct frames
frames_new(struct diag *diag)
{
	return (struct frames){.names = buf_new(diag), .stack = ev_stack_new(diag)};
}

void
frames_free(struct frames *frames)
{
	buf_free(&frames->names);
	ev_stack_free(&frames->stack);
}

/* "/lib/libc.so.6(read+0xd) [0xf81ed]", with empty brackets for code that has no symbol. */
static void
add_name(struct buf *to, struct str line)
{
	struct str rest = str_find(line, STR("("));
	struct str function = str_after(rest, rest.len > 0);
	size_t after = str_find(function, STR("+0x")).len;

	if (after && after < function.len) {
		text_add_bytes(to, (struct str){function.ptr, function.len - after});
	} else if (rest.len) {
		buf_add_byte(to, '[');
		text_add_bytes(to, str_file_name(str_between(line.ptr, rest.ptr)));
		buf_add_byte(to, ']');
	} else {
		text_add(to, EV_UNKNOWN_FRAME);
	}
}

bool
frames_add(struct frames *frames, struct str line)
{
	if (!frames->thread || frames->names.len > MOST_TEXT)
		return false;
	buf_add_byte(&frames->names, '\n');
	add_name(&frames->names, line);
	return frames->has_any = true;
}

void
frames_put(struct frames *frames, struct threads *threads, bool has_lengths)
{
	struct ev_stack *stack = &frames->stack;
	const char *names = frames->names.data;

	ev_stack_clear(stack);
	for (size_t end = frames->names.len, start; end; end = start - (start > 0)) {
		for (start = end; start && names[start - 1] != '\n';)
			start--;
		ev_stack_add(stack, (struct text){names + start, end - start}, TEXT(""), 0);
	}
	ev_stack_finish(stack, TEXT(SYSCALL_CATEGORY),
	    has_lengths ? MAX(frames->length, 0) * EV_NS : EV_WEIGHT_ONE,
	    has_lengths ? EV_UNIT_TIME : TEXT(""));

	struct ev ev = ev_stack_event(stack, frames->start, TEXT(""), TEXT(""));
	threads_put(threads, frames->thread, &ev);
	frames->has_any = false;
}
