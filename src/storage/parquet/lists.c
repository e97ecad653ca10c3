/* Columns of lists. A row is a run of entries that starts at repetition level 0, and that in pages
 * of version 1 may go on into the next page. */
#include "storage/parquet/column.h"

static size_t page_entries(const Chunk *chunk) { return (size_t)chunk->pages.page.contents.values; }

static size_t count_values(const Chunk *chunk, size_t end) {
    size_t count = 0;
    for (size_t i = chunk->position; i < end; i++) {
        count += chunk->definitions[i] == chunk->pages.leaf->max_definition;
    }
    return count;
}

/* The first entry of `row` in the page, or else `limit`. It counts the rows that start before. */
static size_t pass_rows(ColumnReader *reader, int64_t row, size_t limit) {
    const uint8_t *repetitions = reader->chunk.repetitions;
    int64_t begun = reader->rows_begun;
    size_t end = reader->chunk.position;
    for (; end < limit && begun + (repetitions[end] == 0) <= row; end++) {
        begun += repetitions[end] == 0;
    }
    reader->rows_begun = begun;
    return end;
}

/* Moves to the first entry of `row`. Only a page of version 2 tells its rows without being read. */
static void find_row(Context *cx, ColumnReader *reader, int64_t row) {
    Chunk *chunk = &reader->chunk;
    const Page *page = &chunk->pages.page;
    for (;;) {
        int64_t rows = page->contents.rows;
        if (!chunk->is_loaded && page->kind == PAGE_DATA_V2 && rows > 0 &&
            rows <= row - reader->rows_begun) {
            reader->rows_begun += rows;
        } else if (chunk->position < page_entries(chunk)) {
            if (!chunk->is_loaded) {
                chunk_load_page(cx, chunk, reader->rows_begun);
            }
            size_t end = pass_rows(reader, row, page_entries(chunk));
            if (end < page_entries(chunk)) {
                chunk_skip_values(cx, chunk, count_values(chunk, end));
                chunk->position = end;
                return;
            }
        }
        if (!chunk_next_page(cx, chunk)) {
            raise_bad_chunk(cx, &chunk->pages, "there are fewer rows than the footer states");
        }
    }
}

static void *regrown(Context *cx, void *items, size_t size, size_t new_size) {
    void *larger = allocate(cx, new_size);
    if (items) {
        memcpy(larger, items, size);
    }
    return larger;
}

static void reserve_entries(Context *cx, ListEntries *entries, size_t more) {
    size_t count = entries->count;
    if (count + more > entries->capacity) {
        size_t capacity = entries->capacity = 2 * (count + more);
        entries->values =
            regrown(cx, entries->values, count * sizeof(Value), capacity * sizeof(Value));
        entries->definitions = regrown(cx, entries->definitions, count, capacity);
        entries->repetitions = regrown(cx, entries->repetitions, count, capacity);
    }
}

/* Adds the entries up to `end`, at most BATCH_ROWS of them, to those of the batch. */
static void take_entries(Context *cx, ColumnReader *reader, size_t end) {
    Chunk *chunk = &reader->chunk;
    Workspace *workspace = chunk->pages.workspace;
    const Leaf *leaf = chunk->pages.leaf;
    Vector dense = {
        .type = leaf->type, .layout = type_layout(leaf->type), .values = workspace->dense};
    if (page_has_codes(&chunk->pages.page)) {
        chunk_read_codes(cx, chunk, count_values(chunk, end), workspace->dense);
        dense = chunk->dictionary;
        dense.codes = workspace->dense;
    } else {
        chunk_read_plain(cx, chunk, count_values(chunk, end), workspace->dense);
    }
    ListEntries *entries = &reader->entries;
    size_t count = end - chunk->position;
    reserve_entries(cx, entries, count);
    memcpy(entries->repetitions + entries->count, chunk->repetitions + chunk->position, count);
    const uint8_t *definitions =
        memcpy(entries->definitions + entries->count, chunk->definitions + chunk->position, count);
    Value *values = entries->values + entries->count;
    for (size_t i = 0, next = 0; i < count; i++) {
        if (definitions[i] == leaf->max_definition) {
            values[i] = vector_get(&dense, next++);
        } else {
            values[i] = value_null();
        }
    }
    /* Plain strings point into the page, which may not last for the batch. */
    for (size_t i = 0; dense.layout == LAYOUT_STRING && !dense.codes && i < count; i++) {
        values[i] = value_copy(cx, workspace->batch_arena, leaf->type, values[i]);
    }
    entries->count += count;
    chunk->position = end;
}

/* Whether the entry at the chunk's position, which may be in a later page, is of the same row. */
static bool row_goes_on(Context *cx, ColumnReader *reader) {
    Chunk *chunk = &reader->chunk;
    while (chunk->position == page_entries(chunk)) {
        if (!chunk_next_page(cx, chunk) || chunk->pages.page.kind == PAGE_DATA_V2) {
            return false;
        }
        chunk_load_page(cx, chunk, reader->rows_begun);
    }
    return chunk->repetitions[chunk->position] > 0;
}

/* Takes one or more whole rows before `end_row`. */
static void take_rows(Context *cx, ColumnReader *reader, int64_t end_row) {
    Chunk *chunk = &reader->chunk;
    do {
        size_t limit = MIN(page_entries(chunk), chunk->position + BATCH_ROWS);
        take_entries(cx, reader, pass_rows(reader, end_row, limit));
    } while (row_goes_on(cx, reader));
}

/* The end of the value that starts at entry `from`, inside `depth` lists. */
static size_t value_end(const ListEntries *entries, size_t from, unsigned depth) {
    do {
        from++;
    } while (from < entries->count && entries->repetitions[from] > depth);
    return from;
}

/* Makes the list that the entries from `from` up to `to` hold, inside `depth` others. False if it
 * is NULL. */
static bool assemble(Context *cx, const ColumnReader *reader, size_t from, size_t to,
                     unsigned depth, Array *list) {
    const ListEntries *entries = &reader->entries;
    const Pages *pages = &reader->chunk.pages;
    unsigned empty_level = pages->leaf->empty_levels[depth];
    if (entries->definitions[from] <= empty_level) {
        *list = (Array){};
        return entries->definitions[from] == empty_level;
    }
    if (depth + 1 == pages->leaf->depth) {
        *list = (Array){entries->values + from, to - from};
        return true;
    }
    size_t count = 0;
    for (size_t at = from; at < to; at = value_end(entries, at, depth + 1)) {
        count++;
    }
    Value *items = arena_allocate(cx, pages->workspace->batch_arena, count * sizeof(Value));
    for (size_t i = 0; i < count; i++, from = to) {
        to = value_end(entries, from, depth + 1);
        items[i].is_null = !assemble(cx, reader, from, to, depth + 1, &items[i].array);
    }
    *list = (Array){items, count};
    return true;
}

Vector column_read_lists(Context *cx, ColumnReader *reader, Type type, int64_t first_row,
                         Selection rows) {
    reader->entries.count = 0;
    for (size_t from = 0, to = 1; from < rows.count; from = to++) {
        while (to < rows.count && selected_row(rows, to) == selected_row(rows, to - 1) + 1) {
            to++;
        }
        int64_t end_row = first_row + (int64_t)selected_row(rows, to - 1) + 1;
        for (int64_t row = end_row - (int64_t)(to - from); row < end_row;
             row = reader->rows_begun) {
            find_row(cx, reader, row);
            take_rows(cx, reader, end_row);
        }
    }
    Array *lists = (void *)buffer_reserve(cx, &reader->values, BATCH_ROWS * sizeof(Array));
    uint8_t *nulls = buffer_reserve(cx, &reader->nulls, BATCH_ROWS);
    for (size_t i = 0, from = 0, to = 0; i < rows.count; i++, from = to) {
        size_t row = selected_row(rows, i);
        to = value_end(&reader->entries, from, 0);
        nulls[row] = !assemble(cx, reader, from, to, 0, &lists[row]);
    }
    return (Vector){.type = type, .layout = LAYOUT_ARRAY, .values = lists, .nulls = nulls};
}
