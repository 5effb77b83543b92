/* The option by which the readers of perf.data are told where the recorded programs are. */
#ifndef CLI_SYMBOL_FOLDER_H
#define CLI_SYMBOL_FOLDER_H

#include <errno.h>
#include <sys/stat.h>

#include "cli/options.h"

#define CLI_SYMBOL_FOLDER_OPTION(folder) \
	{ \
		's', "DIR", "look under DIR for the programs and libraries that name functions", \
		    cli_string, folder \
	}

/* The folder may be NULL. False with the run failed. */
MUST_USE static inline bool
check_symbol_folder(const char *folder, struct diag *diag)
{
	struct stat info;

	errno = ENOTDIR;
	if (folder && (stat(folder, &info) != 0 || !S_ISDIR(info.st_mode)))
		diag_fail_errno(diag, "cannot look for symbols in %s", folder);
	return !diag->stopped;
}

#endif
