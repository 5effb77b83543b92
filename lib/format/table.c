#include "ev/reader.h"
#include "ev/writer.h"
#include "format/chrome/chrome.h"
#include "format/cpuprofile/cpuprofile.h"
#include "format/csv/csv.h"
#include "format/firefox/firefox.h"
#include "format/fold/fold.h"
#include "format/format.h"
#include "format/ftrace/ftrace.h"
#include "format/fxt/fxt.h"
#include "format/gotrace/gotrace.h"
#include "format/heapprofile/heapprofile.h"
#include "format/jfr/jfr.h"
#include "format/ninja/ninja.h"
#include "format/nsys/nsys.h"
#include "format/otlp/otlp.h"
#include "format/perf/perf.h"
#include "format/pftrace/pftrace.h"
#include "format/pprof/pprof.h"
#include "format/pstats/pstats.h"
#include "format/spall/spall.h"
#include "format/spe/spe.h"
#include "format/speedscope/speedscope.h"
#include "format/strace/strace.h"
#include "format/svg/svg.h"
#include "format/xspace/xspace.h"

/*
 * The first strong evidence ends the search. So that a live pipe is not kept waiting, the probes
 * that settle on few bytes come first.
 */
/* clang-format off */
const struct format formats[] = {
    /* name, description, suffixes, other suffixes, probe,
     * reader, decoder, writer, encoder, output suffix,
     * form, count of stray lines, options */
    {"fxt", "a Fuchsia trace", ".fxt .ftf", NULL, fxt_probe,
	"fxt2ev", fxt_decode},
    {"spall", "a Spall file", NULL, ".spall", spall_probe,
	"spall2ev", spall_decode, "ev2spall", spall_encoder_open, ".spall"},
    {"gotrace", "a Go execution trace", ".gotrace", NULL, gotrace_probe,
	"gotrace2ev", gotrace_decode,
	.options = "keep-all"},
    {"perf", "a perf.data file", NULL, ".data", perf_data_probe,
	"perf2ev", perf_data_decode,
	.options = "symbols no-demangle add-sources"},
    {"nsys", "an SQLite export of Nsight Systems", NULL, ".sqlite", nsys_probe,
	"nsys2ev", nsys_decode},
    {"jfr", "a Java flight recording", NULL, ".jfr", jfr_probe,
	"jfr2ev", jfr_decode,
	.options = "add-sources"},
    {"ninja", "ninja's log", NULL, ".ninja_log", ninja_probe,
	"ninja2ev", ninja_decode,
	.form = FORM_LINES, "ninja.bad_lines"},
    {"pstats", "a profile of Python's cProfile", NULL, ".prof .pstats", pstats_probe,
	"pstats2ev", pstats_decode,
	.options = "add-sources"},
    {"json", "Chrome trace JSON", ".trace.json", ".json", chrome_probe,
	"json2ev", chrome_decode, "ev2json", chrome_encoder_open, ".json",
	.form = FORM_JSON, "json.bad_lines"},
    {"otlp", "OpenTelemetry's JSON", ".otlp.json .otlp.jsonl", ".jsonl", otlp_probe,
	"otlp2ev", otlp_decode,
	.form = FORM_JSON, "json.bad_lines"},
    {"heapprofile", "a V8 heap profile", ".heapprofile", NULL, heapprofile_probe,
	"heapprof2ev", heapprofile_decode,
	.form = FORM_JSON, "json.bad_lines"},
    {"cpuprofile", "a V8 CPU profile", ".cpuprofile", NULL, cpuprofile_probe,
	"cpuprof2ev", cpuprofile_decode,
	.form = FORM_JSON, "json.bad_lines", "set-process set-track"},
    {"speedscope", "a speedscope file", NULL, ".speedscope.json", speedscope_probe,
	"speedscope2ev", speedscope_decode, "ev2speedscope", speedscope_open, ".speedscope.json",
	.form = FORM_JSON, "json.bad_lines"},
    {"firefox", "a Firefox profile", NULL, NULL, firefox_probe,
	"firefox2ev", firefox_decode,
	.form = FORM_JSON, "json.bad_lines", "symbols no-demangle add-sources"},
    {"pprof", "a pprof profile", NULL, ".pprof", pprof_probe,
	"pprof2ev", pprof_decode, "ev2pprof", pprof_open, ".pprof",
	.options = "sample-type add-sources"},
    {"xspace", "an XSpace", ".xplane.pb", NULL, xspace_probe,
	"xplane2ev", xspace_decode,
	.options = "keep-all add-flows op-names match-xla"},
    {"pftrace", "a Perfetto trace", ".pftrace .perfetto-trace", NULL, pftrace_probe,
	"pftrace2ev", pftrace_decode, "ev2pftrace", pftrace_encoder_open, ".pftrace",
	.options = "keep-all add-sources"},
    {"ftrace", "ftrace text", ".ftrace .systrace .atrace .ctrace", NULL, ftrace_probe,
	"ftrace2ev", ftrace_decode,
	.form = FORM_LINES, "ftrace.bad_lines", "keep-all"},
    {"perf-script", "the text of perf script", NULL, NULL, perf_script_probe,
	"perf2ev", perf_script_decode,
	.form = FORM_LINES, "perf.bad_lines", "no-demangle add-sources"},
    {"ev", "ev text", NULL, ".ev", ev_probe,
	"any2ev", ev_decode, "any2ev", ev_writer_open, ".ev",
	.form = FORM_LINES, "ev.bad_lines"},
    {"strace", "a log of strace", ".strace", NULL, strace_probe,
	"strace2ev", strace_decode,
	.form = FORM_LINES, "strace.bad_lines"},
    {"folded", "folded stacks", NULL, ".folded .collapsed", fold_probe,
	"fold2ev", fold_decode, "ev2fold", fold_open, ".folded",
	.form = FORM_LINES, "fold.bad_lines", "input-unit"},
    {"svg", "a flame graph", NULL, NULL, NULL,
	NULL, NULL, "ev2svg", svg_open, ".svg"},
    {"spe", "raw Arm SPE data", ".spe", NULL, spe_probe,
	"spe2ev", spe_decode,
	.form = FORM_UNMARKED},
    {"csv", "a CSV table", NULL, NULL, NULL,
	NULL, NULL, "ev2csv", csv_encoder_open, ".csv"},
    {0},
};
/* clang-format on */
