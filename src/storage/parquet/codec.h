/* Decompressing pages. */
#ifndef PLANLAB_STORAGE_PARQUET_CODEC_H
#define PLANLAB_STORAGE_PARQUET_CODEC_H

#include "storage/parquet/format.h"

/* What a codec keeps from page to page. Zeroed at first, it lasts as long as `cx->arena`. */
typedef struct CodecState {
    struct ZSTD_DCtx_s *zstd;
} CodecState;

const char *codec_name(int64_t codec);
bool codec_is_supported(int64_t codec);

/* False unless `input` yields exactly `size` bytes. */
bool codec_decompress(Context *cx, CodecState *state, int64_t codec, Bytes input, uint8_t *into,
                      size_t size);

#endif
