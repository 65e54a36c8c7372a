# The build tree has the layout of an installation, so everything runs from it as it is.
# Each folder's module.mk adds to PROGRAMS, DATA, SHARED_SOURCES, TEST_PROGRAMS and BENCHMARKS.

# "make deps GOAL..." installs what the goals need, and leaves them to a second make, which sees
# the machine as it is then.
ifneq ($(filter deps,$(MAKECMDGOALS)),)
LATER_GOALS := $(filter-out deps,$(MAKECMDGOALS))
.PHONY: $(MAKECMDGOALS)

deps:
	@scripts/deps.sh $(LATER_GOALS)
	$(if $(LATER_GOALS),@+$(MAKE) --no-print-directory $(LATER_GOALS))

$(LATER_GOALS): deps
	@:
else

VERSION := 0.1.0
prefix ?= /usr/local
BUILD ?= build
PKG_CONFIG ?= pkg-config
CFLAGS ?= -O2 -g -D_FORTIFY_SOURCE=2

.DEFAULT_GOAL := all
.DELETE_ON_ERROR:
.SECONDARY:
.PHONY: all install uninstall test test-programs test-unit test-sanitized test-cmd test-slurm
.PHONY: bench lint format clean FORCE

# Expanded when a recipe runs, so that a goal needs only the packages that it uses.
package_cflags = $(patsubst -I%,-isystem %,$(shell $(PKG_CONFIG) --cflags $(1)))
package_libs = $(shell $(PKG_CONFIG) --libs $(1))
once = $(eval $(1) := $(2))$($(1))

PACKAGES := glib-2.0 hdf5 jansson hwloc libxml-2.0 sqlite3 zlib
PACKAGE_CFLAGS = $(call once,PACKAGE_CFLAGS,$(call package_cflags,$(PACKAGES)))
GLIB_LIBS = $(call package_libs,glib-2.0) -lm
# Static, because Debian's shared HDF5 loads curl, TLS and LDAP into a process that starts as root,
# and takes 6 ms over it at every step. "make HDF5_LIBS=-lhdf5" links a shared one.
HDF5_LIBS ?= $(shell $(PKG_CONFIG) --libs-only-L hdf5) -l:libhdf5.a -lsz -lz
RECORD_LIBS = $(HDF5_LIBS) $(call package_libs,jansson) $(GLIB_LIBS)

WARNINGS := -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wwrite-strings \
	-Wformat=2 -Wvla -Wundef $(if $(WERROR),-Werror)
PROJECT_CFLAGS = -std=gnu11 -D_GNU_SOURCE -DNPERF_VERSION='"$(VERSION)"' -I. $(PACKAGE_CFLAGS)
COMPILE = $(CC) $(PROJECT_CFLAGS) $(WARNINGS) -fPIC -fstack-protector-strong $(CPPFLAGS) \
	$(CFLAGS) $(MODULE_CFLAGS) $(SANITIZE)
LINK = $(CC) $(CFLAGS) $(SANITIZE) -Wl,--as-needed -Wl,-z,relro -Wl,-z,now $(LDFLAGS)

objects = $(patsubst %.c,$(BUILD)/obj/%.o,$(1))

SLURM_RELEASE := $(BUILD)/obj/slurm-release

# Code that several programs or the unit tests link; each takes only what it calls.
ARCHIVE := $(BUILD)/obj/libnperf.a
SHARED_SOURCES :=
SHARED_LIBS = $(call package_libs,hwloc libxml-2.0 sqlite3 zlib) $(RECORD_LIBS)
PROGRAMS :=
DATA :=
TEST_PROGRAMS :=
BENCHMARKS := $(wildcard tests/bench/*.sh)

include $(sort $(wildcard */module.mk */*/module.mk))

all: $(PROGRAMS) $(DATA)

$(BUILD)/obj/%.o: %.c
	@mkdir -p $(@D)
	$(COMPILE) -MMD -MP -c -o $@ $<

$(ARCHIVE): $(call objects,$(SHARED_SOURCES))
	@rm -f $@
	$(AR) qcs $@ $^

# Slurm loads only a plugin of its own release, and an upgrade does not make its headers newer than
# our objects. So they depend on a file that holds the release, such as 22.05.
$(call objects,$(wildcard spank/*.c)): $(SLURM_RELEASE)

$(SLURM_RELEASE): FORCE
	@mkdir -p $(@D)
	@scripts/slurm-release.sh $@ $(CC) $(SLURM_CFLAGS) $(CPPFLAGS)

# The programs look for their configuration here; see installed_path().
CONFIG_FOLDER = $(filter-out /usr,$(prefix:%/=%))/etc/nperf

install: all
	for file in $(PROGRAMS:$(BUILD)/%=%); do \
		install -D -m 755 $(BUILD)/$$file "$(DESTDIR)$(prefix)/$$file" || exit; done
	for file in $(DATA:$(BUILD)/%=%); do \
		install -D -m 644 $(BUILD)/$$file "$(DESTDIR)$(prefix)/$$file" || exit; done
	install -d -m 755 "$(DESTDIR)$(CONFIG_FOLDER)" "$(DESTDIR)$(CONFIG_FOLDER)/machines"
	sed -i 's|/usr/local|$(prefix)|' "$(DESTDIR)$(prefix)/share/nperf/plugstack.conf.sample"

# The site's configuration stays.
uninstall:
	for file in $(patsubst $(BUILD)/%,%,$(PROGRAMS) $(DATA)); do \
		rm -f "$(DESTDIR)$(prefix)/$$file" || exit; done

# One program per tests/unit/*_test.c; "make test-unit UNIT=record" runs one of them.
UNIT ?= $(patsubst tests/unit/%_test.c,%,$(wildcard tests/unit/*_test.c))
UNIT_TESTS := $(UNIT:%=$(BUILD)/tests/%_test)

$(BUILD)/tests/%_test: $(BUILD)/obj/tests/unit/%_test.o $(ARCHIVE)
	@mkdir -p $(@D)
	$(LINK) -o $@ $(filter %.o,$^) $(ARCHIVE) $(SHARED_LIBS)

test-unit: $(UNIT_TESTS) $(DATA)
	@G_SLICE=always-malloc $(PROVE) --exec '$(EMULATOR)' $(UNIT_TESTS)

test-programs: all $(TEST_PROGRAMS)

# These files judge how busy the CPUs were, so each runs alone. The others mostly wait, and run side
# by side; but those that share the simulated PMU's tools keep to one line.
ALONE := $(patsubst %,tests/cmd/%.bats,code machine os_source run) \
	$(patsubst %,tests/slurm/%.bats,code counters jobs os_source studies verdicts)
IN_LINE := $(wildcard tests/cmd/counters*.bats)
PROVE := prove --timer --failures
BATS = NPERF_BUILD=$(abspath $(BUILD)) $(PROVE) --comments --exec 'bats --tap'

test-cmd: test-programs
	@$(BATS) $(IN_LINE) & \
		$(BATS) $(filter-out $(ALONE) $(IN_LINE),$(wildcard tests/cmd/*.bats)); \
		status=$$?; wait $$! && exit $$status
	@$(BATS) $(filter tests/cmd/%,$(ALONE))

test-slurm: test-programs
	@$(BATS) -j 2 $(filter-out $(ALONE),$(wildcard tests/slurm/*.bats))
	@$(BATS) $(filter tests/slurm/%,$(ALONE))

test-sanitized:
	@$(MAKE) --no-print-directory BUILD=$(BUILD)/sanitized CFLAGS='-O1 -g' \
		SANITIZE='-fsanitize=address,undefined -fno-sanitize-recover=all' test-unit

test: test-programs $(UNIT_TESTS)
	@$(MAKE) --no-print-directory test-unit
	@$(MAKE) --no-print-directory test-sanitized
	@$(MAKE) --no-print-directory test-cmd
	@$(MAKE) --no-print-directory test-slurm

bench: test-programs
	@for script in $(BENCHMARKS); do NPERF_BUILD=$(abspath $(BUILD)) $$script || exit; done

# "make lint FILES='a.c b.sh'" checks only those.
FILES ?= $(shell find * .ci -path $(BUILD) -prune -o -path build -prune -o -type f -print)
C_FILES = $(filter %.c %.h %.inc,$(FILES))
SCRIPTS = $(filter %.sh %.bash %.bats .ci/run,$(FILES))

lint:
	@echo $(C_FILES) | xargs -r clang-format --dry-run -Werror
	@echo $(SCRIPTS) | xargs -r shellcheck -x
	@echo $(filter-out $(UNCOMPILABLE),$(filter %.c,$(C_FILES))) | xargs -r -n 1 | xargs -r -P "$$(nproc)" -I FILE \
		clang-tidy --quiet FILE -- $(PROJECT_CFLAGS) $(LINT_CFLAGS) -fno-caret-diagnostics

format:
	@echo $(C_FILES) | xargs -r clang-format -i

clean:
	rm -rf $(BUILD)

-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)

endif
