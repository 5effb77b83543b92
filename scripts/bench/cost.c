/*
 * cost FILE COMMAND...: runs a command, and writes to FILE when it started and ended, its CPU time,
 * and its peak memory in KiB. A child of the benchmark itself would start from Python's peak, and
 * time(1) gives only hundredths of a second.
 */
#include <spawn.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>

#define CANNOT_RUN 127
#define KILLED 128

extern char **environ;

static double
now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static double
seconds(struct timeval time)
{
	return (double)time.tv_sec + (double)time.tv_usec / 1e6;
}

int
main(int argc, char **argv)
{
	double start = now();
	struct rusage usage;
	pid_t child;
	int status;

	if (argc < 3 || posix_spawnp(&child, argv[2], NULL, NULL, argv + 2, environ) ||
	    waitpid(child, &status, 0) < 0)
		return CANNOT_RUN;

	double end = now();
	FILE *file = getrusage(RUSAGE_CHILDREN, &usage) ? NULL : fopen(argv[1], "w");
	if (!file)
		return CANNOT_RUN;
	fprintf(file, "%f %f %f %ld\n", start, end,
	    seconds(usage.ru_utime) + seconds(usage.ru_stime), usage.ru_maxrss);
	if (fclose(file))
		return CANNOT_RUN;
	return WIFEXITED(status) ? WEXITSTATUS(status) : KILLED + WTERMSIG(status);
}
