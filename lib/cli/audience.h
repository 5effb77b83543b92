/* Who may use an output: nobody who may not use each file that it is made from. */
#ifndef CLI_AUDIENCE_H
#define CLI_AUDIENCE_H

#include <sys/stat.h>

/* The zero value is everybody. The owner is never shut out. */
struct audience {
	mode_t withheld;
	gid_t group; /* whose permissions those of the group are */
};

/* A member of one group may be a stranger to another, so both get only what both classes had. */
static inline mode_t
withheld_across_groups(mode_t withheld)
{
	mode_t either = (withheld | withheld >> 3) & S_IRWXO;

	return either | either << 3;
}

/* The permissions that a file of this group must not give. */
static inline mode_t
audience_withheld(struct audience audience, gid_t group)
{
	return audience.group == group ? audience.withheld
				       : withheld_across_groups(audience.withheld);
}

/* Leaves only those who may use `file`, and no more than they may. */
static inline void
audience_narrow(struct audience *audience, const struct stat *file)
{
	struct audience users = {~file->st_mode & (S_IRWXG | S_IRWXO), file->st_gid};

	if (audience->withheld == withheld_across_groups(audience->withheld))
		audience->group = users.group;
	audience->withheld |= audience_withheld(users, audience->group);
}

#endif
