/* libFuzzer's way in. FUZZ_TARGET names the parser; scripts/fuzz sets it. */
#include "targets.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const char *target = getenv("FUZZ_TARGET");

	CHECK(target);
	run_target(target, (struct str){(const char *)data, size});
	return 0;
}
