/* Taking a data page apart into its levels and values, and loading the dictionary. */
#include "storage/parquet/chunk.h"

#include "storage/parquet/bits.h"
#include "storage/parquet/plain.h"

static void require_levels(Context *cx, const Chunk *chunk, bool are_sound) {
    if (!are_sound) {
        raise_bad_chunk(cx, &chunk->pages, "a page's levels are damaged");
    }
}

static void require_values(Context *cx, const Chunk *chunk, bool are_sound) {
    if (!are_sound) {
        raise_bad_chunk(cx, &chunk->pages, "a page's values are damaged or out of range");
    }
}

/* ---- Counting pages ---- */

/* Where several scans share a row group, each counts the pages that start in its rows. A page
 * counts as skipped until it is loaded. Before that, the first row of a page of lists is an
 * estimate, on which all scans agree. */
static int64_t row_of_entry(const Chunk *chunk, int64_t entry) {
    double rows = (double)chunk->pages.workspace->group->rows;
    return (int64_t)((double)entry * (rows / (double)chunk->pages.chunk->metadata.values));
}

static bool is_counted_here(const Chunk *chunk, int64_t row) {
    const PartScan *scan = chunk->pages.workspace->scan;
    return row >= scan->first_row && row < scan->end_row;
}

bool chunk_next_page(Context *cx, Chunk *chunk) {
    if (!pages_next(cx, &chunk->pages)) {
        return false;
    }
    chunk->is_loaded = false;
    chunk->position = 0;
    chunk->pages.workspace->scan->pages->skipped +=
        is_counted_here(chunk, row_of_entry(chunk, chunk->pages.page.first_entry));
    return true;
}

void chunk_finish(Context *cx, Chunk *chunk) {
    int64_t end_row = chunk->pages.workspace->scan->end_row;
    while (row_of_entry(chunk, page_end(&chunk->pages.page)) < end_row &&
           chunk_next_page(cx, chunk)) {
    }
}

/* ---- Levels ---- */

typedef struct Levels {
    Bytes bytes;
    unsigned highest, width;
    bool is_legacy; /* packed from the highest bit, with no runs */
} Levels;

/* Splits one kind of levels off the page's body. `coding` is for version 1, and `size` for 2. */
static Levels take_levels(Context *cx, const Chunk *chunk, Bytes *body, unsigned highest,
                          int64_t coding, int64_t size) {
    const Page *page = &chunk->pages.page;
    Levels levels = {.highest = highest, .width = highest ? 32 - __builtin_clz(highest) : 0};
    bool taken = true;
    if (page->kind == PAGE_DATA_V2) {
        taken = bytes_take(body, (size_t)size, &levels.bytes);
    } else if (highest > 0 && coding == CODING_BIT_PACKED) {
        levels.is_legacy = true;
        size_t bits = (size_t)page->contents.values * levels.width;
        taken = bytes_take(body, (bits + 7) / 8, &levels.bytes);
    } else if (highest > 0) {
        taken = coding == CODING_RLE && bytes_take_sized(body, &levels.bytes);
    }
    require_levels(cx, chunk, taken);
    return levels;
}

static uint8_t legacy_level(Levels levels, size_t index) {
    size_t at = index * levels.width;
    return (uint8_t)(__builtin_bswap32(load_32(levels.bytes.data + at / 8)) << at % 8 >>
                     (32 - levels.width));
}

static const uint8_t *levels_as_bytes(Context *cx, const Chunk *chunk, Levels levels, size_t count,
                                      Buffer *buffer) {
    uint8_t *bytes = buffer_reserve(cx, buffer, count);
    Runs runs = {.input = levels.bytes, .width = levels.width};
    require_levels(cx, chunk,
                   levels.is_legacy || runs_read_bytes(&runs, count, levels.highest, bytes));
    for (size_t i = 0; levels.is_legacy && i < count; i++) {
        bytes[i] = legacy_level(levels, i);
        require_levels(cx, chunk, bytes[i] <= levels.highest);
    }
    return bytes;
}

static const uint8_t *levels_as_bitmap(Context *cx, Chunk *chunk, Levels levels, size_t count) {
    if (levels.highest == 0 || (!levels.is_legacy && runs_are_ones(levels.bytes, count))) {
        return nullptr;
    }
    uint8_t *bitmap = buffer_reserve(cx, &chunk->definition_buffer, count / 8 + 1);
    require_levels(cx, chunk, levels.is_legacy || runs_to_bitmap(levels.bytes, count, bitmap));
    for (size_t i = 0; levels.is_legacy && i < count; i++) {
        bits_fill(bitmap, i, legacy_level(levels, i), 1);
    }
    return bitmap;
}

/* Returns how many entries have a value. */
static size_t read_levels(Context *cx, Chunk *chunk, Bytes *body) {
    const Leaf *leaf = chunk->pages.leaf;
    const PageContents *contents = &chunk->pages.page.contents;
    size_t entries = (size_t)contents->values;
    Levels repetitions = take_levels(cx, chunk, body, leaf->depth, contents->repetition_coding,
                                     contents->repetition_size);
    Levels definitions = take_levels(cx, chunk, body, leaf->max_definition,
                                     contents->definition_coding, contents->definition_size);
    if (leaf->depth == 0) {
        const uint8_t *present = levels_as_bitmap(cx, chunk, definitions, entries);
        size_t values = present ? bits_count(present, 0, entries) : entries;
        chunk->present = values < entries ? present : nullptr;
        return values;
    }
    chunk->repetitions =
        levels_as_bytes(cx, chunk, repetitions, entries, &chunk->repetition_buffer);
    chunk->definitions =
        levels_as_bytes(cx, chunk, definitions, entries, &chunk->definition_buffer);
    size_t values = 0;
    for (size_t i = 0; i < entries; i++) {
        values += chunk->definitions[i] == leaf->max_definition;
    }
    return values;
}

/* ---- Values ---- */

static Bytes plain_values(Context *cx, Chunk *chunk, int64_t coding, Bytes body, size_t count,
                          Buffer *buffer) {
    if (!plain_knows(coding)) {
        raise_bad_chunk(cx, &chunk->pages,
                        string_format(cx, "a page has encoding %lld, which is not supported",
                                      (long long)coding));
    }
    const Leaf *leaf = chunk->pages.leaf;
    Bytes plain;
    require_values(cx, chunk,
                   plain_from(cx, leaf, coding, body, count, buffer, &plain) &&
                       array_size(count, leaf->width ? leaf->width : 4) <= plain.size);
    return plain;
}

const Vector *chunk_dictionary(Context *cx, Chunk *chunk) {
    if (chunk->dictionary.values) {
        return &chunk->dictionary;
    }
    const Page *page = &chunk->pages.dictionary;
    const Leaf *leaf = chunk->pages.leaf;
    if (!page->offset || (page->contents.coding != CODING_PLAIN &&
                          page->contents.coding != CODING_PLAIN_DICTIONARY)) {
        raise_bad_chunk(cx, &chunk->pages, "the dictionary is damaged or missing");
    }
    size_t count = (size_t)page->contents.values;
    Bytes body = pages_read(cx, &chunk->pages, page, &(Buffer){});
    Bytes plain = plain_values(cx, chunk, CODING_PLAIN, body, count, &(Buffer){});
    Layout layout = type_layout(leaf->type);
    void *values = (void *)plain.data;
    if (count == 0) {
        values = allocate_zeroed(cx, layout_size(layout));
    } else if (!plain_is_native(leaf)) {
        values = allocate(cx, count * layout_size(layout));
        require_values(cx, chunk, plain_read(cx, cx->arena, leaf, &plain, count, values));
    }
    chunk->dictionary =
        (Vector){.type = leaf->type,
                 .layout = layout,
                 .encoding = ENCODING_DICTIONARY,
                 .values = values,
                 .dictionary_size = (uint32_t)MAX(count, 1),
                 .dictionary_id = fresh_dictionary_id(chunk->pages.workspace->scan)};
    return &chunk->dictionary;
}

void chunk_load_page(Context *cx, Chunk *chunk, int64_t first_row) {
    const Page *page = &chunk->pages.page;
    if (page_has_codes(page)) {
        chunk_dictionary(cx, chunk);
    }
    Bytes body = pages_read(cx, &chunk->pages, page, &chunk->body);
    size_t count = read_levels(cx, chunk, &body);
    if (!page_has_codes(page)) {
        chunk->plain =
            plain_values(cx, chunk, page->contents.coding, body, count, &chunk->rewritten);
        chunk->all_plain = chunk->plain;
    } else if (count > 0) {
        Bytes width = body;
        require_values(cx, chunk,
                       chunk->pages.dictionary.contents.values > 0 &&
                           bytes_take(&body, 1, &width) && width.data[0] <= 32);
        chunk->codes = (Runs){.input = body, .width = width.data[0]};
    }
    chunk->is_loaded = true;
    if (is_counted_here(chunk, MIN(first_row, chunk->pages.workspace->group->rows - 1))) {
        chunk->pages.workspace->scan->pages->skipped--;
        chunk->pages.workspace->scan->pages->read++;
    }
}

void chunk_skip_values(Context *cx, Chunk *chunk, size_t count) {
    require_values(cx, chunk,
                   page_has_codes(&chunk->pages.page)
                       ? runs_skip(&chunk->codes, count)
                       : plain_skip(chunk->pages.leaf, &chunk->plain, count));
}

void chunk_read_codes(Context *cx, Chunk *chunk, size_t count, uint32_t *into) {
    require_values(cx, chunk,
                   runs_read(&chunk->codes, count, chunk->dictionary.dictionary_size - 1, into));
}

void chunk_read_plain(Context *cx, Chunk *chunk, size_t count, void *into) {
    Arena *arena = chunk->pages.workspace->batch_arena;
    require_values(cx, chunk, plain_read(cx, arena, chunk->pages.leaf, &chunk->plain, count, into));
}

ALWAYS_INLINE void gather(const uint8_t *values, Selection picked, size_t width, uint8_t *into) {
    for (size_t i = 0; i < picked.count; i++) {
        memcpy(into + i * width, values + picked.rows[i] * width, width);
    }
}

void chunk_pick_values(Context *cx, Chunk *chunk, size_t count, Selection picked, void *into) {
    if (page_has_codes(&chunk->pages.page)) {
        uint32_t largest = chunk->dictionary.dictionary_size - 1;
        require_values(cx, chunk, runs_pick(&chunk->codes, count, picked, largest, into));
        return;
    }
    const Leaf *leaf = chunk->pages.leaf;
    Workspace *workspace = chunk->pages.workspace;
    const uint8_t *values = chunk->plain.data;
    chunk_skip_values(cx, chunk, count);
    Bytes plain = {nullptr, picked.count * leaf->width};
    uint8_t *gathered =
        plain_is_native(leaf) ? into : buffer_reserve(cx, &workspace->gathered, plain.size);
    if (leaf->width == 4) {
        gather(values, picked, 4, gathered);
    } else if (leaf->width == 8) {
        gather(values, picked, 8, gathered);
    } else {
        gather(values, picked, leaf->width, gathered);
    }
    plain.data = gathered;
    require_values(cx, chunk,
                   gathered == into ||
                       plain_read(cx, workspace->batch_arena, leaf, &plain, picked.count, into));
}
