#include "cli/cli.h"
#include "ev/writer.h"
#include "filter/tag/tag.h"

static const char *
add_rule(struct tag_options *tag, const char *pattern, enum reach reach)
{
	if (tag->rule_count == MOST_TAG_RULES)
		return "to be among the first 13 of --within-track, --within-process and "
		       "--within-trace";

	struct context_rule *rule = &tag->rules[tag->rule_count++].context;
	rule->reach = reach;
	return selector_keep(pattern, &rule->selector);
}

static const char *
take_on_track(const char *text, void *tag)
{
	return add_rule(tag, text, REACH_TRACK);
}

static const char *
take_in_process(const char *text, void *tag)
{
	return add_rule(tag, text, REACH_PROCESS);
}

static const char *
take_anywhere(const char *text, void *tag)
{
	return add_rule(tag, text, REACH_INPUT);
}

#define AFTER_A_RULE "to come after --within-track, --within-process or --within-trace"

static struct tag_rule *
last_rule(struct tag_options *tag)
{
	return tag->rule_count ? &tag->rules[tag->rule_count - 1] : NULL;
}

static const char *
take_further_pattern(const char *text, void *tag)
{
	struct tag_rule *rule = last_rule(tag);

	return rule ? selector_keep(text, &rule->context.selector) : AFTER_A_RULE;
}

static const char *
take_test(const char *text, void *tag)
{
	struct tag_rule *rule = last_rule(tag);

	return rule ? selector_keep_argument(text, &rule->context.selector) : AFTER_A_RULE;
}

static const char *
take_key(const char *text, void *tag)
{
	struct tag_rule *rule = last_rule(tag);

	if (!rule)
		return AFTER_A_RULE;
	rule->key = text;
	return *text ? NULL : "a key";
}

static const char *
take_copied(const char *text, void *tag)
{
	struct tag_rule *rule = last_rule(tag);

	if (!rule)
		return AFTER_A_RULE;
	if (rule->copied_count == MOST_COPIED)
		return "to be given at most 16 times for one pattern";
	rule->copied[rule->copied_count++] = text;
	return *text ? NULL : "an argument's key";
}

#define TAG(member) offsetof(struct tag_options, member)

static const struct cli_option options[] = {
    {'s', "tag-steps", TAG(steps)},
    {'l', "tag-launches", TAG(launches)},
    {'t', "within-track", 0, take_on_track},
    {'p', "within-process", 0, take_in_process},
    {'w', "within-trace", 0, take_anywhere},
    {'i', "slice-matches", 0, take_further_pattern},
    {'W', "slice-where", 0, take_test},
    {'n', "tag-as", 0, take_key},
    {'a', "copy", 0, take_copied},
    {'c', "cut-slices", TAG(splits)},
    {'f', "follow-flows", TAG(follows_any_flow)},
    {0},
};

static void
run(struct cli *cli)
{
	static struct tag_options tag; /* too large for a small stack */

	if (!cli_start(cli, &tag))
		return;
	for (size_t i = 0; i < tag.rule_count; i++)
		selector_warn_of_slips(&tag.rules[i].context.selector, &cli->diag);
	if (!tag.rule_count && !tag.steps && !tag.launches)
		tag.steps = tag.launches = tag.is_default = true;
	cli_run(cli, tag_open(&tag, ev_writer_open(cli->out, NULL), &cli->diag));
}

const struct program evtag_program = {
    .name = "evtag",
    .about = "copy each event's step, frame or launching operator onto it",
    .example = "evtag trace.json.gz | evstat -b op",
    .run = run,
    .options = options,
};
