/* The hints of a SELECT. As in Spark, one that can't be applied is a warning and no error. */
#include "analyze/resolver.h"

typedef struct HintName {
    const char *name;
    HintKind kind; /* HINT_NONE for one about partitioning */
} HintName;

static const HintName *hint_named(const char *name) {
    static const HintName names[] = {
        {"broadcast", HINT_BROADCAST},
        {"broadcastjoin", HINT_BROADCAST},
        {"mapjoin", HINT_BROADCAST},
        {"merge", HINT_MERGE},
        {"mergejoin", HINT_MERGE},
        {"shuffle_merge", HINT_MERGE},
        {"shuffle_hash", HINT_SHUFFLE_HASH},
        {"shuffle_replicate_nl", HINT_SHUFFLE_REPLICATE_NL},
        {"repartition", HINT_NONE},
        {"repartition_by_range", HINT_NONE},
        {"rebalance", HINT_NONE},
        {"coalesce", HINT_NONE},
    };
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (names_equal(name, names[i].name)) {
            return &names[i];
        }
    }
    return nullptr;
}

typedef struct Marking {
    Resolver *resolver;
    HintKind kind;
    const char *table;
    bool has_marked;
} Marking;

static Node *marked(Marking *marking, Node *plan) {
    marking->has_marked = true;
    Hint hint = {marking->kind, ++marking->resolver->last_hint};
    return node_with_hinted_leaves(marking->resolver->cx, plan, hint);
}

/* An alias hides the names within it. */
static Node *mark_table(Context *cx, Node *plan, void *argument) {
    Marking *marking = argument;
    if (plan->kind != NODE_SUBQUERY_ALIAS) {
        return node_map_inputs(cx, plan, mark_table, marking);
    }
    StringList name = plan->subquery_alias.name;
    return names_equal(last_part(name), marking->table) ? marked(marking, plan) : plan;
}

Node *with_join_hints(Resolver *resolver, NodeList hints, Node *input) {
    Context *cx = resolver->cx;
    FOR_EACH(hint, hints) {
        const HintName *known = hint_named(hint->unresolved_hint.name);
        if (!known) {
            warn(cx, "The hint %s is unknown, and is ignored.", hint->unresolved_hint.name);
        }
        if (!known || known->kind == HINT_NONE) {
            continue;
        }
        if (!hint->unresolved_hint.args.count) {
            input = marked(&(Marking){.resolver = resolver, .kind = known->kind}, input);
        }
        FOR_EACH(argument, hint->unresolved_hint.args) {
            Marking marking = {resolver, known->kind, expression_name(cx, argument), false};
            input = mark_table(cx, input, &marking);
            if (!marking.has_marked) {
                warn(cx, "The hint %s names `%s`, which is not in its FROM clause.", known->name,
                     marking.table);
            }
        }
    }
    return input;
}

/* The arguments are a number of partitions, or columns, or both. */
static Node *resolve_partitioning(Level *level, const Node *hint) {
    Context *cx = level->resolver->cx;
    NodeList args = hint->unresolved_hint.args;
    int64_t count = 0;
    if (args.count && args.items[0]->kind == NODE_LITERAL &&
        type_is_integral(args.items[0]->type)) {
        count = args.items[0]->literal.value.integer;
        args = nodes_slice(args, 1, args.count);
        if (count < 1 || count > INT32_MAX) {
            raise_error_at(cx, hint->span, "INVALID_PARAMETER_VALUE",
                           "The number of partitions must be a positive INT.");
        }
    }
    return make_repartition(cx, count, resolve_expressions(level, args), make_one_row(cx));
}

NodeList resolve_partitioning_hints(Level *level, NodeList hints) {
    NodeBuilder operators = {};
    for (size_t i = hints.count; i-- > 0;) {
        const HintName *known = hint_named(hints.items[i]->unresolved_hint.name);
        if (known && known->kind == HINT_NONE) {
            PUSH(level->resolver->cx, operators, resolve_partitioning(level, hints.items[i]));
        }
    }
    return node_list(operators);
}
