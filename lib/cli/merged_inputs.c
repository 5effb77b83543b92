#include "cli/merged_inputs.h"

void
cli_merge(struct cli *cli, const struct labels *labels, struct merger *merger)
{
	struct diag part;

	if (!merger)
		return;
	for (size_t i = 0; i < table_count(&labels->table); i++) {
		const struct label *label = table_at(&labels->table, i);

		cli_decode_part(cli, cli->operands[i], &part,
		    merger_add(merger, label->text, label->offset, &part));
	}
	merger_end(merger);
}
