# Builds planlab into build/, which mirrors an installation. `make help` lists the targets.

MODE ?= release
BUILD := build$(if $(filter-out release,$(MODE)),/$(MODE))
GEN := $(BUILD)/gen
OBJ := $(BUILD)/obj

release_flags := -O2 -ftree-vectorize -fvect-cost-model=dynamic -g1
debug_flags := -O0 -g
sanitize_flags := -Og -g1 -fsanitize=address,undefined -fno-sanitize-recover=all
thread_flags := -O1 -g1 -fsanitize=thread

LIBRARIES := libutf8proc libpcre2-8 libxxhash gmp libmd jansson snappy libzstd liblz4 zlib libbrotlidec
CPPFLAGS += -D_GNU_SOURCE -Isrc -Isrc/api -I$(GEN) $(shell pkg-config --silence-errors --cflags $(LIBRARIES))
ALL_CFLAGS = -std=c23 -Wall -Wextra $(WERROR) $($(MODE)_flags) -fPIC -fno-semantic-interposition \
	-fno-strict-aliasing -fno-math-errno -ffp-contract=off -pthread $(CFLAGS)
LDLIBS += -Wl,--as-needed $(shell pkg-config --silence-errors --libs $(LIBRARIES)) -lm -ldl
LINK = $(CC) $(ALL_CFLAGS) $(LDFLAGS)

# These goals install what is missing and then build in a second make. Any other only names it.
SELF_SUFFICIENT := demo test lint deps clean help
ifneq ($(filter-out $(SELF_SUFFICIENT),$(or $(MAKECMDGOALS),all)),)
$(if $(shell tools/deps check build || echo missing),$(error Some packages are missing))
endif

# `sudo make install` may see another PATH, and has nothing to compile after `make`.
ifneq ($(filter-out $(SELF_SUFFICIENT) install uninstall,$(or $(MAKECMDGOALS),all)),)
$(if $(shell test "$$($(CC) -dumpversion | cut -d. -f1)" -ge 16 || echo old),\
	$(error planlab needs GCC 16 or later, and $(CC) is $(shell $(CC) -dumpversion). Put a newer cc on PATH))
endif

MAKEFLAGS += --no-builtin-rules --no-print-directory $(if $(filter 0,$(MAKELEVEL)),-j$(shell nproc))
.DELETE_ON_ERROR:
.SECONDARY:
.DEFAULT_GOAL := all

objects_of = $(patsubst %.c,$(OBJ)/%.o,$(1))
BASE_OBJECTS := $(call objects_of,$(wildcard src/base/*.c))

# A folder with build steps of its own has a .mk file, which adds to these variables:
#   GENERATED_HEADERS  made before any source that may include them is compiled
#   GENERATED_SOURCES  C files under $(GEN) that belong to the library
#   INSTALLED          files under $(BUILD) that the library needs when it runs
#   EXPORTS            a linker version script
#   CHECKS             targets that `make test` runs
include $(wildcard tools/*/*.mk src/*/*.mk tests/*/*.mk)

LIBRARY_SOURCES := $(filter-out src/cli/% src/python/%,$(wildcard src/*/*.c src/*/*/*.c))
LIBRARY_OBJECTS := $(call objects_of,$(LIBRARY_SOURCES)) $(GENERATED_SOURCES:$(GEN)/%.c=$(OBJ)/gen/%.o)
CLI_OBJECTS := $(call objects_of,$(wildcard src/cli/*.c))
INSTALLED += $(BUILD)/include/planlab.h $(BUILD)/share/planlab/samples/.copied

.PHONY: all clean help
all: $(BUILD)/bin/planlab ## build the program and the library

$(OBJ)/%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(CPPFLAGS) $(ALL_CFLAGS) -MMD -MP -c $< -o $@

$(OBJ)/gen/%.o: $(GEN)/%.c
	@mkdir -p $(@D)
	$(CC) $(CPPFLAGS) $(filter-out -W%,$(ALL_CFLAGS)) -MMD -MP -c $< -o $@

$(filter-out $(BASE_OBJECTS),$(LIBRARY_OBJECTS)): | $(GENERATED_HEADERS)

$(BUILD)/lib/libplanlab.so: $(LIBRARY_OBJECTS) $(EXPORTS)
	@mkdir -p $(@D)
	@echo "link $@"
	@$(LINK) -shared -Wl,-Bsymbolic,-soname,libplanlab.so $(EXPORTS:%=-Wl,--version-script=%) \
		$(LIBRARY_OBJECTS) $(LDLIBS) -o $@

$(BUILD)/bin/planlab: $(CLI_OBJECTS) $(BUILD)/lib/libplanlab.so | $(INSTALLED)
	@mkdir -p $(@D)
	$(LINK) $(CLI_OBJECTS) -L$(BUILD)/lib -lplanlab -Wl,-rpath,'$$ORIGIN/../lib' $(CLI_LDLIBS) -o $@

$(BUILD)/include/planlab.h: src/api/planlab.h
	install -D -m 644 $< $@

$(BUILD)/share/planlab/samples/.copied: $(wildcard tutorials/data/*)
	rm -rf $(@D) && mkdir -p $(@D) && cp -r tutorials/data/. $(@D) && touch $@

# ---- Tests ----

UNIT_SOURCES := $(wildcard tests/unit/*.c)
SUPPORT_OBJECTS := $(call objects_of,$(wildcard tests/support/*.c))
UNIT_TESTS := $(UNIT_SOURCES:tests/unit/%.c=$(BUILD)/tests/%)
TEST_OBJECTS := $(call objects_of,$(UNIT_SOURCES)) $(SUPPORT_OBJECTS)

$(TEST_OBJECTS): CPPFLAGS += -Itests
$(TEST_OBJECTS): | $(GENERATED_HEADERS)

# The same code as the library, with every name visible.
$(BUILD)/tests/libinternal.so: $(LIBRARY_OBJECTS)
	@mkdir -p $(@D)
	@echo "link $@"
	@$(LINK) -shared -Wl,-Bsymbolic,-soname,libinternal.so $^ $(LDLIBS) -o $@

$(UNIT_TESTS): $(BUILD)/tests/%: $(OBJ)/tests/unit/%.o $(SUPPORT_OBJECTS) \
		| $(BUILD)/tests/libinternal.so $(INSTALLED)
	@echo "link $@"
	@$(LINK) $^ -L$(@D) -linternal -Wl,-rpath,'$$ORIGIN' -lcmocka $(LDLIBS) -o $@

# `make run-csv` runs tests/unit/csv.c. The programs that read files of cases take FILES.
run-%: $(BUILD)/tests/% $(BUILD)/bin/planlab
	$< $(FILES)

.PHONY: bless
bless: $(if $(FILES),,bless-docs) ## rewrite the golden plans, the lessons' outputs and the catalogue
	PLANLAB_BLESS=1 $(MAKE) run-plans

.PHONY: unit
unit: $(UNIT_SOURCES:tests/unit/%.c=run-%) ## run the cmocka tests

# ---- What people run ----

.PHONY: deps demo test checks lint tidy
deps: ## install the packages that building, drawing and testing need
	@tools/deps install $(or $(NEEDED),build draw test)

DEMO := tutorials/users-join-orders.sql
demo: NEEDED := build draw
demo: deps ## build, and take one query through each phase to its pictures and rows
	@$(MAKE) -s all
	$(BUILD)/bin/planlab explain --mode extended $(DEMO)
	@echo
	$(BUILD)/bin/planlab draw -o $(BUILD)/demo --image png $(DEMO)
	@echo
	$(BUILD)/bin/planlab run $(DEMO)

test: deps ## run all tests, then the C ones again under ASan and UBSan
	@$(MAKE) -s --output-sync=target checks
	@$(MAKE) -s --output-sync=target unit MODE=sanitize

checks: unit $(CHECKS)

C_FILES = $(shell find src tools tests tutorials -name '*.[ch]')
lint: ## check the format, the order of the folders, and what the linters find
	@tools/deps install build test lint
	tools/check-layers
	@clang-format-22 --dry-run --Werror $(C_FILES)
	ruff check .
	mypy $(shell find src tools -name '*.py')
	@$(MAKE) -s --output-sync=target tidy

tidy: $(patsubst %,tidy/%,$(filter %.c,$(C_FILES)))
tidy/%: | all
	clang-tidy-22 --quiet $* -- -std=c23 $(CPPFLAGS) -Itests -Itools -Itools/rulec -fno-caret-diagnostics

clean: ## remove all that was built
	rm -rf build

help: ## list the targets
	@grep -h '^[a-z-]*:.*## ' $(MAKEFILE_LIST) | sed 's/:.*## /\t/' | expand -t 14

-include $(shell find $(OBJ) -name '*.d' 2>/dev/null)
