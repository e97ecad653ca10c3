# The long hunts: libFuzzer on the four parsers, random queries, wrong rules, and ThreadSanitizer.

FUZZ_SECONDS ?= 600
FUZZ_TARGETS := sql rules csv parquet

# An empty list is a null pointer and a count of 0, and clang's check of pointers objects to their sum.
fuzz_flags := -O1 -g1 -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize=pointer-overflow \
	-fno-sanitize-recover=all -D__SANITIZE_ADDRESS__ -fno-sanitize-coverage=trace-cmp

# Tracing comparisons is slow, and pays only where they are with the input's bytes.
$(OBJ)/src/storage/%.o $(OBJ)/src/sql/%.o $(OBJ)/src/types/%.o: private fuzz_flags := \
	$(filter-out %=trace-cmp,$(fuzz_flags))

.PHONY: fuzz fuzz-mistakes fuzz-parsers fuzz-threads
fuzz: all ## hunt for crashes and wrong answers, for about an hour
	@tools/deps install build test fuzz
	$(MAKE) fuzz-queries
	$(MAKE) fuzz-threads MODE=thread
	$(MAKE) fuzz-mistakes MODE=sanitize
	$(MAKE) fuzz-parsers MODE=fuzz CC=clang-22

fuzz-threads: $(BUILD)/bin/planlab $(BUILD)/tests/detours run-answers run-codegen run-frames
	tests/hunt/hunt.py $(BUILD) --seed 100 --queries 2000 --compiled 0.1 --large 0.2

fuzz-mistakes: $(BUILD)/bin/planlab
	tests/fuzz/mistakes.py $< --rules 2000

fuzz-parsers: $(FUZZ_TARGETS:%=fuzz-parser-%)

fuzz-parser-%: $(BUILD)/bin/fuzz-% $(BUILD)/corpus
	ASAN_OPTIONS=malloc_context_size=0 $< -entropic=0 -max_total_time=$(FUZZ_SECONDS) -max_len=8192 -timeout=30 -artifact_prefix=$(BUILD)/$*- \
		-print_final_stats=1 $(BUILD)/corpus/$* 2>$(BUILD)/$*.log || { tail -n 60 $(BUILD)/$*.log; false; }
	@echo "$*: $$(grep ^Done $(BUILD)/$*.log)"

$(BUILD)/corpus:
	tests/fuzz/seeds.py $@

$(OBJ)/tests/fuzz/%.o: private CPPFLAGS += -Itests -Itools/rulec

.SECONDEXPANSION:
$(BUILD)/bin/fuzz-rules: $(OBJ)/tests/fuzz/rules.o $(filter-out %/main.o,$(RULEC_OBJECTS)) $(BASE_OBJECTS)
	@mkdir -p $(@D)
	@$(LINK) -fsanitize=fuzzer $^ $(LDLIBS) -o $@

$(BUILD)/bin/fuzz-%: $(OBJ)/tests/fuzz/%.o $(OBJ)/tests/fuzz/fuzz.o $$(LIBRARY_OBJECTS) | $$(INSTALLED)
	@mkdir -p $(@D)
	@$(LINK) -fsanitize=fuzzer $^ $(LDLIBS) -o $@
