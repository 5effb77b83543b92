#include "format/perf/switches.h"

void
perf_switches_take(
    struct perf_switches *switches, const struct perf_origin *origin, enum perf_change_kind kind)
{
	(void)origin;
	diag_count(switches->diag, "perf.switches", kind != PERF_IS_BORN && kind != PERF_EXITS);
}

void
perf_switches_lose(struct perf_switches *switches, const struct perf_origin *origin)
{
	(void)switches;
	(void)origin;
}

void
perf_switches_finish(struct perf_switches *switches, ev_time end)
{
	(void)switches;
	(void)end;
}
