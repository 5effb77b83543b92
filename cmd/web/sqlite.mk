# SQLite for the page. Its source package must first be made into one file, which takes tclsh. It reads
# only through lib/format/nsys/file.h, so it has no system to start or to end.

SQLITE = $(BUILD)/sqlite
SQLITE_OMITTED = ALTERTABLE ANALYZE BETWEEN_OPTIMIZATION COMPLETE DATETIME_FUNCS DECLTYPE DEPRECATED \
	DESERIALIZE EXPLAIN GET_TABLE INCRBLOB INTEGRITY_CHECK JSON LIKE_OPTIMIZATION LOAD_EXTENSION OR_OPTIMIZATION \
	REINDEX SHARED_CACHE TRACE XFER_OPT
SQLITE_OPTIONS = -DSQLITE_OS_OTHER -DSQLITE_THREADSAFE=0 -DSQLITE_UNTESTABLE $(SQLITE_OMITTED:%=-DSQLITE_OMIT_%)

$(SQLITE)/sqlite3.c:
	mkdir -p $(@D)
	MAKEFLAGS= $(MAKE) -s -C $(@D) -f $(abspath $(OUTSIDE))/sqlite3/main.mk TOP=$(abspath $(OUTSIDE))/sqlite3 \
		BCC='cc -w' OPTS='$(SQLITE_OPTIONS)' sqlite3.c >/dev/null
	printf 'int sqlite3_os_%s(void) { return SQLITE_OK; }\n' init end >>$@

$(SQLITE)/sqlite3.o: $(SQLITE)/sqlite3.c
	$(CC) $(CFLAGS) -Os $(SQLITE_OPTIONS) -w -c -o $@ $<

$(BUILD)/include/sqlite3.h: $(SQLITE)/sqlite3.c | $(BUILD)/include
	cp $(SQLITE)/sqlite3.h $@

$(BUILD)/evtools.wasm: $(SQLITE)/sqlite3.o
$(WEB_OBJECTS): | $(BUILD)/include/sqlite3.h
