/* jsmn is a header; this is its one instance. The options match json.h. */
#define JSMN_PARENT_LINKS
#define JSMN_STRICT
#include <jsmn.h>
