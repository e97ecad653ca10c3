/* A most-significant-digit radix sort on normalized keys.
 *
 * The keys become a list of levels, each of which gives a row one unsigned word. Numbers are cut
 * down to the bits that their range needs and packed, so one level often holds all keys; a string
 * gives seven bytes at a time. Rows are sorted by their word, and ties by the next one. */
#include "runtime/sort.h"

#include "base/pool.h"

#include <stdlib.h>

enum { INSERTION_ROWS = 24, RADIX_BITS = 8, BUCKETS = 1 << RADIX_BITS, STRING_STEP = 7 };

/* A part of a level's word: a number less its minimum, or whether it is NULL. */
typedef struct Digit {
    Vector column;
    bool is_null_flag;
    uint64_t min, flip;
    int bits;
} Digit;

typedef struct Level {
    ARRAY(Digit) digits;
    int bits;
    const SortKey *string; /* in place of digits */
} Level;

typedef struct __attribute__((packed, aligned(4))) Entry {
    uint64_t word;
    RowId row;
} Entry;

/* Entries that tie on all words before this one. */
typedef struct Run {
    size_t start, count;
    uint32_t level, offset; /* `offset` counts bytes of a string */
    bool loaded;            /* they hold this word already */
} Run;

typedef struct Sorter {
    ARRAY(Level) levels;
    Entry *entries, *spare;
    RowId *order;
    size_t limit;
    ARRAY(Run) runs; /* small enough for one thread each */
} Sorter;

int sort_key_compare(const SortKey *key, const Vector *vector, size_t row, size_t key_row) {
    bool null = vector_is_null(vector, row);
    if (null != vector_is_null(key->column, key_row)) {
        return null == key->nulls_first ? -1 : 1;
    }
    int order = key_compare(vector, row, key->column, key_row);
    return key->descending ? -order : order;
}

/* ---- From keys to levels ---- */

static void add_digit(Context *cx, Sorter *sorter, Digit digit, bool reversed) {
    Level *last = sorter->levels.count ? &sorter->levels.items[sorter->levels.count - 1] : nullptr;
    if (!last || last->string || last->bits + digit.bits > 64) {
        PUSH(cx, sorter->levels, (Level){.bits = 0});
        last = &sorter->levels.items[sorter->levels.count - 1];
    }
    digit.flip = reversed ? UINT64_MAX >> (64 - digit.bits) : 0;
    PUSH(cx, last->digits, digit);
    last->bits += digit.bits;
}

static void add_number(Context *cx, Sorter *sorter, Vector column, size_t count, bool descending) {
    WordRange range = column_range(cx, &column, count);
    if (range.min < range.max) {
        int bits = 64 - __builtin_clzll(range_width(range));
        add_digit(cx, sorter, (Digit){.column = column, .min = range.min, .bits = bits},
                  descending);
    }
}

static void add_wide_decimal(Context *cx, Sorter *sorter, const SortKey *key, size_t count) {
    for (int half = 0; half < 2; half++) {
        Vector column = rows_column(cx, type_of(TYPE_BIGINT), count, false);
        column.nulls = key->column->nulls;
        for (size_t row = 0; row < count; row++) {
            /* The low half counts as signed, so the high one is 0 for all values that fit it. */
            Int128 wide = vector_is_null(&column, row) ? 0 : key_wide(key->column, row);
            ((int64_t *)column.values)[row] = (int64_t)(half ? wide : (wide - (int64_t)wide) >> 64);
        }
        add_number(cx, sorter, column, count, key->descending);
    }
}

/* Numbers that rise with the rows of `column`, whose `order` is known. */
static Vector ranks_of(Context *cx, const Vector *column, const RowId *order, size_t count) {
    Vector ranks = rows_column(cx, type_of(TYPE_BIGINT), count, false);
    int64_t rank = 0;
    for (size_t i = 0; i < count; i++) {
        rank += i > 0 && !keys_equal(column, order[i - 1], column, order[i], 1);
        ((int64_t *)ranks.values)[order[i]] = rank;
    }
    return ranks;
}

static Vector dictionary_ranks(Context *cx, const Vector *column) {
    Vector dictionary = {.type = column->type, .layout = column->layout, .values = column->values};
    size_t size = column->dictionary_size;
    RowId *order = sort_rows(cx, &(SortKey){.column = &dictionary}, 1, size, size);
    Vector ranks = ranks_of(cx, &dictionary, order, size);
    ranks.encoding = ENCODING_DICTIONARY;
    ranks.codes = column->codes;
    return ranks;
}

typedef struct ArrayOrder {
    const Vector *column;
    const atomic_bool *cancelled;
} ArrayOrder;

/* No error may unwind through qsort, so a cancelled sort only stops comparing. */
static int compare_arrays(const void *a, const void *b, void *argument) {
    const ArrayOrder *by = argument;
    if (by->cancelled && *by->cancelled) {
        return 0;
    }
    return key_compare(by->column, *(const RowId *)a, by->column, *(const RowId *)b);
}

static Vector array_ranks(Context *cx, const Vector *column, size_t count) {
    RowId *order = NEW_UNINITIALIZED(cx, RowId, count);
    for (size_t row = 0; row < count; row++) {
        order[row] = (RowId)row;
    }
    qsort_r(order, count, sizeof *order, compare_arrays, &(ArrayOrder){column, cx->cancelled});
    check_cancelled(cx);
    return ranks_of(cx, column, order, count);
}

static void add_key(Context *cx, Sorter *sorter, const SortKey *key, size_t count) {
    const Vector *column = key->column;
    if (column->nulls) {
        add_digit(cx, sorter, (Digit){.column = *column, .is_null_flag = true, .bits = 1},
                  key->nulls_first);
    }
    if (layout_has_words(column->layout)) {
        add_number(cx, sorter, *column, count, key->descending);
    } else if (column->layout == LAYOUT_INT128) {
        add_wide_decimal(cx, sorter, key, count);
    } else if (column->layout == LAYOUT_STRING && column->encoding == ENCODING_FLAT) {
        PUSH(cx, sorter->levels, (Level){.string = key});
    } else {
        Vector ranks = column->layout == LAYOUT_STRING ? dictionary_ranks(cx, column)
                                                       : array_ranks(cx, column, count);
        ranks.nulls = column->nulls;
        add_number(cx, sorter, ranks, count, key->descending);
    }
}

/* ---- Words ---- */

/* Seven bytes from `offset` on, and then how many are left, counted up to eight. */
static inline uint64_t string_word(const String *string, size_t offset) {
    size_t left = string->length - offset;
    uint64_t bytes = 0;
    if (left > STRING_STEP) {
        memcpy(&bytes, string_data(string) + offset, sizeof bytes);
        return (__builtin_bswap64(bytes) & ~(uint64_t)0xFF) | (STRING_STEP + 1);
    }
    const unsigned char *data = (const unsigned char *)string_data(string) + offset;
    for (size_t i = 0; i < left; i++) {
        bytes |= (uint64_t)data[i] << (56 - 8 * i);
    }
    return bytes | left;
}

static void load_words(const Level *level, size_t offset, Entry *entries, size_t count) {
    if (level->string) {
        const Vector *column = level->string->column;
        const String *strings = column->values;
        uint64_t flip = level->string->descending ? UINT64_MAX : 0;
        for (size_t i = 0; i < count; i++) {
            RowId row = entries[i].row;
            __builtin_prefetch(&strings[entries[MIN(i + 16, count - 1)].row]);
            __builtin_prefetch(string_data(&strings[entries[MIN(i + 8, count - 1)].row]) + offset);
            entries[i].word =
                (vector_is_null(column, row) ? 0 : string_word(&strings[row], offset)) ^ flip;
        }
        return;
    }
    for (size_t d = 0; d < level->digits.count; d++) {
        const Digit digit = level->digits.items[d];
        for (size_t i = 0; i < count; i++) {
            RowId row = entries[i].row;
            bool null = vector_is_null(&digit.column, row);
            uint64_t value = null;
            if (!digit.is_null_flag) {
                value = null ? 0 : (uint64_t)key_word(&digit.column, row) - digit.min;
            }
            entries[i].word = (d ? entries[i].word << digit.bits : 0) | (value ^ digit.flip);
        }
    }
}

/* What to sort by next, among entries that tie on the run's word. */
static Run next_word(const Sorter *sorter, Run run) {
    const SortKey *string = sorter->levels.items[run.level].string;
    uint64_t word = sorter->entries[run.start].word;
    bool goes_on = string && ((string->descending ? ~word : word) & 0xFF) > STRING_STEP;
    run.offset = goes_on ? run.offset + STRING_STEP : 0;
    run.level += !goes_on;
    run.loaded = false;
    return run;
}

static bool is_settled(const Sorter *sorter, Run run) {
    return run.count < 2 || run.level == sorter->levels.count || run.start >= sorter->limit;
}

/* ---- Steps that one thread and many share ---- */

/* The bits in which some word differs from `first`. */
static uint64_t differing_bits(const Entry *entries, size_t count, uint64_t first, bool *sorted) {
    uint64_t differing = 0;
    bool falls = false;
    for (size_t i = 0; i < count; i++) {
        differing |= entries[i].word ^ first;
        falls |= entries[i].word < entries[i - (i > 0)].word;
    }
    *sorted = !falls;
    return differing;
}

/* The bits of a word that choose its bucket. */
typedef struct Radix {
    int shift;
    size_t buckets;
} Radix;

static Radix radix_for(uint64_t differing, size_t count) {
    int bits = MIN(RADIX_BITS, 64 - __builtin_clzll(count));
    return (Radix){MAX(0, 64 - __builtin_clzll(differing) - bits), (size_t)1 << bits};
}

static void count_buckets(const Entry *entries, size_t count, Radix radix, uint32_t *sizes) {
    memset(sizes, 0, radix.buckets * sizeof *sizes);
    for (size_t i = 0; i < count; i++) {
        sizes[entries[i].word >> radix.shift & (radix.buckets - 1)]++;
    }
}

static void scatter(const Entry *entries, size_t count, Radix radix, uint32_t *places, Entry *out) {
    for (size_t i = 0; i < count; i++) {
        out[places[entries[i].word >> radix.shift & (radix.buckets - 1)]++] = entries[i];
    }
}

/* ---- One thread ---- */

static void insertion_sort(Entry *entries, size_t count) {
    for (size_t i = 1; i < count; i++) {
        Entry entry = entries[i];
        size_t at = i;
        for (; at > 0 && entries[at - 1].word > entry.word; at--) {
            entries[at] = entries[at - 1];
        }
        entries[at] = entry;
    }
}

static void sort_run(Context *cx, const Sorter *sorter, Run run);

/* Sorts the smaller of two runs and returns the larger, which keeps the recursion shallow. */
static Run sort_smaller(Context *cx, const Sorter *sorter, Run a, Run b) {
    Run smaller = a.count < b.count ? a : b;
    if (smaller.count > 1) {
        sort_run(cx, sorter, smaller);
    }
    return a.count < b.count ? b : a;
}

/* This and the next function sort all but one part of a run, and return that part. */
static Run sort_ties(Context *cx, const Sorter *sorter, Run run) {
    Run largest = {};
    if (run.level + 1 == sorter->levels.count && !sorter->levels.items[run.level].string) {
        return largest;
    }
    const Entry *entries = sorter->entries;
    for (size_t end = run.start + run.count; run.start < end; run.start += run.count) {
        run.count = 1;
        while (run.start + run.count < end &&
               entries[run.start + run.count].word == entries[run.start].word) {
            run.count++;
        }
        if (run.count > 1) {
            largest = sort_smaller(cx, sorter, largest, next_word(sorter, run));
        }
    }
    return largest;
}

static Run sort_buckets(Context *cx, const Sorter *sorter, Run run, uint64_t differing) {
    Entry *entries = sorter->entries + run.start;
    Entry *spare = sorter->spare + run.start;
    Radix radix = radix_for(differing, run.count);
    uint32_t places[BUCKETS];
    count_buckets(entries, run.count, radix, places);
    uint32_t fullest = 0;
    for (uint32_t bucket = 0, start = 0; bucket < radix.buckets; bucket++) {
        uint32_t size = places[bucket];
        fullest = MAX(fullest, size);
        places[bucket] = start;
        start += size;
    }
    scatter(entries, run.count, radix, places, spare);
    memcpy(entries, spare, run.count * sizeof *entries);
    if (fullest <= INSERTION_ROWS) {
        insertion_sort(entries, run.count);
        return sort_ties(cx, sorter, run);
    }
    Run largest = {};
    for (uint32_t bucket = 0, start = 0; bucket < radix.buckets; start = places[bucket++]) {
        Run part = {run.start + start, places[bucket] - start, run.level, run.offset, true};
        largest = sort_smaller(cx, sorter, largest, part);
    }
    return largest;
}

static void sort_run(Context *cx, const Sorter *sorter, Run run) {
    while (!is_settled(sorter, run)) {
        Entry *entries = sorter->entries + run.start;
        if (!run.loaded) {
            load_words(&sorter->levels.items[run.level], run.offset, entries, run.count);
        }
        bool sorted = true;
        uint64_t differing = 0;
        if (run.count <= INSERTION_ROWS) {
            insertion_sort(entries, run.count);
        } else {
            check_cancelled(cx);
            differing = differing_bits(entries, run.count, entries[0].word, &sorted);
        }
        run = sorted ? sort_ties(cx, sorter, run) : sort_buckets(cx, sorter, run, differing);
    }
}

/* ---- All threads split a long run, block by block ---- */

typedef struct Split {
    const Sorter *sorter;
    Run run;
    Entry *entries, *spare;
    uint64_t first;
    _Atomic uint64_t differing;
    Radix radix;
    uint32_t (*places)[BUCKETS]; /* for each block */
} Split;

static void survey_block(Context *, void *argument, size_t start, size_t end) {
    Split *split = argument;
    if (!split->run.loaded) {
        load_words(&split->sorter->levels.items[split->run.level], split->run.offset,
                   split->entries + start, end - start);
    }
    bool sorted = false;
    atomic_fetch_or(&split->differing,
                    differing_bits(split->entries + start, end - start, split->first, &sorted));
}

static void count_block(Context *, void *argument, size_t start, size_t end) {
    Split *split = argument;
    count_buckets(split->entries + start, end - start, split->radix,
                  split->places[start / BLOCK_ROWS]);
}

static void scatter_block(Context *, void *argument, size_t start, size_t end) {
    Split *split = argument;
    scatter(split->entries + start, end - start, split->radix, split->places[start / BLOCK_ROWS],
            split->spare);
}

static void return_block(Context *, void *argument, size_t start, size_t end) {
    Split *split = argument;
    memcpy(split->entries + start, split->spare + start, (end - start) * sizeof(Entry));
}

/* Adds the parts of the run to `sorter->runs`. */
static void split_run(Context *cx, Sorter *sorter, Run run) {
    Split split = {.sorter = sorter, .run = run};
    split.entries = sorter->entries + run.start;
    split.spare = sorter->spare + run.start;
    if (!run.loaded) {
        load_words(&sorter->levels.items[run.level], run.offset, split.entries, 1);
    }
    split.first = split.entries[0].word;
    run_in_blocks(cx, run.count, survey_block, &split);
    if (!split.differing) {
        PUSH(cx, sorter->runs, next_word(sorter, run));
        return;
    }
    size_t blocks = (run.count + BLOCK_ROWS - 1) / BLOCK_ROWS;
    split.radix = radix_for(split.differing, run.count);
    split.places = allocate(cx, blocks * sizeof *split.places);
    run_in_blocks(cx, run.count, count_block, &split);
    for (uint32_t bucket = 0, next = 0; bucket < split.radix.buckets; bucket++) {
        uint32_t start = next;
        for (size_t block = 0; block < blocks; block++) {
            uint32_t size = split.places[block][bucket];
            split.places[block][bucket] = next;
            next += size;
        }
        if (next - start > 1) {
            PUSH(cx, sorter->runs,
                 (Run){run.start + start, next - start, run.level, run.offset, true});
        }
    }
    run_in_blocks(cx, run.count, scatter_block, &split);
    run_in_blocks(cx, run.count, return_block, &split);
}

static void sort_task(Context *cx, void *argument, size_t task) {
    const Sorter *sorter = argument;
    sort_run(cx, sorter, sorter->runs.items[task]);
}

static void number_block(Context *, void *argument, size_t start, size_t end) {
    const Sorter *sorter = argument;
    for (size_t row = start; row < end; row++) {
        sorter->entries[row] = (Entry){0, (RowId)row};
    }
}

static void order_block(Context *, void *argument, size_t start, size_t end) {
    const Sorter *sorter = argument;
    for (size_t i = start; i < end; i++) {
        sorter->order[i] = sorter->entries[i].row;
    }
}

RowId *sort_rows(Context *cx, const SortKey *keys, size_t key_count, size_t count, size_t limit) {
    Sorter sorter = {.limit = limit, .order = NEW_UNINITIALIZED(cx, RowId, count + 1)};
    Arena *outer = use_arena(cx, arena_child(cx, cx->arena));
    for (size_t k = 0; count > 1 && k < key_count; k++) {
        add_key(cx, &sorter, &keys[k], count);
    }
    sorter.entries = NEW_UNINITIALIZED(cx, Entry, count + 1);
    sorter.spare = NEW_UNINITIALIZED(cx, Entry, count + 1);
    run_in_blocks(cx, count, number_block, &sorter);

    size_t longest = MAX(BLOCK_ROWS, count / (4 * (size_t)pool_threads(cx)));
    PUSH(cx, sorter.runs, (Run){.count = count});
    for (size_t r = 0; r < sorter.runs.count; r++) {
        Run run = sorter.runs.items[r];
        if (run.count > longest && !is_settled(&sorter, run)) {
            sorter.runs.items[r].count = 0;
            split_run(cx, &sorter, run);
        }
    }
    run_tasks(cx, sorter.runs.count, count, sort_task, &sorter);
    run_in_blocks(cx, MIN(count, limit), order_block, &sorter);
    arena_free(cx->arena);
    cx->arena = outer;
    return sorter.order;
}
