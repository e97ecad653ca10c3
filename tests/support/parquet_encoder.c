/* Writing Thrift, and Parquet's encodings and codecs. */
#include "support/parquet_encoder.h"

#include "support/test.h"

#include <lz4.h>
#include <snappy-c.h>
#include <zstd.h>
#define ZLIB_CONST
#include <zlib.h>

static void put_varint(Text *out, uint64_t number) {
    for (; number >= 128; number >>= 7) {
        text_add_char(out, (char)(number | 128));
    }
    text_add_char(out, (char)number);
}

static void put_zigzag(Text *out, int64_t number) {
    put_varint(out, (uint64_t)number << 1 ^ (uint64_t)(number >> 63));
}

/* Always in the long form, which doesn't depend on the field before. */
static void put_field(Text *out, int id, int kind) {
    if (id != 0) {
        text_add_char(out, (char)kind);
        put_zigzag(out, id);
    }
}

void put_i32(Text *out, int id, int64_t number) {
    put_field(out, id, PUT_I32);
    put_zigzag(out, number);
}

void put_i64(Text *out, int id, int64_t number) {
    put_field(out, id, PUT_I64);
    put_zigzag(out, number);
}

void put_boolean(Text *out, int id, bool value) {
    text_add_char(out, value ? 1 : 2);
    if (id != 0) {
        put_zigzag(out, id);
    }
}

void put_bytes(Text *out, int id, Bytes bytes) {
    put_field(out, id, PUT_BYTES);
    put_varint(out, bytes.size);
    put_raw(out, bytes);
}

void put_list(Text *out, int id, int kind, size_t count) {
    put_field(out, id, 9);
    text_add_char(out, (char)(MIN(count, 15) << 4 | (size_t)kind));
    if (count >= 15) {
        put_varint(out, count);
    }
}

void put_struct(Text *out, int id) { put_field(out, id, PUT_STRUCT); }
void put_end(Text *out) { text_add_char(out, 0); }

void put_raw(Text *out, Bytes bytes) { text_add_bytes(out, (const char *)bytes.data, bytes.size); }

void put_sized(Text *out, Bytes bytes) {
    text_add_bytes(out, (const char *)&bytes.size, 4);
    put_raw(out, bytes);
}

/* `count` numbers, then zeros up to `padded` of them. */
static void pack(Text *out, const uint64_t *numbers, size_t count, size_t padded, unsigned width) {
    size_t start = out->length;
    text_repeat(out, 0, (padded * width + 7) / 8);
    for (size_t at = 0; at < count * width; at++) {
        out->data[start + at / 8] |= (char)((numbers[at / width] >> at % width & 1) << at % 8);
    }
}

void encode_runs(Text *out, uint64_t *seed, const uint64_t *numbers, size_t count, unsigned width) {
    for (size_t at = 0, length = 0; at < count; at += length) {
        for (length = 1; at + length < count && numbers[at + length] == numbers[at]; length++) {
        }
        if (length > random_below(seed, 10)) {
            put_varint(out, length << 1);
            text_add_bytes(out, (const char *)&numbers[at], (width + 7) / 8);
        } else {
            length = 8 * (1 + random_below(seed, 20));
            length = MIN(length, count - at);
            put_varint(out, (length + 7) / 8 << 1 | 1);
            pack(out, numbers + at, length, (length + 7) / 8 * 8, width);
        }
    }
}

void encode_legacy_levels(Text *out, const uint64_t *numbers, size_t count, unsigned width) {
    size_t start = out->length;
    text_repeat(out, 0, (count * width + 7) / 8);
    for (size_t at = 0; at < count * width; at++) {
        uint64_t bit = numbers[at / width] >> (width - 1 - at % width) & 1;
        out->data[start + at / 8] |= (char)(bit << (7 - at % 8));
    }
}

static void encode_deltas(Text *out, const int64_t *numbers, size_t count) {
    enum { BLOCK = 128, MINIBLOCKS = 4, MINIBLOCK = BLOCK / MINIBLOCKS };
    put_varint(out, BLOCK);
    put_varint(out, MINIBLOCKS);
    put_varint(out, count);
    put_zigzag(out, count ? numbers[0] : 0);
    for (size_t at = 1; at < count; at += BLOCK) {
        size_t length = MIN((size_t)BLOCK, count - at);
        uint64_t deltas[BLOCK] = {};
        int64_t least = INT64_MAX;
        for (size_t i = 0; i < length; i++) {
            deltas[i] = (uint64_t)numbers[at + i] - (uint64_t)numbers[at + i - 1];
            least = MIN(least, (int64_t)deltas[i]);
        }
        uint8_t widths[MINIBLOCKS] = {};
        for (size_t i = 0; i < length; i++) {
            deltas[i] -= (uint64_t)least;
            int width = deltas[i] ? 64 - __builtin_clzll(deltas[i]) : 0;
            widths[i / MINIBLOCK] = (uint8_t)MAX(widths[i / MINIBLOCK], width);
        }
        put_zigzag(out, least);
        put_raw(out, (Bytes){widths, MINIBLOCKS});
        for (size_t i = 0; i < length; i += MINIBLOCK) {
            pack(out, deltas + i, MINIBLOCK, MINIBLOCK, widths[i / MINIBLOCK]);
        }
    }
}

static void encode_delta_strings(Text *out, const Bytes *values, size_t count, bool prefixes) {
    int64_t *shared = NEW_ARRAY(out->cx, int64_t, count);
    int64_t *added = NEW_ARRAY(out->cx, int64_t, count);
    for (size_t i = 0; i < count; i++) {
        size_t most = prefixes && i > 0 ? MIN(values[i].size, values[i - 1].size) : 0;
        while ((size_t)shared[i] < most &&
               values[i].data[shared[i]] == values[i - 1].data[shared[i]]) {
            shared[i]++;
        }
        added[i] = (int64_t)values[i].size - shared[i];
    }
    if (prefixes) {
        encode_deltas(out, shared, count);
    }
    encode_deltas(out, added, count);
    for (size_t i = 0; i < count; i++) {
        put_raw(out, (Bytes){values[i].data + shared[i], (size_t)added[i]});
    }
}

void encode_values(Text *out, uint64_t *seed, int coding, Physical physical, const Bytes *values,
                   size_t count) {
    uint64_t *numbers = NEW_ARRAY(out->cx, uint64_t, count);
    for (size_t i = 0; i < count; i++) {
        memcpy(&numbers[i], values[i].data, MIN(values[i].size, 8));
    }
    if (coding == CODING_RLE) {
        Text runs = text_make(out->cx);
        encode_runs(&runs, seed, numbers, count, 1);
        put_sized(out, text_bytes(&runs));
    } else if (physical == PHYSICAL_BOOLEAN) {
        pack(out, numbers, count, count, 1);
    } else if (coding == CODING_DELTA_BINARY_PACKED) {
        encode_deltas(out, (const int64_t *)numbers, count);
    } else if (coding == CODING_BYTE_STREAM_SPLIT) {
        for (size_t at = 0; count > 0 && at < count * values[0].size; at++) {
            text_add_char(out, (char)values[at % count].data[at / count]);
        }
    } else if (coding != CODING_PLAIN) {
        encode_delta_strings(out, values, count, coding == CODING_DELTA_BYTE_ARRAY);
    } else {
        for (size_t i = 0; i < count; i++) {
            (physical == PHYSICAL_BYTE_ARRAY ? put_sized : put_raw)(out, values[i]);
        }
    }
}

static size_t gzip(Bytes page, char *into, size_t room) {
    enum { SMALL_WINDOW = 9, GZIP_HEADER = 16 };
    z_stream stream = {.next_in = page.data,
                       .avail_in = (uInt)page.size,
                       .next_out = (Bytef *)into,
                       .avail_out = (uInt)room};
    assert_int_equal(deflateInit2(&stream, 1, Z_DEFLATED, SMALL_WINDOW + GZIP_HEADER, 1, 0), Z_OK);
    assert_int_equal(deflate(&stream, Z_FINISH), Z_STREAM_END);
    deflateEnd(&stream);
    return stream.total_out;
}

Bytes compress_page(Context *cx, int codec, Bytes page) {
    const char *from = (const char *)page.data;
    size_t size = 2 * page.size + 128;
    char *into = allocate(cx, size);
    if (codec == CODEC_NONE) {
        return page;
    }
    if (codec == CODEC_SNAPPY) {
        assert_int_equal(snappy_compress(from, page.size, into, &size), SNAPPY_OK);
    } else if (codec == CODEC_GZIP) {
        size = gzip(page, into, size);
    } else if (codec == CODEC_ZSTD) {
        size = ZSTD_compress(into, size, from, page.size, 1);
    } else if (codec == CODEC_LZ4_RAW) {
        size = (size_t)LZ4_compress_default(from, into, (int)page.size, (int)size);
    } else {
        size = (size_t)LZ4_compress_default(from, into + 8, (int)page.size, (int)size - 8);
        uint64_t frame = __builtin_bswap64(page.size << 32 | size);
        memcpy(into, &frame, sizeof frame);
        size += sizeof frame;
    }
    return (Bytes){(const uint8_t *)into, size};
}
