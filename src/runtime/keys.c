/* Words, hashes and comparisons of keys. */
#include "runtime/keys.h"

#include "base/map.h"
#include "vector/selection.h"

Vector vector_from(const Vector *vector, size_t start) {
    Vector view = *vector;
    if (!vector->values || vector->encoding == ENCODING_CONSTANT) {
        return view;
    }
    if (vector->encoding == ENCODING_FLAT) {
        view.values = (char *)vector->values + start * layout_size(vector->layout);
    } else {
        view.codes += start;
    }
    if (vector->nulls) {
        view.nulls += start;
    }
    return view;
}

Vector vector_of_row(const Vector *vector, size_t row) {
    static const uint8_t null = 1;
    return (Vector){.type = vector->type,
                    .layout = vector->layout,
                    .encoding = ENCODING_CONSTANT,
                    .stable = vector->stable,
                    .values = (char *)vector->values +
                              vector_position(vector, row) * layout_size(vector->layout),
                    .nulls = vector_is_null(vector, row) ? (uint8_t *)&null : nullptr};
}

Vector vector_in_buffer(Context *cx, Type type, VectorBuffer *buffer) {
    Layout layout = type_layout(type);
    if (!buffer->values) {
        buffer->values = allocate(cx, BATCH_ROWS * layout_size(layout));
        buffer->nulls = allocate(cx, BATCH_ROWS);
    }
    return (Vector){.type = type,
                    .layout = layout,
                    .stable = true,
                    .values = buffer->values,
                    .nulls = buffer->nulls};
}

ALWAYS_INLINE void load_words(const Vector *vector, Layout layout, Selection selection,
                              int64_t *restrict words) {
    const void *values = vector->values;
    const uint32_t *codes = vector->codes;
    const RowIndex *rows = selection.rows;
    if (vector->encoding == ENCODING_DICTIONARY) {
#pragma GCC unroll 4
        for (size_t i = 0; i < selection.count; i++) {
            words[i] = word_load(values, layout, codes[rows ? rows[i] : i]);
        }
    } else if (rows) {
#pragma GCC unroll 4
        for (size_t i = 0; i < selection.count; i++) {
            words[i] = word_load(values, layout, rows[i]);
        }
    } else {
        for (size_t i = 0; i < selection.count; i++) {
            words[i] = word_load(values, layout, i);
        }
    }
}

VECTORIZED const int64_t *key_words(const Vector *vector, Selection selection, int64_t *space) {
    if (vector->encoding == ENCODING_CONSTANT) {
        int64_t word = key_word(vector, 0);
        for (size_t i = 0; i < selection.count; i++) {
            space[i] = word;
        }
        return space;
    }
    switch (vector->layout) {
    case LAYOUT_INT8:
        load_words(vector, LAYOUT_INT8, selection, space);
        break;
    case LAYOUT_INT16:
        load_words(vector, LAYOUT_INT16, selection, space);
        break;
    case LAYOUT_INT32:
        load_words(vector, LAYOUT_INT32, selection, space);
        break;
    case LAYOUT_INT64:
        if (vector->encoding == ENCODING_FLAT && !selection.rows) {
            return vector->values;
        }
        load_words(vector, LAYOUT_INT64, selection, space);
        break;
    default:
        load_words(vector, vector->layout, selection, space);
    }
    return space;
}

const int64_t *key_rough_words(const Vector *vector, Selection selection, int64_t *space) {
    if (layout_has_words(vector->layout)) {
        return key_words(vector, selection, space);
    }
    const Vector key = *vector;
    if (key.layout == LAYOUT_STRING) {
        FOR_NTH_ROW(i, row, selection,
                    space[i] = __builtin_bswap32((uint32_t)(key_string(&key, row)->head >> 32)));
    } else if (key.layout == LAYOUT_INT128) {
        FOR_NTH_ROW(i, row, selection, {
            Int128 wide = key_wide(&key, row);
            space[i] = (int64_t)MIN(MAX(wide, INT64_MIN), INT64_MAX);
        });
    } else {
        memset(space, 0, selection.count * sizeof *space);
    }
    return space;
}

VECTORIZED WordRange words_range(const int64_t *words, const uint8_t *nulls, size_t count) {
    int64_t min = INT64_MAX;
    int64_t max = INT64_MIN;
    if (nulls) {
        for (size_t i = 0; i < count; i++) {
            int64_t hidden = -(int64_t)nulls[i];
            int64_t low = (words[i] & ~hidden) | (INT64_MAX & hidden);
            int64_t high = (words[i] & ~hidden) | (INT64_MIN & hidden);
            min = MIN(min, low);
            max = MAX(max, high);
        }
    } else {
        for (size_t i = 0; i < count; i++) {
            min = MIN(min, words[i]);
            max = MAX(max, words[i]);
        }
    }
    return (WordRange){min, max};
}

const uint8_t *key_nulls(const Vector *vector, Selection selection, uint8_t *space) {
    const uint8_t *nulls = vector->nulls;
    if (nulls && vector->encoding == ENCODING_CONSTANT) {
        return nulls[0] ? memset(space, 1, selection.count) : nullptr;
    }
    if (!nulls || !selection.rows) {
        return nulls && memchr(nulls, 1, selection.count) ? nulls : nullptr;
    }
    uint8_t any = 0;
#pragma GCC unroll 4
    for (size_t i = 0; i < selection.count; i++) {
        uint8_t null = nulls[selection.rows[i]];
        space[i] = null;
        any |= null;
    }
    return any ? space : nullptr;
}

Selection key_drop_nulls(const Vector *vector, Selection selection, RowIndex *out) {
    const uint8_t *nulls = vector->nulls;
    if (!nulls) {
        return selection;
    }
    if (vector->encoding == ENCODING_CONSTANT) {
        return nulls[0] ? first_rows(0) : selection;
    }
    return selection_where(selection, nulls, false, out);
}

/* A word that equal values share. A wide decimal that fits a word is that word. */
static uint64_t digest(const Vector *vector, size_t row) {
    if (vector->layout == LAYOUT_INT128) {
        Int128 wide = key_wide(vector, row);
        return wide == (int64_t)wide ? (uint64_t)wide : hash_mix((uint64_t)(wide >> 64), wide);
    }
    return value_hash(vector->type, vector_get(vector, row));
}

static const int64_t *key_digests(const Vector *vector, Selection selection, int64_t *space) {
    if (layout_has_words(vector->layout)) {
        return key_words(vector, selection, space);
    }
    for (size_t i = 0; i < selection.count; i++) {
        size_t row = selected_row(selection, i);
        if (vector->layout != LAYOUT_STRING) {
            space[i] = (int64_t)digest(vector, row);
            continue;
        }
        __builtin_prefetch(string_data(
            key_string(vector, selected_row(selection, MIN(i + 8, selection.count - 1)))));
        space[i] = (int64_t)string_digest(key_string(vector, row));
    }
    return space;
}

void keys_hash(const Vector *keys, size_t count, Selection selection, uint64_t *hashes) {
    int64_t word_space[BATCH_ROWS];
    uint8_t null_space[BATCH_ROWS];
    const uint64_t null_digest = 0x5851F42D4C957F2DULL;
    memset(hashes, 0, selection.count * sizeof *hashes);
    for (size_t k = 0; k < count; k++) {
        const int64_t *words = key_digests(&keys[k], selection, word_space);
        const uint8_t *nulls = key_nulls(&keys[k], selection, null_space);
        for (size_t i = 0; i < selection.count; i++) {
            hashes[i] = hash_mix(hashes[i], nulls && nulls[i] ? null_digest : (uint64_t)words[i]);
        }
    }
}

int key_strings_compare(const String *a, const String *b) {
    uint32_t a_prefix = 0;
    uint32_t b_prefix = 0;
    memcpy(&a_prefix, a->bytes, sizeof a_prefix);
    memcpy(&b_prefix, b->bytes, sizeof b_prefix);
    if (a_prefix != b_prefix) {
        return __builtin_bswap32(a_prefix) < __builtin_bswap32(b_prefix) ? -1 : 1;
    }
    int order = memcmp(string_data(a), string_data(b), MIN(a->length, b->length));
    return order ? order : (a->length > b->length) - (a->length < b->length);
}

int key_compare(const Vector *a, size_t a_row, const Vector *b, size_t b_row) {
    bool a_null = vector_is_null(a, a_row);
    bool b_null = vector_is_null(b, b_row);
    if (a_null || b_null) {
        return b_null - a_null;
    }
    if (a->layout == LAYOUT_STRING) {
        return key_strings_compare(key_string(a, a_row), key_string(b, b_row));
    }
    if (a->layout == LAYOUT_ARRAY) {
        return value_compare(a->type, vector_get(a, a_row), vector_get(b, b_row));
    }
    Int128 left = key_wide(a, a_row);
    Int128 right = key_wide(b, b_row);
    return (left > right) - (left < right);
}

bool keys_equal(const Vector *a, size_t a_row, const Vector *b, size_t b_row, size_t count) {
    for (size_t k = 0; k < count; k++) {
        bool strings = a[k].layout == LAYOUT_STRING && !vector_is_null(&a[k], a_row) &&
                       !vector_is_null(&b[k], b_row);
        if (strings ? !key_strings_equal(key_string(&a[k], a_row), key_string(&b[k], b_row))
                    : key_compare(&a[k], a_row, &b[k], b_row) != 0) {
            return false;
        }
    }
    return true;
}
