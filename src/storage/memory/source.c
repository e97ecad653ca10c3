/* Reads segments for a scan. Whatever is stored in its full width is handed out without a copy. */

#include "storage/memory/segment.h"

enum { FEW_ROWS = 64 };

typedef struct Reader {
    const PartScan *scan;
    const Chunk *chunk;
    size_t first, count; /* of the batch */
    bool has_prefetched;
    void **buffers; /* for each slot, made on first use */
} Reader;

static const Chunk *chunk_at(const SourceFile *file, size_t part) {
    return &((const Segment *)file->state)->chunks[part];
}

static Bounds memory_bounds(const SourceFile *file, size_t part, size_t ordinal) {
    const ChunkColumn *column = &chunk_at(file, part)->columns[ordinal];
    return (Bounds){column->min,
                    column->max,
                    .exact = true,
                    .rows = file->part_rows[part],
                    .nulls = column->null_count,
                    .distinct = column->dictionary ? column->dictionary->size : 0};
}

static void *memory_begin(Context *cx, const PartScan *scan) {
    Reader *reader = NEW(cx, Reader);
    reader->scan = scan;
    reader->chunk = chunk_at(scan->file, scan->part);
    reader->buffers = NEW_ARRAY(cx, void *, scan->column_count);
    return reader;
}

static bool memory_next(Context *, void *argument, Selection *rows) {
    Reader *reader = argument;
    reader->first += reader->count;
    reader->has_prefetched = false;
    reader->count = MIN(reader->chunk->rows - reader->first, (size_t)BATCH_ROWS);
    *rows = (Selection){nullptr, reader->count};
    return reader->count > 0;
}

/* A few rows miss the cache in every column. Asking for all at once makes those waits overlap. */
static void prefetch_rows(Reader *reader, Selection rows) {
    reader->has_prefetched = true;
    for (size_t slot = 0; slot < reader->scan->column_count; slot++) {
        const ChunkColumn *column = &reader->chunk->columns[reader->scan->columns[slot]];
        for (size_t i = 0; i < rows.count; i++) {
            __builtin_prefetch((char *)column->data +
                               (reader->first + rows.rows[i]) * column->width);
        }
    }
}

static Vector memory_load(Context *cx, void *argument, size_t slot, Selection rows) {
    Reader *reader = argument;
    const ChunkColumn *column = &reader->chunk->columns[reader->scan->columns[slot]];
    Vector vector = {.type = reader->scan->types[slot],
                     .layout = column->layout,
                     .stable = true,
                     .values = (char *)column->data + reader->first * column->width,
                     .nulls = column->nulls ? column->nulls + reader->first : nullptr};
    if (rows.rows && rows.count <= FEW_ROWS && !reader->has_prefetched) {
        prefetch_rows(reader, rows);
    }
    size_t size = layout_size(column->layout);
    if (column->width < size) {
        if (!reader->buffers[slot]) {
            reader->buffers[slot] = allocate(cx, BATCH_ROWS * size);
        }
        vector.values = reader->buffers[slot];
        unpack_integers(column, reader->first, rows, vector.values);
    }
    if (column->dictionary) {
        vector.layout = LAYOUT_STRING;
        vector.encoding = ENCODING_DICTIONARY;
        vector.codes = vector.values;
        vector.values = column->dictionary->entries;
        vector.dictionary_size = column->dictionary->size;
        vector.dictionary_id = (uintptr_t)column->dictionary;
    }
    return vector;
}

static PackedIntegers memory_packed(void *argument, size_t slot) {
    const Reader *reader = argument;
    const ChunkColumn *column = &reader->chunk->columns[reader->scan->columns[slot]];
    return (PackedIntegers){(char *)column->data + reader->first * column->width,
                            column->nulls ? column->nulls + reader->first : nullptr,
                            column->width,
                            column->base,
                            integer_of(reader->scan->types[slot], column->min),
                            integer_of(reader->scan->types[slot], column->max)};
}

Value chunk_value(const ChunkColumn *column, Type type, size_t row) {
    if (column->nulls && column->nulls[row]) {
        return value_null();
    }
    if (column->dictionary) {
        return value_string(column->dictionary->entries[unpack_integer(column, row)]);
    }
    if (column->layout <= LAYOUT_INT64) {
        return integer_as_value(type, unpack_integer(column, row));
    }
    return vector_get(&(Vector){.type = type, .layout = column->layout, .values = column->data},
                      row);
}

const Source memory_source = {.name = "memory",
                              .bounds = memory_bounds,
                              .begin = memory_begin,
                              .next = memory_next,
                              .load = memory_load,
                              .packed = memory_packed};
