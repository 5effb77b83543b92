/* libFuzzer's way in. FUZZ_TARGET names the parser; scripts/fuzz sets it. */
#include "targets.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	ev_decoder *decode = find_target(getenv("FUZZ_TARGET"));

	CHECK(decode);
	run_target(decode, (struct str){(const char *)data, size});
	return 0;
}
