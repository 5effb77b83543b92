#include "format/any.h"

#include "format/format.h"
#include "format/chrome/chrome.h"
#include "format/cpuprofile/cpuprofile.h"
#include "ev/reader.h"
#include "format/fxt/fxt.h"
#include "format/pftrace/pftrace.h"
#include "format/spall/spall.h"
#include "format/spe/spe.h"
#include "format/xspace/xspace.h"

void
any_decode(struct input *in, struct ev_sink *sink)
{
	enum format format = format_detect(in);

	switch (format) {
	case FORMAT_EV:
		ev_decode(in, sink);
		break;
	case FORMAT_XSPACE:
		xspace_decode(in, &(struct xspace_options){0}, sink);
		break;
	case FORMAT_FXT:
		fxt_decode(in, sink);
		break;
	case FORMAT_CPUPROFILE:
		cpuprofile_decode(in, &(struct cpuprofile_options){0}, sink);
		break;
	case FORMAT_TRACE_JSON:
	case FORMAT_SOME_JSON:
		chrome_decode(in, sink);
		break;
	case FORMAT_SPALL:
		spall_decode(in, sink);
		break;
	case FORMAT_PERFETTO:
	case FORMAT_SOME_PROTOBUF:
		pftrace_decode(in, &(struct pftrace_options){0}, sink);
		break;
	case FORMAT_PERF_DATA:
	case FORMAT_RAW_SPE:
		spe_decode(in, &(struct spe_options){0}, sink);
		break;
	default:
		format_refuse(in, format, FORMAT_UNKNOWN);
	}
}
