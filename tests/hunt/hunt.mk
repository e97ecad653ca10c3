# Random queries: a few in `make test`, and many behind `make fuzz`.

CHECKS += check-hunt
HUNTED := $(BUILD)/bin/planlab $(BUILD)/tests/detours

.PHONY: check-hunt fuzz-queries
check-hunt: $(HUNTED)
	tests/hunt/hunt.py $(BUILD) --queries 2000

fuzz-queries: $(HUNTED)
	tests/hunt/hunt.py $(BUILD) --seed 1000 --queries 200000 --large 0.01 --compiled 0.025

$(OBJ)/tests/hunt/detours.o: private CPPFLAGS += -Itests
$(OBJ)/tests/hunt/detours.o: | $(BUILD)/tests/libinternal.so
$(BUILD)/tests/detours: $(OBJ)/tests/hunt/detours.o $(OBJ)/tests/support/reference.o
	@$(LINK) $^ -L$(@D) -linternal -Wl,-rpath,'$$ORIGIN' $(LDLIBS) -o $@
