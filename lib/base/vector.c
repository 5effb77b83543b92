#include "base/vector.h"

#if VECTOR_HAS_AVX2
#define WORD(byte) (0x0101010101010101U * (byte))
#define ONE(byte) \
	{ \
		WORD(byte), WORD(byte), WORD(byte), WORD(byte) \
	}
#define FOUR(first) ONE(first), ONE((first) + 1), ONE((first) + 2), ONE((first) + 3)
#define SIXTEEN(first) FOUR(first), FOUR((first) + 4), FOUR((first) + 8), FOUR((first) + 12)
#define SIXTY_FOUR(first) \
	SIXTEEN(first), SIXTEEN((first) + 16), SIXTEEN((first) + 32), SIXTEEN((first) + 48)

_Alignas(
    VECTOR_WIDTH) const uint64_t avx2_repeats[UCHAR_MAX + 1][VECTOR_WIDTH / sizeof(uint64_t)] = {
    SIXTY_FOUR(0U), SIXTY_FOUR(64U), SIXTY_FOUR(128U), SIXTY_FOUR(192U)};
#endif

enum vector_path
vector_best_path(void)
{
#if VECTOR_HAS_AVX2
	if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") &&
	    __builtin_cpu_supports("bmi2"))
		return VECTOR_AVX2;
#endif
	return VECTOR_BASELINE;
}

enum vector_path
vector_path(const struct diag *diag)
{
	struct str limit = str_from(diag->host->vector_limit ? diag->host->vector_limit() : NULL);

	if (str_equal(limit, STR("portable")))
		return VECTOR_PORTABLE;
	return str_equal(limit, STR("baseline")) ? VECTOR_BASELINE : vector_best_path();
}
