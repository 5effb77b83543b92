#include "cli/stamp.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/limits.h"
#include "base/number.h"
#include "base/table.h"
#include "cli/os.h"
#include "io/unpacked_name.h"

#define ATTRIBUTE "user.evtools.stamp"
#define SAMPLE_SIZE (4 * KIB)

static uint64_t
hash_sample(int fd, uint64_t offset, uint64_t salt)
{
	char sample[SAMPLE_SIZE];
	ssize_t got = os_read_at(fd, sample, sizeof sample, offset);

	return stable_hash((struct str){sample, (size_t)MAX(got, 0)}, salt);
}

/* An attribute outlives a cp onto its file, so the stamp covers the size and both ends too. */
static struct str
stamp_of(int fd, const char *origin, char room[NUMBER_SIZE])
{
	uint64_t size = (uint64_t)MAX(lseek(fd, 0, SEEK_END), 0);
	uint64_t hash = stable_hash(unpacked_name(str_file_name(str_from(origin))), size);

	hash = hash_sample(fd, size - MIN(size, SAMPLE_SIZE), hash_sample(fd, 0, hash));
	return str_between(room, put_hex(room, hash));
}

void
stamp_put(const char *path, const char *origin)
{
	char room[NUMBER_SIZE];
	int fd = open(path, O_RDONLY | O_CLOEXEC);

	if (fd < 0)
		return;
	os_set_attribute(fd, ATTRIBUTE, stamp_of(fd, origin, room));
	close(fd);
}

bool
stamp_is(const char *path, const char *origin)
{
	char room[NUMBER_SIZE];
	int fd = open(path, O_RDONLY | O_CLOEXEC);

	if (fd < 0)
		return false;

	bool is = os_has_attribute(fd, ATTRIBUTE, stamp_of(fd, origin, room));
	close(fd);
	return is;
}
