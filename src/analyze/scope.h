/* The names under which an expression can refer to the columns of a plan. */
#ifndef PLANLAB_ANALYZE_SCOPE_H
#define PLANLAB_ANALYZE_SCOPE_H

#include "sql/parser.h"
#include "tree/column_set.h"

/* The name of a DataFrame starts so. As a first qualifier it asks for a column of that frame. */
#define FRAME_PREFIX "DataFrame#"

static inline bool is_frame_name(const char *name) {
    return name[0] == FRAME_PREFIX[0] && strncmp(name, FRAME_PREFIX, strlen(FRAME_PREFIX)) == 0;
}

typedef struct FrameTag {
    const char *name;
    bool needs_qualifier; /* the frame has it only as a key that USING merged */
    const struct FrameTag *next;
} FrameTag;

typedef struct ScopeEntry {
    Node *column;
    StringList qualifier;   /* [database, table], or less */
    const FrameTag *frames; /* the DataFrames that have this column */
    int64_t origin;         /* copies of one column share it, and so aren't ambiguous */
    bool hidden;            /* a key that USING merged: only a qualified name finds it */
    uint32_t hash, next;    /* of the name; the entry before it in its bucket, counted from 1 */
} ScopeEntry;

/* A zeroed Scope is empty. The entries that aren't hidden are what `*` stands for, in order. */
typedef struct Scope {
    ARRAY(ScopeEntry) entries;
    bool has_hidden;
    struct Scope *below; /* of the input of the select list that made this one, or NULL */
    uint32_t *buckets;   /* an index of the first `indexed` entries, extended on demand */
    size_t bucket_count, indexed;
} Scope;

ScopeEntry scope_entry(Node *column, StringList qualifier);
Scope *scope_of(Context *cx, NodeList columns, StringList qualifier);
Scope *scope_without(Context *cx, const Scope *scope, ColumnSet ids); /* or hidden entries */
void scope_append(Context *cx, Scope *scope, const Scope *more);
void scope_prepend(Context *cx, Scope *scope, const Scope *more);
void scope_remove(Scope *scope, ColumnSet origins); /* but for the hidden entries */
void scope_truncate(Scope *scope, size_t count);
void scope_qualify(Scope *scope, StringList qualifier);
NodeList scope_columns(Context *cx, const Scope *scope); /* those that aren't hidden */

typedef struct Match {
    ScopeEntry *entry; /* the first that has the name, or NULL */
    bool is_ambiguous;
} Match;

Match scope_find(Context *cx, Scope *scope, StringList name);

/* The entry that holds this Column, or NULL. */
ScopeEntry *scope_find_column(Context *cx, Scope *scope, const Node *column);

/* The columns that a Star stands for; none if no table here has its qualifier. */
NodeList scope_expand(Context *cx, Scope *scope, const Node *star);

/* "`a`.`b`" */
const char *quoted_name(Context *cx, StringList parts);

/* Both raise at `cx->span`. The first suggests the nearest names of the scope. */
[[noreturn]] void raise_unresolved(Context *cx, const Scope *scope, StringList name);
[[noreturn]] void raise_ambiguous(Context *cx, const Scope *scope, StringList name);

/* The same message as the last, under the class that Spark gives it in HAVING and ORDER BY. */
[[noreturn]] void raise_ambiguous_as_unresolved(Context *cx, const Scope *scope, StringList name);

#endif
