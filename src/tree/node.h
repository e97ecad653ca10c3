/* The immutable nodes of all trees: expressions, logical operators and physical operators.
 * rulec generates their kinds, fields, constructors and family tests from the `node` declarations
 * in rules/; this header adds what works on any node. */
#ifndef PLANLAB_TREE_NODE_H
#define PLANLAB_TREE_NODE_H

#include "types/value.h"

typedef struct Node Node;

/* Lists are values, and their items never change once a node holds them. */
typedef struct NodeList {
    Node **items;
    size_t count;
} NodeList;

typedef struct IntList {
    int64_t *items;
    size_t count;
} IntList;

typedef struct TypeList {
    Type *items;
    size_t count;
} TypeList;

typedef enum HintKind {
    HINT_NONE,
    HINT_BROADCAST,
    HINT_MERGE,
    HINT_SHUFFLE_HASH,
    HINT_SHUFFLE_REPLICATE_NL,
} HintKind;

/* A join hint rides on the leaves of the hinted relation; `serial` tells one hint from another. */
typedef struct Hint {
    uint8_t kind;
    uint16_t serial;
} Hint;

/* NodeKind, the enums, NODE_FIELDS, the `make_` constructors and the `derive_` properties. */
#include "generated/nodes.h"

enum {
    KIND_WORDS = (NODE_KIND_COUNT + 63) / 64,
    NODE_MAX_DEPTH = 20000,
    NODE_SHARED_SIZE = 256, /* from this size on, a walk remembers the subtrees that it has seen */
};

typedef struct KindSet {
    uint64_t words[KIND_WORDS];
} KindSet;

/* A node is only as large as its kind needs, so it is never copied by assignment. */
struct Node {
    NodeKind kind;
    Hint hint;
    Span span;
    Type type; /* of an expression */
    bool resolved;
    bool is_valid;   /* as rewrite/validate has found */
    uint8_t effects; /* its own and those of all below it: see tree/typing.h */
    uint16_t depth;
    uint32_t size;      /* of the tree, with shared parts counted each time; it saturates */
    uint64_t normal_in; /* the batches in which no rule applies here or below */
    uint64_t hash;
    KindSet kinds;                 /* here and below */
    const Node *twin;              /* a large tree found equal to this one; never followed */
    struct Properties *properties; /* filled on demand by tree/properties */
    union {
        NODE_FIELDS
    };
};

/* is_expr, is_plan, is_comparison and so on. */
#define X(name, first, last)                                                                       \
    static inline bool is_##name(const Node *node) {                                               \
        return (int)node->kind >= (first) && (int)node->kind <= (last);                            \
    }
NODE_FAMILIES(X)
#undef X

/* ---- Lists ---- */

typedef ARRAY(Node *) NodeBuilder;

#define node_list(builder) ((NodeList){(builder).items, (builder).count})
#define NO_NODES ((NodeList){nullptr, 0})
#define NODES(cx, ...)                                                                             \
    nodes_copy(cx, (Node *[]){__VA_ARGS__}, sizeof((Node *[]){__VA_ARGS__}) / sizeof(Node *))

/* Declares `item` and gives it each node in turn. `list` is evaluated once; `break` works. */
// NOLINTBEGIN(bugprone-macro-parentheses)
#define FOR_EACH(item, list)                                                                       \
    for (NodeList item##_rest = (list), *item##_once = &item##_rest; item##_once;                  \
         item##_once = nullptr)                                                                    \
        for (Node * item; item##_rest.count && (item = *item##_rest.items, true);                  \
             item##_rest.items++, item##_rest.count--)
// NOLINTEND(bugprone-macro-parentheses)

NodeList nodes_copy(Context *cx, Node *const *items, size_t count);
NodeList nodes_concat(Context *cx, NodeList first, NodeList second);
NodeList nodes_append(Context *cx, NodeList list, Node *last);
NodeList nodes_slice(NodeList list, size_t start, size_t end);

/* These compare by `node_equal`, keep the order, and take linear time on long lists. */
bool nodes_equal(NodeList a, NodeList b);
bool nodes_contain(NodeList list, const Node *node);
ptrdiff_t nodes_find(NodeList list, const Node *node); /* -1 if absent */
bool nodes_subset(Context *cx, NodeList some, NodeList all);
NodeList nodes_remove(Context *cx, NodeList list, NodeList unwanted);
NodeList nodes_intersect(Context *cx, NodeList list, NodeList wanted);
NodeList nodes_distinct(Context *cx, NodeList list);

/* With each And replaced by its operands. */
NodeList nodes_conjuncts(Context *cx, NodeList conditions);

/* The AND of a list, true if it is empty; and the OR, false if it is empty. */
Node *nodes_conjunction(Context *cx, NodeList conds);
Node *nodes_disjunction(Context *cx, NodeList conds);

/* ---- Any node ---- */

/* The same kind and fields. Labels, spans and hints don't count. */
bool node_equal(const Node *a, const Node *b);
static inline uint64_t node_hash(const Node *node) { return node->hash; }

/* The same, up to a one-to-one renaming of all ids (fields called `id`), also those that the trees
 * only use. */
bool node_equal_renamed(Context *cx, Node *a, Node *b);
uint64_t node_hash_renamed(Context *cx, Node *node);

/* No `unresolved` node and no expression of unknown type, here or below. */
static inline bool node_resolved(const Node *node) { return node->resolved; }

static inline bool kinds_contain(const KindSet *set, NodeKind kind) {
    return set->words[kind / 64] >> (kind % 64) & 1;
}

static inline void kinds_add(KindSet *set, NodeKind kind) {
    set->words[kind / 64] |= (uint64_t)1 << (kind % 64);
}

/* Whether the node itself or one below it, also within a subquery, is of this kind. */
static inline bool node_contains_kind(const Node *node, NodeKind kind) {
    return kinds_contain(&node->kinds, kind);
}

static inline bool node_contains_any(const Node *node, const KindSet *set) {
    uint64_t common = 0;
#pragma GCC unroll 4
    for (int i = 0; i < KIND_WORDS; i++) {
        common |= node->kinds.words[i] & set->words[i];
    }
    return common != 0;
}

static inline bool node_contains_all(const Node *node, const KindSet *set) {
    uint64_t missing = 0;
#pragma GCC unroll 4
    for (int i = 0; i < KIND_WORDS; i++) {
        missing |= set->words[i] & ~node->kinds.words[i];
    }
    return missing == 0;
}

static inline bool node_contains_subquery(const Node *node) {
    return node_contains_kind(node, NODE_EXISTS) || node_contains_kind(node, NODE_IN_SUBQUERY) ||
           node_contains_kind(node, NODE_SCALAR_SUBQUERY);
}

NodeList node_children(Context *cx, Node *node);    /* the nodes of all fields, in order */
NodeList node_inputs(Context *cx, Node *node);      /* those that are plans */
NodeList node_expressions(Context *cx, Node *node); /* those that are expressions */

/* Each of these keeps the span and hint, and returns `node` itself if nothing changes. */
Node *node_with_children(Context *cx, Node *node, NodeList children);
Node *node_with_inputs(Context *cx, Node *node, NodeList inputs);
Node *node_with_expressions(Context *cx, Node *node, NodeList expressions);

/* One level: replaces each child by `function(cx, child, argument)`. They check the stack. */
typedef Node *NodeFunction(Context *cx, Node *node, void *argument);
Node *node_map(Context *cx, Node *node, NodeFunction *function, void *argument);
Node *node_map_inputs(Context *cx, Node *node, NodeFunction *function, void *argument);
Node *node_map_expressions(Context *cx, Node *node, NodeFunction *function, void *argument);

/* All levels, from the top, and within subqueries. Where `function` returns a node, that takes the
 * place of the subtree; where it returns NULL, the walk goes on below. A large shared subtree is
 * visited once, so the answer must depend on the node alone. */
Node *node_transform(Context *cx, Node *node, NodeFunction *function, void *argument);
Node *node_transform_expressions(Context *cx, Node *node, NodeFunction *function, void *argument);

/* With `replacement` for each subtree that equals `old`. */
Node *node_replace(Context *cx, Node *tree, Node *old, Node *replacement);

/* The roots and all below them, parents first. It enters no plan from an expression. A large shared
 * subtree is listed once. */
NodeList nodes_descendants(Context *cx, NodeList roots);

Node *node_with_hint(Context *cx, Node *node, Hint hint);          /* on this node alone */
Node *node_with_hinted_leaves(Context *cx, Node *plan, Hint hint); /* on those that have none */
Node *node_with_span(Context *cx, Node *node, Span span);

/* To change a few fields: `Node *copy = node_draft(cx, join); copy->join.kind = ...;
 * return node_finish(cx, copy);`. Finishing derives the type and the hash, and flattens conjuncts;
 * a Filter with no conditions gives its input. */
Node *node_draft(Context *cx, const Node *node);
Node *node_finish(Context *cx, Node *node);

/* ---- Reflection ---- */

typedef enum FieldKind {
    FIELD_EXPR, /* Node * */
    FIELD_PLAN, /* Node * */
    FIELD_BOOL,
    FIELD_INT,
    FIELD_FLOAT,
    FIELD_STRING,
    FIELD_TYPE,
    FIELD_ENUM,   /* an int */
    FIELD_VALUE,  /* a Value, of the node's type */
    FIELD_OPAQUE, /* a pointer, compared by address */
} FieldKind;

typedef struct FieldSchema {
    const char *name;
    const char *type_name; /* of one item, as the schema spells it: "Column", "Table" */
    FieldKind kind;
    uint16_t offset;           /* within Node */
    bool is_list;              /* a NodeList, IntList, StringList or TypeList */
    bool is_label;             /* no part of equality, and no child */
    bool is_conjuncts;         /* Ands are flattened into it */
    bool is_id;                /* names a column or a CTE */
    NodeKind first, last;      /* the kinds that a node here may have, once resolved */
    const char *const *values; /* of an enum, by number; the list ends in NULL */
} FieldSchema;

typedef enum ChildGroup { CHILD_EXPRESSIONS, CHILD_INPUTS, CHILD_ANY, CHILD_GROUPS } ChildGroup;

/* Where a kind of node holds one group of its children. */
typedef struct ChildFields {
    uint32_t fields; /* a bit for each */
    /* If they are single nodes side by side, they can be read as one list; else `count` is 0. */
    uint16_t offset, count;
} ChildFields;

typedef struct NodeSchema {
    const char *name;   /* "EqualTo" */
    const char *family; /* the nearest: "Comparison" */
    const char *shows;  /* its own or its family's, else NULL */
    const char *doc;
    const FieldSchema *fields;
    uint16_t field_count;
    uint16_t size; /* in bytes */
    bool is_commutative, is_unresolved;
    Node *(*finish)(Context *cx, Node *draft);
    ChildFields children[CHILD_GROUPS];
    uint32_t column_fields; /* those of type Column, in which an operator defines its columns */
} NodeSchema;

extern const NodeSchema node_schemas[NODE_KIND_COUNT];

static inline const char *node_name(const Node *node) { return node_schemas[node->kind].name; }

/* Where the field's value is. */
static inline void *node_field(const Node *node, const FieldSchema *field) {
    return (char *)node + field->offset;
}

static inline bool field_holds_children(const FieldSchema *field) {
    return field->kind <= FIELD_PLAN && !field->is_label;
}

/* The nodes in a FIELD_EXPR or FIELD_PLAN, whether it is a list or not. */
static inline NodeList node_field_nodes(const Node *node, const FieldSchema *field) {
    void *value = node_field(node, field);
    return field->is_list ? *(NodeList *)value : (NodeList){value, 1};
}

/* A draft whose fields are all yet to be set. */
static inline Node *node_blank(Context *cx, NodeKind kind) {
    Node *node = allocate(cx, node_schemas[kind].size);
    node->kind = kind;
    node->hint = (Hint){};
    node->span = cx->span;
    return node;
}

const FieldSchema *node_field_named(NodeKind kind, const char *name); /* NULL if it has none */

#endif
