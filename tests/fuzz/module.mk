FUZZ_OBJECTS := $(call objects,$(filter-out %/fuzzer.c,$(wildcard tests/fuzz/*.c)))

$(BUILD)/tests/fuzz_inputs_test: $(FUZZ_OBJECTS)

$(BUILD)/tests/fuzzer: $(call objects,tests/fuzz/fuzzer.c) $(FUZZ_OBJECTS) $(ARCHIVE)
	@mkdir -p $(@D)
	$(LINK) -fsanitize=fuzzer -o $@ $^ $(SHARED_LIBS)

# "make fuzz FUZZ_SECONDS=600 FUZZ='likwid loop'" gives each of those targets ten minutes.
FUZZ ?= $(notdir $(wildcard tests/fuzz/inputs/*))
FUZZ_SECONDS ?= 30

# The check of pointer overflow also stops at NULL + 0, with which a loop over an empty GArray ends.
FUZZ_SANITIZE := -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize=pointer-overflow \
	-fno-sanitize-recover=all

.PHONY: fuzz fuzzer
fuzzer: $(BUILD)/tests/fuzzer $(DATA)

fuzz:
	@$(MAKE) --no-print-directory BUILD=$(BUILD)/fuzz CC=clang CFLAGS='-O1 -gline-tables-only' \
		SANITIZE='$(FUZZ_SANITIZE)' fuzzer
	@NPERF_BUILD=$(abspath $(BUILD)/fuzz) tests/fuzz/fuzz.sh $(FUZZ_SECONDS) $(FUZZ)
