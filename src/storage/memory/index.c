/* An index is the table's row numbers, sorted by the key. It is built when a version of the table
 * first needs it. */
#include "storage/index.h"

#include "runtime/sort.h"
#include "storage/memory/segment.h"

/* A row's number is its chunk's and then its place there, so finding it takes no search. */
typedef struct RowDirectory {
    const Chunk **chunks;
    size_t count;
} RowDirectory;

struct Index {
    const Table *table;
    const TableIndex *definition;
    uint32_t *rows;  /* but for those whose first column is NULL */
    uint64_t *leads; /* of each row: the `lead_of` its first column */
    size_t count;
    bool lead_decides; /* whether equal leads mean equal values */
};

static const ChunkColumn *column_at(const Table *table, size_t ordinal, uint32_t row) {
    return &table->storage->directory->chunks[row / CHUNK_ROWS]->columns[ordinal];
}

static Value value_at(const Table *table, size_t ordinal, uint32_t row) {
    return chunk_value(column_at(table, ordinal, row), table->columns[ordinal].type,
                       row % CHUNK_ROWS);
}

/* A number that rises with the value, though perhaps not with each step. */
static uint64_t lead_of(Type type, Value value) {
    const uint64_t sign = UINT64_C(1) << 63;
    uint64_t bits = 0;
    if (type_is_floating(type)) {
        return (uint64_t)word_of_real(value.real) ^ sign;
    }
    if (type_layout(type) == LAYOUT_STRING) {
        memcpy(&bits, string_data(&value.string), MIN(value.string.length, sizeof bits));
        return __builtin_bswap64(bits);
    }
    Int128 integer = type.kind == TYPE_DECIMAL ? value.decimal : value.integer;
    return (uint64_t)MAX(MIN(integer, INT64_MAX), INT64_MIN) ^ sign;
}

/* ---- Building ---- */

static void make_directory(Context *cx, Storage *storage) {
    ARRAY(const Chunk *) chunks = {};
    for (size_t i = 0; i < storage->file_count; i++) {
        const Segment *segment = segment_of(&storage->files[i]);
        for (size_t c = 0; c < segment->file.part_count; c++) {
            PUSH(cx, chunks, &segment->chunks[c]);
        }
    }
    if (chunks.count > UINT32_MAX / CHUNK_ROWS) {
        raise_error(cx, "UNSUPPORTED_FEATURE", "The table `%s` is too large for an index.",
                    storage->table.name);
    }
    RowDirectory *directory = NEW(cx, RowDirectory);
    *directory = (RowDirectory){chunks.items, chunks.count};
    storage->directory = directory;
}

/* Lists the rows whose first column isn't NULL. */
static void list_rows(Context *cx, Index *index) {
    const RowDirectory *directory = index->table->storage->directory;
    size_t ordinal = index->definition->columns[0];
    size_t room = 0;
    for (size_t c = 0; c < directory->count; c++) {
        room += directory->chunks[c]->rows;
    }
    uint32_t *rows = NEW_UNINITIALIZED(cx, uint32_t, room);
    size_t count = 0;
    for (size_t c = 0; c < directory->count; c++) {
        const uint8_t *nulls = directory->chunks[c]->columns[ordinal].nulls;
        for (size_t row = 0; row < directory->chunks[c]->rows; row++) {
            rows[count] = (uint32_t)(c * CHUNK_ROWS + row);
            count += !(nulls && nulls[row]);
        }
    }
    index->rows = rows;
    index->count = count;
}

static Vector *long_column(Context *cx, const Table *table, size_t ordinal, RowNumbers rows) {
    Vector *column = NEW(cx, Vector);
    *column =
        rows_column(cx, table->columns[ordinal].type, rows.count, table->columns[ordinal].nullable);
    for (size_t i = 0; i < rows.count; i++) {
        check_cancelled(cx);
        vector_set(column, i, value_at(table, ordinal, rows.rows[i]));
    }
    return column;
}

/* Sorts the rows of an index, which are in the table's order. */
static void sort_index(Context *cx, Index *index) {
    const TableIndex *definition = index->definition;
    RowNumbers rows = {index->rows, index->count};
    SortKey *keys = NEW_ARRAY(cx, SortKey, definition->column_count);
    for (size_t k = 0; k < definition->column_count; k++) {
        keys[k] = (SortKey){long_column(cx, index->table, definition->columns[k], rows),
                            .nulls_first = true};
    }
    RowId *order = sort_rows(cx, keys, definition->column_count, rows.count, rows.count);
    for (size_t i = 0; i < rows.count; i++) {
        index->leads[i] = lead_of(keys[0].column->type, vector_get(keys[0].column, order[i]));
        order[i] = index->rows[order[i]];
    }
    memcpy(index->rows, order, rows.count * sizeof *order);
}

/* It joins the table's memory only once it is whole. */
static Index *index_build(Context *cx, const Table *table, const TableIndex *definition) {
    Storage *storage = table->storage;
    size_t ordinal = definition->columns[0];
    Type type = table->columns[ordinal].type;
    Arena *kept = arena_child(cx, cx->arena);
    Arena *outer = use_arena(cx, &storage->shared->arena);
    if (!storage->directory) {
        make_directory(cx, storage);
    }
    cx->arena = kept;
    Index *index = NEW(cx, Index);
    *index =
        (Index){table, definition, .lead_decides = holds_integers(type) || type_is_floating(type)};
    list_rows(cx, index);
    index->leads = NEW_UNINITIALIZED(cx, uint64_t, index->count);
    if (definition->column_count == 1 && table->columns[ordinal].ascending) {
        for (size_t i = 0; i < index->count; i++) {
            index->leads[i] = lead_of(type, value_at(table, ordinal, index->rows[i]));
        }
    } else {
        cx->arena = arena_child(cx, outer);
        sort_index(cx, index);
        arena_free(cx->arena);
    }
    cx->arena = outer;
    arena_adopt(&storage->shared->arena, kept);
    return index;
}

const Index *index_open(Context *cx, const Table *table, size_t which) {
    Index **index = &table->storage->indexes[which];
    if (!*index) {
        const char *activity = cx->activity;
        cx->activity = string_format(cx, "building the index `%s`", table->indexes[which].name);
        *index = index_build(cx, table, &table->indexes[which]);
        cx->activity = activity;
    }
    return *index;
}

/* ---- Looking up ---- */

/* How many rows have a lead below `lead`, or with `or_equal` none above it. */
static size_t count_leads(const Index *index, size_t start, uint64_t lead, bool or_equal) {
    size_t size = index->count - start;
    if (or_equal) { /* the end of a run is mostly near its start */
        size_t step = 1;
        while (step < size && index->leads[start + step - 1] <= lead) {
            step *= 2;
        }
        size = MIN(step, size);
    }
    while (size > 0) {
        size_t half = size / 2;
        bool below =
            or_equal ? index->leads[start + half] <= lead : index->leads[start + half] < lead;
        start += below ? size - half : 0;
        size = half;
    }
    return start;
}

static int compare_to_limit(const Index *index, uint32_t row, IndexLimit limit, size_t count) {
    int order = 0;
    for (size_t i = index->lead_decides; order == 0 && i < count; i++) {
        size_t ordinal = index->definition->columns[i];
        order =
            value_compare(index->table->columns[ordinal].type, value_at(index->table, ordinal, row),
                          i < limit.count ? limit.values[i] : value_null());
    }
    return order;
}

/* How many rows come before the limit, or with `or_equal` not after it. Past its own values, up to
 * `count`, the limit is NULL. None before `from` comes after it. */
static size_t count_before(const Index *index, size_t from, IndexLimit limit, size_t count,
                           bool or_equal) {
    uint64_t lead =
        lead_of(index->table->columns[index->definition->columns[0]].type, limit.values[0]);
    size_t start = from < index->count && index->leads[from] >= lead
                       ? from
                       : count_leads(index, from, lead, false);
    size_t end = count_leads(index, start, lead, true);
    if (count == index->lead_decides) {
        return or_equal ? end : start;
    }
    while (start < end) {
        size_t middle = (start + end) / 2;
        if (compare_to_limit(index, index->rows[middle], limit, count) < or_equal) {
            start = middle + 1;
        } else {
            end = middle;
        }
    }
    return start;
}

static bool has_null(IndexLimit limit) {
    bool found = false;
    for (size_t i = 0; i < limit.count; i++) {
        found |= limit.values[i].is_null;
    }
    return found;
}

RowNumbers index_find(const Index *index, IndexLimit low, IndexLimit high) {
    if (has_null(low) || has_null(high)) {
        return (RowNumbers){index->rows, 0};
    }
    size_t start = 0;
    if (low.count) {
        /* For a = 1 AND b < 5, it starts after the rows where b is NULL. */
        bool skips_nulls = low.inclusive && high.count > low.count;
        start = count_before(index, 0, low, low.count + skips_nulls, skips_nulls || !low.inclusive);
    }
    size_t end =
        high.count ? count_before(index, start, high, high.count, high.inclusive) : index->count;
    return (RowNumbers){index->rows + start, end - start};
}

Vector table_fetch(Context *cx, const Table *table, size_t ordinal, RowNumbers rows,
                   VectorBuffer *buffer) {
    const TableColumn *column = &table->columns[ordinal];
    Vector vector = vector_in_buffer(cx, column->type, buffer);
    for (size_t i = 0; i < rows.count; i++) {
        vector_set(&vector, i, value_at(table, ordinal, rows.rows[i]));
    }
    vector.nulls = column->nullable ? vector.nulls : nullptr;
    return vector;
}

/* ---- CREATE INDEX and DROP INDEX ---- */

typedef ARRAY(TableIndex) Indexes;

static Indexes indexes_but(Context *cx, const Table *table, const char *name) {
    Indexes indexes = {};
    for (size_t i = 0; i < table->index_count; i++) {
        if (!names_equal(table->indexes[i].name, name)) {
            PUSH(cx, indexes, table->indexes[i]);
        }
    }
    return indexes;
}

/* The rows are the same, so their statistics carry over. */
static const Table *with_indexes(Context *cx, const Table *table, Indexes indexes) {
    const Storage *old = table->storage;
    Storage *storage = memory_table_version(cx, table, old->file_count, nullptr);
    table_set_indexes(cx, storage, indexes.items, indexes.count);
    if (old->gathered) {
        shared_hold(cx, old->statistics, &storage->shared->arena);
        storage->statistics = old->statistics;
        storage->gathered = old->gathered;
    }
    return &storage->table;
}

const Table *table_with_index(Context *cx, const Table *table, const char *name,
                              StringList columns) {
    if (!table->in_memory) {
        raise_error(cx, "UNSUPPORTED_FEATURE.TABLE_OPERATION",
                    "An index needs a table in memory. Run CACHE TABLE `%s` first.", table->name);
    }
    Indexes indexes = indexes_but(cx, table, name);
    if (indexes.count < table->index_count) {
        raise_error(cx, "INDEX_ALREADY_EXISTS", "The table `%s` has an index `%s` already.",
                    table->name, name);
    }
    size_t *ordinals = NEW_ARRAY(cx, size_t, columns.count);
    for (size_t i = 0; i < columns.count; i++) {
        ordinals[i] = table_ordinal(cx, table, columns.items[i]);
        if (table->columns[ordinals[i]].type.kind == TYPE_ARRAY) {
            raise_error(cx, "UNSUPPORTED_FEATURE", "The array `%s` can't be a key of an index.",
                        columns.items[i]);
        }
    }
    PUSH(cx, indexes, (TableIndex){name, ordinals, columns.count});
    table = with_indexes(cx, table, indexes);
    index_open(cx, table, table->index_count - 1);
    return table;
}

const Table *table_without_index(Context *cx, const Table *table, const char *name) {
    Indexes indexes = indexes_but(cx, table, name);
    if (indexes.count == table->index_count) {
        raise_error(cx, "INDEX_NOT_FOUND", "The table `%s` has no index `%s`.", table->name, name);
    }
    return with_indexes(cx, table, indexes);
}
