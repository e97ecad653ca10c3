/* The text of a CSV file, at any offset: as it is, out of gzip, or converted to UTF-8. */
#include "storage/csv/csv.h"

#include <errno.h>
#include <iconv.h>

enum { PIECE = 4 << 20 };

const char not_utf8[] = "the text is not UTF-8. Name its encoding with an option such as encoding "
                        "'windows-1252', or encoding 'UTF-16' for Windows' \"Unicode text\"";

char *content_read(Context *cx, const Content *content, const OpenFile *input, int64_t offset,
                   size_t size) {
    char *text = allocate(cx, size + SPLIT_PADDING);
    if (content->converted) {
        memcpy(text, content->converted + offset, size);
    } else if (content->gzip) {
        gzip_read(cx, content->gzip, input, offset, size, text);
    } else {
        file_read_at(cx, input, offset, size, text);
    }
    memset(text + size, 0, SPLIT_PADDING);
    return text;
}

void raise_at_offset(Context *cx, const Content *content, const OpenFile *input, int64_t offset,
                     const char *cause) {
    size_t line = 1;
    char previous = 0;
    for (int64_t start = 0; start < offset; start += PIECE) {
        check_cancelled(cx);
        size_t size = (size_t)MIN(offset - start, PIECE);
        char *text = content_read(cx, content, input, start, size);
        for (size_t i = 0; i < size; previous = text[i++]) {
            line += text[i] == '\r' || (text[i] == '\n' && previous != '\r');
        }
        arena_release(cx->arena, text, size + SPLIT_PADDING);
    }
    raise_bad_file(cx, input->path, "line %zu: %s", line, cause);
}

static void close_converter(void *converter) { iconv_close(converter); }

/* Converts as much as is valid, and returns its size. With no `into`, it only counts. */
static size_t run_converter(Context *cx, iconv_t converter, char *raw, size_t *left, char *into) {
    char piece[64 * 1024];
    size_t size = 0;
    for (bool is_full = true; is_full;) {
        check_cancelled(cx);
        char *end = piece;
        size_t room = sizeof piece;
        is_full = iconv(converter, &raw, left, &end, &room) == SIZE_MAX && errno == E2BIG;
        if (into) {
            memcpy(into + size, piece, (size_t)(end - piece));
        }
        size += (size_t)(end - piece);
    }
    return size;
}

static iconv_t converter_from(Context *cx, const OpenFile *input, const char *encoding) {
    iconv_t converter = iconv_open("UTF-8", encoding);
    if ((intptr_t)converter == -1) {
        if (errno != EINVAL) {
            raise_unreadable(cx, input->path);
        }
        raise_error(cx, "INVALID_OPTIONS", "The encoding '%s' is unknown; `iconv -l` lists them.",
                    encoding);
    }
    arena_defer(cx, cx->arena, close_converter, converter);
    return converter;
}

/* The text is kept, so it is measured first and takes no more room than it needs. */
static Content convert(Context *cx, const Content *raw, const OpenFile *input,
                       const char *encoding) {
    Arena *outer = use_arena(cx, arena_child(cx, cx->arena));
    size_t left = (size_t)raw->size;
    char *bytes = content_read(cx, raw, input, 0, left);
    size_t size =
        run_converter(cx, converter_from(cx, input, encoding), bytes, &(size_t){left}, nullptr);
    char *text = arena_allocate(cx, outer, size);
    run_converter(cx, converter_from(cx, input, encoding), bytes, &left, text);
    Content content = {.size = (int64_t)size, .converted = text};
    if (left > 0) {
        raise_at_offset(cx, &content, input, content.size,
                        string_format(cx, "it is not text in the encoding '%s'", encoding));
    }
    arena_free(use_arena(cx, outer));
    return content;
}

Content content_open(Context *cx, const OpenFile *input, const char *encoding) {
    Content content = {.size = input->size};
    char magic[4] = {};
    file_read_at(cx, input, 0, (size_t)MIN(input->size, 4), magic);
    if (memcmp(magic, "\x1f\x8b", 2) == 0) {
        content.gzip = gzip_index(cx, input, &content.size);
    } else if (memcmp(magic, "PK\3\4", 4) == 0) {
        raise_bad_file(cx, input->path, "it is a zip archive or a spreadsheet. Save it as CSV");
    } else if (memcmp(magic, "PAR1", 4) == 0 && input->size > 8) {
        file_read_at(cx, input, input->size - 4, 4, magic);
        if (memcmp(magic, "PAR1", 4) == 0) {
            raise_bad_file(cx, input->path,
                           "it is a Parquet file. Name it .parquet, or say USING parquet");
        }
    }
    if (encoding && !names_equal(encoding, "UTF-8") && !names_equal(encoding, "UTF8")) {
        return convert(cx, &content, input, encoding);
    }
    return content;
}
