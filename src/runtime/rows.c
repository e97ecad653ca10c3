/* Copying, joining and reordering kept rows. */
#include "runtime/rows.h"

#include "base/pool.h"

void run_tasks(Context *cx, size_t tasks, size_t rows,
               void (*run)(Context *cx, void *argument, size_t task), void *argument) {
    if (tasks > 1 && rows > BLOCK_ROWS / 2) {
        pool_run(cx, tasks, run, argument);
        return;
    }
    for (size_t task = 0; task < tasks; task++) {
        run(cx, argument, task);
    }
}

typedef struct Blocks {
    size_t count;
    BlockFunction *run;
    void *argument;
} Blocks;

static void run_block(Context *cx, void *argument, size_t task) {
    const Blocks *blocks = argument;
    size_t start = task * BLOCK_ROWS;
    check_cancelled(cx);
    blocks->run(cx, blocks->argument, start, MIN(start + BLOCK_ROWS, blocks->count));
}

void run_in_blocks(Context *cx, size_t count, BlockFunction *run, void *argument) {
    Blocks blocks = {count, run, argument};
    run_tasks(cx, (count + BLOCK_ROWS - 1) / BLOCK_ROWS, count, run_block, &blocks);
}

static WordRange range_union(WordRange a, WordRange b) {
    return (WordRange){MIN(a.min, b.min), MAX(a.max, b.max)};
}

typedef struct Survey {
    const Vector *column;
    WordRange *ranges; /* one for each block */
} Survey;

static void survey_block(Context *, void *argument, size_t start, size_t end) {
    const Survey *survey = argument;
    WordRange range = EMPTY_RANGE;
    int64_t words[BATCH_ROWS];
    uint8_t nulls[BATCH_ROWS];
    for (size_t at = start; at < end; at += BATCH_ROWS) {
        Vector part = vector_from(survey->column, at);
        Selection rows = first_rows(MIN(end - at, BATCH_ROWS));
        range = range_union(range, words_range(key_words(&part, rows, words),
                                               key_nulls(&part, rows, nulls), rows.count));
    }
    survey->ranges[start / BLOCK_ROWS] = range;
}

WordRange column_range(Context *cx, const Vector *column, size_t count) {
    Survey survey = {column, NEW_UNINITIALIZED(cx, WordRange, count / BLOCK_ROWS + 1)};
    run_in_blocks(cx, count, survey_block, &survey);
    WordRange range = EMPTY_RANGE;
    for (size_t start = 0; start < count; start += BLOCK_ROWS) {
        range = range_union(range, survey.ranges[start / BLOCK_ROWS]);
    }
    return range;
}

/* ---- Moving values ---- */

ALWAYS_INLINE void gather_sized(char *restrict out, const char *values, size_t size,
                                const uint32_t *codes, const RowIndex *rows, size_t count) {
    enum { AHEAD = 32 };
    if (!codes) {
#pragma GCC unroll 4
        for (size_t i = 0; i < count; i++) {
            memcpy(out + i * size, values + rows[i] * size, size);
        }
    } else if (rows) {
        for (size_t i = 0; i < count; i++) {
            memcpy(out + i * size, values + codes[rows[i]] * size, size);
        }
    } else {
        for (size_t i = 0; i < count; i++) {
            __builtin_prefetch(values + codes[MIN(i + AHEAD, count - 1)] * size);
            memcpy(out + i * size, values + codes[i] * size, size);
        }
    }
}

void items_gather(void *out, const void *values, size_t size, const uint32_t *codes,
                  const RowIndex *rows, size_t count) {
    switch (codes || rows ? size : 0) {
    case 0:
        memcpy(out, values, count * size);
        break;
    case 1:
        gather_sized(out, values, 1, codes, rows, count);
        break;
    case 2:
        gather_sized(out, values, 2, codes, rows, count);
        break;
    case 4:
        gather_sized(out, values, 4, codes, rows, count);
        break;
    case 8:
        gather_sized(out, values, 8, codes, rows, count);
        break;
    default:
        gather_sized(out, values, 16, codes, rows, count);
    }
}

static void gather_values(void *out, const Vector *vector, Selection selection) {
    static const RowIndex zeros[BATCH_ROWS];
    items_gather(out, vector->values, layout_size(vector->layout),
                 vector->encoding == ENCODING_DICTIONARY ? vector->codes : nullptr,
                 vector->encoding == ENCODING_CONSTANT ? zeros : selection.rows, selection.count);
}

size_t strings_size(const String *strings, size_t count) {
    size_t size = 0;
    for (size_t i = 0; i < count; i++) {
        size += strings[i].length > STRING_INLINE ? strings[i].length : 0;
    }
    return size;
}

void strings_move_to(char *room, String *strings, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (strings[i].length > STRING_INLINE) {
            strings[i].pointer = memcpy(room, strings[i].pointer, strings[i].length);
            room += strings[i].length;
        }
    }
}

static void own_strings(Context *cx, Arena *heap, String *strings, const uint8_t *nulls,
                        size_t count) {
    for (size_t i = 0; nulls && i < count; i++) {
        if (nulls[i]) {
            strings[i] = (String){.head = 0, .tail = 0};
        }
    }
    size_t size = strings_size(strings, count);
    if (size) {
        strings_move_to(arena_allocate(cx, heap, size), strings, count);
    }
}

static void own_arrays(Context *cx, Arena *heap, Vector *column, size_t count) {
    Array *arrays = column->values;
    for (size_t i = 0; i < count; i++) {
        arrays[i] = vector_is_null(column, i)
                        ? (Array){}
                        : value_copy(cx, heap, column->type, vector_get(column, i)).array;
    }
}

static Vector copy_column(Context *cx, Arena *arena, Arena *heap, const Vector *vector,
                          Selection selection) {
    size_t count = selection.count;
    Vector copy = {.type = vector->type, .layout = vector->layout, .stable = vector->stable};
    if (vector->encoding == ENCODING_DICTIONARY && vector->layout == LAYOUT_STRING &&
        vector->stable && vector->dictionary_id) {
        uint32_t *codes = arena_allocate(cx, arena, count * sizeof *codes);
        items_gather(codes, vector->codes, sizeof *codes, nullptr, selection.rows, count);
        copy = *vector;
        copy.codes = codes;
    } else {
        copy.values = arena_allocate(cx, arena, count * layout_size(vector->layout));
        gather_values(copy.values, vector, selection);
    }
    uint8_t space[BATCH_ROWS];
    const uint8_t *nulls = key_nulls(vector, selection, space);
    copy.nulls = nulls ? memcpy(arena_allocate(cx, arena, count), nulls, count) : nullptr;
    if (!vector->stable && vector->layout == LAYOUT_STRING) {
        own_strings(cx, heap, copy.values, copy.nulls, count);
    } else if (!vector->stable && vector->layout == LAYOUT_ARRAY) {
        own_arrays(cx, heap, &copy, count);
    }
    return copy;
}

Rows rows_copy(Context *cx, Arena *arena, Arena *heap, bool lasting, const Batch *batch,
               const bool *needed) {
    Rows rows = {.column_count = batch->column_count, .count = batch->selection.count};
    rows.columns = arena_allocate(cx, arena, rows.column_count * sizeof(Vector));
    for (size_t c = 0; c < rows.column_count; c++) {
        rows.columns[c] = (Vector){.values = nullptr};
        if (!needed || needed[c]) {
            rows.columns[c] = copy_column(cx, arena, heap, &batch->columns[c], batch->selection);
            rows.columns[c].stable |= lasting;
        }
    }
    return rows;
}

/* ---- Long columns ---- */

/* A column with the type, encoding and dictionary of `shape`, and room for `count` rows. */
static Vector column_like(Context *cx, Vector shape, size_t count, bool nullable) {
    if (shape.encoding == ENCODING_DICTIONARY) {
        shape.codes = NEW_UNINITIALIZED(cx, uint32_t, count);
    } else {
        shape.values = allocate(cx, array_size(count + 1, layout_size(shape.layout)));
    }
    shape.nulls = nullable ? allocate(cx, count + 1) : nullptr;
    return shape;
}

Vector rows_column(Context *cx, Type type, size_t count, bool nullable) {
    Vector shape = {.type = type, .layout = type_layout(type), .stable = true};
    return column_like(cx, shape, count, nullable);
}

void rows_release(Context *cx, const Rows *rows) {
    for (size_t c = 0; rows->exclusive && c < rows->column_count; c++) {
        const Vector *column = &rows->columns[c];
        if (column->encoding == ENCODING_DICTIONARY) {
            arena_release(cx->arena, (void *)column->codes, rows->count * sizeof(uint32_t));
        } else if (column->values) {
            arena_release(cx->arena, column->values,
                          (rows->count + 1) * layout_size(column->layout));
        }
        if (column->nulls) {
            arena_release(cx->arena, column->nulls, rows->count + 1);
        }
    }
}

size_t rows_bytes(const Rows *rows) {
    size_t width = 0;
    for (size_t c = 0; c < rows->column_count; c++) {
        const Vector *column = &rows->columns[c];
        if (column->values) {
            bool coded = column->encoding == ENCODING_DICTIONARY;
            width += (coded ? sizeof(uint32_t) : layout_size(column->layout)) + !!column->nulls;
        }
    }
    return width * rows->count;
}

/* Codes are kept where all pieces share a dictionary that is much shorter than the column. */
static Vector joined_column(Context *cx, const Rows *pieces, size_t count, size_t c, size_t total) {
    Vector shape = pieces[0].columns[c];
    if (!shape.values) {
        return shape;
    }
    bool coded = shape.encoding == ENCODING_DICTIONARY && shape.dictionary_size <= total / 4;
    bool nullable = false;
    for (size_t p = 0; p < count; p++) {
        const Vector *piece = &pieces[p].columns[c];
        coded &=
            piece->encoding == ENCODING_DICTIONARY && piece->dictionary_id == shape.dictionary_id;
        nullable |= piece->nulls != nullptr;
        shape.layout = MAX(shape.layout, piece->layout);
        shape.stable &= piece->stable;
    }
    if (!coded) {
        shape = (Vector){.type = shape.type, .layout = shape.layout, .stable = shape.stable};
    }
    return column_like(cx, shape, total, nullable);
}

static void append_column(const Vector *column, size_t start, const Vector *piece, size_t count) {
    Vector into = vector_from(column, start);
    if (into.encoding == ENCODING_DICTIONARY) {
        memcpy((void *)into.codes, piece->codes, count * sizeof(uint32_t));
    } else if (into.layout == piece->layout) {
        gather_values(into.values, piece, first_rows(count));
    } else {
        for (size_t i = 0; i < count; i++) {
            if (into.layout == LAYOUT_INT128) {
                ((Int128 *)into.values)[i] = key_word(piece, i);
            } else {
                word_store(into.values, into.layout, i, key_word(piece, i));
            }
        }
    }
    if (piece->nulls) {
        memcpy(into.nulls, piece->nulls, count);
    } else if (into.nulls) {
        memset(into.nulls, 0, count);
    }
}

enum { PIECES_A_TASK = 16 };

typedef struct Concatenation {
    Rows result;
    const Rows *pieces;
    size_t count;
    size_t *starts;
} Concatenation;

static void append_pieces(Context *cx, void *argument, size_t task) {
    const Concatenation *work = argument;
    check_cancelled(cx);
    for (size_t p = task * PIECES_A_TASK; p < MIN(work->count, (task + 1) * PIECES_A_TASK); p++) {
        for (size_t c = 0; c < work->result.column_count; c++) {
            if (work->result.columns[c].values) {
                append_column(&work->result.columns[c], work->starts[p],
                              &work->pieces[p].columns[c], work->pieces[p].count);
            }
        }
    }
}

Rows rows_concatenate(Context *cx, const Rows *pieces, size_t count) {
    Concatenation work = {.result.exclusive = true, .pieces = pieces, .count = count};
    Rows *result = &work.result;
    work.starts = NEW_UNINITIALIZED(cx, size_t, count);
    for (size_t p = 0; p < count; p++) {
        work.starts[p] = result->count;
        result->count += pieces[p].count;
    }
    if (result->count >= NO_ROW) {
        raise_error(cx, "OUT_OF_MEMORY", "An operator can hold at most %u rows.", NO_ROW - 1);
    }
    result->column_count = pieces[0].column_count;
    result->columns = NEW_UNINITIALIZED(cx, Vector, result->column_count);
    for (size_t c = 0; c < result->column_count; c++) {
        result->columns[c] = joined_column(cx, pieces, count, c, result->count);
    }
    run_tasks(cx, (count + PIECES_A_TASK - 1) / PIECES_A_TASK, result->count, append_pieces, &work);
    return *result;
}

typedef struct Reordering {
    const Vector *from;
    const Vector *into;
    const RowId *order;
} Reordering;

static void reorder_block(Context *, void *argument, size_t start, size_t end) {
    const Reordering *work = argument;
    const Vector *from = work->from;
    const RowId *order = work->order + start;
    Vector into = vector_from(work->into, start);
    if (into.encoding == ENCODING_DICTIONARY) {
        items_gather((void *)into.codes, from->codes, sizeof(uint32_t), order, nullptr,
                     end - start);
    } else {
        items_gather(into.values, from->values, layout_size(into.layout), order, nullptr,
                     end - start);
    }
    if (into.nulls) {
        items_gather(into.nulls, from->nulls, 1, order, nullptr, end - start);
    }
}

/* A column at a time, so that the one being read at random has the cache to itself. */
Rows rows_reorder(Context *cx, const Rows *rows, const RowId *order, size_t count,
                  const bool *needed) {
    Rows result = {NEW_ARRAY(cx, Vector, rows->column_count), rows->column_count, count, true};
    for (size_t c = 0; c < rows->column_count; c++) {
        const Vector *from = &rows->columns[c];
        if (from->values && (!needed || needed[c])) {
            result.columns[c] = column_like(cx, *from, count, from->nulls != nullptr);
            run_in_blocks(cx, count, reorder_block, &(Reordering){from, &result.columns[c], order});
        }
    }
    return result;
}

Vector rows_decode(Context *cx, const Vector *column, size_t count) {
    Vector flat = rows_column(cx, column->type, count, false);
    items_gather(flat.values, column->values, layout_size(flat.layout), column->codes, nullptr,
                 count);
    flat.nulls = column->nulls;
    return flat;
}

void rows_view(const Rows *rows, size_t start, size_t end, Batch *batch) {
    for (size_t c = 0; c < rows->column_count; c++) {
        batch->columns[c] = vector_from(&rows->columns[c], start);
    }
    batch->selection = first_rows(MIN(end - start, BATCH_ROWS));
}

Vector rows_take(Context *cx, const Rows *rows, size_t c, const RowId *ids, const uint8_t *padded,
                 Selection selection, VectorBuffer *buffer) {
    const Vector *column = &rows->columns[c];
    Vector taken = *column;
    if (column->encoding == ENCODING_DICTIONARY) {
        if (!buffer->codes) {
            buffer->codes = NEW_ARRAY(cx, uint32_t, BATCH_ROWS);
        }
        values_decode(buffer->codes, column->codes, ids, sizeof(uint32_t), selection);
        taken.codes = buffer->codes;
    } else {
        taken.encoding = ENCODING_DICTIONARY;
        taken.codes = ids;
        taken.dictionary_size = (uint32_t)rows->count;
        taken.dictionary_id = (uintptr_t)column->values;
    }
    taken.nulls = (uint8_t *)padded;
    if (column->nulls) {
        if (!buffer->nulls) {
            buffer->nulls = NEW_ARRAY(cx, uint8_t, BATCH_ROWS);
        }
        uint8_t *nulls = buffer->nulls;
        const uint8_t *stored = column->nulls;
        uint8_t any = padded != nullptr;
        FOR_SELECTED(row, selection, any |= nulls[row] = stored[ids[row]]);
        if (padded) {
            FOR_SELECTED(row, selection, nulls[row] |= padded[row]);
        }
        taken.nulls = any ? nulls : nullptr;
    }
    return taken;
}
