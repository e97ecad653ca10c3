/* Versions of a table in memory, and the exact facts about their columns. */
#include "storage/memory/segment.h"
#include "storage/writer.h"

/* Whether no integer repeats. It gives up where they lie too far apart for a bitmap. */
static bool all_differ(Context *cx, const Segment *segment, size_t ordinal,
                       const TableColumn *facts) {
    uint64_t span = (uint64_t)facts->max - (uint64_t)facts->min;
    if (span < (uint64_t)segment->rows - 1 || span / 64 > (uint64_t)segment->rows + 64) {
        return false;
    }
    size_t words = span / 64 + 1;
    uint64_t *seen = NEW_ARRAY(cx, uint64_t, words);
    bool differ = true;
    for (size_t c = 0; differ && c < segment->file.part_count; c++) {
        const Chunk *chunk = &segment->chunks[c];
        check_cancelled(cx);
        for (size_t row = 0; differ && row < chunk->rows; row++) {
            uint64_t bit =
                (uint64_t)unpack_integer(&chunk->columns[ordinal], row) - (uint64_t)facts->min;
            differ = !(seen[bit / 64] >> bit % 64 & 1);
            seen[bit / 64] |= UINT64_C(1) << bit % 64;
        }
    }
    arena_release(cx->arena, seen, words * sizeof *seen);
    return differ;
}

/* Makes `all`, which tells of some rows, tell of those in `next` too. */
static void append_facts(TableColumn *all, const TableColumn *next) {
    bool ranged = all->has_range && next->has_range;
    all->nullable |= next->nullable;
    all->ascending &= next->ascending && ranged && all->max <= next->min;
    all->unique &= next->unique && ranged && (all->max < next->min || next->max < all->min);
    all->has_range = ranged;
    all->min = MIN(all->min, next->min);
    all->max = MAX(all->max, next->max);
}

static TableColumn chunk_facts(const TableColumn *declared, const ChunkColumn *column) {
    TableColumn facts = {.name = declared->name,
                         .type = declared->type,
                         .required = declared->required,
                         .nullable = column->null_count > 0};
    if (column->layout <= LAYOUT_INT64 && !column->dictionary) {
        facts.ascending = column->ascending;
        facts.unique = column->distinct;
        facts.has_range = true;
        facts.min = column->min.is_null ? INT64_MAX : integer_of(facts.type, column->min);
        facts.max = column->max.is_null ? INT64_MIN : integer_of(facts.type, column->max);
    }
    return facts;
}

void segment_measure(Context *cx, const Segment *segment, size_t ordinal, TableColumn *facts) {
    const ChunkColumn *first = &segment->chunks[0].columns[ordinal];
    *facts = chunk_facts(facts, first);
    for (size_t c = 1; c < segment->file.part_count; c++) {
        TableColumn next = chunk_facts(facts, &segment->chunks[c].columns[ordinal]);
        append_facts(facts, &next);
    }
    if (!facts->unique && !facts->nullable) {
        facts->unique = facts->has_range
                            ? all_differ(cx, segment, ordinal, facts)
                            : first->dictionary && first->dictionary->size == segment->rows;
    }
}

static TableColumn *table_facts(Context *cx, const Storage *storage, const Table *like) {
    TableColumn *columns = columns_copy(cx, like->columns, like->column_count);
    for (size_t c = 0; c < like->column_count; c++) {
        const char *name = columns[c].name;
        for (size_t i = 0; i < storage->file_count; i++) {
            const TableColumn *facts = &storage->files[i].metadata.columns[c];
            if (i == 0) {
                columns[c] = *facts;
            } else {
                append_facts(&columns[c], facts);
            }
        }
        columns[c].name = name;
        columns[c].has_range &= columns[c].min <= columns[c].max;
    }
    return columns;
}

void table_set_indexes(Context *cx, Storage *storage, const TableIndex *indexes, size_t count) {
    Arena *outer = use_arena(cx, &storage->shared->arena);
    TableIndex *copies = NEW_ARRAY(cx, TableIndex, count);
    for (size_t i = 0; i < count; i++) {
        size_t size = indexes[i].column_count * sizeof(size_t);
        copies[i] = (TableIndex){string_copy(cx, indexes[i].name),
                                 memcpy(allocate(cx, size), indexes[i].columns, size),
                                 indexes[i].column_count};
    }
    storage->table.indexes = copies;
    storage->table.index_count = count;
    storage->indexes = NEW_ARRAY(cx, struct Index *, count);
    cx->arena = outer;
}

Storage *memory_table_version(Context *cx, const Table *table, size_t kept, const Segment *added) {
    Storage *storage = storage_create(cx, table->database, table->name);
    Arena *outer = use_arena(cx, &storage->shared->arena);
    storage->source = &memory_source;
    storage->file_count = kept + (added != nullptr);
    storage->files = NEW_ARRAY(cx, DataFile, storage->file_count);
    for (size_t i = 0; i < storage->file_count; i++) {
        const Segment *segment = i < kept ? segment_of(&table->storage->files[i]) : added;
        shared_hold(cx, segment->shared, cx->arena);
        storage->files[i] = (DataFile){.stamp.size = segment->bytes,
                                       .is_open = true,
                                       .metadata = segment->file,
                                       .rows = segment->rows};
        storage->table.size_in_bytes += segment->bytes;
    }
    storage->table.format = memory_source.name;
    storage->table.in_memory = true;
    storage->table.columns = table_facts(cx, storage, table);
    storage->table.column_count = storage->data_column_count = table->column_count;
    cx->arena = outer;
    table_set_indexes(cx, storage, table->indexes, table->index_count);
    return storage;
}

const Table *table_create(Context *cx, const char *database, const char *name,
                          const TableColumn *columns, size_t column_count) {
    Table like = {
        .name = name, .database = database, .columns = columns, .column_count = column_count};
    return &memory_table_version(cx, &like, 0, nullptr)->table;
}
