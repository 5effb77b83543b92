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
	const struct host *host = diag->host;
	enum vector_path allowed =
	    host->vector_limit ? vector_path_named(str_from(host->vector_limit())) : VECTOR_PATHS;

	return MIN(allowed, vector_best_path());
}

enum vector_path
vector_path_named(struct str name)
{
	static const char *const names[VECTOR_PATHS] = {"portable", "baseline", "avx2"};
	enum vector_path path = VECTOR_PORTABLE;

	while (path < VECTOR_PATHS && !str_equal(name, str_from(names[path])))
		path++;
	return path;
}
