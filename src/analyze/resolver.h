/* What the parts of name resolution share. Private to this folder.
 *
 * The resolver walks the parsed plan once, inputs first. It binds the names of each expression to
 * columns and hands the result to the rules of the batch ResolveExpressions at once, because the
 * operators above need its type. */
#ifndef PLANLAB_ANALYZE_RESOLVER_H
#define PLANLAB_ANALYZE_RESOLVER_H

#include "analyze/scope.h"
#include "base/map.h"
#include "tree/properties.h"
#include "tree/typing.h"
#include "types/table.h"

#define NO_QUALIFIER ((StringList){nullptr, 0})

typedef struct Resolver Resolver;

typedef struct Resolved {
    Node *plan;
    Scope *scope; /* the operator above may change it */
} Resolved;

typedef enum Clause {
    CLAUSE_FROM,
    CLAUSE_ON,
    CLAUSE_WHERE,
    CLAUSE_GROUP_BY,
    CLAUSE_HAVING,
    CLAUSE_SELECT,
    CLAUSE_ORDER_BY,
    CLAUSE_LIMIT,
} Clause;

/* Where an expression stands. A subquery sees the levels that enclose it, nearest first. */
typedef struct Level {
    Resolver *resolver;
    struct Level *outer;
    Clause clause;
    Scope *scope;
    struct Block *block; /* NULL unless the clause is GROUP BY, HAVING, SELECT or ORDER BY */
    bool in_aggregate, in_window, wants_array;
    uint64_t last_use; /* the resolver's `clock` when a name last meant one of these columns */
} Level;

/* The part of the parsed plan that is being resolved. */
typedef struct Focus {
    struct Focus *outer;
    Node *parsed; /* it stands within the `current` of the outer focus */
    Node *current;
} Focus;

struct Resolver {
    Context *cx;
    Level *outer;                      /* of the plan being resolved, if it is a subquery */
    struct Cte *ctes;                  /* those in scope, nearest first */
    ARRAY(struct Cte *) finished_ctes; /* each after those that it reads */
    struct OpenView *view;             /* whose text is being resolved */
    Map large_views;                   /* a Cte for each that has been used, by its address */
    uint64_t clock;
    uint16_t last_hint;
    Focus *focus;
};

static inline Level level_make(Resolver *resolver, Clause clause, Scope *scope) {
    return (Level){
        .resolver = resolver, .outer = resolver->outer, .clause = clause, .scope = scope};
}

/* The nearest of these levels whose columns have been used since that time, or NULL. */
static inline Level *level_used_since(Level *level, uint64_t time) {
    while (level && level->last_use <= time) {
        level = level->outer;
    }
    return level;
}

/* ---- Steps in the trace (steps.c) ---- */

void focus_enter(Resolver *resolver, Focus *focus, Node *parsed);
Node *focus_leave(Resolver *resolver, Node *result);

/* Reports that a rule of rules/analysis/names.rules turns the focus into `result`. */
Node *focus_step(Resolver *resolver, const char *rule, Node *result);

/* Runs the batch ResolveExpressions on the focus, an expression whose names are bound. It raises
 * the error if that leaves anything unresolved. */
Node *focus_coerce(Resolver *resolver, Node *bound);

/* The same for an expression that the resolver has made, which the trace has no place for yet. */
Node *coerced(Resolver *resolver, Node *expression);

/* ---- Plans (plans.c) ---- */

/* The plan may hold hidden columns, in any order. That of a query has just those of its scope. */
Resolved resolve_relation(Resolver *resolver, Node *parsed);
Resolved resolve_query(Resolver *resolver, Node *parsed);

/* With a new name, and a new id, for each column. */
Resolved with_column_names(Context *cx, Resolved input, StringList names);

/* One for each kind of parsed plan. */
Resolved resolve_table(Resolver *resolver, Node *parsed);          /* tables.c */
Resolved resolve_with(Resolver *resolver, Node *parsed);           /* tables.c */
Resolved resolve_inline_table(Resolver *resolver, Node *parsed);   /* generators.c */
Resolved resolve_table_function(Resolver *resolver, Node *parsed); /* generators.c */
Resolved resolve_lateral_view(Resolver *resolver, Node *parsed);   /* generators.c */
Resolved resolve_join(Resolver *resolver, Node *parsed);           /* joins.c */
Resolved resolve_using_join(Resolver *resolver, Node *parsed);     /* joins.c */
Resolved resolve_pivot(Resolver *resolver, Node *parsed);          /* pivot.c */
Resolved resolve_unpivot(Resolver *resolver, Node *parsed);        /* unpivot.c */
Resolved resolve_set_operation(Resolver *resolver, Node *parsed);  /* set_operations.c */
Resolved resolve_select(Resolver *resolver, Node *parsed);         /* select.c */

/* Whether the plan is one or more Filters right above a select list. Only a DataFrame makes that.
 * As ORDER BY does, they may use columns that the list leaves out (select.c). */
bool filters_select_list(const Node *plan);

/* Puts the definitions of all CTEs that were used above the whole plan (tables.c). */
Node *with_finished_ctes(Resolver *resolver, Node *root);

/* The plan with its columns cast to these types, where they differ (set_operations.c). */
Resolved with_column_types(Context *cx, Resolved input, const Type *types);

/* Whether the name is explode's or a relative's; and the Explode of such a call, over OneRow. */
bool is_generator(const char *name);
Node *resolve_generator(Level *level, const char *name, NodeList args, bool outer,
                        StringList names);

/* The join hints among `hints` apply to what a SELECT reads, the others to its result (hints.c). */
Node *with_join_hints(Resolver *resolver, NodeList hints, Node *input);
NodeList resolve_partitioning_hints(Level *level, NodeList hints); /* Repartitions over OneRow */

NodeList fresh_table_columns(Context *cx, const Table *table); /* tables.c */

/* ---- DataFrames (frames.c) ---- */

Resolved resolve_source(Resolver *resolver, Node *parsed);
Resolved resolve_cached_frame(Resolver *resolver, Node *parsed);
Resolved resolve_named_frame(Resolver *resolver, Node *parsed);

/* The items that an EditedStar stands for: parsed ones, and Columns that are passed on. */
NodeList expand_edited_star(Context *cx, Scope *scope, Node *star);

/* Binds the names that neither `output` nor the input has to columns that an earlier select list
 * left out, and makes the input's plan pass those on. Its scope stays as it is. */
NodeList recover_columns(Context *cx, Resolved *input, Scope *output, NodeList parsed);

/* ---- Expressions (expressions.c) ---- */

Node *resolve_expression(Level *level, Node *parsed);
NodeList resolve_expressions(Level *level, NodeList parsed); /* stars are expanded */
NodeList resolve_conditions(Level *level, NodeList parsed);
NodeList expand_star(Level *level, Node *star);

/* An expression that may use no column. */
Node *resolve_constant(Resolver *resolver, Node *parsed);

/* An expression for a second place in the plan: its subqueries get new ids. */
Node *expression_again(Context *cx, Node *expression);

/* ---- Messages and names ---- */

/* An expression as SQL, which is also the name of its column (column_names.c). */
const char *expression_name(Context *cx, Node *expression);
const char *item_name(Context *cx, Node *parsed);

/* Whether a function is a type's name, and casts to that type (function_names.c). */
bool is_cast_function(Context *cx, const char *name);

static inline Type cast_target(const Node *cast) {
    return cast->kind == NODE_CAST ? cast->cast.type : cast->try_cast.type;
}

/* Explains why the rules left an expression unresolved (mismatch.c). */
[[noreturn]] void raise_mismatch(Context *cx, Node *expression);

#endif
