/*
 * With --threads or --kcore, perf record writes a folder in place of a file. It is one input, which
 * starts with its file "data"; the reader finds the others. Any other path is taken as it is.
 */
#ifndef CLI_RECORDING_FOLDER_H
#define CLI_RECORDING_FOLDER_H

#include <sys/stat.h>

/* As open() for reading, and as stat(), which also knows the files of archives. */
int recording_open(const char *path);
int recording_stat(const char *path, struct stat *file);

#endif
