#include "report/info/commands.h"

#include "base/shell.h"
#include "base/utf8.h"
#include "report/table/display.h"
#include "report/table/names.h"
#include "select/words.h"

#define MOST_COMMANDS 4
#define SHORTEST_WORD 12
#define LONGEST_WORD 40 /* in a line that its path makes too long anyway */

struct writer {
	const struct info_input *input;
	struct buf *to;
	struct buf word;
	size_t count, rows;
};

/* `word` may be NULL. */
static void
add_command(struct writer *writer, const char *command, const struct str *word)
{
	const struct info_input *input = writer->input;
	struct buf *to = writer->to;
	size_t start = to->len;

	if (writer->count == MOST_COMMANDS)
		return;
	buf_add_byte(to, '$');
	buf_add(to, input->runner);
	buf_printf(to, " %s", command);
	if (word)
		shell_add_word(to, *word, true);
	buf_add(to, input->operands);
	writer->count++;
	writer->rows +=
	    (display_width(text_after(text_in(to), start)) + input->width - 1) / input->width;
	buf_add_byte(to, '\n');
}

/* For a word of a command, in its quotes. */
static size_t
room_in(const struct writer *writer, const char *command)
{
	const struct info_input *input = writer->input;
	size_t taken = strlen("$  ''") + input->runner.len + strlen(command) + input->operands.len;

	return taken + SHORTEST_WORD <= input->width ? input->width - taken : LONGEST_WORD;
}

/* Not one with an escape or a hidden character, which a shell or a person might get wrong. */
static bool
is_plain(struct text text)
{
	while (text.len) {
		struct symbol symbol = display_take(&text);

		if (symbol.is_invisible || *symbol.bytes.ptr == '\\')
			return false;
	}
	return true;
}

/* A part is enough for evtree, and what leads up to a function's own name tells it best. */
static struct text
part_that_fits(struct text name, size_t room)
{
	struct text own = name_own_part(name);
	struct text part = {name.ptr, (size_t)(own.ptr - name.ptr) + own.len};

	if (name.len <= room)
		return name;
	while (part.ptr < own.ptr &&
	    (part.len > room || (part.ptr > name.ptr && !is_one_of(part.ptr[-1], " :/<"))))
		part = text_after(part, 1);
	return text_trusted(utf8_prefix(str_trim(text_str(part)), room));
}

static void
add_focus(struct writer *writer, const char *command, struct text whole)
{
	struct text name = part_that_fits(whole, room_in(writer, command));
	size_t key_len = 0;

	while (key_len < name.len && !is_one_of(name.ptr[key_len], "=<>"))
		key_len++;

	struct str key = str_without((struct str){name.ptr, key_len}, STR("!"));
	key = str_after(key, str_starts(key, STR("!")));
	writer->word.len = 0;
	if (key_len < name.len && key_named(key) != KEY_ARGUMENT)
		buf_add(&writer->word, STR("name="));
	text_add(&writer->word, name);

	struct str word = buf_str(&writer->word);
	if (name.len && is_plain(name))
		add_command(writer, command, &word);
}

/* A name in brackets, such as "(idle)" or "[unknown]", is of no function. */
static void
add_hottest(struct writer *writer, const struct findings *findings)
{
	const struct leaders *list = &findings->lists[HOTTEST];
	const char *command =
	    findings->hottest_needs_kind ? "evtree -e samples --focus" : "evtree --focus";

	for (size_t i = 0; i < list->count && findings->hottest_has_stacks; i++) {
		struct text name = text_in(&list->at[i].name);

		if (name.len && !is_one_of(*name.ptr, "([")) {
			add_focus(writer, command, name);
			return;
		}
	}
}

static void
add_grouping(struct writer *writer, const struct findings *findings)
{
	struct text keys = text_after(text_in(&findings->keys), findings->keys.len > 0);
	struct text key = take_cell(&keys);
	struct str word = text_str(key);

	if (key.len && key.len <= room_in(writer, "evstat -b") && is_plain(key))
		add_command(writer, "evstat -b", &word);
}

size_t
commands_add(const struct findings *findings, const struct info_input *input, struct buf *to)
{
	struct writer writer = {input, to, buf_new(to->diag)};

	if (findings->device_count > 1)
		add_command(&writer, "evgpu -r", NULL);
	if (findings->device_count)
		add_command(&writer, findings->step_count ? "evgpu -s" : "evgpu", NULL);
	if (findings->device_is_idle && writer.count < 2)
		add_command(&writer, "evgpu -g", NULL);
	if (findings->has_jank)
		add_command(&writer, "evstat -b 'Jank type' -b process", NULL);
	if (findings->has_scheduling && writer.count < 2)
		add_command(&writer, "evstat -e cpus", NULL);
	if (*findings->format == format_named("gotrace"))
		add_command(&writer, "evstat -b reason -b blocked_function", NULL);
	if (findings->hottest_has_stacks && writer.count < 2)
		add_command(
		    &writer, findings->hottest_needs_kind ? "evtree -e samples" : "evtree", NULL);
	if (writer.count < MOST_COMMANDS - 1)
		add_hottest(&writer, findings);
	if (!writer.count)
		add_command(&writer, "evstat", NULL);
	if (writer.count < MOST_COMMANDS - 1)
		add_grouping(&writer, findings);
	if (findings->has_app_start)
		add_command(&writer, "evview -w '" APP_START "*'", NULL);
	else if (findings->longest_span || findings->has_samples)
		add_command(&writer, "evview", NULL);
	else
		add_command(&writer, "evstat -i", NULL);
	buf_free(&writer.word);
	return writer.rows;
}
