/* One SQL value. Its type is kept beside it, by the node or vector that holds it. */
#ifndef PLANLAB_TYPES_VALUE_H
#define PLANLAB_TYPES_VALUE_H

#include "types/type.h"

typedef __int128 Int128;
typedef unsigned __int128 UInt128;

enum { STRING_INLINE = 12 };

/* Up to 12 bytes are held in place, padded with zeros. A longer string keeps its first four bytes
 * in place, so most comparisons follow no pointer. */
typedef union String {
    struct {
        uint32_t length;
        char bytes[STRING_INLINE];
    };
    struct {
        uint64_t head; /* the length and the first four bytes */
        union {
            const char *pointer;
            uint64_t tail;
        };
    };
} String;

typedef struct Array {
    const struct Value *items;
    size_t count;
} Array;

typedef struct Value {
    union {
        int64_t integer; /* boolean, the integers, date, timestamps and intervals */
        Int128 decimal;  /* the unscaled digits, at any precision */
        double real;     /* float and double */
        String string;   /* string and binary */
        Array array;
    };
    bool is_null;
} Value;

static inline const char *string_data(const String *string) {
    return string->length <= STRING_INLINE ? string->bytes : string->pointer;
}

/* Up to 8 bytes as a little-endian number. Overlapping loads touch no byte past them. */
static inline uint64_t load_few_bytes(const char *bytes, size_t count) {
    if (count >= 4) {
        uint32_t low = 0;
        uint32_t high = 0;
        memcpy(&low, bytes, 4);
        memcpy(&high, bytes + count - 4, 4);
        return low | (uint64_t)high << (8 * (count - 4));
    }
    if (count == 0) {
        return 0;
    }
    const unsigned char *at = (const unsigned char *)bytes;
    return at[0] | (uint64_t)at[count / 2] << (8 * (count / 2)) |
           (uint64_t)at[count - 1] << (8 * (count - 1));
}

/* A long string points to `bytes`, which must outlive it. */
static inline String string_view(const char *bytes, size_t length) {
    if (length < 4) {
        return (String){.head = length | load_few_bytes(bytes, length) << 32, .tail = 0};
    }
    return (String){.head = (uint32_t)length | load_few_bytes(bytes, 4) << 32,
                    .tail = length <= STRING_INLINE ? load_few_bytes(bytes + 4, length - 4)
                                                    : (uintptr_t)bytes};
}

static inline bool string_equal(const String *a, const String *b) {
    if (a->head != b->head) {
        return false;
    }
    return a->tail == b->tail ||
           (a->length > STRING_INLINE && memcmp(a->pointer, b->pointer, a->length) == 0);
}

/* By unsigned bytes, which for UTF-8 is by code points. Negative, zero or positive. */
static inline int string_compare(const String *a, const String *b) {
    uint32_t left = __builtin_bswap32((uint32_t)(a->head >> 32));
    uint32_t right = __builtin_bswap32((uint32_t)(b->head >> 32));
    if (left != right) {
        return left < right ? -1 : 1;
    }
    int order = 0;
    if (a->length <= STRING_INLINE && b->length <= STRING_INLINE) {
        uint64_t left_tail = __builtin_bswap64(a->tail);
        uint64_t right_tail = __builtin_bswap64(b->tail);
        order = (left_tail > right_tail) - (left_tail < right_tail);
    } else {
        order = memcmp(string_data(a), string_data(b), MIN(a->length, b->length));
    }
    return order ? order : (a->length > b->length) - (a->length < b->length);
}

/* NaN equals itself and is above all else. Neither function branches. */
static inline bool real_equal(double a, double b) { return (a == b) | ((a != a) & (b != b)); }
static inline bool real_less(double a, double b) { return (a < b) | ((a == a) & (b != b)); }

static inline Value value_null(void) { return (Value){.decimal = 0, .is_null = true}; }
static inline Value value_decimal(Int128 digits) { return (Value){.decimal = digits}; }
static inline Value value_string(String string) { return (Value){.string = string}; }

/* These two fill half of the union, and a designated initializer would leave the rest unset. */
static inline Value value_integer(int64_t integer) {
    Value value = {};
    value.integer = integer;
    return value;
}

static inline Value value_real(double real) {
    Value value = {};
    value.real = real;
    return value;
}

static inline Value value_array(const Value *items, size_t count) {
    return (Value){.array = {items, count}};
}

static inline bool number_is_zero(Type type, Value value) {
    if (type_is_floating(type)) {
        return value.real == 0;
    }
    return type.kind == TYPE_DECIMAL ? value.decimal == 0 : value.integer == 0;
}

/* SQL's order, with NULL first, NaN last and -0.0 equal to 0.0. Equal values hash alike. */
int value_compare(Type type, Value a, Value b);
uint64_t value_hash(Type type, Value value);

uint64_t string_hash(const String *string);

/* Stricter than equal: whether one can stand for the other, which -0.0 and 0.0 can't. */
bool value_identical(Type type, Value a, Value b);

/* With its own copy of any bytes or items, in `arena`. */
Value value_copy(Context *cx, Arena *arena, Type type, Value value);

/* As CAST(value AS STRING) spells it; "null" for NULL. */
void value_format(Text *text, Type type, Value value);

/* As SQL text that reads back as the same value and type: 'a', 1L, DATE '2020-01-02'. */
void value_format_sql(Text *text, Type type, Value value);

/* As a literal to quote in an error, cut short if it is long. */
const char *value_for_message(Context *cx, Type type, Value value);

#endif
