#include "cli/cli.h"

static const struct cli_option options[] = {{'p', "set-process"}, {'t', "set-track"}, {0}};

const struct program cpuprof2ev_program = {
    .name = "cpuprof2ev",
    .about = "turn a V8 CPU profile into ev text",
    .example = "cpuprof2ev build.cpuprofile | ev2spall -o build.spall",
    .run = cli_run_reader,
    .options = options,
    .reads = "cpuprofile",
};
