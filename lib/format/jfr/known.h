/* The types that mean more here than their metadata says, and the fields that are looked at. */
#ifndef FORMAT_JFR_KNOWN_H
#define FORMAT_JFR_KNOWN_H

#include "ev/text.h"

enum jfr_role {
	JFR_PLAIN,

	/* Java's own types. Any other is a record of fields. */
	JFR_BOOLEAN,
	JFR_BYTE,
	JFR_CHAR,
	JFR_SHORT,
	JFR_INT,
	JFR_LONG,
	JFR_FLOAT,
	JFR_DOUBLE,
	JFR_STRING,

	JFR_THREAD,
	JFR_CLASS,
	JFR_METHOD,
	JFR_FRAME,
	JFR_STACK,

	/* Events. The comment says what their JFR_MAIN and JFR_DETAIL are. */
	JFR_SAMPLE, /* its weight, and another for where that is 0 */
	JFR_TLAB_SAMPLE, /* the same */
	JFR_THREAD_SAMPLE, /* how many it stands for, and the thread's state */
	JFR_LOCK,
	JFR_PARK,
	JFR_TITLED, /* its name */
	JFR_COUNTER,
	JFR_HEAP, /* the bytes in use */
	JFR_LOST_BYTES, /* how many */
	JFR_LOST_SAMPLES, /* the same */
	JFR_PROCESS, /* its id, and its command */
};

/* Each field that is looked at has a slot. An event's first four are no arguments. */
enum { JFR_START, JFR_DURATION, JFR_ON_THREAD, JFR_AT_STACK, JFR_MAIN, JFR_DETAIL, JFR_SLOTS };
enum { JFR_OS_NAME, JFR_OS_ID, JFR_JAVA_NAME, JFR_JAVA_ID };
enum { JFR_NAME, JFR_OWNER, JFR_DESCRIPTOR, JFR_IS_HIDDEN }; /* of a method; a class has a name */
enum { JFR_IN_METHOD, JFR_LINE };
enum { JFR_IS_TRUNCATED, JFR_FRAMES };

#define JFR_EXECUTION "execution"
#define JFR_RUNNING "wall-running"
#define JFR_WAITING "wall-waiting"
#define JFR_ALLOCATION "allocation"

/* The best first. Those that are left out are mostly of idle threads. */
#define JFR_PREFERRED_SAMPLES \
	"cpu-time," JFR_EXECUTION "," JFR_RUNNING "," JFR_ALLOCATION ",tlab,malloc,live,lock"

struct jfr_known {
	const char *name;
	enum jfr_role role;
	const char *fields[JFR_MAIN]; /* by slot; an event's start at JFR_MAIN */
	struct text type, unit; /* of samples */
};

/* Never NULL. */
const struct jfr_known *jfr_known_as(struct text name);

/* JFR_SLOTS for none. */
unsigned jfr_slot_of(const struct jfr_known *known, bool is_event, struct text field);

#endif
