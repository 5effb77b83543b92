#include "cli/merged_inputs.h"

#include <stdlib.h>

void
cli_merge(struct cli *cli, const struct labels *labels, struct merger *merger)
{
	if (!merger)
		return;

	struct diag *part = allocate(&cli->diag, sizeof *part);
	merger_expect(merger, labels);
	for (size_t i = 0; part && i < table_count(&labels->table); i++) {
		const struct label *label = table_at(&labels->table, i);

		cli_decode_part(cli, cli->operands[i], part,
		    merger_add(merger, label->text, label->offset, part));
	}
	merger_end(merger);
	free(part);
}
