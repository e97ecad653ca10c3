/* Reads from the middle of a gzip file. Inflating can resume at the start of any deflate block,
 * given the bits left over from the byte before and the last 32 KB of output; the index keeps
 * those. */
#include "storage/csv/csv.h"

#include <zlib.h>

enum {
    WINDOW = 32 * 1024,
    INPUT_SIZE = 64 * 1024,
    TEXT_BETWEEN_PLACES = 1 << 20,
    GZIP_WRAPPER = 16 + MAX_WBITS,
    NO_WRAPPER = -MAX_WBITS,
    TRAILER_SIZE = 8,
    /* Flags in `data_type`, whose low bits count the unused bits of the last byte. */
    IN_LAST_BLOCK = 64,
    AT_BLOCK_END = 128,
};

typedef struct Place {
    int64_t compressed, text;
    int unused_bits;
    unsigned window_size;
    unsigned char *window;
} Place;

typedef struct GzipIndex {
    ARRAY(Place) places;
} GzipIndex;

typedef struct Inflater {
    z_stream stream;
    const OpenFile *input;
    int64_t next_read, text;
    bool is_raw, is_done;
    unsigned char buffer[INPUT_SIZE], discarded[INPUT_SIZE];
} Inflater;

static int64_t consumed(const Inflater *inflater) {
    return inflater->next_read - inflater->stream.avail_in;
}

static void check(Context *cx, const Inflater *inflater, int status) {
    if (status == Z_MEM_ERROR) {
        raise_error(cx, "OUT_OF_MEMORY", "There is no memory left to decompress %s.",
                    inflater->input->path);
    }
    if (status != Z_OK && status != Z_STREAM_END) {
        raise_bad_file(cx, inflater->input->path, "its gzip data is %s",
                       status == Z_BUF_ERROR ? "cut short" : "corrupt");
    }
}

static void end_stream(void *stream) { inflateEnd(stream); }

static Inflater *inflater_create(Context *cx, Arena *arena, const OpenFile *input,
                                 const Place *place) {
    Inflater *inflater = arena_allocate(cx, arena, sizeof *inflater);
    memset(inflater, 0, offsetof(Inflater, buffer));
    inflater->input = input;
    inflater->is_raw = place != nullptr;
    check(cx, inflater, inflateInit2(&inflater->stream, place ? NO_WRAPPER : GZIP_WRAPPER));
    arena_defer(cx, arena, end_stream, &inflater->stream);
    if (place) {
        unsigned char last = 0;
        file_read_at(cx, input, place->compressed - 1, 1, &last);
        check(
            cx, inflater,
            inflatePrime(&inflater->stream, place->unused_bits, last >> (8 - place->unused_bits)));
        check(cx, inflater,
              inflateSetDictionary(&inflater->stream, place->window, place->window_size));
        inflater->next_read = place->compressed;
        inflater->text = place->text;
    }
    return inflater;
}

/* Yields up to `size` bytes, and stops at the end of a block. A file may hold several members. */
static size_t inflate_some(Context *cx, Inflater *inflater, void *into, size_t size) {
    z_stream *stream = &inflater->stream;
    check_cancelled(cx);
    if (stream->avail_in == 0) {
        stream->next_in = inflater->buffer;
        stream->avail_in = (uInt)MIN(inflater->input->size - inflater->next_read, INPUT_SIZE);
        file_read_at(cx, inflater->input, inflater->next_read, stream->avail_in, inflater->buffer);
        inflater->next_read += stream->avail_in;
    }
    stream->next_out = into;
    stream->avail_out = (uInt)size;
    int status = inflate(stream, Z_BLOCK);
    bool ended_block = status == Z_BUF_ERROR && stream->avail_in > 0;
    check(cx, inflater, ended_block ? Z_OK : status);
    if (status == Z_STREAM_END) {
        inflater->next_read = consumed(inflater) + (inflater->is_raw ? TRAILER_SIZE : 0);
        inflater->is_done = inflater->next_read >= inflater->input->size;
        inflater->is_raw = false;
        stream->avail_in = 0;
        stream->data_type = 0;
        check(cx, inflater, inflateReset2(stream, GZIP_WRAPPER));
    }
    size -= stream->avail_out;
    inflater->text += (int64_t)size;
    return size;
}

const GzipIndex *gzip_index(Context *cx, const OpenFile *input, int64_t *size) {
    GzipIndex *index = NEW(cx, GzipIndex);
    Arena *scratch = arena_child(cx, cx->arena);
    Inflater *inflater = inflater_create(cx, scratch, input, nullptr);
    for (int64_t due = TEXT_BETWEEN_PLACES; !inflater->is_done;) {
        inflate_some(cx, inflater, inflater->discarded, INPUT_SIZE);
        int state = inflater->stream.data_type;
        if (inflater->text >= due && (state & (AT_BLOCK_END | IN_LAST_BLOCK)) == AT_BLOCK_END) {
            Place place = {consumed(inflater), inflater->text, state & 7, 0, allocate(cx, WINDOW)};
            check(cx, inflater,
                  inflateGetDictionary(&inflater->stream, place.window, &place.window_size));
            PUSH(cx, index->places, place);
            due = inflater->text + TEXT_BETWEEN_PLACES;
        }
    }
    *size = inflater->text;
    arena_free(scratch);
    return index;
}

void gzip_read(Context *cx, const GzipIndex *index, const OpenFile *input, int64_t offset,
               size_t size, char *into) {
    size_t before = MIN(index->places.count, (size_t)(offset / TEXT_BETWEEN_PLACES));
    while (before > 0 && index->places.items[before - 1].text > offset) {
        before--;
    }
    Arena *scratch = arena_child(cx, cx->arena);
    Inflater *inflater =
        inflater_create(cx, scratch, input, before ? &index->places.items[before - 1] : nullptr);
    while (inflater->text < offset) {
        inflate_some(cx, inflater, inflater->discarded,
                     (size_t)MIN(offset - inflater->text, INPUT_SIZE));
    }
    for (size_t done = 0; done < size;) {
        done += inflate_some(cx, inflater, into + done, MIN(size - done, (size_t)INT32_MAX));
    }
    arena_free(scratch);
}
