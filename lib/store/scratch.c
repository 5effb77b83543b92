#include "store/scratch.h"

void
scratch_free(struct scratch *scratch)
{
	if (scratch->file)
		scratch->file->source.close(&scratch->file->source);
	scratch->file = NULL;
}

bool
scratch_write(struct scratch *scratch, struct str bytes, uint64_t offset, struct diag *diag)
{
	if (diag->stopped || (!scratch->file && !(scratch->file = diag->host->open_scratch(diag))))
		return false;

	struct scratch_file *file = scratch->file;
	file->source.size = MAX(file->source.size, offset + bytes.len);
	return file->write(file, bytes, offset, diag);
}

bool
scratch_read(
    const struct scratch *scratch, char *to, size_t len, uint64_t offset, struct diag *diag)
{
	if ((scratch->file ? source_fill(&scratch->file->source, to, len, offset, diag) : 0) == len)
		return true;
	if (diag)
		diag_fail(diag, "a scratch file is shorter than what was written to it");
	return false;
}
