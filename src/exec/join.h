/* What the files of the join share.
 *
 * All joins are one operator. They differ in their Method, which finds the build rows that a probe
 * row may match, and in what they do with the pairs that then meet the residual condition. */
#ifndef PLANLAB_EXEC_JOIN_H
#define PLANLAB_EXEC_JOIN_H

#include "exec/sources.h"
#include "runtime/chain_lists.h"
#include "runtime/join_table.h"

/* Which rows of one side a join yields on their own. */
typedef enum Fate { FATE_NONE, FATE_UNMATCHED, FATE_MATCHED, FATE_MARKED } Fate;

/* What is known of a row's matches, as bits. */
enum { MATCH_FOUND = 1, MATCH_UNKNOWN = 2 };

typedef struct JoinSide {
    Node *plan; /* NULL for the table of an index join */
    NodeList columns;
    size_t start; /* of its columns in a pair, which has the left side's first */
    NodeList keys;
    Fate fate;
} JoinSide;

/* Build rows, and how a probe row's candidates follow from its first. */
typedef struct Build {
    Rows rows;
    const Vector *keys;
    const JoinTable *table;
    const RowId *chains;
    bool runs;         /* the candidates lie side by side; with neither, there is only one */
    const RowId *list; /* if there is one, runs lie in it and not in the rows */
} Build;

/* Chains become lists once the walks along them have cost about as much as that does. */
typedef struct Listing {
    atomic_size_t far_links; /* walked so far, by all threads */
    _Atomic(const ChainLists *) lists;
} Listing;

typedef struct Join Join;
typedef struct JoinLocal JoinLocal;

typedef struct Method {
    void (*prepare)(Context *cx, Join *join); /* once the build side has its rows and keys */

    /* The rows that have candidates. It sets their `first`, and for runs their `end`. */
    Selection (*find)(const Join *join, JoinLocal *local, const Build *build, const Vector *keys,
                      Selection selection);
} Method;

extern const Method hash_method, merge_method, range_method, loop_method, index_method;

struct Join {
    Operator base;
    Node *node;
    const Method *method;
    JoinSide probe_side, build_side;
    bool yields_pairs;
    bool single;         /* a left row may have only one match */
    NodeList conditions; /* the comparisons that the keys come from */
    NodeList residual;
    Node *test;         /* of a mark join, or NULL */
    size_t aware_count; /* the last so many keys are those of an IN */

    NodeList pair_columns;
    size_t output_count;
    bool *yielded, *tested; /* for each column of a pair: whether output, or conditions, use it */
    Vector *padding;        /* NULLs */

    Build build;
    Arena
        *table_arena; /* freed once the join is done; operators above may still point to its rows */
    const bool *null_safe;
    atomic_uchar *build_matches; /* NULL unless the build side's rows need to know */
    _Atomic RowId *open_chains;  /* chains that matched rows leave, where one match settles them */
    Listing *listing;            /* NULL unless there are chains that stay as they are */
    const Index *index;
    size_t first_not_null; /* of a range join's rows */
    const struct NullPatterns *null_patterns;
};

struct JoinLocal {
    Evaluator *keys, *test;
    Predicate *residual;
    Vector *columns; /* of a pair, and a mark */
    VectorBuffer *buffers;
    size_t cursor;         /* of a merge */
    size_t far_links;      /* that the listing hasn't been told of */
    Value *values;         /* to look up in an index */
    const uint32_t **hits; /* of those, for each probe row */
    struct NullTables *null_tables;

    /* By probe row. Nothing from here on starts out zeroed. */
    RowId first[BATCH_ROWS], end[BATCH_ROWS];
    uint8_t matches[BATCH_ROWS];
    RowIndex found[BATCH_ROWS];
};

/* ---- join_probe.c ---- */

extern const OperatorType join_type;

/* Sets `local->matches` of the selected rows against a build, and yields their pairs. */
void join_match(Context *cx, const Join *join, JoinLocal *local, const Build *build,
                const Batch *batch, const Vector *keys);

/* Yields the build rows that their fate asks for, once all probe rows are through. */
void join_finish(Context *cx, Join *join, bool serial);

/* ---- join_nulls.c ---- */

enum { MOST_AWARE_KEYS = 63 };

void join_prepare_nulls(Context *cx, Join *join);

/* Marks as unknown the unmatched rows that some build row would match but for NULLs. */
void join_match_nulls(Context *cx, const Join *join, JoinLocal *local, const Batch *batch,
                      const Vector *keys);

#endif
