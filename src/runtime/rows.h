/* Rows that are kept: copied batch by batch into pieces, then joined into long columns.
 *
 * A column that nobody needs is absent, which is to say that its `values` are NULL. */
#ifndef PLANLAB_RUNTIME_ROWS_H
#define PLANLAB_RUNTIME_ROWS_H

#include "runtime/keys.h"

typedef uint32_t RowId;
#define NO_ROW UINT32_MAX

/* Each column is a flat or dictionary vector of `count` rows. */
typedef struct Rows {
    Vector *columns;
    size_t column_count, count;
    bool exclusive; /* nothing else points to the columns, which have an allocation each */
} Rows;

/* The live rows of a batch, copied to `arena`. Bytes and items that aren't stable go to `heap`, and
 * count as stable from then on if `lasting`. With `needed` NULL, all columns are. */
Rows rows_copy(Context *cx, Arena *arena, Arena *heap, bool lasting, const Batch *batch,
               const bool *needed);

/* The bytes that strings point to; and making them point to copies, side by side in `room`. */
size_t strings_size(const String *strings, size_t count);
void strings_move_to(char *room, String *strings, size_t count);

/* Item i of `out` is `values[codes[rows[i]]]`, where a list that is NULL changes nothing. Items
 * have 1, 2, 4, 8 or 16 bytes. */
void items_gather(void *out, const void *values, size_t size, const uint32_t *codes,
                  const RowIndex *rows, size_t count);

/* At least one piece, end to end in `cx->arena`. The result shares only their bytes and items. */
Rows rows_concatenate(Context *cx, const Rows *pieces, size_t count);

/* Row i of the result is row `order[i]`; columns that aren't `needed` are left out. */
Rows rows_reorder(Context *cx, const Rows *rows, const RowId *order, size_t count,
                  const bool *needed);

/* Frees the columns if they are exclusive, as those of the two functions above are at first. */
void rows_release(Context *cx, const Rows *rows);

/* A long dictionary column as a flat one, which shares its `nulls`. */
Vector rows_decode(Context *cx, const Vector *column, size_t count);

size_t rows_bytes(const Rows *rows);

/* Makes the batch a view of at most BATCH_ROWS rows from `start` on. */
void rows_view(const Rows *rows, size_t start, size_t end, Batch *batch);

/* Each selected row r of the result is row `ids[r]` of column `c`, or NULL where `padded[r]`,
 * which may be NULL. No value moves: the column, which must last as long as the query, serves as
 * the result's dictionary, and `ids` as its codes. */
Vector rows_take(Context *cx, const Rows *rows, size_t c, const RowId *ids, const uint8_t *padded,
                 Selection selection, VectorBuffer *buffer);

/* A flat column of `count` unset rows, in `cx->arena`. */
Vector rows_column(Context *cx, Type type, size_t count, bool nullable);

/* Calls `run` on all threads for ranges of rows that together cover `count`. */
enum { BLOCK_ROWS = 16 * BATCH_ROWS };
typedef void BlockFunction(Context *cx, void *argument, size_t start, size_t end);
void run_in_blocks(Context *cx, size_t count, BlockFunction *run, void *argument);

/* The words of a long column, but for its NULLs. */
WordRange column_range(Context *cx, const Vector *column, size_t count);

/* As `pool_run`, but on this thread alone if the tasks have few `rows` to share. */
void run_tasks(Context *cx, size_t tasks, size_t rows,
               void (*run)(Context *cx, void *argument, size_t task), void *argument);

#endif
