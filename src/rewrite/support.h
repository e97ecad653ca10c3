/* What the C that rulec writes calls: the rule language's operators and generic functions. It is
 * the only header of a compiled rule file, and is kept small so that one compiles at once. */
#ifndef PLANLAB_REWRITE_SUPPORT_H
#define PLANLAB_REWRITE_SUPPORT_H

#include "base/settings.h"
#include "rewrite/rule.h"
#include "tree/fields.h"

/* ---- The running rule ---- */

/* The first member of a Rewriter. */
typedef struct RuleState {
    Node *holder;
    bool has_used_holder; /* so what the rule did depends on more than the matched tree */
    bool is_declined;     /* since the last test */
    bool was_declined;    /* which is why the last test failed */
} RuleState;

static inline RuleState *rule_state(Context *cx) { return (RuleState *)cx->rewriter; }

void rewrite_decline(Context *cx);

/* A test fails, whatever its value, if the rule was declined on the way to it. */
static inline bool rule_holds(Context *cx, bool condition) {
    RuleState *state = rule_state(cx);
    if (state->is_declined) {
        state->is_declined = false;
        state->was_declined = true;
        return false;
    }
    return condition;
}

static inline bool rule_changes(Context *cx, const Node *matched, const Node *result) {
    return rule_holds(cx, true) && !node_equal(matched, result);
}

static inline void rule_descend(Context *cx) {
    check_stack(cx);
    check_cancelled(cx);
}

/* A matcher reports to its `attempt`, which costs one test of a pointer when there is none. */
#define BOUND(slot, name, variable, shape)                                                         \
    (attempt ? attempt_bind(cx, attempt, slot, name, shape, (typeof(variable)[]){variable})        \
             : (void)0)
#define FAILED(test, subject) (attempt ? attempt_fail(cx, attempt, test, subject) : (void)0, true)
#define FIRED(bound, result) (attempt ? attempt_succeed(cx, attempt, bound) : (void)0, result)

#define RARELY_CALLED __attribute__((cold))
RARELY_CALLED void attempt_bind(Context *cx, Attempt *attempt, size_t slot, const char *name,
                                const Shape *shape, const void *value);
RARELY_CALLED void attempt_fail(Context *cx, Attempt *attempt, size_t test, Node *subject);
void attempt_succeed(Context *cx, Attempt *attempt, size_t bound);

/* `place` may be NULL, for the matched node's. */
[[noreturn]] Node *rule_error(Context *cx, const char *class_name, const char *message,
                              Node *place);

/* ---- Numbers: an overflow or a division by zero declines the rule ---- */

int64_t rule_add(Context *cx, int64_t a, int64_t b);
int64_t rule_subtract(Context *cx, int64_t a, int64_t b);
int64_t rule_multiply(Context *cx, int64_t a, int64_t b);
int64_t rule_divide(Context *cx, int64_t a, int64_t b);
int64_t rule_remainder(Context *cx, int64_t a, int64_t b);

/* ---- Constants ---- */

#define OWN_TYPE type_of(TYPE_UNKNOWN)

/* Literals of a type; the rule is declined if that type doesn't hold the value exactly. */
Node *rule_null(Context *cx, Type type);
Node *rule_bool(Context *cx, bool value, Type type);
Node *rule_int(Context *cx, int64_t value, Type type);
Node *rule_float(Context *cx, double value, Type type);
Node *rule_string(Context *cx, const char *value, Type type);

static inline Type rule_first_type(NodeList siblings, Type otherwise) {
    return siblings.count ? siblings.items[0]->type : otherwise;
}

static inline bool rule_is_null(const Node *node) {
    return node->kind == NODE_LITERAL && node->literal.value.is_null;
}

static inline bool rule_is_bool(const Node *node, bool value) {
    return node->kind == NODE_LITERAL && node->type.kind == TYPE_BOOLEAN &&
           !node->literal.value.is_null && (node->literal.value.integer != 0) == value;
}

bool rule_is_int(const Node *node, int64_t value);
bool rule_is_float(const Node *node, double value);
bool rule_is_string(const Node *node, const char *value);

const struct Function *rule_function(Context *cx, const char *name);
bool rule_function_is(const struct Function *function, const char *name);

/* ---- Kinds: each takes the range of a node or a family ---- */

/* These raise an error for another kind. Narrowing lets an unresolved node stand for any. */
Node *rule_as(Context *cx, Node *node, int first, int last, const char *name);
Node *rule_narrow(Context *cx, Node *node, int first, int last, const char *name);
NodeList rule_narrow_all(Context *cx, NodeList nodes, int first, int last, const char *name);

static inline bool rule_contains(const Node *tree, int first, int last) {
    for (int kind = first; kind <= last; kind++) {
        if (node_contains_kind(tree, (NodeKind)kind)) {
            return true;
        }
    }
    return false;
}

bool rule_any_contains(NodeList trees, int first, int last);

/* ---- Values of any type, and lists of them. A list function takes the shape of an item. ---- */

// NOLINTBEGIN(bugprone-macro-parentheses)
#define ANY(list) ((AnyList){(void *)(list).items, (list).count})
#define AS(type, ...)                                                                              \
    (((union {                                                                                     \
         AnyList any;                                                                              \
         type typed;                                                                               \
     }){.any = __VA_ARGS__})                                                                       \
         .typed)
#define SLICE(list, start, end) ((typeof(list)){(list).items + (start), (end) - (start)})
#define LIST_OF(type, item, ...)                                                                   \
    AS(type, list_copy(cx, sizeof(item), (item[]){__VA_ARGS__},                                    \
                       sizeof((item[]){__VA_ARGS__}) / sizeof(item)))
// NOLINTEND(bugprone-macro-parentheses)

static inline NodeList rule_one_node(Context *cx, Node *node) {
    Node **items = allocate(cx, sizeof(Node *));
    *items = node;
    return (NodeList){items, 1};
}

bool rule_equal(const Shape *shape, const void *a, const void *b);
const char *rule_show(Context *cx, const Shape *shape, const void *value);

AnyList list_copy(Context *cx, size_t item_size, const void *items, size_t count);
AnyList list_concat(Context *cx, const Shape *shape, AnyList first, AnyList second);
AnyList list_flatten(Context *cx, const Shape *shape, AnyList lists);
AnyList list_filter(Context *cx, const Shape *shape, AnyList list, AnyList others,
                    bool keep_members);
AnyList list_distinct(Context *cx, const Shape *shape, AnyList list);
AnyList list_reverse(Context *cx, const Shape *shape, AnyList list);
AnyList list_slice(const Shape *shape, AnyList list, int64_t start, int64_t end);
AnyList list_zip(Context *cx, const Shape *pair, AnyList first, AnyList second);
AnyList list_sort_by(Context *cx, const Shape *shape, AnyList list, AnyList keys,
                     FieldKind key_kind);
int64_t list_find(const Shape *shape, AnyList list, const void *item);
const void *list_at(Context *cx, const Shape *shape, AnyList list, int64_t index);
IntList list_range(Context *cx, int64_t start, int64_t end);

/* The least or greatest of no numbers declines the rule. */
typedef enum Fold { FOLD_SUM, FOLD_MIN, FOLD_MAX } Fold;
int64_t list_fold_ints(Context *cx, Fold fold, IntList numbers);
double list_fold_floats(Context *cx, Fold fold, AnyList numbers);

/* ---- The externs of prelude.rules and validity.rules ---- */

bool rule_resolved(Context *cx, Node *node);
NodeList rule_holder(Context *cx);
int64_t rule_tree_size(Context *cx, Node *node);
TypeList rule_column_types(Context *cx, const struct Table *table);
bool rule_is_partition(Context *cx, const struct Table *table, int64_t ordinal);

#endif
