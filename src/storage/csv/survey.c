/* The one pass over a whole file, on all cores. A line break may lie within quotes, so a thread can
 * only guess where the first row of its chunk starts. Afterwards each guess is checked against the
 * end of the chunk before, and a chunk that guessed wrong is done again. */
#include "base/pool.h"
#include "storage/csv/common.h"

enum {
    CHUNK_SIZE = 512 * 1024,
    GZIP_CHUNK_SIZE = 4 << 20, /* reading one starts with inflating up to 1 MB in vain */
    OVERHANG = 16 * 1024,      /* read past a chunk, for the rest of its last row */
    LONGEST_ROW = 256 << 20,
    GUESSES = 8,
    SENTENCE_LENGTH = 21,
};

/* ---- Fields ---- */

static void note_integer(Finding *finding, int64_t integer) {
    finding->min = MIN(finding->min, integer);
    finding->max = MAX(finding->max, integer);
}

static unsigned blanks_of(Field field) {
    static const unsigned traits[] = {0, HAS_BLANK_BEFORE_ONLY, HAS_BLANK_AFTER_ONLY,
                                      HAS_BLANKS_AROUND};
    return traits[is_blank(field.text[0]) + 2 * is_blank(field.text[field.length - 1])] |
           (field.length >= SENTENCE_LENGTH ? HAS_SENTENCE_LENGTH : 0);
}

static void note_rare_field(const Format *format, Finding *finding, Field field, int64_t offset) {
    Field bare = field_bare(&format->dialect, field);
    finding->spelling.traits |= blanks_of(field);
    if (bare.length == 0 || is_null_text(format, bare)) {
        finding->blank++;
        return;
    }
    Spelling spelling = spelling_of(bare, &format->notation, finding->spelling.readings);
    finding->spelling.readings &= spelling.readings;
    finding->spelling.traits |= spelling.traits | HAS_RARE_SPELLING |
                                (field_trimmed(field).length < field.length ? HAS_PADDING : 0);
    if (!finding->doubt && ((spelling.traits & (HAS_POINT | HAS_COMMA | HAS_DAY_ORDER)) ||
                            (spelling.readings & AS_SHORT_YEAR))) {
        finding->doubt = offset;
    }
    if (spelling.readings & AS_PLAIN_DECIMAL) {
        finding->digits = MAX(finding->digits, (uint8_t)(bare.length - (bare.text[0] < '0')));
    }
}

/* False if the field takes a closer look. */
ALWAYS_INLINE bool note_common_field(Finding *finding, Field field, bool dates_are_iso) {
    unsigned *readings = &finding->spelling.readings;
    PlainNumber number;
    int64_t integer = 0;
    if ((*readings & AS_NUMBER) && read_plain_number(field, '.', &number)) {
        if (number.has_point) {
            /* With three digits after it, a point may also stand between thousands. */
            if (number.scale == 3 && (*readings & AS_COMMA)) {
                return false;
            }
            *readings &= AS_POINT_DOUBLE;
            finding->spelling.traits |= HAS_POINT;
            return true;
        }
        integer = plain_integer(number);
        *readings &= integer == (int32_t)integer ? AS_NUMBER : AS_NUMBER & ~AS_INT;
    } else if (dates_are_iso && read_iso_date(field, &integer)) {
        *readings &= AS_MOMENT;
    } else if (dates_are_iso && read_iso_timestamp(field, &integer)) {
        *readings &= AS_DAY_FIRST_TIMESTAMP | AS_MONTH_FIRST_TIMESTAMP;
        return true;
    } else if (read_boolean(field, &(int8_t){})) {
        *readings &= AS_BOOLEAN;
        return true;
    } else {
        return false;
    }
    note_integer(finding, integer);
    return true;
}

VECTORIZED static void note_column(const Format *format, const Splitter *splitter, int64_t base,
                                   size_t place, Finding *result) {
    bool has_patterns = format->notation.date || format->notation.timestamp;
    Finding finding = *result;
    size_t row = 0;
    for (; row < splitter->row_count && finding.spelling.readings; row++) {
        Field field = raw_field(splitter, row, place);
        Field inner =
            splitter->has_quotes ? without_tight_quotes(field, format->dialect.quote) : field;
        if (field.length == 0) {
            finding.empty++;
        } else if ((has_patterns && (finding.spelling.readings & AS_MOMENT)) ||
                   is_null_text(format, inner) ||
                   !note_common_field(&finding, inner, !has_patterns)) {
            *result = finding;
            note_rare_field(format, result, field, base + (field.text - splitter->text));
            finding = *result;
        }
    }
    for (; row < splitter->row_count; row++) {
        Field field = raw_field(splitter, row, place);
        finding.empty += field.length == 0;
        finding.spelling.traits |= field.length ? blanks_of(field) : 0;
    }
    *result = finding;
}

/* ---- Chunks ---- */

/* The position of the first byte that is not UTF-8, or `size`. */
static size_t valid_prefix(const char *text, size_t size) {
    enum { STRIDE = 32 };
    for (size_t at = 0; at < size;) {
        size_t end = MIN(at + STRIDE, size);
        if (end - at == STRIDE && !((word_at(text + at) | word_at(text + at + 8) |
                                     word_at(text + at + 16) | word_at(text + at + 24)) &
                                    EACH_BYTE(0x80))) {
            at = end;
        }
        for (int32_t code = 0; at < end;) {
            size_t length = decode_character(text + at, size - at, &code);
            if (code < 0) {
                return at;
            }
            at += length;
        }
    }
    return size;
}

typedef struct Survey {
    CsvFile *file;
    const OpenFile *input;
    int64_t chunk_size;
} Survey;

/* Surveys the rows from `splitter->position` up to its limit. `base` is the text's offset. */
static void survey_rows(const Format *format, Splitter *splitter, int64_t base, CsvChunk *chunk) {
    size_t start = splitter->position;
    *chunk = (CsvChunk){.start = base + (int64_t)start, .findings = chunk->findings};
    for (size_t i = 0; i < format->dialect.width; i++) {
        chunk->findings[i] = (Finding){.spelling.readings = format->infers_types ? AS_ANYTHING : 0,
                                       .min = INT64_MAX,
                                       .max = INT64_MIN};
    }
    while (split_rows(splitter) && !splitter->flaw) {
        for (size_t i = 0; i < format->dialect.width; i++) {
            note_column(format, splitter, base, i, &chunk->findings[i]);
        }
        chunk->rows += (int64_t)splitter->row_count;
        chunk->last_row =
            base + (raw_field(splitter, splitter->row_count - 1, 0).text - splitter->text);
    }
    size_t end = MIN(splitter->position, (size_t)(format->data_end - base));
    size_t valid = start + valid_prefix(splitter->text + start, end - start);
    chunk->end = base + (int64_t)end;
    chunk->flaw = valid < end ? FLAW_ENCODING : splitter->flaw;
    chunk->flaw_offset = base + (int64_t)(valid < end ? valid : splitter->flaw_position);
    chunk->flaw_width = splitter->flaw_width;
    if (!chunk->flaw && splitter->position < splitter->limit) {
        chunk->flaw = FLAW_OPEN_QUOTE; /* or just a long row: either way, more text may settle it */
        chunk->flaw_offset = chunk->end;
    }
}

/* Surveys the rows that start before chunk `number` ends, from `start` on or, to guess, from the
 * first line after it that leads to no flaw. */
static void survey_chunk(Context *cx, const Survey *survey, size_t number, int64_t start,
                         bool guesses) {
    const Format *format = &survey->file->format;
    CsvChunk *chunk = &survey->file->chunks[number];
    int64_t limit =
        MIN(format->data_start + (int64_t)(number + 1) * survey->chunk_size, format->data_end);
    Arena *outer = use_arena(cx, arena_child(cx, cx->arena));
    for (int64_t overhang = OVERHANG;; overhang *= 4) {
        check_cancelled(cx);
        int64_t end = MIN(MAX(limit, start) + overhang, format->data_end);
        char *text =
            content_read(cx, &survey->file->content, survey->input, start, (size_t)(end - start));
        Splitter fresh = splitter_make(cx, &format->dialect, text, (size_t)(end - start),
                                       end == format->data_end);
        fresh.limit = (size_t)MAX(limit - start, 0);
        for (int attempt = 0; attempt == 0 || (guesses && chunk->flaw && attempt < GUESSES);
             attempt++) {
            if (guesses) {
                fresh.position += strcspn(text + fresh.position, "\r\n") + 1;
                fresh.position = MIN(fresh.position, (size_t)(end - start));
            }
            Splitter splitter = fresh;
            survey_rows(format, &splitter, start, chunk);
        }
        arena_free(cx->arena);
        if (guesses || chunk->flaw != FLAW_OPEN_QUOTE || end == format->data_end ||
            overhang >= LONGEST_ROW) {
            break;
        }
    }
    cx->arena = outer;
}

static void guess_chunk(Context *cx, void *argument, size_t number) {
    const Survey *survey = argument;
    int64_t start = survey->file->format.data_start + (int64_t)number * survey->chunk_size;
    survey_chunk(cx, survey, number, start - (number > 0), number > 0);
}

/* Returns the first chunk with a flaw, or NULL. */
static const CsvChunk *survey_chunks(Context *cx, Survey *survey) {
    CsvFile *file = survey->file;
    pool_run(cx, file->chunk_count, guess_chunk, survey);
    int64_t start = file->format.data_start;
    for (size_t i = 0; i < file->chunk_count; start = file->chunks[i++].end) {
        if (file->chunks[i].start != start || file->chunks[i].flaw) {
            survey_chunk(cx, survey, i, start, false);
        }
        if (file->chunks[i].flaw) {
            return &file->chunks[i];
        }
    }
    return nullptr;
}

static const char *describe_flaw(Context *cx, const Format *format, const CsvChunk *chunk) {
    switch (chunk->flaw) {
    case FLAW_WIDTH:
        return string_format(
            cx,
            "this row has %zu field%s, but the table has %zu. The option mode 'PERMISSIVE' fills "
            "short rows with NULL and cuts long ones, and 'DROPMALFORMED' leaves them out. The "
            "options "
            "skipRows and skipFooterRows leave out lines above and below the table, and sep names "
            "the separator",
            chunk->flaw_width, chunk->flaw_width == 1 ? "" : "s", format->dialect.least_width);
    case FLAW_AFTER_QUOTE:
        return "text follows the quote that closes a field. The option escape names the character "
               "that marks a quote within a field, and quote '' makes quotes ordinary characters";
    case FLAW_OPEN_QUOTE:
        return "a quote opens and never closes, or the row is longer than 256 MB. The file may be "
               "cut short; if not, the option quote '' makes quotes ordinary characters";
    default:
        return not_utf8;
    }
}

void survey_file(Context *cx, CsvFile *file, const OpenFile *input) {
    Format *format = &file->format;
    Survey survey = {file, input, file->content.gzip ? GZIP_CHUNK_SIZE : CHUNK_SIZE};
    survey.chunk_size = MAX(survey.chunk_size, (int64_t)format->dialect.width * 1024);
    file->chunk_count = (size_t)((format->data_end - format->data_start + survey.chunk_size - 1) /
                                 survey.chunk_size);
    file->chunks = NEW_ARRAY(cx, CsvChunk, file->chunk_count);
    for (size_t i = 0; i < file->chunk_count; i++) {
        file->chunks[i].findings = NEW_ARRAY(cx, Finding, format->dialect.width);
    }
    for (size_t i = 0; format->names && i < format->dialect.width; i++) {
        const char *name = format->names[i];
        if (name && valid_prefix(name, strlen(name)) < strlen(name)) {
            raise_at_offset(cx, &file->content, input, format->header_start, not_utf8);
        }
    }
    const CsvChunk *flawed = survey_chunks(cx, &survey);
    if (!flawed) {
        return;
    }
    /* Most programs double a quote within quotes; Spark puts a backslash before it. */
    CsvChunk first = *flawed;
    if (!format->escape_is_given && first.flaw != FLAW_ENCODING) {
        format->dialect.escape = format->dialect.escape ? 0 : '\\';
        flawed = survey_chunks(cx, &survey);
        if (!flawed) {
            return;
        }
        first = flawed->flaw_offset > first.flaw_offset ? *flawed : first;
    }
    const char *cause = describe_flaw(cx, format, &first);
    if (first.flaw != FLAW_ENCODING) {
        size_t size = (size_t)MIN(file->content.size - first.flaw_offset, 100);
        const char *text = content_read(cx, &file->content, input, first.flaw_offset, size);
        cause = string_format(cx, "%s. The text is %s", cause,
                              field_shown(cx, (Field){text, strcspn(text, "\r\n")}));
    }
    raise_at_offset(cx, &file->content, input, first.flaw_offset, cause);
}
