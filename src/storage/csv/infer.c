/* From what the survey saw to a file's columns. Types are Spark's. Where a column could be read in
 * two ways, the file's other columns decide; where they don't, a message asks for an option. */
#include "base/map.h"
#include "storage/csv/csv.h"

#include <strings.h>

typedef struct Inference {
    CsvFile *file;
    const OpenFile *input;
    Options options;
    Finding *findings; /* for each field, over all chunks */
    /* The readings that some column has and that none other of its kind would give. */
    bool saw_point, saw_comma, saw_day_first, saw_month_first;
    bool is_padded;
} Inference;

const char *field_shown(Context *cx, Field field) {
    enum { LONGEST = 60 };
    Text text = text_make(cx);
    text_add_printable(&text, field.text, MIN(field.length, (size_t)LONGEST));
    return string_format(cx, "'%s%s'", text_string(&text), field.length > LONGEST ? "..." : "");
}

static bool has_values(const Finding *finding) { return finding->spelling.readings != AS_ANYTHING; }

static void merge_findings(Context *cx, Inference *inference) {
    const CsvFile *file = inference->file;
    inference->findings = NEW_ARRAY(cx, Finding, file->format.dialect.width);
    inference->is_padded = file->format.has_padded_names;
    for (size_t place = 0; place < file->format.dialect.width; place++) {
        Finding *all = &inference->findings[place];
        all->spelling.readings = AS_ANYTHING;
        for (size_t i = 0; i < file->chunk_count; i++) {
            const Finding *one = &file->chunks[i].findings[place];
            all->spelling.readings &= one->spelling.readings;
            all->spelling.traits |= one->spelling.traits;
            all->doubt = all->doubt ? all->doubt : one->doubt;
            all->digits = MAX(all->digits, one->digits);
        }
        unsigned readings = all->spelling.readings;
        inference->saw_point |= (readings & AS_POINT) && !(readings & AS_COMMA);
        inference->saw_comma |=
            (readings & AS_COMMA_DOUBLE) && !(readings & (AS_POINT | AS_COMMA_BIGINT));
        inference->saw_day_first |= (readings & AS_DAY_FIRST) && !(readings & AS_MONTH_FIRST);
        inference->saw_month_first |= (readings & AS_MONTH_FIRST) && !(readings & AS_DAY_FIRST);
        inference->is_padded |= readings && (all->spelling.traits & HAS_PADDING);
    }
}

/* The field that starts at `offset`, if it is short and has no quote within it. */
static Field field_at(Context *cx, const Inference *inference, int64_t offset) {
    const CsvFile *file = inference->file;
    const Dialect *dialect = &file->format.dialect;
    size_t size = (size_t)MIN(file->content.size - offset, 100);
    const char *text = content_read(cx, &file->content, inference->input, offset, size);
    text += strspn(text, " ");
    bool quoted = dialect->quote && *text == dialect->quote;
    char stops[] = {(char)(quoted ? dialect->quote : dialect->separator), '\r', '\n', 0};
    return field_trimmed((Field){text + quoted, strcspn(text + quoted, stops)});
}

[[noreturn]] static void raise_doubt(Context *cx, const Inference *inference, size_t place,
                                     const char *name, const char *doubt) {
    int64_t offset = inference->findings[place].doubt;
    raise_at_offset(cx, &inference->file->content, inference->input, offset,
                    string_format(cx, "in the column `%s`, %s %s", name,
                                  field_shown(cx, field_at(cx, inference, offset)), doubt));
}

/* AS_POINT or AS_COMMA; 0 if the column is no number after all. */
static unsigned choose_mark(Context *cx, const Inference *inference, size_t place,
                            const char *name) {
    const Format *format = &inference->file->format;
    Spelling spelling = inference->findings[place].spelling;
    bool point = spelling.readings & AS_POINT;
    bool comma = spelling.readings & AS_COMMA;
    unsigned marks = spelling.traits & (HAS_POINT | HAS_COMMA);
    if (format->decimal_comma) {
        return format->decimal_comma == YES ? AS_COMMA : AS_POINT;
    }
    if (!marks) {
        bool may_be_telephone = (spelling.traits & (HAS_GAP | HAS_SHORT_GAP)) == HAS_GAP;
        return may_be_telephone && !inference->saw_comma ? 0 : AS_POINT; /* 555 123 456 */
    }
    if (point != comma) {
        /* 192.168.100.200 is a number only where others have a decimal comma. */
        return point ? AS_POINT : marks == HAS_POINT && !inference->saw_comma ? 0 : AS_COMMA;
    }
    if (inference->saw_point != inference->saw_comma) {
        return inference->saw_point ? AS_POINT : AS_COMMA;
    }
    /* Programs that write a decimal comma separate fields with a semicolon. */
    if (marks == HAS_POINT && format->dialect.separator != ';') {
        return AS_POINT;
    }
    raise_doubt(cx, inference, place, name,
                "could have a decimal mark or a mark between thousands, and no other value tells "
                "which. Name the decimal mark with the option decimalSeparator '.' or ','");
}

static Type number_type(const Finding *finding, unsigned mark) {
    unsigned readings = finding->spelling.readings;
    if (readings & mark & AS_INT) {
        return type_of(TYPE_INT);
    }
    if (readings & mark & (AS_POINT_BIGINT | AS_COMMA_BIGINT)) {
        return type_of(TYPE_BIGINT);
    }
    if (readings & AS_PLAIN_DECIMAL) {
        return type_decimal(MAX(finding->digits, 20), 0);
    }
    return type_of(readings & mark ? TYPE_DOUBLE : TYPE_STRING);
}

static bool month_comes_first(Context *cx, const Inference *inference, size_t place,
                              const char *name) {
    Spelling spelling = inference->findings[place].spelling;
    bool day_first = spelling.readings & AS_DAY_FIRST;
    if (!day_first || !(spelling.readings & AS_MONTH_FIRST) || !(spelling.traits & HAS_DAY_ORDER)) {
        return !day_first;
    }
    if (inference->saw_day_first != inference->saw_month_first) {
        return inference->saw_month_first;
    }
    raise_doubt(
        cx, inference, place, name,
        spelling.readings & AS_DAY_FIRST_DATE
            ? "could have the day or the month first, and no other value tells which. Say "
              "which with an option such as dateFormat 'd/M/yyyy' or 'M/d/yyyy'"
            : "could have the day or the month first, and no other value tells which. Say "
              "which with an option such as timestampFormat 'd/M/yyyy H:mm' or 'M/d/yyyy H:mm'");
}

static Type infer_type(Context *cx, const Inference *inference, const char *name,
                       CsvColumn *column) {
    const Finding *finding = &inference->findings[column->place];
    unsigned readings = finding->spelling.readings;
    if (!has_values(finding)) {
        return type_of(TYPE_VOID);
    }
    if (readings & AS_MOMENT) {
        column->notation.month_first = month_comes_first(cx, inference, column->place, name);
        return type_of(readings & (AS_DAY_FIRST_DATE | AS_MONTH_FIRST_DATE) ? TYPE_DATE
                                                                            : TYPE_TIMESTAMP);
    }
    if (readings & AS_NUMBER) {
        unsigned mark = choose_mark(cx, inference, column->place, name);
        column->notation.decimal_comma = mark == AS_COMMA;
        return number_type(finding, mark);
    }
    if (readings & AS_SHORT_YEAR) {
        raise_doubt(
            cx, inference, column->place, name,
            "looks like a date with a year of two digits. Say how to read it with an option "
            "such as dateFormat 'd/M/yy', 'M/d/yy' or 'd-MMM-yy'");
    }
    return type_of(readings & AS_BOOLEAN ? TYPE_BOOLEAN : TYPE_STRING);
}

/* Blanks around a value are padding, but in prose that was cut at any place they are text: there
 * some values have one before and others after, in a file that pads nothing else. */
static void choose_trimming(const Inference *inference, CsvColumn *column) {
    const unsigned prose = HAS_BLANK_BEFORE_ONLY | HAS_BLANK_AFTER_ONLY | HAS_SENTENCE_LENGTH;
    const Format *format = &inference->file->format;
    bool trims = inference->is_padded ||
                 (inference->findings[column->place].spelling.traits & prose) != prose;
    column->trims_before = format->trims_before ? format->trims_before == YES : trims;
    column->trims_after = format->trims_after ? format->trims_after == YES : trims;
}

/* A first row that has a value of the right type over each typed column may be data. */
static void check_header(Context *cx, const Inference *inference) {
    const Format *format = &inference->file->format;
    size_t typed = 0;
    for (size_t place = 0; place < format->dialect.width; place++) {
        const Finding *finding = &inference->findings[place];
        Field name = {format->names[place], strlen(format->names[place])};
        if (finding->spelling.readings && has_values(finding) && name.length) {
            if (!(spelling_of(name, &format->notation, AS_ANYTHING).readings &
                  finding->spelling.readings)) {
                return;
            }
            typed++;
        }
    }
    if (typed) {
        raise_at_offset(
            cx, &inference->file->content, inference->input, format->header_start,
            "the first row could be data or the names of the columns. Say which with the "
            "option header 'false' or 'true'");
    }
}

/* A last row that starts with "Total" and has empty fields would count twice in each sum. */
static void check_footer(Context *cx, const Inference *inference) {
    static const char *const words[] = {"total", "totals", "total:", "grand total", "sum"};
    const CsvFile *file = inference->file;
    const CsvChunk *last = file->chunks + file->chunk_count;
    while (last > file->chunks && last[-1].rows == 0) {
        last--;
    }
    if (last-- == file->chunks || option_get(inference->options, "skipFooterRows")) {
        return;
    }
    bool has_gaps = false;
    bool has_numbers = false;
    for (size_t place = 0; place < file->format.dialect.width; place++) {
        has_gaps |= last->findings[place].empty > 0 && has_values(&inference->findings[place]);
        has_numbers |= has_values(&last->findings[place]) &&
                       (last->findings[place].spelling.readings & AS_NUMBER);
    }
    Field first = field_at(cx, inference, last->last_row);
    for (size_t i = 0; has_gaps && has_numbers && i < COUNT_OF(words); i++) {
        if (first.length == strlen(words[i]) &&
            strncasecmp(first.text, words[i], first.length) == 0) {
            raise_at_offset(
                cx, &file->content, inference->input, last->last_row,
                "the last row looks like a row of totals. The option skipFooterRows '1' "
                "leaves it out, and '0' keeps it");
        }
    }
}

/* As in Spark, a field with no name is _c3, and names that repeat get their place appended. */
static const char **column_names(Context *cx, const Format *format) {
    const char **names = NEW_ARRAY(cx, const char *, format->dialect.width);
    Map first_with = {};
    for (size_t place = 0; place < format->dialect.width; place++) {
        const char *name = format->header == NO ? "" : format->names[place];
        const char **earlier = (const char **)map_get(&first_with, name_hash(name));
        if (!*name) {
            names[place] = string_format(cx, "_c%zu", place);
        } else if (earlier) {
            *earlier = string_format(cx, "%s%td", format->names[earlier - names], earlier - names);
            names[place] = string_format(cx, "%s%zu", name, place);
        } else {
            names[place] = name;
            map_put(cx, &first_with, name_hash(name), (void *)&names[place]);
        }
    }
    return names;
}

static size_t infer_columns(Context *cx, const Inference *inference, TableColumn *columns) {
    CsvFile *file = inference->file;
    const Format *format = &file->format;
    const TableColumn *declared = inference->options.declared;
    const char **names = declared ? nullptr : column_names(cx, format);
    size_t count = 0;
    for (size_t place = 0; place < format->dialect.width; place++) {
        const Finding *finding = &inference->findings[place];
        if (!declared && format->header != NO && !*format->names[place] && !has_values(finding)) {
            continue; /* a spreadsheet's margin */
        }
        CsvColumn *column = &file->columns[count];
        *column = (CsvColumn){.place = place, .notation = format->notation};
        const char *name = declared ? declared[place].name : names[place];
        bool is_text = declared && type_layout(declared[place].type) == LAYOUT_STRING;
        Type type = is_text ? type_of(TYPE_STRING) : infer_type(cx, inference, name, column);
        choose_trimming(inference, column);
        column->has_bounds = !(finding->spelling.traits & HAS_RARE_SPELLING) &&
                             (type_is_integral(type) || type.kind == TYPE_DATE);
        columns[count++] = (TableColumn){.name = name, .type = type};
    }
    return count;
}

SourceFile csv_open(Context *cx, const OpenFile *input, Options options) {
    CsvFile *file = NEW(cx, CsvFile);
    const char *encoding = option_get(options, "encoding");
    file->content = content_open(cx, input, encoding ? encoding : option_get(options, "charset"));
    file->format = format_discover(cx, &file->content, input, options);
    survey_file(cx, file, input);
    if (!file->format.names) {
        return (SourceFile){.state = file};
    }
    Inference inference = {.file = file, .input = input, .options = options};
    merge_findings(cx, &inference);
    if (file->format.header == UNSAID) {
        check_header(cx, &inference);
    }
    check_footer(cx, &inference);
    TableColumn *columns = NEW_ARRAY(cx, TableColumn, file->format.dialect.width);
    file->columns = NEW_ARRAY(cx, CsvColumn, file->format.dialect.width);
    int64_t *rows = NEW_ARRAY(cx, int64_t, file->chunk_count);
    for (size_t i = 0; i < file->chunk_count; i++) {
        rows[i] = file->chunks[i].rows;
    }
    return (SourceFile){columns, infer_columns(cx, &inference, columns), rows, file->chunk_count,
                        file};
}
