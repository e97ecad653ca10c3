/* Columns without lists. The live rows of a batch are read in stretches that each lie within one
 * page. Nothing is decoded between stretches, and a page without a live row is never loaded. */
#include "storage/parquet/bits.h"
#include "storage/parquet/column.h"
#include "storage/parquet/plain.h"

/* Decoding all rows of a stretch takes vector instructions, so it wins until few are live. */
enum { SPARSE_ONE_IN = 20 };

/* A vector in the making. */
typedef struct Filling {
    ColumnReader *reader;
    int64_t first_row;
    Selection rows;
    size_t size; /* of a value */
    uint32_t *codes;
    char *values; /* NULL while all pages so far have codes */
    uint8_t *nulls;
} Filling;

/* Loads the page that holds `row`. */
static void find_page(Context *cx, Chunk *chunk, int64_t row) {
    while (row >= page_end(&chunk->pages.page)) {
        chunk_next_page(cx, chunk);
    }
    if (!chunk->is_loaded) {
        chunk_load_page(cx, chunk, chunk->pages.page.first_entry);
    }
}

/* Moves the position past the next `rows` of the page, and tells how many values they have. */
static size_t take_rows(Chunk *chunk, size_t rows) {
    chunk->position += rows;
    return chunk->present ? bits_count(chunk->present, chunk->position - rows, rows) : rows;
}

/* The index in the selection that ends the stretch which starts at index `from`. */
static size_t stretch_end(const Filling *filling, size_t from) {
    Selection rows = filling->rows;
    int64_t limit = page_end(&filling->reader->chunk.pages.page) - filling->first_row;
    if (!rows.rows) {
        return (size_t)MIN((int64_t)rows.count, limit);
    }
    if (rows.rows[rows.count - 1] < limit) {
        return rows.count;
    }
    size_t to = from + 1;
    while (rows.rows[to] < limit) {
        to++;
    }
    return to;
}

/* The rows of a batch from one live row to another. */
typedef struct Stretch {
    Selection live;
    size_t first, length;
    size_t entry;       /* of the first row, in the page */
    size_t value_count; /* of all its rows */
    char *target;       /* the batch's codes or values, whichever the page has */
    size_t size;        /* of one of those */
    uint8_t *nulls;     /* the batch's; NULL if the stretch has none */
} Stretch;

static void read_all_rows(Context *cx, Chunk *chunk, const Stretch *stretch) {
    void *target = stretch->target + stretch->first * stretch->size;
    void *dense = stretch->nulls ? chunk->pages.workspace->dense : target;
    if (page_has_codes(&chunk->pages.page)) {
        chunk_read_codes(cx, chunk, stretch->value_count, dense);
    } else {
        chunk_read_plain(cx, chunk, stretch->value_count, dense);
    }
    if (stretch->nulls) {
        bits_spread(chunk->present, stretch->entry, stretch->length, dense, stretch->size, target,
                    stretch->nulls + stretch->first);
    }
}

/* Marks the live rows that are NULL, and finds the place of each other's value in the stretch. */
VECTORIZED static Selection find_values(const uint8_t *present, const Stretch *stretch,
                                        RowIndex *places) {
    Selection live = stretch->live;
    size_t first = stretch->first;
    uint8_t *nulls = stretch->nulls;
    if (!nulls) {
        for (size_t i = 0; i < live.count; i++) {
            places[i] = (RowIndex)(live.rows[i] - first);
        }
        return (Selection){places, live.count};
    }
    uint64_t words[BATCH_ROWS / 64];
    RowIndex before[BATCH_ROWS / 64];
    for (size_t i = 0, sum = 0; i * 64 < stretch->length; i++) {
        words[i] = bits_get(present, stretch->entry + i * 64, 64);
        before[i] = (RowIndex)sum;
        sum += __builtin_popcountll(words[i]);
    }
    size_t count = 0;
    for (size_t i = 0; i < live.count; i++) {
        size_t at = live.rows[i] - first;
        uint64_t up_to_row = words[at / 64] << (63 - at % 64);
        places[count] = (RowIndex)(before[at / 64] + __builtin_popcountll(up_to_row) - 1);
        nulls[first + at] = !(up_to_row >> 63);
        count += up_to_row >> 63;
    }
    return (Selection){places, count};
}

ALWAYS_INLINE void scatter(Stretch stretch, const char *dense, size_t size) {
    for (size_t i = 0; i < stretch.live.count; i++) {
        size_t row = stretch.live.rows[i];
        memcpy(stretch.target + row * size, dense, size);
        dense += stretch.nulls && stretch.nulls[row] ? 0 : size;
    }
}

static void read_live_rows(Context *cx, Chunk *chunk, const Stretch *stretch) {
    RowIndex places[BATCH_ROWS / SPARSE_ONE_IN];
    char *dense = chunk->pages.workspace->dense;
    Selection picked = find_values(chunk->present, stretch, places);
    chunk_pick_values(cx, chunk, stretch->value_count, picked, dense);
    /* Under a NULL goes the next value, or these zeros. */
    memset(dense + picked.count * stretch->size, 0, sizeof(String));
    if (stretch->size == 4) {
        scatter(*stretch, dense, 4);
    } else if (stretch->size == 8) {
        scatter(*stretch, dense, 8);
    } else {
        scatter(*stretch, dense, stretch->size);
    }
}

/* Decodes the live rows from index `from` of the selection up to `to`. */
static void read_stretch(Context *cx, Filling *filling, size_t from, size_t to) {
    Chunk *chunk = &filling->reader->chunk;
    bool has_codes = page_has_codes(&chunk->pages.page);
    size_t first = selected_row(filling->rows, from);
    Stretch stretch = {
        .first = first,
        .length = selected_row(filling->rows, to - 1) + 1 - first,
        .entry = (size_t)(filling->first_row + (int64_t)first - chunk->pages.page.first_entry),
        .target = has_codes ? (char *)filling->codes : filling->values,
        .size = has_codes ? sizeof(uint32_t) : filling->size};
    if (stretch.entry > chunk->position) {
        chunk_skip_values(cx, chunk, take_rows(chunk, stretch.entry - chunk->position));
    }
    stretch.value_count = take_rows(chunk, stretch.length);
    if (stretch.value_count < stretch.length) {
        if (!filling->nulls) {
            filling->nulls =
                memset(buffer_reserve(cx, &filling->reader->nulls, BATCH_ROWS), 0, first);
        }
        stretch.nulls = filling->nulls;
    } else if (filling->nulls) {
        memset(filling->nulls + first, 0, stretch.length);
    }
    if ((to - from) * SPARSE_ONE_IN <= stretch.length && chunk_can_pick(chunk)) {
        stretch.live = (Selection){filling->rows.rows + from, to - from};
        read_live_rows(cx, chunk, &stretch);
    } else {
        read_all_rows(cx, chunk, &stretch);
    }
}

/* A writer turns to plain values when its dictionary is full, so one batch may meet both. */
static void look_up_codes(Filling *filling, size_t from, size_t to) {
    const char *dictionary = filling->reader->chunk.dictionary.values;
    for (size_t i = from; i < to; i++) {
        size_t row = selected_row(filling->rows, i);
        memcpy(filling->values + row * filling->size,
               dictionary + filling->codes[row] * filling->size, filling->size);
    }
}

/* Long strings point into their page, which the next one is about to replace. */
static void keep_strings(Context *cx, Filling *filling, size_t from, size_t to) {
    Arena *arena = filling->reader->chunk.pages.workspace->batch_arena;
    for (size_t i = from; i < to; i++) {
        String *string = (String *)filling->values + selected_row(filling->rows, i);
        if (string->length > STRING_INLINE) {
            string->pointer =
                memcpy(arena_allocate(cx, arena, string->length), string->pointer, string->length);
        }
    }
}

static void fill(Context *cx, Filling *filling) {
    ColumnReader *reader = filling->reader;
    Chunk *chunk = &reader->chunk;
    bool has_strings = chunk->pages.leaf->conversion == CONVERT_BYTES;
    for (size_t from = 0, to = 0, kept = 0; from < filling->rows.count; from = to) {
        int64_t row = filling->first_row + (int64_t)selected_row(filling->rows, from);
        if (has_strings && filling->values && row >= page_end(&chunk->pages.page)) {
            keep_strings(cx, filling, kept, from);
            kept = from;
        }
        find_page(cx, chunk, row);
        bool has_codes = page_has_codes(&chunk->pages.page);
        if (has_codes) {
            filling->codes =
                (void *)buffer_reserve(cx, &reader->codes, BATCH_ROWS * sizeof(uint32_t));
        } else if (!filling->values) {
            filling->values =
                (void *)buffer_reserve(cx, &reader->values, BATCH_ROWS * filling->size);
            look_up_codes(filling, 0, from);
        }
        to = stretch_end(filling, from);
        read_stretch(cx, filling, from, to);
        if (has_codes && filling->values) {
            look_up_codes(filling, from, to);
        }
    }
}

/* The batch's values where they lie in the loaded page, or NULL if they need any decoding. */
static void *values_in_place(const Chunk *chunk, int64_t first_row, Selection rows) {
    const Page *page = &chunk->pages.page;
    const Leaf *leaf = chunk->pages.leaf;
    int64_t last_row = first_row + (int64_t)selected_row(rows, rows.count - 1);
    if (!plain_is_native(leaf) || page_has_codes(page) || chunk->present ||
        first_row < page->first_entry || last_row >= page_end(page) ||
        (uintptr_t)chunk->all_plain.data % leaf->width != 0) {
        return nullptr;
    }
    return (void *)(chunk->all_plain.data + (size_t)(first_row - page->first_entry) * leaf->width);
}

Vector column_read_flat(Context *cx, ColumnReader *reader, int64_t first_row, Selection rows) {
    Chunk *chunk = &reader->chunk;
    Type type = chunk->pages.leaf->type;
    find_page(cx, chunk, first_row + (int64_t)selected_row(rows, 0));
    Vector vector = {.type = type,
                     .layout = type_layout(type),
                     .values = values_in_place(chunk, first_row, rows)};
    if (vector.values) {
        return vector;
    }
    Filling filling = {
        .reader = reader, .first_row = first_row, .rows = rows, .size = layout_size(vector.layout)};
    fill(cx, &filling);
    vector.values = filling.values;
    if (!filling.values) {
        vector = chunk->dictionary;
        vector.codes = filling.codes;
    }
    vector.nulls = filling.nulls;
    return vector;
}
