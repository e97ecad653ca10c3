/* The shortest name that tells a column from all others in its query. */
#include "render/column_names.h"

#include "base/map.h"
#include "tree/properties.h"
#include "types/table.h"

typedef struct Spelling {
    const char *qualifier; /* of the first table column with this name */
    bool is_shared;        /* by another table */
    size_t takers;
} Spelling;

struct ColumnNames {
    Map qualifiers, texts; /* by id */
    Map spellings;         /* by the hash of a name */
};

static Spelling *spelling_of(Context *cx, ColumnNames *names, const char *name) {
    Spelling *spelling = map_get(&names->spellings, name_hash(name));
    if (!spelling) {
        spelling = NEW(cx, Spelling);
        map_put(cx, &names->spellings, name_hash(name), spelling);
    }
    return spelling;
}

static void learn_table(Context *cx, ColumnNames *names, Node *leaf, const char *qualifier) {
    FOR_EACH(column, plan_output(cx, leaf)) {
        Spelling *spelling = spelling_of(cx, names, column->column.name);
        spelling->is_shared |= spelling->qualifier && !names_equal(spelling->qualifier, qualifier);
        spelling->qualifier = qualifier;
        map_put(cx, &names->qualifiers, (uint64_t)column->column.id, (void *)qualifier);
    }
}

static void learn(Context *cx, ColumnNames *names, Node *node, const char *alias) {
    check_stack(cx);
    if (node->kind == NODE_SUBQUERY_ALIAS) {
        StringList name = node->subquery_alias.name;
        learn(cx, names, node->subquery_alias.input, alias ? alias : name.items[name.count - 1]);
    } else if (node->kind == NODE_RELATION) {
        learn_table(cx, names, node, alias ? alias : node->relation.table->name);
    } else if (is_plan(node) && alias && !node_inputs(cx, node).count) {
        learn_table(cx, names, node, alias);
    } else if (is_plan(node) || node_contains_kind(node, NODE_SUBQUERY_ALIAS)) {
        FOR_EACH(input, node_inputs(cx, node)) { learn(cx, names, input, nullptr); }
        FOR_EACH(expr, node_expressions(cx, node)) { learn(cx, names, expr, nullptr); }
    }
}

ColumnNames *column_names_create(Context *cx, Node *analyzed) {
    ColumnNames *names = NEW(cx, ColumnNames);
    learn(cx, names, analyzed, nullptr);
    return names;
}

static const char *with_subscript(Context *cx, const char *name, size_t number) {
    Text text = text_make(cx);
    text_add(&text, name);
    for (const char *digit = string_format(cx, "%zu", number); *digit; digit++) {
        text_add_bytes(&text, (char[]){'\xE2', '\x82', (char)(0x80 + *digit - '0')}, 3); /* ₀ on */
    }
    return text_string(&text);
}

const char *column_names_text(Context *cx, void *argument, int64_t id, const char *name) {
    ColumnNames *names = argument;
    const char *text = map_get(&names->texts, (uint64_t)id);
    if (!text) {
        const char *qualifier = map_get(&names->qualifiers, (uint64_t)id);
        bool qualifies = qualifier && spelling_of(cx, names, name)->is_shared;
        text = qualifies ? string_format(cx, "%s.%s", qualifier, name) : name;
        size_t number = ++spelling_of(cx, names, text)->takers;
        text = number > 1 ? with_subscript(cx, text, number) : text;
        map_put(cx, &names->texts, (uint64_t)id, (void *)text);
    }
    return text;
}

const char *column_names_alias(const ColumnNames *names, const Node *column) {
    return map_get(&names->qualifiers, (uint64_t)column->column.id);
}
