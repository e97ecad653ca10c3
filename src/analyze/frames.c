/* What a DataFrame can say and SQL can't: columns that are bound to a frame, a select list that
 * edits its input's, and conditions on columns that an earlier select list left out. */
#include "analyze/block.h"

/* ---- Relations ---- */

Resolved resolve_source(Resolver *resolver, Node *parsed) {
    Context *cx = resolver->cx;
    const Table *table = parsed->unresolved_source.table;
    NodeList columns = fresh_table_columns(cx, table);
    return (Resolved){make_relation(cx, table, columns), scope_of(cx, columns, NO_QUALIFIER)};
}

/* Rows that were cached before a file changed its columns are of no use. */
Resolved resolve_cached_frame(Resolver *resolver, Node *parsed) {
    Context *cx = resolver->cx;
    const Table *table = parsed->cached_frame.table;
    Resolved input = resolve_query(resolver, parsed->cached_frame.input);
    NodeList columns = scope_columns(cx, input.scope);
    bool fits = columns.count == table->column_count;
    for (size_t i = 0; fits && i < columns.count; i++) {
        fits = type_equal(columns.items[i]->type, table->columns[i].type) &&
               names_equal(columns.items[i]->column.name, table->columns[i].name);
    }
    return (Resolved){fits ? make_relation(cx, table, columns) : input.plan, input.scope};
}

static const FrameTag *tagged(Context *cx, FrameTag tag, const FrameTag *others) {
    FrameTag *first = NEW(cx, FrameTag);
    *first = tag;
    first->next = others;
    return first;
}

static const FrameTag *without_tag(Context *cx, const FrameTag *tags, const char *name) {
    const FrameTag *kept = nullptr;
    for (; tags; tags = tags->next) {
        kept = strcmp(tags->name, name) == 0 ? kept : tagged(cx, *tags, kept);
    }
    return kept;
}

Resolved resolve_named_frame(Resolver *resolver, Node *parsed) {
    Context *cx = resolver->cx;
    StringList hides = parsed->named_frame.hides;
    Resolved input = resolve_relation(resolver, parsed->named_frame.input);
    for (size_t i = 0; i < input.scope->entries.count; i++) {
        ScopeEntry *entry = &input.scope->entries.items[i];
        for (size_t j = 0; j < hides.count; j++) {
            entry->frames = without_tag(cx, entry->frames, hides.items[j]);
        }
        FrameTag tag = {.name = parsed->named_frame.name, .needs_qualifier = entry->hidden};
        entry->frames = tagged(cx, tag, entry->frames);
    }
    return input;
}

/* ---- withColumn, withColumnRenamed and drop ---- */

/* Sets `item` for the columns with this name, and tells whether there are any. A bare name means
 * them all, and a qualified one just one. */
static bool edit_columns(Context *cx, Scope *scope, StringList name, Map *edits, Node *item) {
    Match match = scope_find(cx, scope, name);
    if (match.is_ambiguous && name.count > 1) {
        raise_ambiguous(cx, scope, name);
    }
    if (match.entry) {
        map_put(cx, edits, match.entry->column->column.id, item);
    }
    for (size_t i = 0; match.is_ambiguous && i < scope->entries.count; i++) {
        const Node *column = scope->entries.items[i].column;
        if (names_equal(column->column.name, name.items[0])) {
            map_put(cx, edits, column->column.id, item);
        }
    }
    return match.entry != nullptr;
}

NodeList expand_edited_star(Context *cx, Scope *scope, Node *star) {
    Map set = {};
    Map renamed = {};
    Map dropped = {};
    NodeBuilder added = {};
    FOR_EACH(item, star->edited_star.set) {
        if (!edit_columns(cx, scope, item->named_expression.names, &set, item)) {
            PUSH(cx, added, item);
        }
    }
    FOR_EACH(item, star->edited_star.renamed) {
        StringList name = item->named_expression.child->unresolved_attribute.parts;
        edit_columns(cx, scope, name, &renamed, item);
    }
    FOR_EACH(item, star->edited_star.dropped) {
        edit_columns(cx, scope, item->unresolved_attribute.parts, &dropped, item);
    }
    NodeBuilder items = {};
    FOR_EACH(column, scope_columns(cx, scope)) {
        Node *item = map_get(&set, column->column.id);
        const Node *renaming = map_get(&renamed, column->column.id);
        if (renaming) {
            item = make_named_expression(cx, column, renaming->named_expression.names);
        }
        if (!map_get(&dropped, column->column.id)) {
            PUSH(cx, items, item ? item : column);
        }
    }
    return nodes_concat(cx, node_list(items), node_list(added));
}

/* ---- Columns that a select list left out ---- */

/* The plan with `column` among its output; NULL if an operator on the way up can't pass it on. */
static Node *passing_on(Context *cx, Node *plan, Node *column) {
    check_stack(cx);
    if (column_set_has(plan_output_set(cx, plan), column->column.id)) {
        return plan;
    }
    NodeKind kind = plan->kind;
    if (kind != NODE_PROJECT && kind != NODE_FILTER && kind != NODE_SORT && kind != NODE_LIMIT &&
        kind != NODE_OFFSET && kind != NODE_WINDOW && kind != NODE_EXPLODE &&
        kind != NODE_REPARTITION) {
        return nullptr;
    }
    Node *input = passing_on(cx, node_inputs(cx, plan).items[0], column);
    if (input && kind == NODE_PROJECT) {
        return make_project(cx, nodes_concat(cx, plan->project.exprs, NODES(cx, column)), input);
    }
    return input ? node_with_inputs(cx, plan, NODES(cx, input)) : nullptr;
}

typedef struct Recovery {
    Resolved *input;
    Scope *output;
} Recovery;

static Node *recover(Context *cx, Node *parsed, void *argument) {
    const Recovery *recovery = argument;
    if (parsed->kind != NODE_UNRESOLVED_ATTRIBUTE) {
        return is_plan(parsed) ? parsed : nullptr;
    }
    StringList name = parsed->unresolved_attribute.parts;
    if (scope_find(cx, recovery->output, name).entry) {
        return parsed;
    }
    for (Scope *scope = recovery->input->scope; scope; scope = scope->below) {
        Match match = scope_find(cx, scope, name);
        if (!match.entry) {
            continue;
        }
        Node *plan = scope == recovery->input->scope || match.is_ambiguous
                         ? nullptr
                         : passing_on(cx, recovery->input->plan, match.entry->column);
        recovery->input->plan = plan ? plan : recovery->input->plan;
        return plan ? match.entry->column : parsed;
    }
    return parsed;
}

NodeList recover_columns(Context *cx, Resolved *input, Scope *output, NodeList parsed) {
    if (!input->scope->below) {
        return parsed;
    }
    NodeBuilder results = {};
    FOR_EACH(expr, parsed) {
        PUSH(cx, results, node_transform(cx, expr, recover, &(Recovery){input, output}));
    }
    return node_list(results);
}
