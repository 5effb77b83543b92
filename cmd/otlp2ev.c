#include "cli/cli.h"

const struct program otlp2ev_program = {
    .name = "otlp2ev",
    .about = "turn OpenTelemetry's spans into ev text",
    .example = "otlp2ev traces.jsonl | ev2pftrace -o traces.pftrace",
    .run = cli_run_reader,
    .reads = "otlp",
};
