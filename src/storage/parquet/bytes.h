/* Reading from a span of bytes. Spans lie in arenas, so a load may reach ARENA_SLACK past one. */
#ifndef PLANLAB_STORAGE_PARQUET_BYTES_H
#define PLANLAB_STORAGE_PARQUET_BYTES_H

#include "storage/bits.h"

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "plain values are used as they are");

typedef struct Bytes {
    const uint8_t *data;
    size_t size;
} Bytes;

ALWAYS_INLINE uint32_t load_32(const void *from) {
    uint32_t word = 0;
    memcpy(&word, from, sizeof word);
    return word;
}

/* Splits off the first `size` bytes. Like the next two, it is false if the input ends early. */
ALWAYS_INLINE bool bytes_take(Bytes *input, size_t size, Bytes *taken) {
    if (size > input->size) {
        return false;
    }
    *taken = (Bytes){input->data, size};
    *input = (Bytes){input->data + size, input->size - size};
    return true;
}

/* Bytes that follow their 32-bit length. */
ALWAYS_INLINE bool bytes_take_sized(Bytes *input, Bytes *taken) {
    return bytes_take(input, 4, taken) && bytes_take(input, load_32(taken->data), taken);
}

/* Seven bits a byte, the lowest first. */
ALWAYS_INLINE bool bytes_take_varint(Bytes *input, uint64_t *number) {
    *number = 0;
    for (unsigned shift = 0; shift < 64 && input->size > 0; shift += 7) {
        uint8_t byte = *input->data++;
        input->size--;
        *number |= (uint64_t)(byte & 0x7F) << shift;
        if (byte < 0x80) {
            return true;
        }
    }
    return false;
}

static inline int64_t from_zigzag(uint64_t number) {
    return (int64_t)((number >> 1) ^ (0 - (number & 1)));
}

static inline bool bytes_start_with(Bytes bytes, const char *text) {
    return bytes.size >= strlen(text) && memcmp(bytes.data, text, strlen(text)) == 0;
}

static inline bool bytes_are(Bytes bytes, const char *text) {
    return bytes.size == strlen(text) && bytes_start_with(bytes, text);
}

/* Memory that is used again for page after page. */
typedef struct Buffer {
    uint8_t *data;
    size_t capacity;
} Buffer;

/* Room for `size` bytes in `cx->arena`, and for a wide store past them. The contents are lost. */
static inline uint8_t *buffer_reserve(Context *cx, Buffer *buffer, size_t size) {
    size_t needed = size + ARENA_SLACK;
    if (needed > buffer->capacity) {
        size_t capacity = MAX(needed, buffer->capacity + buffer->capacity / 2);
        uint8_t *data = allocate(cx, capacity);
        if (buffer->data) {
            arena_release(cx->arena, buffer->data, buffer->capacity);
        }
        *buffer = (Buffer){data, capacity};
    }
    return buffer->data;
}

#endif
