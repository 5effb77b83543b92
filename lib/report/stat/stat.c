#include "report/stat/stat.h"

#include <stdlib.h>

#include "report/stat/gather.h"
#include "report/stat/report.h"

struct summary {
	struct ev_sink sink;
	struct ev_sink *gather;
	const struct stat_options *options;
	struct output *out;
	struct table groups;
};

static void
put(struct ev_sink *sink, const struct ev *ev)
{
	ev_put(((struct summary *)sink)->gather, ev);
}

static void
end(struct ev_sink *sink)
{
	struct summary *summary = (struct summary *)sink;

	summary->gather->end(summary->gather);
	if (!summary->out->diag->stopped)
		report_groups(&summary->groups, summary->options, summary->out);
	groups_free(&summary->groups);
	free(summary);
}

struct ev_sink *
stat_groups_open(const struct stat_options *options, struct output *out)
{
	struct summary *summary = allocate(out->diag, sizeof *summary);

	if (!summary)
		return NULL;
	*summary = (struct summary){{put, end}, NULL, options, out, groups_new(out->diag)};
	summary->gather = gather_open(options, !options->argument.len, &summary->groups, out->diag);
	if (summary->gather)
		return &summary->sink;
	free(summary);
	return NULL;
}
