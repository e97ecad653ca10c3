/* Turns batches into a segment. Each thread gathers a chunk of rows, and then packs it. */
#include "storage/writer.h"

#include "base/pool.h"
#include "runtime/rows.h"
#include "storage/memory/segment.h"
#include "storage/scan.h"

#include <stdlib.h>

typedef struct Staged {
    Vector vector; /* flat, with `nulls` */
    VectorBuffer flattened;
    DictionaryBuilder dictionary;
} Staged;

/* One thread's share of the work. */
typedef struct Desk {
    Slab kept;      /* its arena joins the segment */
    Arena *working; /* lasts until the segment is done */
    Arena *staging; /* lasts until the chunk is done */
    Staged *columns;
    size_t rows, capacity, order;
    ARRAY(Chunk) chunks;
} Desk;

struct TableWriter {
    const Table *table;
    Desk *desks;
    size_t desk_count;
    const Dictionary **dictionaries; /* for each column, once all rows are in */
};

TableWriter *writer_begin(Context *cx, const Table *table) {
    TableWriter *writer = NEW(cx, TableWriter);
    writer->table = table;
    cx->activity = string_format(cx, "filling the table `%s`", table->name);
    writer->desk_count = (size_t)MAX(pool_threads(cx), cx->worker + 1);
    writer->desks = NEW_ARRAY(cx, Desk, writer->desk_count);
    for (size_t i = 0; i < writer->desk_count; i++) {
        writer->desks[i] = (Desk){.kept.arena = arena_child(cx, cx->arena),
                                  .working = arena_child(cx, cx->arena),
                                  .staging = arena_child(cx, cx->arena),
                                  .columns = NEW_ARRAY(cx, Staged, table->column_count)};
    }
    return writer;
}

/* ---- Packing a chunk ---- */

static void *duplicate(Context *cx, Slab *slab, const void *bytes, size_t size) {
    return memcpy(slab_allocate(cx, slab, size), bytes, size);
}

/* False for decimals that need more than 64 bits. */
static bool as_integers(const Vector *vector, size_t count, int64_t *integers) {
    if (vector->layout != LAYOUT_INT128) {
        memmove(integers, key_words(vector, first_rows(count), integers), count * sizeof *integers);
        return true;
    }
    bool fit = true;
    for (size_t i = 0; i < count; i++) {
        Int128 wide = key_wide(vector, i);
        integers[i] = (int64_t)wide;
        fit &= integers[i] == wide;
    }
    return fit;
}

static bool is_less(const Vector *vector, size_t a, size_t b) {
    switch (vector->layout) {
    case LAYOUT_STRING:
        return string_compare((String *)vector->values + a, (String *)vector->values + b) < 0;
    case LAYOUT_DOUBLE:
        return real_less(((double *)vector->values)[a], ((double *)vector->values)[b]);
    default:
        return value_compare(vector->type, vector_get(vector, a), vector_get(vector, b)) < 0;
    }
}

static void pack_plainly(Context *cx, Slab *slab, ChunkColumn *column, Vector vector, size_t rows) {
    column->layout = vector.layout;
    column->width = (uint8_t)layout_size(vector.layout);
    column->data = vector.values = duplicate(cx, slab, vector.values, rows * column->width);
    column->min = column->max = value_null();
    if (vector.layout == LAYOUT_STRING) {
        strings_move(cx, slab, column->data, rows);
    }
    const uint8_t *present = memchr(vector.nulls, 0, rows);
    if (present && vector.layout != LAYOUT_ARRAY) {
        size_t least = (size_t)(present - vector.nulls);
        size_t most = least;
        for (size_t i = least + 1; i < rows; i++) {
            least = !vector.nulls[i] && is_less(&vector, i, least) ? i : least;
            most = !vector.nulls[i] && is_less(&vector, most, i) ? i : most;
        }
        column->min = vector_get(&vector, least);
        column->max = vector_get(&vector, most);
    }
}

/* Until `finish_codes`, the column holds the thread's own codes, with a width of 0. */
static bool pack_codes(Context *cx, Desk *desk, Staged *staged, ChunkColumn *column) {
    String *strings = staged->vector.values;
    const uint8_t *present = memchr(staged->vector.nulls, 0, desk->rows);
    if (staged->dictionary.is_full || !present) {
        return false;
    }
    for (size_t i = 0; column->nulls && i < desk->rows; i++) {
        strings[i] = column->nulls[i] ? strings[present - staged->vector.nulls] : strings[i];
    }
    Arena *outer = use_arena(cx, desk->working);
    column->data = NEW_UNINITIALIZED(cx, uint16_t, desk->rows);
    bool fits = dictionary_encode(cx, &staged->dictionary, strings, desk->rows, column->data);
    cx->arena = outer;
    for (size_t i = 0; !fits && column->nulls && i < desk->rows; i++) {
        strings[i] = column->nulls[i] ? string_view("", 0) : strings[i];
    }
    return fits;
}

static void seal_chunk(Context *cx, const TableWriter *writer, Desk *desk) {
    size_t rows = desk->rows;
    if (rows == 0) {
        return;
    }
    int64_t *integers = arena_allocate(cx, desk->staging, rows * sizeof *integers);
    size_t size = writer->table->column_count * sizeof(ChunkColumn);
    ChunkColumn *columns = memset(slab_allocate(cx, &desk->kept, size), 0, size);
    for (size_t c = 0; c < writer->table->column_count; c++) {
        const Vector *vector = &desk->columns[c].vector;
        ChunkColumn *column = &columns[c];
        if (memchr(vector->nulls, 1, rows)) {
            column->nulls = duplicate(cx, &desk->kept, vector->nulls, rows);
            for (size_t i = 0; i < rows; i++) {
                column->null_count += vector->nulls[i];
            }
        }
        if (column->nulls && writer->table->columns[c].required) {
            raise_error(cx, "NOT_NULL_ASSERT_VIOLATION", "The column `%s` of `%s` is NOT NULL.",
                        writer->table->columns[c].name, writer->table->name);
        }
        if (vector->layout <= LAYOUT_INT128 && as_integers(vector, rows, integers)) {
            pack_integers(cx, &desk->kept, column, vector->type, MIN(vector->layout, LAYOUT_INT64),
                          integers, column->nulls, rows);
        } else if (vector->layout != LAYOUT_STRING ||
                   !pack_codes(cx, desk, &desk->columns[c], column)) {
            pack_plainly(cx, &desk->kept, column, *vector, rows);
        }
    }
    Arena *outer = use_arena(cx, desk->working);
    PUSH(cx, desk->chunks, (Chunk){columns, rows, desk->order, desk->chunks.count});
    cx->arena = outer;
    desk->rows = desk->capacity = 0;
    arena_reset(desk->staging);
}

/* ---- Gathering rows ---- */

static void make_room(Context *cx, const Table *table, Desk *desk, size_t rows) {
    size_t capacity = desk->chunks.count && rows > BATCH_ROWS / 2
                          ? CHUNK_ROWS
                          : MIN(MAX(rows, 4 * desk->capacity), (size_t)CHUNK_ROWS);
    for (size_t c = 0; c < table->column_count; c++) {
        Vector *vector = &desk->columns[c].vector;
        Type type = table->columns[c].type;
        size_t size = layout_size(type_layout(type));
        Vector larger = {.type = type,
                         .layout = type_layout(type),
                         .values = arena_allocate(cx, desk->staging, capacity * size),
                         .nulls = arena_allocate(cx, desk->staging, capacity)};
        if (desk->rows) {
            memcpy(larger.values, vector->values, desk->rows * size);
            memcpy(larger.nulls, vector->nulls, desk->rows);
        }
        *vector = larger;
    }
    desk->capacity = capacity;
}

static void stage(Context *cx, Desk *desk, Staged *staged, const Vector *source, Selection rows) {
    Vector flat = vector_flatten(cx, source, rows, &staged->flattened);
    Vector *all = &staged->vector;
    size_t size = layout_size(all->layout);
    char *values = (char *)all->values + desk->rows * size;
    uint8_t *nulls = all->nulls + desk->rows;
    items_gather(values, flat.values, size, nullptr, rows.rows, rows.count);
    memset(nulls, 0, rows.count);
    for (size_t i = 0; flat.nulls && i < rows.count; i++) {
        if (flat.nulls[selected_row(rows, i)]) {
            nulls[i] = 1;
            memset(values + i * size, 0, size);
        }
    }
    if (all->layout == LAYOUT_STRING) {
        strings_move(cx, &(Slab){.arena = desk->staging}, (String *)values, rows.count);
    }
    for (size_t row = desk->rows; all->layout == LAYOUT_ARRAY && row < desk->rows + rows.count;
         row++) {
        vector_set(all, row, value_copy(cx, desk->kept.arena, all->type, vector_get(all, row)));
    }
}

void writer_add(Context *cx, TableWriter *writer, size_t order, const Batch *batch) {
    Desk *desk = &writer->desks[cx->worker];
    Selection rows = batch->selection;
    if (rows.count == 0) {
        return;
    }
    /* No other thread's rows can come between two orders that follow each other. */
    if ((order != desk->order && order != desk->order + 1) ||
        desk->rows + rows.count > CHUNK_ROWS) {
        seal_chunk(cx, writer, desk);
    }
    desk->order = order;
    if (desk->rows + rows.count > desk->capacity) {
        make_room(cx, writer->table, desk, desk->rows + rows.count);
    }
    Arena *outer = use_arena(cx, desk->working);
    for (size_t c = 0; c < writer->table->column_count; c++) {
        stage(cx, desk, &desk->columns[c], &batch->columns[c], rows);
    }
    cx->arena = outer;
    desk->rows += rows.count;
}

/* ---- Finishing a segment ---- */

static void finish_codes(Context *cx, void *argument, size_t task) {
    const TableWriter *writer = argument;
    Desk *desk = &writer->desks[task];
    for (size_t i = 0; i < desk->chunks.count; i++) {
        const Chunk *chunk = &desk->chunks.items[i];
        check_cancelled(cx);
        int64_t *codes = arena_allocate(cx, desk->staging, chunk->rows * sizeof *codes);
        for (size_t c = 0; c < writer->table->column_count; c++) {
            ChunkColumn *column = &chunk->columns[c];
            if (column->width) {
                continue;
            }
            for (size_t row = 0; row < chunk->rows; row++) {
                codes[row] = desk->columns[c].dictionary.final[((uint16_t *)column->data)[row]];
            }
            pack_integers(cx, &desk->kept, column, type_of(TYPE_INT), LAYOUT_INT32, codes, nullptr,
                          chunk->rows);
            column->dictionary = writer->dictionaries[c];
            column->min = value_string(column->dictionary->entries[column->min.integer]);
            column->max = value_string(column->dictionary->entries[column->max.integer]);
        }
        arena_reset(desk->staging);
    }
}

static void finish_dictionaries(Context *cx, TableWriter *writer, Arena *kept) {
    writer->dictionaries = NEW_ARRAY(cx, const Dictionary *, writer->table->column_count);
    DictionaryBuilder **builders = NEW_ARRAY(cx, DictionaryBuilder *, writer->desk_count);
    size_t busy = 0;
    for (size_t c = 0; c < writer->table->column_count; c++) {
        for (size_t d = 0; d < writer->desk_count; d++) {
            builders[d] = &writer->desks[d].columns[c].dictionary;
            busy = builders[d]->used ? MAX(busy, d + 1) : busy;
        }
        writer->dictionaries[c] = dictionary_merge(cx, kept, builders, writer->desk_count);
    }
    pool_run(cx, busy, finish_codes, writer);
}

static int compare_chunks(const void *first, const void *second) {
    const Chunk *a = first;
    const Chunk *b = second;
    if (a->order != b->order) {
        return a->order < b->order ? -1 : 1;
    }
    return (a->serial > b->serial) - (a->serial < b->serial);
}

/* Spark's sizes, which its cost model compares with the broadcast threshold, are of the values. */
static int64_t chunk_bytes(const Chunk *chunk, size_t column_count) {
    size_t bytes = 0;
    for (size_t c = 0; c < column_count; c++) {
        const ChunkColumn *column = &chunk->columns[c];
        bytes += chunk->rows * (column->dictionary ? sizeof(String) : layout_size(column->layout));
    }
    return (int64_t)bytes;
}

/* NULL if there are no rows. */
static const Segment *finish_segment(Context *cx, TableWriter *writer) {
    const Table *table = writer->table;
    size_t count = 0;
    for (size_t d = 0; d < writer->desk_count; d++) {
        seal_chunk(cx, writer, &writer->desks[d]);
        count += writer->desks[d].chunks.count;
    }
    if (count == 0) {
        cx->activity = nullptr;
        return nullptr;
    }
    Shared *shared = shared_create(cx);
    finish_dictionaries(cx, writer, &shared->arena);
    Arena *outer = use_arena(cx, &shared->arena);
    Segment *segment = NEW(cx, Segment);
    int64_t *part_rows = NEW_ARRAY(cx, int64_t, count);
    TableColumn *facts = columns_copy(cx, table->columns, table->column_count);
    *segment = (Segment){shared, NEW_ARRAY(cx, Chunk, count),
                         .file = {facts, table->column_count, part_rows, count, segment}};
    cx->arena = outer;
    Chunk *next = segment->chunks;
    for (Desk *desk = writer->desks; desk < writer->desks + writer->desk_count; desk++) {
        for (size_t i = 0; i < desk->chunks.count; i++) {
            *next++ = desk->chunks.items[i];
        }
        arena_adopt(&shared->arena, desk->kept.arena);
        arena_free(desk->working);
        arena_free(desk->staging);
    }
    qsort(segment->chunks, count, sizeof(Chunk), compare_chunks);
    for (size_t i = 0; i < count; i++) {
        part_rows[i] = (int64_t)segment->chunks[i].rows;
        segment->rows += part_rows[i];
        segment->bytes += chunk_bytes(&segment->chunks[i], table->column_count);
    }
    for (size_t c = 0; c < table->column_count; c++) {
        segment_measure(cx, segment, c, &facts[c]);
    }
    cx->activity = nullptr;
    return segment;
}

/* ---- Copying tables ---- */

typedef struct Copying {
    TableWriter *writer;
    Scan *scan;
    size_t morsels_per_task;
} Copying;

static void copy_morsels(Context *cx, void *argument, size_t task) {
    const Copying *copying = argument;
    size_t first = task * copying->morsels_per_task;
    size_t end = MIN(first + copying->morsels_per_task, scan_morsel_count(copying->scan));
    for (size_t morsel = first; morsel < end; morsel++) {
        ScanCursor *cursor = scan_seek_own(cx, copying->scan, morsel);
        for (Batch *batch = nullptr; (batch = scan_next(cx, cursor));) {
            writer_add(cx, copying->writer, task, batch);
        }
    }
}

static const Segment *copy_rows(Context *cx, const Table *table) {
    IntList all = {NEW_ARRAY(cx, int64_t, table->column_count), table->column_count};
    for (size_t i = 0; i < all.count; i++) {
        all.items[i] = (int64_t)i;
    }
    Copying copying = {writer_begin(cx, table), scan_columns(cx, table, all), 1};
    /* Tasks of several chunks leave few that are part full. */
    size_t morsels = scan_morsel_count(copying.scan);
    int64_t rows = 1;
    for (size_t i = 0; i < table->storage->file_count; i++) {
        rows += table->storage->files[i].rows;
    }
    copying.morsels_per_task = MAX(morsels * 8 * CHUNK_ROWS / (size_t)rows, 1);
    pool_run(cx, (morsels + copying.morsels_per_task - 1) / copying.morsels_per_task, copy_morsels,
             &copying);
    return finish_segment(cx, copying.writer);
}

const Table *table_load(Context *cx, const Table *table) {
    return &memory_table_version(cx, table, 0, copy_rows(cx, table))->table;
}

/* Small segments at the end merge like the digits of a counter, so that many small INSERTs leave
 * few segments and copy each row only a few times. */
const Table *writer_finish(Context *cx, TableWriter *writer) {
    enum { ALWAYS_MERGED = 64, NEVER_MERGED = 4 * CHUNK_ROWS };
    const Table *table = writer->table;
    const Segment *added = finish_segment(cx, writer);
    if (!added) {
        return table;
    }
    const Storage *old = table->storage;
    size_t kept = old->file_count;
    for (int64_t rows = added->rows; kept > 0 && rows < NEVER_MERGED;
         rows += old->files[--kept].rows) {
        if (old->files[kept - 1].rows > MAX(rows, ALWAYS_MERGED)) {
            break;
        }
    }
    Storage *version = memory_table_version(cx, table, old->file_count, added);
    if (kept == old->file_count) {
        return &version->table;
    }
    version->files += kept;
    version->file_count -= kept;
    return &memory_table_version(cx, table, kept, copy_rows(cx, &version->table))->table;
}
