/* Packing keys into words, and the memos from words to groups. */
#include "runtime/group_cache.h"

#include "base/map.h"

enum {
    MEMOS = 8,          /* grouping sets and unions alternate between forms of their keys */
    WARM_UP_ROWS = 256, /* fewer don't repay a memo */
    LONGEST_ARRAY = 1 << 22,
    RESTING_BATCHES = 128,
};

/* In a memo, a word that is being looked up holds this bit and the row that stands for it. */
#define PENDING 0x80000000U
#define UNKNOWN UINT32_MAX

typedef enum DigitKind {
    DIGIT_NUMBER, /* 0 for NULL, else one more than its distance from a minimum */
    DIGIT_CODE,
    DIGIT_IMPLIED, /* by the code of another key */
    DIGIT_FIXED,   /* a constant */
} DigitKind;

/* Words mean the same in two batches if the forms of all keys are equal. */
typedef struct KeyForm {
    uint64_t kind, first, second;
} KeyForm;

typedef struct Digit {
    WordRange range;
    bool nullable; /* a code is followed by a bit for NULL */
} Digit;

typedef struct Line {
    uint64_t word;
    GroupId group;
} Line;

/* An array with a place for each word, or where words are too many, lines that they compete for. */
typedef struct Memo {
    KeyForm *forms;
    Digit *digits;
    size_t rows;        /* since its forms changed */
    size_t tries, hits; /* of its lines, lately */
    void *places;
    size_t bytes;
    int line_bits; /* 0 for an array */
    bool stale;
    int resting;
} Memo;

struct GroupCache {
    Arena *arena;
    size_t key_count, rows, evictions;
    KeyForm *forms;
    Memo memos[MEMOS];

    Memo *current;
    size_t missed_count;
    uint64_t words[BATCH_ROWS]; /* after the look-up, of the missed rows */
    RowIndex missed[BATCH_ROWS], asked[BATCH_ROWS];
};

GroupCache *group_cache_create(Context *cx, Arena *arena, size_t key_count) {
    GroupCache *cache = arena_allocate(cx, arena, sizeof *cache);
    memset(cache, 0, offsetof(GroupCache, words));
    cache->arena = arena;
    cache->key_count = key_count;
    cache->forms = arena_allocate(cx, arena, key_count * sizeof(KeyForm));
    return cache;
}

/* ---- Forms ---- */

static bool has_codes(const Vector *key) {
    return key->encoding == ENCODING_DICTIONARY && key->dictionary_id;
}

static bool find_form(const Vector *keys, size_t count, size_t k, KeyForm *form) {
    const Vector *key = &keys[k];
    bool is_number = layout_has_words(type_layout(key->type));
    if (key->encoding == ENCODING_CONSTANT) {
        if (vector_is_null(key, 0)) {
            *form = (KeyForm){DIGIT_FIXED, UINT64_MAX, 0};
        } else if (is_number) {
            *form = (KeyForm){DIGIT_FIXED, 0, (uint64_t)key_word(key, 0)};
        } else if (key->layout == LAYOUT_STRING) {
            const String *string = key->values;
            *form = (KeyForm){DIGIT_FIXED, string->head, string->tail};
            return key->stable || string->length <= STRING_INLINE;
        } else {
            return false;
        }
        return true;
    }
    for (size_t other = 0; has_codes(key) && other < (is_number ? count : k); other++) {
        if (has_codes(&keys[other]) && keys[other].codes == key->codes &&
            !layout_has_words(type_layout(keys[other].type))) {
            *form = (KeyForm){DIGIT_IMPLIED, key->dictionary_id, other};
            return true;
        }
    }
    if (is_number) {
        *form = (KeyForm){DIGIT_NUMBER, 0, 0};
        return true;
    }
    *form = (KeyForm){DIGIT_CODE, key->dictionary_id, key->dictionary_size};
    return has_codes(key);
}

static Memo *find_memo(Context *cx, GroupCache *cache, const Vector *keys) {
    size_t count = cache->key_count;
    for (size_t k = 0; k < count; k++) {
        if (!find_form(keys, count, k, &cache->forms[k])) {
            return nullptr;
        }
    }
    for (Memo *memo = cache->memos; memo < cache->memos + MEMOS && memo->forms; memo++) {
        if (memcmp(memo->forms, cache->forms, count * sizeof(KeyForm)) == 0) {
            return memo;
        }
    }
    Memo *memo = &cache->memos[cache->evictions++ % MEMOS];
    if (!memo->forms) {
        memo->forms = arena_allocate(cx, cache->arena, count * sizeof(KeyForm));
        memo->digits = arena_allocate(cx, cache->arena, count * sizeof(Digit));
    }
    memcpy(memo->forms, cache->forms, count * sizeof(KeyForm));
    for (size_t k = 0; k < count; k++) {
        memo->digits[k] = (Digit){EMPTY_RANGE, false};
    }
    memo->rows = memo->hits = memo->tries = 0;
    memo->resting = 0;
    memo->stale = true;
    return memo;
}

/* ---- Words ---- */

/* A range that has to grow takes some slack, so that it does so only a few times. */
static void cover(Memo *memo, WordRange *range, WordRange seen) {
    if (seen.min > seen.max || (seen.min >= range->min && seen.max <= range->max)) {
        return;
    }
    WordRange both = {MIN(range->min, seen.min), MAX(range->max, seen.max)};
    int64_t slack = range->min > range->max ? 0 : (int64_t)(range_width(both) / 4);
    if (seen.min < range->min && both.min > INT64_MIN + slack) {
        both.min -= slack;
    }
    if (seen.max > range->max && both.max < INT64_MAX - slack) {
        both.max += slack;
    }
    *range = both;
    memo->stale = true;
}

VECTORIZED static void add_numbers(uint64_t *restrict words, size_t count, uint64_t weight,
                                   const int64_t *values, const uint8_t *nulls, uint64_t base) {
    if (nulls) {
        for (size_t i = 0; i < count; i++) {
            words[i] += (((uint64_t)values[i] - base) & ((uint64_t)nulls[i] - 1)) * weight;
        }
    } else if (weight == 1) {
        for (size_t i = 0; i < count; i++) {
            words[i] += (uint64_t)values[i] - base;
        }
    } else {
        for (size_t i = 0; i < count; i++) {
            words[i] += ((uint64_t)values[i] - base) * weight;
        }
    }
}

VECTORIZED static void add_codes(uint64_t *restrict words, Selection selection, uint64_t weight,
                                 const uint32_t *codes) {
    if (selection.rows) {
        for (size_t i = 0; i < selection.count; i++) {
            words[i] += codes[selection.rows[i]] * weight;
        }
    } else {
        for (size_t i = 0; i < selection.count; i++) {
            words[i] += codes[i] * weight;
        }
    }
}

/* Returns how many words there can be, or 0 if more than fit. */
static uint64_t make_words(Memo *memo, const Vector *keys, size_t key_count, Selection selection,
                           uint64_t *words) {
    int64_t space[BATCH_ROWS];
    uint8_t null_space[BATCH_ROWS];
    size_t count = selection.count;
    uint64_t span = 1;
    bool overflow = false;
    memset(words, 0, count * sizeof *words);
    for (size_t k = 0; k < key_count && !overflow; k++) {
        DigitKind kind = (DigitKind)memo->forms[k].kind;
        Digit *digit = &memo->digits[k];
        const uint8_t *nulls =
            kind == DIGIT_FIXED ? nullptr : key_nulls(&keys[k], selection, null_space);
        if (kind == DIGIT_NUMBER) {
            const int64_t *values = key_words(&keys[k], selection, space);
            cover(memo, &digit->range, words_range(values, nulls, count));
            add_numbers(words, count, span, values, nulls, (uint64_t)digit->range.min - 1);
            uint64_t width = digit->range.min > digit->range.max ? 0 : range_width(digit->range);
            overflow = width > UINT64_MAX - 2 || ckd_mul(&span, span, width + 2);
            continue;
        }
        if (kind == DIGIT_CODE) {
            add_codes(words, selection, span, keys[k].codes);
            overflow = ckd_mul(&span, span, MAX(keys[k].dictionary_size, 1));
        }
        memo->stale |= nulls && !digit->nullable;
        digit->nullable |= nulls != nullptr;
        for (size_t i = 0; nulls && i < count; i++) {
            words[i] += span & -(uint64_t)nulls[i];
        }
        overflow |= digit->nullable && ckd_mul(&span, span, 2);
    }
    return overflow ? 0 : span;
}

/* ---- Memos ---- */

/* A memo never takes longer to clear than the rows so far took to read. */
static void prepare_places(Context *cx, GroupCache *cache, Memo *memo, uint64_t span) {
    int line_bits = memo->rows < (1 << 14) ? 10 : memo->rows < (1 << 17) ? 13 : 15;
    if (span <= MIN(LONGEST_ARRAY, 32 * memo->rows)) {
        line_bits = 0;
    }
    if (!memo->stale && line_bits == memo->line_bits) {
        return;
    }
    size_t bytes = line_bits ? sizeof(Line) << line_bits : span * sizeof(GroupId);
    if (bytes > memo->bytes) {
        arena_release(cache->arena, memo->places, memo->bytes);
        memo->bytes = 0;
        memo->places = arena_allocate(cx, cache->arena, bytes);
        memo->bytes = bytes;
    }
    memset(memo->places, 0xFF, bytes);
    memo->line_bits = line_bits;
    memo->stale = false;
}

static inline Line *line_of(const Memo *memo, uint64_t word) {
    return (Line *)memo->places + (hash_mix(0, word) >> (64 - memo->line_bits));
}

/* Moves the missed rows and their words to the front. */
static size_t look_up(GroupCache *cache, const Memo memo, Selection selection, GroupId *groups) {
    uint64_t *words = cache->words;
    GroupId any = 0;
    const GroupId *array = memo.places;
    for (size_t i = 0; memo.bytes > NEAR_CACHE_BYTES && i < selection.count; i++) {
        __builtin_prefetch(memo.line_bits ? (void *)line_of(&memo, words[i]) : array + words[i]);
    }
    if (memo.line_bits) {
        FOR_NTH_ROW(i, row, selection, {
            const Line *line = line_of(&memo, words[i]);
            any |= groups[row] = line->group | -(GroupId)(line->word != words[i]);
        });
    } else {
        FOR_NTH_ROW(i, row, selection, any |= groups[row] = array[words[i]]);
    }
    size_t missed = 0;
    for (size_t i = 0; any == UNKNOWN && i < selection.count; i++) {
        size_t row = selected_row(selection, i);
        cache->missed[missed] = (RowIndex)row;
        words[missed] = words[i];
        missed += groups[row] == UNKNOWN;
    }
    return missed;
}

/* The place for a word's group, which a line first takes from another word. */
static inline GroupId *claim(const Memo *memo, uint64_t word) {
    if (!memo->line_bits) {
        return (GroupId *)memo->places + word;
    }
    Line *line = line_of(memo, word);
    line->group |= -(GroupId)(line->word != word);
    line->word = word;
    return &line->group;
}

/* Lines that mostly miss cost more than they save; they get another chance now and then. */
static void keep_score(Memo *memo, size_t tries, size_t hits) {
    memo->tries += tries;
    memo->hits += hits;
    if (memo->tries >= 8 * BATCH_ROWS) {
        memo->resting = memo->hits * 3 < memo->tries ? RESTING_BATCHES : 0;
        memo->tries = memo->hits = 0;
    }
}

Selection group_cache_find(Context *cx, GroupCache *cache, const Vector *keys, Selection selection,
                           GroupId *groups) {
    cache->missed_count = 0;
    cache->rows += selection.count;
    Memo *memo = cache->rows < WARM_UP_ROWS ? nullptr : find_memo(cx, cache, keys);
    if (!memo) {
        return selection;
    }
    memo->rows += selection.count;
    if (memo->resting) {
        memo->resting--;
        return selection;
    }
    uint64_t span = make_words(memo, keys, cache->key_count, selection, cache->words);
    if (!span) {
        memo->resting = INT32_MAX;
        return selection;
    }
    prepare_places(cx, cache, memo, span);
    size_t missed = look_up(cache, *memo, selection, groups);
    size_t asked = 0;
    for (size_t i = 0; i < missed; i++) {
        RowIndex row = cache->missed[i];
        GroupId *place = claim(memo, cache->words[i]);
        bool is_first = *place == UNKNOWN;
        groups[row] = *place = is_first ? PENDING | row : *place;
        cache->asked[asked] = row;
        asked += is_first;
    }
    cache->current = memo;
    cache->missed_count = missed;
    if (memo->line_bits && span > LONGEST_ARRAY) {
        keep_score(memo, selection.count, selection.count - asked);
    }
    return (Selection){cache->asked, asked};
}

void group_cache_learn(GroupCache *cache, GroupId *groups) {
    for (size_t i = 0; i < cache->missed_count; i++) {
        RowIndex row = cache->missed[i];
        groups[row] = groups[groups[row] & PENDING ? groups[row] & ~PENDING : row];
        *claim(cache->current, cache->words[i]) = groups[row];
    }
}
