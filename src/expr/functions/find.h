/* Finding one string in another. */
#ifndef PLANLAB_EXPR_FUNCTIONS_FIND_H
#define PLANLAB_EXPR_FUNCTIONS_FIND_H

#include "base/cpu.h"
#include "types/characters.h"

static inline bool bytes_equal(const char *a, const char *b, size_t size) {
    return size <= 8 ? load_few_bytes(a, size) == load_few_bytes(b, size) : memcmp(a, b, size) == 0;
}

static inline bool take_chars(Chars *text, Chars wanted) {
    bool found = chars_size(*text) >= chars_size(wanted) &&
                 bytes_equal(text->at, wanted.at, chars_size(wanted));
    text->at += found ? chars_size(wanted) : 0;
    return found;
}

#if defined(__SSE2__) && !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
#include <emmintrin.h>

/* The first place of `wanted` in `text`, or NULL. It tests 16 places at once for the first and the
 * last byte. Loads may pass the end of the text but not of its page, and that part is ignored. */
ALWAYS_INLINE const char *find_chars(Chars text, Chars wanted) {
    enum { LANES = 16, PAGE = 4096, MOST_MISSES = 64 };
    size_t size = chars_size(wanted);
    if (size == 0 || size > chars_size(text)) {
        return size == 0 ? text.at : nullptr;
    }
    __m128i first = _mm_set1_epi8(wanted.at[0]);
    __m128i last = _mm_set1_epi8(wanted.end[-1]);
    const char *stop = text.end - size + 1;
    int misses = (uintptr_t)(text.end - 1) % PAGE < PAGE - LANES ? 0 : MOST_MISSES;
    /* The C library's search stays linear where near matches abound. */
    for (; misses < MOST_MISSES; text.at += LANES) {
        __m128i starts = _mm_cmpeq_epi8(first, _mm_loadu_si128((const __m128i *)text.at));
        __m128i ends = _mm_cmpeq_epi8(last, _mm_loadu_si128((const __m128i *)(text.at + size - 1)));
        unsigned places = (unsigned)_mm_movemask_epi8(_mm_and_si128(starts, ends));
        for (; places != 0; places &= places - 1, misses++) {
            const char *at = text.at + __builtin_ctz(places);
            if (at >= stop || bytes_equal(at, wanted.at, size)) {
                return at < stop ? at : nullptr;
            }
        }
        if (stop - text.at <= LANES) {
            return nullptr;
        }
    }
    return memmem(text.at, chars_size(text), wanted.at, size);
}
#else
static inline const char *find_chars(Chars text, Chars wanted) {
    return memmem(text.at, chars_size(text), wanted.at, chars_size(wanted));
}
#endif

#endif
