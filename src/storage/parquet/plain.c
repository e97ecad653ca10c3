/* From plain values to those of a vector. */
#include "storage/parquet/plain.h"

#include "storage/bits.h"
#include "types/calendar.h"

#include <math.h>
#include <stdio.h>

enum {
    JULIAN_DAY_OF_1970 = 2440588,
    JULIAN_CALENDAR_EPOCH_DAYS = CALENDAR_EPOCH_DAYS + 2, /* from its 0000-03-01 to 1970-01-01 */
};

static size_t value_size(const Leaf *leaf) { return layout_size(type_layout(leaf->type)); }

ALWAYS_INLINE bool take_value(size_t width, Bytes *input, Bytes *value) {
    return width ? bytes_take(input, width, value) : bytes_take_sized(input, value);
}

/* With nowhere to put them, it passes over the strings. */
ALWAYS_INLINE bool walk_strings(Bytes *input, size_t count, String *into) {
    size_t at = 0;
    Bytes bytes = *input;
    for (size_t i = 0; i < count; i++) {
        uint32_t length = load_32(bytes.data + at);
        const uint8_t *start = bytes.data + at + 4;
        at += 4 + (size_t)length;
        if (UNLIKELY(at > bytes.size)) {
            return false;
        }
        if (into) {
            into[i] = string_at(start, length);
        }
    }
    return bytes_take(input, at, &bytes);
}

ALWAYS_INLINE void resize_integers(const uint8_t *restrict from, size_t width, bool is_signed,
                                   size_t count, size_t size, char *restrict into) {
    for (size_t i = 0; i < count; i++) {
        uint64_t stored = width == 4 ? load_32(from + 4 * i) : word_at(from + 8 * i);
        int64_t number = width == 4 && is_signed ? (int32_t)stored : (int64_t)stored;
        if (size == 1) {
            ((int8_t *)into)[i] = (int8_t)number;
        } else if (size == 2) {
            ((int16_t *)into)[i] = (int16_t)number;
        } else if (size == 4) {
            ((int32_t *)into)[i] = (int32_t)number;
        } else if (size == 8) {
            ((int64_t *)into)[i] = number;
        } else {
            ((Int128 *)into)[i] = is_signed ? (Int128)number : (Int128)stored;
        }
    }
}

VECTORIZED static void read_integers(const Leaf *leaf, const uint8_t *from, size_t count,
                                     void *into) {
    bool is_signed = leaf->conversion == CONVERT_SIGNED;
    size_t size = value_size(leaf);
    if (size == 8 && is_signed) {
        resize_integers(from, 4, true, count, 8, into);
    } else if (size == 2) {
        resize_integers(from, 4, true, count, 2, into);
    } else if (size == 1) {
        resize_integers(from, 4, true, count, 1, into);
    } else {
        resize_integers(from, leaf->width, is_signed, count, size, into);
    }
}

static bool read_microseconds(const Leaf *leaf, const uint8_t *from, size_t count, int64_t *into) {
    bool overflows = false;
    size_t width = leaf->width;
    Conversion conversion = leaf->conversion;
    for (size_t i = 0; i < count; i++, from += width) {
        int64_t stored = width == 4 ? (int32_t)load_32(from) : (int64_t)word_at(from);
        if (conversion == CONVERT_MILLIS) {
            overflows |= ckd_mul(&into[i], stored, 1000);
        } else if (conversion == CONVERT_NANOS) {
            into[i] = floor_divide(stored, 1000);
        } else { /* Spark lets far dates wrap around as it writes, and back as it reads. */
            uint64_t day = (uint64_t)((int64_t)(int32_t)load_32(from + 8) - JULIAN_DAY_OF_1970);
            into[i] = (int64_t)(day * MICROS_PER_DAY + (uint64_t)(stored / 1000));
        }
    }
    return !overflows;
}

static float from_half(uint16_t half) {
    int exponent = half >> 10 & 31;
    int fraction = half & 1023;
    float magnitude = exponent == 31 ? (fraction ? NAN : INFINITY)
                      : exponent     ? ldexpf((float)(1024 + fraction), exponent - 25)
                                     : ldexpf((float)fraction, -24);
    return half >> 15 ? -magnitude : magnitude;
}

/* Stores a two's complement number, written highest byte first, in `size` bytes if it fits. */
ALWAYS_INLINE bool read_digits(Bytes bytes, size_t size, void *into) {
    for (; bytes.size > sizeof(Int128); bytes.data++, bytes.size--) {
        if ((int8_t)bytes.data[0] != (int8_t)bytes.data[1] >> 7) {
            return false;
        }
    }
    unsigned __int128 sixteen = (unsigned __int128)__builtin_bswap64(word_at(bytes.data)) << 64 |
                                __builtin_bswap64(word_at(bytes.data + 8));
    Int128 digits = bytes.size ? (Int128)sixteen >> (128 - 8 * bytes.size) : 0;
    if (size == sizeof digits) {
        *(Int128 *)into = digits;
        return true;
    }
    *(int64_t *)into = (int64_t)digits;
    return (int64_t)digits == digits;
}

static bool read_decimals(const Leaf *leaf, Bytes *input, size_t count, char *into) {
    size_t size = value_size(leaf);
    size_t width = leaf->width;
    Bytes rest = *input;
    for (size_t i = 0; i < count; i++) {
        Bytes value;
        if (!take_value(width, &rest, &value) || !read_digits(value, size, into + i * size)) {
            return false;
        }
    }
    *input = rest;
    return true;
}

static String spell(Context *cx, Arena *arena, Conversion conversion, const uint8_t *bytes) {
    enum { ROOM = 64 };
    char *text = arena_allocate(cx, arena, ROOM);
    size_t length = 0;
    if (conversion == CONVERT_INTERVAL) {
        uint32_t millis = load_32(bytes + 8);
        length = (size_t)snprintf(text, ROOM, "%u months %u days %u.%03u seconds", load_32(bytes),
                                  load_32(bytes + 4), millis / 1000, millis % 1000);
        return string_view(text, length);
    }
    for (size_t i = 0; i < 16; i++) {
        if (i >= 4 && i <= 10 && i % 2 == 0) {
            text[length++] = '-';
        }
        text[length++] = "0123456789abcdef"[bytes[i] >> 4];
        text[length++] = "0123456789abcdef"[bytes[i] & 15];
    }
    return string_view(text, length);
}

/* How far a day of the Julian calendar lies from the Gregorian day with the same name. */
static int64_t calendar_shift(int64_t day) {
    if (day >= FIRST_GREGORIAN_DAY) {
        return 0;
    }
    int64_t days = day + JULIAN_CALENDAR_EPOCH_DAYS;
    int64_t year = floor_divide(4 * days + 3, 1461);
    return days_from_civil(year, 3, 1) + days - floor_divide(1461 * year, 4) - day;
}

static void leave_julian_calendar(const Leaf *leaf, size_t count, void *values) {
    int32_t *dates = values;
    int64_t *timestamps = values;
    for (size_t i = 0; i < count; i++) {
        if (leaf->type.kind == TYPE_DATE) {
            dates[i] += (int32_t)calendar_shift(dates[i]);
        } else {
            timestamps[i] += calendar_shift(timestamp_date(timestamps[i])) * MICROS_PER_DAY;
        }
    }
}

static bool read_fixed(Context *cx, Arena *arena, const Leaf *leaf, const uint8_t *from,
                       size_t count, void *into) {
    size_t width = leaf->width;
    switch (leaf->conversion) {
    case CONVERT_NONE:
        memcpy(into, from, count * width);
        return true;
    case CONVERT_SIGNED:
    case CONVERT_UNSIGNED:
        read_integers(leaf, from, count, into);
        return true;
    case CONVERT_FLOAT16:
        for (size_t i = 0; i < count; i++) {
            ((float *)into)[i] = from_half((uint16_t)load_32(from + i * width));
        }
        return true;
    case CONVERT_BYTES:
        for (size_t i = 0; i < count; i++) {
            ((String *)into)[i] = string_at(from + i * width, (uint32_t)width);
        }
        return true;
    case CONVERT_UUID:
    case CONVERT_INTERVAL:
        for (size_t i = 0; i < count; i++) {
            ((String *)into)[i] = spell(cx, arena, leaf->conversion, from + i * width);
        }
        return true;
    default:
        return read_microseconds(leaf, from, count, into);
    }
}

bool plain_read(Context *cx, Arena *arena, const Leaf *leaf, Bytes *input, size_t count,
                void *into) {
    if (leaf->conversion == CONVERT_BIG_ENDIAN) {
        return read_decimals(leaf, input, count, into);
    }
    if (leaf->width == 0) {
        return into && walk_strings(input, count, into);
    }
    Bytes values;
    if (!bytes_take(input, array_size(count, leaf->width), &values) ||
        !read_fixed(cx, arena, leaf, values.data, count, into)) {
        return false;
    }
    if (leaf->is_julian) {
        leave_julian_calendar(leaf, count, into);
    }
    return true;
}

bool plain_skip(const Leaf *leaf, Bytes *input, size_t count) {
    Bytes skipped;
    return leaf->width ? bytes_take(input, array_size(count, leaf->width), &skipped)
                       : walk_strings(input, count, nullptr);
}

Value plain_bound(const Leaf *leaf, Bytes bound) {
    if (!bound.data) {
        return value_null();
    }
    if (leaf->conversion == CONVERT_BYTES) {
        return value_string(string_view((const char *)bound.data, bound.size));
    }
    /* A decimal of varying size reads as one of this very size. */
    Leaf sized = *leaf;
    sized.width = leaf->width ? leaf->width : bound.size;
    Int128 slot = 0;
    if (bound.size == 0 || bound.size != sized.width ||
        !plain_read(nullptr, nullptr, &sized, &bound, 1, &slot) ||
        (leaf->physical == PHYSICAL_BOOLEAN && slot > 1)) {
        return value_null();
    }
    Vector vector = {.type = leaf->type, .layout = type_layout(leaf->type), .values = &slot};
    return vector_get(&vector, 0);
}
