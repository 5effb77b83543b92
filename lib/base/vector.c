#include "base/vector.h"

enum vector_path
vector_best_path(void)
{
#if VECTOR_HAS_AVX
	if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") &&
	    __builtin_cpu_supports("bmi2"))
		return __builtin_cpu_supports("avx512bw") ? VECTOR_AVX512 : VECTOR_AVX2;
#endif
	return VECTOR_BASELINE;
}

enum vector_path
vector_path(const struct diag *diag)
{
	(void)diag;
	return vector_best_path();
}

enum vector_path
vector_path_named(struct str name)
{
	static const char *const names[VECTOR_PATHS] = {"portable", "baseline", "avx2", "avx512"};
	enum vector_path path = VECTOR_PORTABLE;

	while (path < VECTOR_PATHS && !str_equal(name, str_from(names[path])))
		path++;
	return path;
}
