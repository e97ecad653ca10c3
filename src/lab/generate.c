/* Chance, and following a rule's pattern into the fields of a new node. */
#include "lab/generate.h"

#include "base/map.h"
#include "tree/fields.h"

#include <ctype.h>
#include <stdlib.h>

enum { LONGEST_LIST = 40 };

size_t below(Generator *generator, size_t bound) {
    *generator->seed += 0x9E3779B97F4A7C15ULL;
    return hash_mix(hash_mix(0, *generator->seed), 0) % bound;
}

Generator generator_make(Context *cx, uint64_t *seed, IntList numbers) {
    Generator generator = {.cx = cx, .seed = seed, .numbers = numbers};
    generator.main_type = random_type(&generator, NO_NODES);
    return generator;
}

IntList numbers_in_rule(Context *cx, const Rule *rule) {
    ARRAY(int64_t) numbers = {};
    bool is_quoted = false;
    char previous = ' ';
    for (const char *at = rule->source; *at; previous = *at++) {
        if (is_quoted) {
            is_quoted = *at != '"';
            at += *at == '\\' && at[1];
        } else if (*at == '"') {
            is_quoted = true;
        } else if (*at == '#') {
            at += strcspn(at, "\n") - 1;
        } else if (isdigit((unsigned char)*at) && !isalnum((unsigned char)previous) &&
                   !strchr("_.", previous)) {
            int64_t number = strtoll(at, nullptr, 10);
            if (number > 2 && number < INT64_MAX) {
                PUSH(cx, numbers, number);
            }
        }
    }
    return (IntList){numbers.items, numbers.count};
}

int64_t near_number(Generator *generator, size_t chance, int64_t otherwise) {
    if (!generator->numbers.count || !percent(generator, chance)) {
        return otherwise;
    }
    int64_t number = generator->numbers.items[below(generator, generator->numbers.count)];
    return number - 1 + (int64_t)below(generator, 3);
}

/* A few counts are large even if the rule names no number, as a function that it calls may. */
static int64_t random_count(Generator *generator) {
    return near_number(generator, 40, (int64_t)below(generator, percent(generator, 4) ? 30 : 4));
}

size_t stretched(Generator *generator, size_t length) {
    int64_t wanted = near_number(generator, 15, (int64_t)length);
    return wanted <= LONGEST_LIST ? (size_t)wanted : length;
}

const RulePattern *narrow_pattern(Generator *generator, const RulePattern *pattern) {
    while (pattern && pattern->form == PATTERN_EITHER) {
        size_t sides = 2; /* `a | b | c` leans to the left */
        for (const RulePattern *left = pattern->parts; left->form == PATTERN_EITHER;
             left = left->parts) {
            sides++;
        }
        pattern = &pattern->parts[below(generator, sides) == 0];
    }
    return pattern && pattern->form != PATTERN_ANY ? pattern : nullptr;
}

Node *recall(Generator *generator, const RulePattern *pattern) {
    for (size_t i = 0; pattern && pattern->name && i < generator->names.count; i++) {
        if (strcmp(generator->names.items[i], pattern->name) == 0) {
            return generator->values.items[i];
        }
    }
    return nullptr;
}

Node *remember(Generator *generator, const RulePattern *pattern, Node *node) {
    if (pattern && pattern->name) {
        PUSH(generator->cx, generator->names, pattern->name);
        PUSH(generator->cx, generator->values, node);
    }
    return node;
}

/* A dependent join's right side has no rows of its own to preserve. */
static int random_enum_value(Generator *generator, const Node *draft, const FieldSchema *field) {
    size_t count = 0;
    while (field->values[count]) {
        count++;
    }
    int value = (int)below(generator, count);
    bool keeps_right = value == JOIN_KIND_RIGHT_OUTER || value == JOIN_KIND_FULL_OUTER;
    return draft->kind == NODE_DEPENDENT_JOIN && keeps_right ? JOIN_KIND_INNER : value;
}

void set_plain_field(Generator *generator, Node *draft, const FieldSchema *field,
                     const RulePattern *pattern) {
    void *value = node_field(draft, field);
    pattern = narrow_pattern(generator, pattern);
    if (field->is_list) {
        *(AnyList *)value = (AnyList){};
    } else if (field->kind == FIELD_BOOL) {
        *(bool *)value = pattern ? pattern->text[0] == 't' : percent(generator, 40);
    } else if (field->kind == FIELD_ENUM) {
        *(int *)value = pattern ? pattern->first : random_enum_value(generator, draft, field);
    } else if (field->kind == FIELD_STRING) {
        *(const char **)value = pattern ? pattern->text : "v";
    } else if (field->kind == FIELD_INT) {
        *(int64_t *)value = pattern        ? strtoll(pattern->text, nullptr, 10)
                            : field->is_id ? fresh_id(generator->cx)
                                           : random_count(generator);
    }
}

/* How long a list is where the pattern leaves that open, by the name of its field. */
static size_t random_length(Generator *generator, const FieldSchema *field) {
    static const struct {
        const char *field;
        uint8_t lengths[6];
    } usual[] = {
        {"on", {0, 1, 1, 1, 1, 2}},        {"keys", {0, 0, 1, 1, 1, 2}},
        {"aggs", {0, 1, 1, 1, 2, 2}},      {"filter", {0, 0, 0, 0, 0, 1}},
        {"test", {0, 0, 1, 1, 1, 2}},      {"inputs", {1, 2, 2, 2, 2, 3}},
        {"partition", {0, 0, 1, 1, 1, 2}}, {"conds", {1, 1, 1, 2, 2, 3}},
    };
    for (size_t i = 0; i < COUNT_OF(usual); i++) {
        if (strcmp(usual[i].field, field->name) == 0) {
            return ONE_OF(generator, usual[i].lengths);
        }
    }
    return 1 + below(generator, 2) + percent(generator, 15);
}

static void open_list(Generator *generator, Slots *slots, Node *draft, const FieldSchema *field,
                      const RulePattern *pattern, size_t length) {
    Context *cx = generator->cx;
    ARRAY(const RulePattern *) items = {};
    for (size_t i = 0; pattern && i < pattern->part_count; i++) {
        bool is_rest = pattern->parts[i].form == PATTERN_REST;
        for (size_t count =
                 is_rest ? stretched(generator, below(generator, 2) + percent(generator, 10)) : 1;
             count > 0; count--) {
            PUSH(cx, items, is_rest ? nullptr : &pattern->parts[i]);
        }
    }
    while (!pattern && items.count < length) {
        PUSH(cx, items, nullptr);
    }
    NodeList list = {NEW_ARRAY(cx, Node *, items.count), items.count};
    *(NodeList *)node_field(draft, field) = list;
    for (size_t i = 0; i < items.count; i++) {
        PUSH(cx, *slots, (Slot){field, &list.items[i], items.items[i]});
    }
}

static int urgency(Generator *generator, const Slot *slot) {
    bool is_led =
        slot->pattern && (slot->pattern->form != PATTERN_ANY || recall(generator, slot->pattern));
    return slot->field->kind == FIELD_PLAN ? 2 : is_led && slot->pattern->form != PATTERN_CONSTANT;
}

Slots open_draft(Generator *generator, Node *draft, const RulePattern *pattern, size_t arguments) {
    Slots slots = {};
    size_t index = 0;
    FOR_EACH_FIELD(field, draft) {
        const RulePattern *part =
            pattern && pattern->part_count ? &pattern->parts[index++] : nullptr;
        if (field->kind > FIELD_PLAN) {
            set_plain_field(generator, draft, field, part);
        } else if (field->is_list) {
            size_t length =
                strcmp(field->name, "args") == 0 ? arguments : random_length(generator, field);
            length = part && part->name ? stretched(generator, length) : length;
            open_list(generator, &slots, draft, field, narrow_pattern(generator, part), length);
        } else {
            PUSH(generator->cx, slots, (Slot){field, node_field(draft, field), part});
        }
    }
    Slots ordered = {};
    for (int level = 2; level >= 0; level--) {
        for (size_t i = 0; i < slots.count; i++) {
            if (urgency(generator, &slots.items[i]) == level) {
                PUSH(generator->cx, ordered, slots.items[i]);
            }
        }
    }
    return ordered;
}

static void repeat_field(Generator *generator, Node *draft, const FieldSchema *field,
                         const char *name) {
    void *value = node_field(draft, field);
    for (size_t i = 0; i < generator->fields.count; i++) {
        const NamedField *first = &generator->fields.items[i];
        if (strcmp(first->name, name) == 0 && first->field->kind == field->kind &&
            first->field->is_list == field->is_list) {
            memmove(value, first->value,
                    field->is_list ? sizeof(AnyList) : field_item_size(field->kind));
            return;
        }
    }
    PUSH(generator->cx, generator->fields, (NamedField){name, field, value});
}

Node *close_draft(Generator *generator, Node *draft, const RulePattern *pattern) {
    size_t index = 0;
    FOR_EACH_FIELD(field, draft) {
        const char *name = pattern && pattern->part_count ? pattern->parts[index++].name : nullptr;
        if (name && (field->is_list || field->kind > FIELD_PLAN)) {
            repeat_field(generator, draft, field, name);
        }
    }
    return node_finish(generator->cx, draft);
}
