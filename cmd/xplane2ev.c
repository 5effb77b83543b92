#include "cli/cli.h"

static const struct cli_option options[] = {
    {'a', "keep-all"}, {'f', "add-flows"}, {'n', "op-names"}, {'s', "match-xla"}, {0}};

const struct program xplane2ev_program = {
    .name = "xplane2ev",
    .about = "turn an XSpace from JAX, TensorFlow or ZML into ev text",
    .example = "xplane2ev -f host.xplane.pb | ev2json -o host.json",
    .run = cli_run_reader,
    .options = options,
    .reads = "xspace",
};
