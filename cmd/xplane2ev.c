#include "cli/cli.h"
#include "ev/writer.h"
#include "format/xspace/xspace.h"

static const struct cli_spec spec = {
    .name = "xplane2ev",
    .about = "turn an XSpace from JAX, TensorFlow or ZML into ev text",
    .example = "xplane2ev -f host.xplane.pb | ev2json -o host.json",
};

static void
decode(struct input *in, const void *options, struct ev_sink *sink)
{
	xspace_decode(in, options, sink);
}

int
main(int argc, char **argv)
{
	struct xspace_options xspace = {0};
	const struct cli_option options[] = {
	    {'a', NULL, "keep all planes, events and stats", cli_flag, &xspace.all},
	    {'f', NULL, "draw flows between linked events", cli_flag, &xspace.flows},
	    {'s', NULL, "write values as strings, exactly as XLA does", cli_flag, &xspace.as_xla},
	    {0},
	};
	struct cli cli;

	if (cli_start(&cli, &spec, options, argc, argv))
		cli_run_with(&cli, decode, &xspace, ev_writer_open(&cli.out));
	return cli_finish(&cli);
}
