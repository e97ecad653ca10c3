/* The compression codecs of Parquet, as calls to their libraries. Sizes are below 2 GB. */
#include "storage/parquet/codec.h"

#include <brotli/decode.h>
#include <lz4.h>
#include <snappy-c.h>
#include <zstd.h>
#define ZLIB_CONST
#include <zlib.h>

typedef struct Decompression {
    Context *cx;
    CodecState *state;
    Bytes input;
    uint8_t *into;
    size_t size;
} Decompression;

[[noreturn]] static void raise_no_memory(Context *cx) {
    raise_error(cx, "OUT_OF_MEMORY", "There is no memory left to decompress a Parquet page.");
}

static bool from_snappy(Decompression job) {
    size_t size = job.size;
    return snappy_uncompress((const char *)job.input.data, job.input.size, (char *)job.into,
                             &size) == SNAPPY_OK &&
           size == job.size;
}

/* A page may hold several gzip members in a row. */
static bool from_gzip(Decompression job) {
    enum { EITHER_HEADER = 32 };
    z_stream stream = {.next_in = job.input.data,
                       .avail_in = (uInt)job.input.size,
                       .next_out = job.into,
                       .avail_out = (uInt)job.size};
    int status = inflateInit2(&stream, MAX_WBITS + EITHER_HEADER);
    while (status == Z_OK) {
        status = inflate(&stream, Z_FINISH);
        if (status == Z_STREAM_END && stream.avail_in > 0) {
            status = inflateReset(&stream);
        }
    }
    inflateEnd(&stream);
    if (status == Z_MEM_ERROR) {
        raise_no_memory(job.cx);
    }
    return status == Z_STREAM_END && stream.avail_out == 0;
}

static bool from_brotli(Decompression job) {
    size_t size = job.size;
    return BrotliDecoderDecompress(job.input.size, job.input.data, &size, job.into) ==
               BROTLI_DECODER_RESULT_SUCCESS &&
           size == job.size;
}

static int lz4_block(Bytes block, uint8_t *into, size_t room) {
    return LZ4_decompress_safe((const char *)block.data, (char *)into, (int)block.size, (int)room);
}

static bool from_lz4_raw(Decompression job) {
    return lz4_block(job.input, job.into, job.size) == (int)job.size;
}

static bool take_big_endian(Bytes *input, size_t *number) {
    Bytes word;
    if (!bytes_take(input, 4, &word)) {
        return false;
    }
    *number = __builtin_bswap32(load_32(word.data));
    return true;
}

/* Each of Hadoop's frames states its plain size, then holds blocks that each follow their size. */
static bool from_lz4_hadoop(Decompression job) {
    size_t done = 0;
    size_t frame = 0;
    while (take_big_endian(&job.input, &frame) && frame <= job.size - done) {
        for (size_t end = done + frame; done < end;) {
            size_t size = 0;
            Bytes block;
            if (!take_big_endian(&job.input, &size) || !bytes_take(&job.input, size, &block)) {
                return false;
            }
            int produced = lz4_block(block, job.into + done, end - done);
            if (produced <= 0) {
                return false;
            }
            done += (size_t)produced;
        }
    }
    return done == job.size && job.input.size == 0;
}

/* Under this codec's number, parquet-mr writes Hadoop's frames and older parquet-cpp a bare block.
 */
static bool from_lz4(Decompression job) { return from_lz4_hadoop(job) || from_lz4_raw(job); }

static void free_zstd(void *context) { ZSTD_freeDCtx(context); }

static bool from_zstd(Decompression job) {
    if (!job.state->zstd) {
        ZSTD_DCtx *context = ZSTD_createDCtx();
        if (!context) {
            raise_no_memory(job.cx);
        }
        arena_defer(job.cx, job.cx->arena, free_zstd, context);
        job.state->zstd = context;
    }
    return ZSTD_decompressDCtx(job.state->zstd, job.into, job.size, job.input.data,
                               job.input.size) == job.size;
}

static const struct {
    const char *name;
    bool (*decompress)(Decompression job);
} codecs[] = {
    [CODEC_NONE] = {"no codec", nullptr},     [CODEC_SNAPPY] = {"Snappy", from_snappy},
    [CODEC_GZIP] = {"gzip", from_gzip},       [CODEC_LZO] = {"LZO", nullptr},
    [CODEC_BROTLI] = {"Brotli", from_brotli}, [CODEC_LZ4] = {"LZ4", from_lz4},
    [CODEC_ZSTD] = {"Zstandard", from_zstd},  [CODEC_LZ4_RAW] = {"LZ4", from_lz4_raw},
};

const char *codec_name(int64_t codec) {
    return (uint64_t)codec < COUNT_OF(codecs) ? codecs[codec].name : "an unknown codec";
}

bool codec_is_supported(int64_t codec) {
    return codec == CODEC_NONE || ((uint64_t)codec < COUNT_OF(codecs) && codecs[codec].decompress);
}

bool codec_decompress(Context *cx, CodecState *state, int64_t codec, Bytes input, uint8_t *into,
                      size_t size) {
    return codecs[codec].decompress((Decompression){cx, state, input, into, size});
}
