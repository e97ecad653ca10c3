/* How a file is laid out: what its options say, and for the rest what its first lines show. */
#include "storage/csv/csv.h"
#include "types/parse.h"

#include <strings.h>

enum {
    HEAD_SIZE = 64 * 1024,
    LARGEST_HEAD = 64 << 20,
    LINES_TO_JUDGE = 100,
    FIRST_CHARACTERS = 4, /* a zero byte among these is valid UTF-8, but no table starts so */
};

/* ---- Options ---- */

static const char *either_option(Options options, const char *key, const char *alias) {
    return option_get(options, key) ? option_get(options, key) : option_get(options, alias);
}

static char character_of(Context *cx, const char *key, const char *value, char otherwise) {
    if (!value) {
        return otherwise;
    }
    if (strcmp(value, "\\t") == 0) {
        return '\t';
    }
    if (strlen(value) > 1 || value[0] == '\n' || value[0] == '\r') {
        raise_error(cx, "INVALID_OPTIONS", "The option %s takes one ASCII character, not '%s'.",
                    key, value);
    }
    return value[0];
}

static Choice choice_of(Context *cx, Options options, const char *key) {
    if (!option_get(options, key)) {
        return UNSAID;
    }
    return option_flag(cx, options, key, false) ? YES : NO;
}

/* The place of the option's value among `words`; -1 if the option is absent. */
static int word_of(Context *cx, Options options, const char *key, const char *const words[3]) {
    const char *value = option_get(options, key);
    for (int i = 0; value && i < 3 && words[i]; i++) {
        if (names_equal(value, words[i])) {
            return i;
        }
    }
    if (value) {
        raise_error(cx, "INVALID_OPTIONS", "The option %s is '%s' or '%s'%s, not '%s'.", key,
                    words[0], words[1], words[2] ? string_format(cx, " or '%s'", words[2]) : "",
                    value);
    }
    return -1;
}

static int64_t count_of(Context *cx, Options options, const char *key) {
    const char *value = option_get(options, key);
    int64_t count = -1;
    if (value && (!parse_integer(value, strlen(value), &count) || count < 0)) {
        raise_error(cx, "INVALID_OPTIONS", "The option %s is a number of lines, not '%s'.", key,
                    value);
    }
    return count;
}

static const DatePattern *pattern_of(Context *cx, const char *text) {
    return text ? date_pattern_compile(cx, text, strlen(text), true) : nullptr;
}

static Format format_of_options(Context *cx, Options options) {
    static const char *const modes[] = {"FAILFAST", "PERMISSIVE", "DROPMALFORMED"};
    static const char *const marks[] = {".", ",", nullptr};
    const char *null_text = option_get(options, "nullValue");
    int mode = word_of(cx, options, "mode", modes);
    Format format = {
        .dialect = {.separator =
                        character_of(cx, "sep", either_option(options, "sep", "delimiter"), 0),
                    .quote = character_of(cx, "quote", option_get(options, "quote"), '"'),
                    .escape = character_of(cx, "escape", option_get(options, "escape"), 0),
                    .comment = character_of(cx, "comment", option_get(options, "comment"), 0),
                    .ragged = mode < 0 ? RAGGED_FAILS : (Ragged)mode,
                    .keeps_empty_rows = !option_flag(cx, options, "skipEmptyRows", true)},
        .notation = {.date = pattern_of(cx, option_get(options, "dateFormat")),
                     .timestamp = pattern_of(
                         cx, either_option(options, "timestampFormat", "timestampNTZFormat"))},
        .has_null_text = null_text && *null_text,
        .null_text = {null_text, null_text ? strlen(null_text) : 0},
        .infers_types = option_flag(cx, options, "inferSchema", true) || options.declared,
        .escape_is_given = option_get(options, "escape") != nullptr,
        .header = choice_of(cx, options, "header"),
        .trims_before = choice_of(cx, options, "ignoreLeadingWhiteSpace"),
        .trims_after = choice_of(cx, options, "ignoreTrailingWhiteSpace"),
        .decimal_comma = (Choice)(NO + word_of(cx, options, "decimalSeparator", marks))};
    if (format.dialect.quote && format.dialect.quote == format.dialect.separator) {
        raise_error(cx, "INVALID_OPTIONS", "The options sep and quote name the same character.");
    }
    if (format.dialect.escape == format.dialect.quote) {
        format.dialect.escape = 0; /* a doubled quote is always one quote */
    }
    return format;
}

/* ---- The first lines ---- */

typedef struct Line {
    size_t start, end;
    Field *fields;
    size_t width;
    size_t filled, extent; /* how many fields aren't empty, and one past the last of them */
    bool follows_gap;
} Line;

/* The lines that aren't empty, under one separator. */
typedef struct Head {
    Dialect dialect;
    ARRAY(Line) lines;
    size_t width;  /* that most lines have */
    size_t header; /* the first line that is no title */
    double fit;    /* the share of lines from there on that have that width */
} Head;

typedef struct Sample {
    char *text;
    size_t size, start;
    bool is_whole;
} Sample;

static void split_head(Context *cx, Head *head, Sample sample) {
    Splitter splitter =
        splitter_make(cx, &head->dialect, sample.text, sample.size, sample.is_whole);
    splitter.position = sample.start;
    bool follows_gap = false;
    while (head->lines.count < LINES_TO_JUDGE && split_rows(&splitter)) {
        for (size_t row = 0; row < splitter.row_count && head->lines.count < LINES_TO_JUDGE;
             row++) {
            Line line = {.width = splitter.rows[row].count, .follows_gap = follows_gap};
            line.fields = NEW_UNINITIALIZED(cx, Field, line.width);
            for (size_t i = 0; i < line.width; i++) {
                line.fields[i] = raw_field(&splitter, row, i);
                if (field_bare(&head->dialect, line.fields[i]).length) {
                    line.filled++;
                    line.extent = i + 1;
                }
            }
            line.start = (size_t)(line.fields[0].text - sample.text);
            line.end = splitter.ends[splitter.rows[row].first + line.width - 1] + 1;
            if (line.filled) {
                PUSH(cx, head->lines, line);
                follows_gap = false;
            } else {
                bool is_rest_of_crlf =
                    line.start > 0 && memcmp(sample.text + line.start - 1, "\r\n", 2) == 0;
                follows_gap |= !is_rest_of_crlf;
            }
        }
    }
}

static size_t lines_of_width(const Head *head, size_t from, size_t width) {
    size_t count = 0;
    for (size_t i = from; i < head->lines.count; i++) {
        count += head->lines.items[i].width == width;
    }
    return count;
}

static bool is_typed(const Head *head, size_t number, size_t place) {
    const Line *line = &head->lines.items[number];
    Field field = place < line->width ? field_bare(&head->dialect, line->fields[place]) : (Field){};
    return field.length && spelling_of(field, &(Notation){}, AS_ANYTHING).readings;
}

/* Whether words in this line stand over numbers or dates in the next. */
static bool names_the_next(const Head *head, size_t number) {
    bool names = false;
    for (size_t i = 0; number + 1 < head->lines.count && i < head->lines.items[number].extent;
         i++) {
        names |= !is_typed(head, number, i) && is_typed(head, number + 1, i) &&
                 field_bare(&head->dialect, head->lines.items[number].fields[i]).length;
    }
    return names;
}

static bool has_typed_field(const Head *head, size_t number) {
    for (size_t i = 0; i < head->lines.items[number].extent; i++) {
        if (is_typed(head, number, i)) {
            return true;
        }
    }
    return false;
}

/* Titles are lines that fill little of the table's width, or stand apart and don't have it. They
 * are skipped only on a sign that the line after them is the header. */
static size_t count_titles(const Head *head) {
    size_t extent = 0;
    for (size_t i = 0; i < head->lines.count; i++) {
        extent = head->lines.items[i].width == head->width
                     ? MAX(extent, head->lines.items[i].extent)
                     : extent;
    }
    for (size_t i = 1; i < head->lines.count; i++) {
        const Line *above = &head->lines.items[i - 1];
        const Line *line = &head->lines.items[i];
        if (above->width >= head->width && above->filled * 2 > extent) {
            return 0;
        }
        if (line->width + 1 >= head->width && line->filled * 2 > extent &&
            (names_the_next(head, i) || (line->follows_gap && !has_typed_field(head, i)))) {
            return i;
        }
    }
    return 0;
}

static Head judge_head(Context *cx, const Format *format, char separator, Sample sample,
                       bool may_have_titles) {
    Head head = {.dialect = format->dialect};
    head.dialect.separator = separator;
    split_head(cx, &head, sample);
    if (!format->escape_is_given && memchr(sample.text, '\\', sample.size)) {
        Head escaped = {.dialect = head.dialect};
        escaped.dialect.escape = '\\';
        split_head(cx, &escaped, sample);
        head = escaped.lines.count > head.lines.count ? escaped : head;
    }
    size_t most = 0;
    for (size_t i = 0; i < head.lines.count; i++) {
        size_t width = head.lines.items[i].width;
        size_t count = lines_of_width(&head, 0, width);
        if (count > most || (count == most && width > head.width)) {
            most = count;
            head.width = width;
        }
    }
    head.header = may_have_titles ? count_titles(&head) : 0;
    if (head.lines.count && head.lines.items[head.header].width > 1) {
        size_t width = head.lines.items[head.header].width;
        size_t fitting = lines_of_width(&head, head.header, width);
        for (size_t i = head.header; i < head.lines.count; i++) {
            const Line *line = &head.lines.items[i];
            fitting += line->width == width + 1 && line->extent <= width;
        }
        head.fit = (double)fitting / (double)(head.lines.count - head.header);
    }
    return head;
}

static Head choose_head(Context *cx, const Format *format, Sample sample, bool may_have_titles,
                        char *rival) {
    *rival = 0;
    if (format->dialect.separator) {
        return judge_head(cx, format, format->dialect.separator, sample, may_have_titles);
    }
    Head best = judge_head(cx, format, ',', sample, may_have_titles);
    for (const char *separator = ";\t|"; *separator; separator++) {
        if (!memchr(sample.text, *separator, sample.size)) {
            continue;
        }
        Head head = judge_head(cx, format, *separator, sample, may_have_titles);
        if (head.fit > best.fit ||
            (head.fit > 0 && head.fit == best.fit && head.width > best.width) ||
            (best.lines.count == 0 && head.lines.count > 0)) {
            best = head;
            *rival = 0;
        } else if (head.fit > 0 && head.fit == best.fit && head.width == best.width) {
            *rival = *separator;
        }
    }
    return best;
}

static size_t skip_line(Sample sample, size_t at) {
    while (at < sample.size && sample.text[at] != '\n' && sample.text[at] != '\r') {
        at++;
    }
    return MIN(at + (memcmp(sample.text + at, "\r\n", 2) == 0 ? 2 : 1), sample.size);
}

/* Steps over a byte-order mark, Excel's line that names the separator, and `skipped` lines. */
static size_t first_line(Format *format, Sample sample, int64_t skipped) {
    size_t start = memcmp(sample.text, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;
    const char *hint = sample.text + start;
    if (strncasecmp(hint, "sep=", 4) == 0 && (hint[5] == '\n' || hint[5] == '\r') &&
        hint[4] >= '\t') {
        format->dialect.separator = format->dialect.separator ? format->dialect.separator : hint[4];
        start = skipped > 0 ? start : skip_line(sample, start);
    }
    for (; skipped > 0 && start < sample.size; skipped--) {
        start = skip_line(sample, start);
    }
    return start;
}

/* Where the last `count` lines that aren't empty start. */
static int64_t footer_start(Context *cx, const Content *content, const OpenFile *input,
                            int64_t count) {
    int64_t end = content->size;
    bool in_line = false;
    while (end > 0 && count > 0) {
        size_t size = (size_t)MIN(end, HEAD_SIZE);
        const char *text = content_read(cx, content, input, end - (int64_t)size, size);
        for (; size > 0; size--, end--) {
            bool is_break = text[size - 1] == '\n' || text[size - 1] == '\r';
            if (is_break && in_line && --count == 0) {
                return end;
            }
            in_line = !is_break;
        }
    }
    return end;
}

static void take_names(Context *cx, Format *format, const Head *head, Options options) {
    const Line *first = &head->lines.items[head->header];
    Dialect *dialect = &format->dialect;
    /* Fields at the end that have no name count only as far as rows fill them. */
    dialect->least_width = dialect->width = format->header == NO ? first->width : first->extent;
    for (size_t i = head->header; i < head->lines.count; i++) {
        dialect->width = MAX(dialect->width, MIN(head->lines.items[i].extent, first->width));
    }
    format->names = NEW_ARRAY(cx, const char *, MAX(dialect->width, options.declared_count));
    bool as_declared = false;
    for (size_t i = 0; i < dialect->width; i++) {
        Field name = first->fields[i];
        format->has_padded_names |= field_trimmed(name).length != name.length;
        name = field_trimmed(field_unquote(dialect, &name) ? field_unescaped(cx, dialect, name)
                                                           : name);
        format->names[i] = string_copy_bytes(cx, name.text, name.length);
        as_declared |=
            i < options.declared_count && names_equal(format->names[i], options.declared[i].name);
    }
    if (options.declared) {
        dialect->least_width = dialect->width = options.declared_count;
        format->header = format->header ? format->header : as_declared ? YES : NO;
    }
    format->header_start = (int64_t)first->start;
    format->data_start = (int64_t)(format->header == NO ? first->start : first->end);
}

/* Whether the line under the header has no number or date where the next two have them, but words
 * over some and gaps over others, as a row of units does. */
static bool has_units_row(const Head *head) {
    size_t number = head->header + 1;
    if (number + 2 >= head->lines.count || has_typed_field(head, number)) {
        return false;
    }
    const Line *line = &head->lines.items[number];
    bool seen[2] = {false, false};
    for (size_t i = 0; i < line->width; i++) {
        seen[field_bare(&head->dialect, line->fields[i]).length > 0] |=
            is_typed(head, number + 1, i) && is_typed(head, number + 2, i);
    }
    return seen[0] && seen[1];
}

static void skip_second_header(Context *cx, Format *format, const Head *head,
                               const Content *content, const OpenFile *input, Options options) {
    int64_t rows = count_of(cx, options, "headerRows");
    if (rows == 0 || rows > LINES_TO_JUDGE / 2) {
        raise_error(cx, "INVALID_OPTIONS",
                    "The option headerRows is from 1 to %d. For no header, set header 'false'.",
                    LINES_TO_JUDGE / 2);
    }
    if (rows > 1) {
        format->data_start =
            (int64_t)head->lines.items[MIN(head->header + (size_t)rows, head->lines.count) - 1].end;
    } else if (rows < 0 && !format->has_null_text && has_units_row(head)) {
        raise_at_offset(cx, content, input, (int64_t)head->lines.items[head->header + 1].start,
                        "this row looks like units or a second header. The option headerRows '2' "
                        "leaves it out, and '1' keeps it");
    }
}

Format format_discover(Context *cx, const Content *content, const OpenFile *input,
                       Options options) {
    Format format = format_of_options(cx, options);
    int64_t skipped = count_of(cx, options, "skipRows");
    Arena *scratch = arena_child(cx, cx->arena);
    Arena *outer = use_arena(cx, scratch);
    format.data_end = footer_start(cx, content, input, count_of(cx, options, "skipFooterRows"));
    Head head = {};
    Sample sample = {};
    char rival = 0;
    for (int64_t size = HEAD_SIZE; head.lines.count < 4 && !sample.is_whole && size <= LARGEST_HEAD;
         size *= 4) {
        arena_reset(scratch);
        sample.size = (size_t)MIN(size, format.data_end);
        sample.text = content_read(cx, content, input, 0, sample.size);
        sample.is_whole = size >= format.data_end;
        if (memchr(sample.text, 0, MIN(sample.size, FIRST_CHARACTERS))) {
            raise_at_offset(cx, content, input, 0, not_utf8);
        }
        sample.start = first_line(&format, sample, skipped);
        head = choose_head(cx, &format, sample, skipped < 0 && format.header != NO, &rival);
    }
    cx->arena = outer;
    if (rival) {
        raise_at_offset(
            cx, content, input, (int64_t)head.lines.items[head.header].start,
            string_format(
                cx, "both '%c' and '%s' could separate its fields. Say which with the option sep",
                head.dialect.separator, rival == '\t' ? "\\t" : (char[]){rival, 0}));
    }
    format.dialect = head.dialect;
    if (head.lines.count) {
        take_names(cx, &format, &head, options);
        if (format.header != NO) {
            skip_second_header(cx, &format, &head, content, input, options);
        }
    } else {
        /* There is no row, or the first has a flaw, which the survey then finds. */
        format.dialect.width = 1;
        format.data_start = (int64_t)sample.start;
    }
    format.data_start = MIN(format.data_start, format.data_end);
    arena_free(scratch);
    return format;
}
