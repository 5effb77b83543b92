#include "cli/cli.h"

const struct program heapprof2ev_program = {
    .name = "heapprof2ev",
    .about = "turn a V8 heap profile into ev text",
    .example = "heapprof2ev app.heapprofile | ev2svg -o heap.svg",
    .run = cli_run_reader,
    .reads = "heapprofile",
};
