/* Reads a file of cardinalities, and finds the line for a plan. A line names tables and ends in the
 * rows of their join, under all conditions on them: `orders lineitem 30519`. The second use of a
 * table in the query is `nation@2`. */
#include "cost/injected.h"

#include "base/map.h"
#include "base/system.h"
#include "types/table.h"

#include <math.h>
#include <stdlib.h>

/* A set of tables is known by the sum of their hashes, which has no order. */
struct Cardinalities {
    Map rows; /* by set */
    Map uses; /* the hash of a use of a table, by the id of its first column */
};

static uint64_t use_hash(const char *table, uint64_t use) {
    return hash_mix(name_hash(table), use);
}

[[noreturn]] static void reject(Context *cx, const char *path, size_t line, const char *cause) {
    raise_error_at(cx, (Span){}, "INVALID_CARDINALITIES", "%s:%zu: %s.", path, line, cause);
}

static void read_line(Context *cx, Cardinalities *into, char *line, const char *path, size_t at) {
    ARRAY(char *) words = {};
    line[strcspn(line, "#")] = '\0';
    for (char *word = nullptr; (word = strsep(&line, " \t\r,"));) {
        if (*word) {
            PUSH(cx, words, word);
        }
    }
    if (words.count == 0) {
        return;
    }
    char *end = nullptr;
    double *rows = NEW(cx, double);
    *rows = strtod(words.items[words.count - 1], &end);
    if (words.count < 2 || *end || !isfinite(*rows) || *rows < 0) {
        reject(cx, path, at, "expected names of tables and then a number of rows");
    }
    uint64_t set = 0;
    for (size_t i = 0; i + 1 < words.count; i++) {
        char *use = words.items[i];
        const char *table = strsep(&use, "@");
        if (i > 0 && !use && table[strspn(table, "0123456789.")] == '\0') {
            reject(cx, path, at, "expected one number of rows, with no separator of thousands");
        }
        long number = use ? strtol(use, &end, 10) : 1;
        if (use && (*end || number < 1)) {
            reject(cx, path, at, "expected which use of the table after @, counted from 1");
        }
        set += use_hash(table, (uint64_t)number);
    }
    map_put(cx, &into->rows, set, rows);
}

Cardinalities *cardinalities_read(Context *cx, const char *path) {
    Cardinalities *cardinalities = NEW(cx, Cardinalities);
    Text text = file_read(cx, path);
    char *rest = string_copy(cx, text_string(&text));
    if (strlen(rest) < text.length) {
        reject(cx, path, 1, "this file is not UTF-8 text");
    }
    const char *line_end = strchr(rest, '\n') ? "\n" : "\r";
    if (strncmp(rest, "\xEF\xBB\xBF", 3) == 0) {
        rest += 3;
    }
    for (size_t at = 1; rest; at++) {
        read_line(cx, cardinalities, strsep(&rest, line_end), path, at);
    }
    return cardinalities;
}

static uint64_t relation_id(const Node *relation) {
    NodeList columns = relation->relation.columns;
    return columns.count ? (uint64_t)columns.items[0]->column.id : 0;
}

static int compare_ids(const void *a, const void *b) {
    uint64_t first = relation_id(*(Node *const *)a);
    uint64_t second = relation_id(*(Node *const *)b);
    return (first > second) - (first < second);
}

void cardinalities_bind(Context *cx, Cardinalities *cardinalities, Node *root) {
    NodeBuilder relations = {};
    FOR_EACH(node, nodes_descendants(cx, NODES(cx, root))) {
        if (node->kind == NODE_RELATION) {
            PUSH(cx, relations, node);
        }
    }
    if (relations.count == 0) {
        return;
    }
    /* Analysis gives out ids in the order of the query's text. */
    qsort((void *)relations.items, relations.count, sizeof(Node *), compare_ids);
    Map counts = {};
    FOR_EACH(relation, node_list(relations)) {
        const char *name = relation->relation.table->name;
        uint64_t *count = map_get(&counts, name_hash(name));
        if (!count) {
            count = NEW(cx, uint64_t);
            map_put(cx, &counts, name_hash(name), count);
        }
        uint64_t *hash = NEW(cx, uint64_t);
        *hash = use_hash(name, ++*count);
        map_put(cx, &cardinalities->uses, relation_id(relation), hash);
    }
}

/* Adds the tables of a plan of joins, filters and projections; false for any other plan. */
static bool add_tables(Context *cx, const Cardinalities *cardinalities, Node *plan, uint64_t *set) {
    check_stack(cx);
    if (plan->kind == NODE_RELATION) {
        const uint64_t *hash = map_get(&cardinalities->uses, relation_id(plan));
        *set += hash ? *hash : 0;
        return hash != nullptr;
    }
    if (plan->kind != NODE_JOIN && plan->kind != NODE_FILTER && plan->kind != NODE_PROJECT) {
        return false;
    }
    FOR_EACH(input, node_inputs(cx, plan)) {
        if (!add_tables(cx, cardinalities, input, set)) {
            return false;
        }
    }
    return true;
}

double injected_rows(Context *cx, const Cardinalities *cardinalities, Node *logical) {
    uint64_t set = 0;
    const double *rows =
        add_tables(cx, cardinalities, logical, &set) ? map_get(&cardinalities->rows, set) : nullptr;
    return rows ? *rows : -1;
}
