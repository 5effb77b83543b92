#include "cli/cli.h"

static const struct cli_option options[] = {{'a', "keep-all"}, {0}};

const struct program ftrace2ev_program = {
    .name = "ftrace2ev",
    .about = "turn ftrace, trace-cmd, atrace or systrace text into ev text",
    .example = "adb shell atrace -t 5 sched gfx view | ftrace2ev | evstat",
    .run = cli_run_reader,
    .options = options,
    .reads = "ftrace",
};
