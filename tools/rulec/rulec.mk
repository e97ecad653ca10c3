# Builds the rule compiler, and runs it on rules/.

RULEC := $(BUILD)/lib/planlab/rulec
RULEC_GEN := $(GEN)/rulec
RULEC_OBJECTS := $(call objects_of,$(wildcard tools/rulec/*.c)) \
	$(OBJ)/gen/rulec/grammar.o $(OBJ)/gen/rulec/lexer.o

$(RULEC_GEN)/grammar.c $(RULEC_GEN)/grammar.h &: tools/rulec/grammar.y
	@mkdir -p $(@D)
	bison -Wall -Werror --defines=$(RULEC_GEN)/grammar.h -o $(RULEC_GEN)/grammar.c $<

$(RULEC_GEN)/lexer.c: tools/rulec/lexer.l $(RULEC_GEN)/grammar.h
	flex -o $@ $<

$(OBJ)/gen/rulec/%.o: private CPPFLAGS += -Itools/rulec

$(RULEC): $(RULEC_OBJECTS) $(BASE_OBJECTS)
	@mkdir -p $(@D)
	@echo "link $@"
	@$(LINK) $^ $(LDLIBS) -o $@

RULE_FILES := $(sort $(wildcard rules/*.rules)) $(sort $(wildcard rules/*/*.rules))
RULE_FOLDERS := $(sort $(dir $(RULE_FILES)))
RULES_GEN := $(GEN)/generated
RULE_SOURCES := $(addprefix $(RULES_GEN)/,nodes.c properties.c files.c \
	$(subst -,_,$(subst /,_,$(RULE_FILES:.rules=.c))))

GENERATED_HEADERS += $(RULES_GEN)/nodes.h
GENERATED_SOURCES += $(RULE_SOURCES)
EXPORTS := $(RULES_GEN)/exports.map

# What users' rules and plug-ins may call, besides the extern functions of rules/. Other folders add
# to this, and to the headers that such code is compiled against.
EXPORTED += planlab_* make_* derive_* fn_* node_* nodes_* rule_* list_* attempt_* rewrite_* \
	arena_* array_grow raise_* warn text_* string_* type_* value_* map_get map_put
PLUGIN_HEADERS += $(wildcard src/base/*.h src/types/*.h src/tree/*.h src/rewrite/*.h)

# rulec leaves a file alone if its content stays the same.
$(RULES_GEN)/.stamp: $(RULEC) $(RULE_FILES) $(RULE_FOLDERS) $(wildcard tools/*/*.mk src/*/*.mk)
	@echo "rulec rules/"
	@$(RULEC) -o $(@D) $(EXPORTED:%=--export '%') $(RULE_FILES) && touch $@

$(RULES_GEN)/nodes.h $(RULE_SOURCES) $(EXPORTS): $(RULES_GEN)/.stamp ;

INSTALLED += $(RULEC) $(BUILD)/share/planlab/rules/.copied $(BUILD)/include/planlab/.copied

$(BUILD)/share/planlab/rules/.copied: $(RULE_FILES) $(RULE_FOLDERS)
	@rm -rf $(@D) && mkdir -p $(@D) && cp -r rules/. $(@D) && touch $@

$(BUILD)/include/planlab/.copied: $(RULES_GEN)/nodes.h $(wildcard src/*/*.h)
	@rm -rf $(@D) && mkdir -p $(@D)/generated && cp $< $(@D)/generated
	@cd src && cp --parents $(sort $(PLUGIN_HEADERS:src/%=%)) $(abspath $(@D))
	@touch $@
