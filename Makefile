# Targets: all, test, lint, install, uninstall, static, clean.

PREFIX ?= /usr/local
BUILD ?= build
CFLAGS ?= -O2 -g
PROTOC ?= protoc-c

WARNINGS = -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wformat=2 -Wundef -Wvla -Wcast-qual \
	-Wstrict-prototypes -Wmissing-prototypes -Wwrite-strings -Wno-missing-field-initializers
LANGUAGE = -std=c11 -D_XOPEN_SOURCE=700 -Ilib -isystem $(BUILD)/gen $(CPPFLAGS)
LIBS = -lprotobuf-c -lelf -lzstd -lz -lm $(LDLIBS)

PROGRAMS = $(patsubst cmd/%.c,$(BUILD)/bin/%,$(wildcard cmd/*.c))
TEST_PROGRAMS = $(patsubst tests/%.c,$(BUILD)/test/%,$(wildcard tests/*.c))
GENERATED = $(patsubst lib/%.proto,$(BUILD)/gen/%.pb-c.c,$(wildcard lib/*/*.proto))
LIBRARY = $(BUILD)/libevtools.a
OBJECTS = $(patsubst %.c,$(BUILD)/obj/%.o,$(wildcard lib/*/*.c)) $(GENERATED:.c=.o)
PAGES = $(notdir $(wildcard man/*.[157]))

all: $(PROGRAMS)

test-programs: $(PROGRAMS) $(TEST_PROGRAMS)

test: test-programs
	EVTOOLS_BUILD=$(abspath $(BUILD)) scripts/run-bats

lint: $(GENERATED)
	scripts/lint $(LANGUAGE)

static:
	$(MAKE) BUILD=$(BUILD)/static LDFLAGS='$(LDFLAGS) -static -s' all

install: all
	mkdir -p '$(DESTDIR)$(PREFIX)/bin'
	install -m 755 $(PROGRAMS) '$(DESTDIR)$(PREFIX)/bin'
	for page in $(PAGES); do \
		folder='$(DESTDIR)$(PREFIX)'/share/man/man$${page##*.}; \
		mkdir -p "$$folder" && install -m 644 man/$$page "$$folder" || exit; \
	done

uninstall:
	for program in $(notdir $(PROGRAMS)); do rm -f '$(DESTDIR)$(PREFIX)'/bin/$$program; done
	for page in $(PAGES); do rm -f '$(DESTDIR)$(PREFIX)'/share/man/man$${page##*.}/$$page; done

clean:
	rm -rf $(BUILD)

$(BUILD)/bin/%: $(BUILD)/obj/cmd/%.o $(LIBRARY)
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBS)

$(BUILD)/test/%: $(BUILD)/obj/tests/%.o $(LIBRARY)
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBS)

$(LIBRARY): $(OBJECTS)
	rm -f $@
	$(AR) qcs $@ $^

$(BUILD)/obj/%.o: %.c | $(GENERATED)
	@mkdir -p $(@D)
	$(CC) $(LANGUAGE) $(WARNINGS) $(CFLAGS) -MD -MP -c -o $@ $<

$(BUILD)/gen/%.pb-c.o: $(BUILD)/gen/%.pb-c.c | $(GENERATED)
	$(CC) $(LANGUAGE) $(CFLAGS) -MD -MP -c -o $@ $<

$(BUILD)/gen/%.pb-c.c: lib/%.proto
	@mkdir -p $(@D)
	$(PROTOC) -Ilib --c_out=$(BUILD)/gen $<

-include $(wildcard $(BUILD)/obj/*/*.d $(BUILD)/obj/lib/*/*.d $(BUILD)/gen/*/*.d)

.PHONY: all test-programs test lint static install uninstall clean
.DELETE_ON_ERROR:
.SECONDARY:
