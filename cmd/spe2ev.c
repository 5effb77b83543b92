#include <errno.h>

#include "cli/cli.h"
#include "format/spe/spe.h"

static bool
check_folder(const char *folder, struct diag *diag)
{
	struct stat info;

	errno = ENOTDIR;
	if (folder && (stat(folder, &info) != 0 || !S_ISDIR(info.st_mode)))
		diag_fail_errno(diag, "cannot look for symbols in %s", folder);
	return !diag->stopped;
}

static void
run(struct cli *cli)
{
	struct spe_options spe = {0};
	const struct cli_option options[] = {
	    {'s', "DIR", "look under DIR for the programs and libraries that name functions",
		cli_string, &spe.symbol_folder},
	    {0},
	};

	if (cli_start(cli, options) && check_folder(spe.symbol_folder, &cli->diag))
		cli_read(cli, &spe);
}

const struct program spe2ev_program = {
    .name = "spe2ev",
    .about = "turn Arm SPE samples, from perf.data or raw, into ev text",
    .example = "ssh host perf record -e arm_spe// -o - -- ./app | spe2ev | grep llc_miss",
    .run = run,
    .reads = "spe",
};
