#include "cli/cli.h"
#include "ev/writer.h"
#include "filter/tag/tag.h"

static const char *
add_rule(struct tag_options *tag, const char *pattern, enum reach reach)
{
	if (tag->rule_count == MOST_TAG_RULES)
		return "to be among the first 13 of -t, -p and -w";

	struct context_rule *rule = &tag->rules[tag->rule_count++].context;
	*rule = (struct context_rule){CONTEXT_PATTERN, reach};
	context_rule_narrow(rule, pattern);
	return NULL;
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

#define AFTER_A_RULE "to come after -t, -p or -w"

static struct tag_rule *
last_rule(struct tag_options *tag)
{
	return tag->rule_count ? &tag->rules[tag->rule_count - 1] : NULL;
}

static const char *
take_further_pattern(const char *text, void *tag)
{
	struct tag_rule *rule = last_rule(tag);

	if (!rule)
		return AFTER_A_RULE;
	return context_rule_narrow(&rule->context, text) ? NULL : "a kind of pattern not yet given";
}

static const char *
take_test(const char *text, void *tag)
{
	struct tag_rule *rule = last_rule(tag);

	return rule ? conditions_add(&rule->conditions, text) : AFTER_A_RULE;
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

static void
run(struct cli *cli)
{
	static struct tag_options tag; /* too large for a small stack */
	const struct cli_option options[] = {
	    {'s', NULL, "add the training step, as step", cli_flag, &tag.steps},
	    {'l', NULL, "add what launched device work, as op and annotation", cli_flag,
		&tag.launches},
	    {'t', "PATTERN", "add the enclosing slice of this name on the same track",
		take_on_track, &tag},
	    {'p', "PATTERN", "the same, from any track of the process", take_in_process, &tag},
	    {'w', "PATTERN", "the same, from anywhere in the trace", take_anywhere, &tag},
	    {'i', "PATTERN", "that slice must also match cat=, process= or track=PATTERN",
		take_further_pattern, &tag},
	    {'W', "TEST", "its arguments must pass this test, as for evcut -a", take_test, &tag},
	    {'n', "KEY", "add its name as KEY and its number as KEY.number (within)", take_key,
		&tag},
	    {'a', "ARGUMENT", "add this argument of it too, as KEY.ARGUMENT", take_copied, &tag},
	    {'c', NULL, "cut slices into pieces where their context changes", cli_flag,
		&tag.splits},
	    {'f', NULL, "follow flows to any slice, not only to device work", cli_flag,
		&tag.follows_any_flow},
	    CLI_BUDGET_OPTION(&tag.budget),
	    {0},
	};

	if (!cli_start(cli, options))
		return;
	if (!tag.rule_count && !tag.steps && !tag.launches)
		tag.steps = tag.launches = tag.is_default = true;
	cli_run(cli, tag_open(&tag, ev_writer_open(cli->out, NULL), &cli->diag));
}

const struct program evtag_program = {
    .name = "evtag",
    .about = "copy each event's step, frame or launching operator onto it",
    .example = "evtag trace.json.gz | evstat -b op",
    .reads_ev = true,
    .run = run,
};
