/* Finds functions by name, through an index over the tables of src/expr/functions. */
#include "expr/registry.h"

#include "expr/functions/library.h"

#include <pthread.h>
#include <stdlib.h>

enum { SLOT_COUNT = 1024, LONGEST_NAME = 31 };

/* Written once, by the first thread that asks. */
static struct Slot {
    char name[LONGEST_NAME + 1];
    const Function *function;
} slots[SLOT_COUNT];
static pthread_once_t indexed = PTHREAD_ONCE_INIT;

static struct Slot *slot_for(const char *name) {
    size_t at = name_hash(name) % SLOT_COUNT;
    while (slots[at].function && !names_equal(slots[at].name, name)) {
        at = (at + 1) % SLOT_COUNT;
    }
    return &slots[at];
}

static void index_names(const Function *function, const char *names) {
    while (names && *names) {
        struct Slot slot = {.function = function};
        size_t length = strcspn(names, " ");
        memcpy(slot.name, names, MIN(length, LONGEST_NAME));
        *slot_for(slot.name) = slot;
        names += length + (names[length] == ' ');
    }
}

static void index_all(void) {
#define X(topic) topic##_functions,
    static const Function *const tables[] = {FUNCTION_TABLES(X)};
#undef X
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        for (const Function *function = tables[i]; function->name; function++) {
            index_names(function, function->name);
            index_names(function, function->aliases);
        }
    }
}

const Function *function_find(const char *name) {
    pthread_once(&indexed, index_all);
    return slot_for(name)->function;
}

const Function *function_named(Context *cx, const char *name) {
    const Function *function = function_find(name);
    if (!function) {
        const char *near = near_miss(cx, name, function_names(cx));
        raise_error(cx, "UNRESOLVED_ROUTINE", "There is no function `%s`.%s", name,
                    near ? string_format(cx, " Did you mean `%s`?", near) : "");
    }
    return function;
}

StringList function_names(Context *cx) {
    pthread_once(&indexed, index_all);
    StringList names = {NEW_UNINITIALIZED(cx, const char *, SLOT_COUNT), 0};
    for (size_t i = 0; i < SLOT_COUNT; i++) {
        if (slots[i].function) {
            names.items[names.count++] = slots[i].name;
        }
    }
    qsort(names.items, names.count, sizeof *names.items, string_order);
    return names;
}
