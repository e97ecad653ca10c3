/* Four tables behind one interface. Keys whose ranges allow it are packed into one word. Where
 * those words count up from row to row, the word is the row; where they are dense they index an
 * array; where they are sparser, a bitmap whose set bits are counted; all else is hashed. The first
 * three keep neighbouring keys together, so input that is clustered by the key reads them in order.
 *
 * Each thread fills one slice of the table, from the last row to the first. That needs no atomic
 * operation, and the rows of a key chain in their own order whatever the number of threads. */
#include "runtime/join_table.h"

#include "base/map.h"
#include "base/pool.h"

enum {
    ARRAY_ENTRIES_A_ROW = 4,
    SMALL_ARRAY = 1 << 14,
    BITMAP_BITS_A_ROW = 256,
    SMALL_BITMAP = 1 << 18,
    MOST_SLICES = 16,
    PREFETCH_DISTANCE = 36,
};

/* No packed key and no hash is this word. It stands for a key that can match nothing. */
#define NO_WORD UINT64_MAX

typedef enum Form { FORM_COUNTING, FORM_ARRAY, FORM_BITMAP, FORM_HASHED } Form;

/* The first row of a key in the low bits, under as much of its word as fits. */
typedef uint64_t Slot;
#define FREE_SLOT UINT64_MAX

/* A hashed table's bitmap has 2^this bits for each slot. It is small enough to stay in the cache,
 * and turns most keys that aren't there away. */
enum { SIEVE_BITS = 2 };

struct JoinTable {
    JoinKeys keys;
    Form form;
    WordRange *ranges; /* of each key; NULL if words are hashes */
    uint64_t span;     /* packed words are below it */
    uint64_t *words;   /* of each row */

    RowId *firsts; /* by word, or by the rank of its bit; NULL if that rank is the row */
    uint64_t *bitmap;
    uint32_t *ranks; /* the set bits before each word of the bitmap; NULL if no row is wanted */
    Slot *slots;
    int slot_bits, row_bits;
    bool slots_suffice; /* they hold whole words, which are packed keys */
    size_t slice_mask;  /* a search wraps around within its slice */

    RowId *chains;
    size_t slices;
    struct Findings {
        atomic_bool repeats, unordered, slice_full;
    } *findings; /* apart, so that threads can copy the rest as they build */
};

/* ---- Words ---- */

/* A key's digit is its distance from the minimum; one more digit stands for a NULL that matches. */
static uint64_t digit_count(const JoinTable *table, size_t k) {
    return range_width(table->ranges[k]) + 1 + table->keys.null_safe[k];
}

static void choose_packing(Context *cx, JoinTable *table) {
    JoinKeys keys = table->keys;
    table->ranges = NEW_ARRAY(cx, WordRange, keys.column_count);
    table->span = 1;
    for (size_t k = 0; k < keys.column_count; k++) {
        bool fits = layout_has_words(type_layout(keys.columns[k].type));
        if (fits) {
            WordRange range = column_range(cx, &keys.columns[k], keys.count);
            table->ranges[k] = range.min <= range.max ? range : (WordRange){0, 0};
            fits = range_width(table->ranges[k]) < UINT64_MAX - 2 &&
                   !ckd_mul(&table->span, table->span, digit_count(table, k));
        }
        if (!fits) {
            table->ranges = nullptr;
            table->span = UINT64_MAX;
            return;
        }
    }
}

VECTORIZED static void pack_key(const JoinTable *table, size_t k, const int64_t *values,
                                const uint8_t *nulls, size_t count, uint64_t *restrict words) {
    uint64_t min = (uint64_t)table->ranges[k].min;
    uint64_t width = range_width(table->ranges[k]);
    uint64_t digits = digit_count(table, k);
    uint64_t null_digit = table->keys.null_safe[k] ? width + 1 : NO_WORD;
    if (k == 0 && !nulls) {
        for (size_t i = 0; i < count; i++) {
            uint64_t digit = (uint64_t)values[i] - min;
            words[i] = digit <= width ? digit : NO_WORD;
        }
        return;
    }
    if (k == 0) {
        memset(words, 0, count * sizeof *words);
    }
    static const uint8_t no_nulls[BATCH_ROWS];
    nulls = nulls ? nulls : no_nulls;
    for (size_t i = 0; i < count; i++) {
        uint64_t digit = (uint64_t)values[i] - min;
        digit |= -(uint64_t)(digit > width);
        digit ^= (digit ^ null_digit) & -(uint64_t)nulls[i];
        uint64_t before = words[i];
        words[i] = (before * digits + digit) | -(uint64_t)(before == NO_WORD) |
                   -(uint64_t)(digit == NO_WORD);
    }
}

static void make_words(const JoinTable *table, const Vector *keys, size_t start,
                       Selection selection, uint64_t *words) {
    int64_t space[BATCH_ROWS];
    uint8_t null_space[BATCH_ROWS];
    size_t count = selection.count;
    if (!table->ranges || !table->keys.column_count) {
        memset(words, 0, count * sizeof *words);
    }
    for (size_t k = 0; k < table->keys.column_count; k++) {
        Vector key = vector_from(&keys[k], start);
        const uint8_t *nulls = key_nulls(&key, selection, null_space);
        if (table->ranges) {
            pack_key(table, k, key_words(&key, selection, space), nulls, count, words);
            continue;
        }
        keys_hash(&key, 1, selection, (uint64_t *)space);
        const uint8_t *unmatchable = table->keys.null_safe[k] ? nullptr : nulls;
        for (size_t i = 0; i < count; i++) {
            bool lost = words[i] == NO_WORD || (unmatchable && unmatchable[i]);
            words[i] = lost ? NO_WORD : (words[i] * 31 + (uint64_t)space[i]) & INT64_MAX;
        }
    }
}

static void make_block_words(Context *, void *argument, size_t start, size_t end) {
    JoinTable *table = argument;
    uint64_t *words = table->words;
    for (size_t at = start; at < end; at += BATCH_ROWS) {
        make_words(table, table->keys.columns, at, first_rows(MIN(end - at, BATCH_ROWS)),
                   words + at);
    }
    bool unordered = words[end - 1] == NO_WORD;
    for (size_t row = start + 1; row < end && !unordered; row++) {
        unordered = words[row] <= words[row - 1];
    }
    if (unordered) {
        table->findings->unordered = true;
    }
}

/* Whether each row has a word, and a greater one than the row before. */
static bool words_rise(const JoinTable *table) {
    for (size_t row = BLOCK_ROWS; row < table->keys.count; row += BLOCK_ROWS) {
        if (table->words[row] <= table->words[row - 1]) {
            return false;
        }
    }
    return !table->findings->unordered;
}

/* ---- Places ---- */

ALWAYS_INLINE size_t rank_of(const JoinTable *table, uint64_t word) {
    uint64_t below = table->bitmap[word / 64] & ((1ULL << (word % 64)) - 1);
    return table->ranks[word / 64] + (size_t)__builtin_popcountll(below);
}

static inline size_t sieve_bit(const JoinTable *table, uint64_t word) {
    return hash_mix(0, word) >> (64 - table->slot_bits - SIEVE_BITS);
}

static inline size_t home_slot(const JoinTable *table, uint64_t word) {
    return sieve_bit(table, word) >> SIEVE_BITS;
}

static inline RowId slot_row(const JoinTable *table, Slot slot) {
    return slot == FREE_SLOT ? NO_ROW : (RowId)(slot & ((1ULL << table->row_bits) - 1));
}

/* A slot leads to a key, and that to its bytes. `words` are those that come after a third, two
 * thirds and all of PREFETCH_DISTANCE turns. */
ALWAYS_INLINE void prefetch_slots(const JoinTable *table, const uint64_t words[3]) {
    __builtin_prefetch(&table->slots[home_slot(table, words[2])]);
    const Vector *key = table->keys.columns;
    if (table->ranges || key->layout != LAYOUT_STRING || key->encoding != ENCODING_FLAT) {
        return;
    }
    const String *strings[2];
    for (int turn = 0; turn < 2; turn++) {
        Slot slot = table->slots[home_slot(table, words[turn])];
        uint64_t row = slot ^ words[turn] << table->row_bits;
        strings[turn] = (const String *)key->values + (row < table->keys.count ? row : 0);
    }
    __builtin_prefetch(strings[1]);
    __builtin_prefetch(string_data(strings[0]));
}

/* The slot that holds the keys of a row, or the free one where they belong. */
ALWAYS_INLINE Slot *find_slot(const JoinTable *table, uint64_t word, const Vector *keys,
                              size_t row) {
    for (size_t at = home_slot(table, word);;
         at = (at & ~table->slice_mask) | ((at + 1) & table->slice_mask)) {
        Slot *slot = &table->slots[at];
        if (*slot == FREE_SLOT) {
            return slot;
        }
        uint64_t first = *slot ^ word << table->row_bits;
        if (first >> table->row_bits) {
            continue;
        }
        if (table->slots_suffice || (table->ranges ? table->words[first] == word
                                                   : keys_equal(keys, row, table->keys.columns,
                                                                first, table->keys.column_count))) {
            return slot;
        }
    }
}

/* ---- Building ---- */

/* The rows from `start` on whose word belongs to a slice. */
static size_t rows_of_slice(const JoinTable *table, size_t slice, size_t start, RowId *rows) {
    size_t end = MIN(start + BATCH_ROWS, table->keys.count);
    size_t count = 0;
    if (table->form == FORM_HASHED) {
        for (size_t row = start; row < end; row++) {
            uint64_t word = table->words[row];
            rows[count] = (RowId)row;
            count += (word != NO_WORD) & ((home_slot(table, word) & ~table->slice_mask) ==
                                          slice * (table->slice_mask + 1));
        }
        return count;
    }
    uint64_t length = (table->span / table->slices / 64 + 1) * 64;
    for (size_t row = start; row < end; row++) {
        rows[count] = (RowId)row;
        count += table->words[row] - slice * length < length;
    }
    return count;
}

static void set_slice_bits(Context *cx, void *argument, size_t slice) {
    const JoinTable *table = argument;
    RowId rows[BATCH_ROWS];
    for (size_t start = 0; start < table->keys.count; start += BATCH_ROWS) {
        check_cancelled(cx);
        for (size_t i = 0, count = rows_of_slice(table, slice, start, rows); i < count; i++) {
            uint64_t word = table->words[rows[i]];
            table->bitmap[word / 64] |= 1ULL << (word % 64);
        }
    }
}

/* This and the next function return how many keys were new. */
VECTORIZED static size_t insert_dense(const JoinTable table, const RowId *rows, size_t count) {
    size_t distinct = 0;
    for (size_t i = count; i-- > 0;) {
        uint64_t word = table.words[rows[i]];
        RowId *first = &table.firsts[table.form == FORM_ARRAY ? word : rank_of(&table, word)];
        distinct += *first == NO_ROW;
        table.chains[rows[i]] = *first;
        *first = rows[i];
    }
    return distinct;
}

static size_t insert_hashed(const JoinTable table, const RowId *rows, size_t count) {
    size_t distinct = 0;
    for (size_t i = count; i-- > 0;) {
        uint64_t ahead = table.words[rows[i - MIN(i, PREFETCH_DISTANCE)]];
        __builtin_prefetch(&table.slots[home_slot(&table, ahead)]);
        uint64_t word = table.words[rows[i]];
        size_t bit = sieve_bit(&table, word);
        table.bitmap[bit / 64] |= 1ULL << (bit % 64);
        Slot *slot = find_slot(&table, word, table.keys.columns, rows[i]);
        distinct += *slot == FREE_SLOT;
        table.chains[rows[i]] = slot_row(&table, *slot);
        *slot = word << table.row_bits | rows[i];
    }
    return distinct;
}

static void fill_slice(Context *cx, void *argument, size_t slice) {
    const JoinTable *table = argument;
    RowId rows[BATCH_ROWS];
    size_t inserted = 0;
    size_t distinct = 0;
    for (size_t batch = (table->keys.count + BATCH_ROWS - 1) / BATCH_ROWS; batch-- > 0;) {
        check_cancelled(cx);
        size_t count = rows_of_slice(table, slice, batch * BATCH_ROWS, rows);
        if (table->form == FORM_HASHED && distinct + count > table->slice_mask) {
            table->findings->slice_full = true;
            return;
        }
        distinct +=
            (table->form == FORM_HASHED ? insert_hashed : insert_dense)(*table, rows, count);
        inserted += count;
    }
    if (distinct < inserted) {
        table->findings->repeats = true;
    }
}

static void *no_rows(Context *cx, size_t bytes) { return memset(allocate(cx, bytes), 0xFF, bytes); }

static void fill(Context *cx, JoinTable *table) {
    table->chains = no_rows(cx, array_size(table->keys.count, sizeof(RowId)));
    run_tasks(cx, table->slices, table->keys.count, fill_slice, table);
}

VECTORIZED static uint32_t count_ranks(const uint64_t *bitmap, size_t length, uint32_t *ranks) {
    uint32_t distinct = 0;
    for (size_t i = 0; i < length; i++) {
        ranks[i] = distinct;
        distinct += (uint32_t)__builtin_popcountll(bitmap[i]);
    }
    return distinct;
}

static void build_bitmap(Context *cx, JoinTable *table, bool existence_only) {
    size_t length = table->span / 64 + 1;
    table->form = FORM_BITMAP;
    table->bitmap = NEW_ARRAY(cx, uint64_t, length);
    run_tasks(cx, table->slices, table->keys.count, set_slice_bits, table);
    if (existence_only) {
        return;
    }
    table->ranks = NEW_UNINITIALIZED(cx, uint32_t, length);
    size_t distinct = count_ranks(table->bitmap, length, table->ranks);
    if (!words_rise(table)) {
        table->firsts = no_rows(cx, (distinct + 1) * sizeof(RowId));
        fill(cx, table);
    }
}

static void build_hashed(Context *cx, JoinTable *table) {
    table->form = FORM_HASHED;
    table->slot_bits = 64 - __builtin_clzll(table->keys.count * 2 | 15);
    size_t slots = (size_t)1 << table->slot_bits;
    table->slots = no_rows(cx, slots * sizeof(Slot));
    table->bitmap = NEW_ARRAY(cx, uint64_t, (slots << SIEVE_BITS) / 64);
    table->row_bits = 64 - __builtin_clzll(table->keys.count + 1);
    table->slots_suffice = table->span >> (64 - table->row_bits) == 0;
    table->slice_mask = slots / table->slices - 1;
    fill(cx, table);
    if (table->findings->slice_full) {
        table->findings->slice_full = false;
        table->slices = 1;
        build_hashed(cx, table);
    }
}

JoinTable *join_table_create(Context *cx, JoinKeys keys, bool existence_only) {
    JoinTable *table = NEW(cx, JoinTable);
    table->keys = keys;
    table->findings = NEW(cx, struct Findings);
    table->slices = 1;
    while (table->slices * 2 <= MIN((size_t)pool_threads(cx), MOST_SLICES) &&
           table->slices * BLOCK_ROWS < keys.count) {
        table->slices *= 2;
    }
    choose_packing(cx, table);
    size_t word_bytes = array_size(keys.count, sizeof(uint64_t));
    table->words = allocate(cx, word_bytes);
    run_in_blocks(cx, keys.count, make_block_words, table);

    bool small = table->span <= MIN(SMALL_ARRAY, keys.count * BITMAP_BITS_A_ROW);
    bool dense = table->span <= keys.count * ARRAY_ENTRIES_A_ROW;
    if (keys.count && table->span == keys.count && words_rise(table)) {
        table->form = FORM_COUNTING;
    } else if (!existence_only && (small || (dense && !words_rise(table)))) {
        table->form = FORM_ARRAY;
        table->firsts = no_rows(cx, (table->span + 1) * sizeof(RowId));
        fill(cx, table);
    } else if (table->span <= MAX(SMALL_BITMAP, keys.count * BITMAP_BITS_A_ROW)) {
        build_bitmap(cx, table, existence_only);
    } else {
        build_hashed(cx, table);
    }
    if (!table->ranges || table->slots_suffice || table->form != FORM_HASHED) {
        arena_release(cx->arena, table->words, word_bytes);
    }
    return table;
}

const KeyFilter *join_table_filter(Context *cx, const JoinTable *table) {
    JoinKeys keys = table->keys;
    if (keys.column_count != 1 || keys.null_safe[0] ||
        type_layout(keys.columns->type) > LAYOUT_INT64 ||
        (table->form != FORM_COUNTING && table->form != FORM_BITMAP)) {
        return nullptr;
    }
    KeyFilter *filter = NEW(cx, KeyFilter);
    *filter = (KeyFilter){keys.columns->type, keys.count,         true,
                          table->ranges->min, table->ranges->max, .bitmap = table->bitmap};
    return filter;
}

const RowId *join_table_chains(const JoinTable *table) {
    return table->findings->repeats ? table->chains : nullptr;
}

/* ---- Probing. The array and the bitmap have an empty place at `span`, for NO_WORD. ---- */

/* Runtime filters have mostly dropped the rows that match nothing, so that case goes first. */
VECTORIZED static Selection find_directly(const JoinTable *table, const uint64_t *words,
                                          Selection selection, RowId *restrict first,
                                          RowIndex *out) {
    const RowId *firsts = table->firsts;
    uint64_t span = table->span;
    RowId greatest = 0;
    if (table->form == FORM_COUNTING) {
        FOR_NTH_ROW(i, row, selection, first[row] = (RowId)words[i];
                    greatest = MAX(greatest, (RowId)words[i]));
    } else {
        FOR_NTH_ROW(i, row, selection, first[row] = firsts[MIN(words[i], span)];
                    greatest = MAX(greatest, first[row]));
    }
    if (greatest != NO_ROW) {
        return selection;
    }
    size_t found = 0;
    FOR_NTH_ROW(i, row, selection, out[found] = (RowIndex)row; found += first[row] != NO_ROW);
    return (Selection){out, found};
}

/* Keeps the rows, and their words, whose bit is set. */
ALWAYS_INLINE size_t sift(const JoinTable *table, bool hashed, uint64_t *words, Selection selection,
                          RowIndex *out) {
    size_t found = 0;
    FOR_NTH_ROW(i, row, selection, {
        uint64_t word = words[i];
        uint64_t bit = hashed ? sieve_bit(table, word) : MIN(word, table->span);
        out[found] = (RowIndex)row;
        words[found] = word;
        found += table->bitmap[bit / 64] >> (bit % 64) & (!hashed || word != NO_WORD);
    });
    return found;
}

VECTORIZED static size_t find_in_bitmap(const JoinTable table, uint64_t *restrict words,
                                        Selection selection, RowId *restrict first, RowIndex *out) {
    size_t found = sift(&table, false, words, selection, out);
    for (size_t i = 0; table.ranks && i < found; i++) {
        size_t rank = rank_of(&table, words[i]);
        first[out[i]] = table.firsts ? table.firsts[rank] : (RowId)rank;
    }
    return found;
}

VECTORIZED static size_t find_hashed(const JoinTable table, uint64_t *restrict words,
                                     const Vector *keys, Selection selection, RowId *restrict first,
                                     RowIndex *out) {
    size_t count = sift(&table, true, words, selection, out);
    size_t found = 0;
    for (size_t i = 0; i < count; i++) {
        prefetch_slots(&table, (uint64_t[]){words[MIN(i + PREFETCH_DISTANCE / 3, count - 1)],
                                            words[MIN(i + 2 * PREFETCH_DISTANCE / 3, count - 1)],
                                            words[MIN(i + PREFETCH_DISTANCE, count - 1)]});
        size_t row = out[i];
        first[row] = slot_row(&table, *find_slot(&table, words[i], keys, row));
        out[found] = (RowIndex)row;
        found += first[row] != NO_ROW;
    }
    return found;
}

Selection join_table_find(const JoinTable *table, const Vector *keys, Selection selection,
                          RowId *first, RowIndex *out) {
    uint64_t words[BATCH_ROWS];
    make_words(table, keys, 0, selection, words);
    if (table->form <= FORM_ARRAY) {
        return find_directly(table, words, selection, first, out);
    }
    size_t found = table->form == FORM_BITMAP
                       ? find_in_bitmap(*table, words, selection, first, out)
                       : find_hashed(*table, words, keys, selection, first, out);
    return found == selection.count && !selection.rows ? selection : (Selection){out, found};
}
