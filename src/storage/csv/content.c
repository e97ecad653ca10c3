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

static Content convert(Context *cx, const Content *raw, const OpenFile *input,
                       const char *encoding) {
    Text text = text_make(cx);
    Arena *outer = use_arena(cx, arena_child(cx, cx->arena));
    iconv_t converter = iconv_open("UTF-8", encoding);
    if ((intptr_t)converter == -1) {
        raise_error(cx, "INVALID_OPTIONS", "The encoding '%s' is unknown; `iconv -l` lists them.",
                    encoding);
    }
    arena_defer(cx, cx->arena, close_converter, converter);
    size_t left = (size_t)raw->size;
    char *next = content_read(cx, raw, input, 0, left);
    while (left > 0) {
        size_t room = left + 16;
        char *start = text_reserve(&text, room);
        char *out = start;
        bool failed = iconv(converter, &next, &left, &out, &room) == SIZE_MAX && errno != E2BIG;
        text.length += (size_t)(out - start);
        if (failed) {
            raise_at_offset(cx, &(Content){.converted = text.data}, input, (int64_t)text.length,
                            string_format(cx, "it is not text in the encoding '%s'", encoding));
        }
    }
    arena_free(use_arena(cx, outer));
    return (Content){.size = (int64_t)text.length, .converted = text_string(&text)};
}

Content content_open(Context *cx, const OpenFile *input, const char *encoding) {
    Content content = {.size = input->size};
    char magic[4] = {0};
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
