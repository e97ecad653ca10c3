/* Values and names as SQL text. A literal reads back with exactly its type. */
#include "sql/printing.h"
#include "types/decimal.h"

#include <math.h>

/* The words that Spark or planlab may take for syntax where a name could stand. */
static const char keywords[] =
    " all and anti any array as asc between both by case cast cluster collate comment cross cube"
    " current current_date current_time current_timestamp current_user desc distinct distribute div"
    " else end escape except exists false fetch filter following for from full group grouping"
    " having identifier ignore ilike in inner intersect interval into is join lateral leading left"
    " like limit minus natural not null nulls offset on or order outer over partition pivot"
    " placing preceding recursive regexp respect right rlike rollup select semi session_user some"
    " sort table tablesample then trailing true union unpivot user using values when"
    " where window with ";

static bool is_plain_name(Context *cx, const char *name) {
    size_t length = strspn(name, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789");
    return length && !name[length] && !(*name >= '0' && *name <= '9') &&
           !strcasestr(keywords, string_format(cx, " %s ", name));
}

const char *sql_name(Context *cx, const char *name) {
    if (is_plain_name(cx, name)) {
        return name;
    }
    if (strpbrk(name, BREAK NESTED)) {
        raise_error(cx, "UNSUPPORTED_FEATURE.PRINT_SQL", "The name `%s` is not UTF-8.", name);
    }
    Text text = text_make(cx);
    text_add_quoted(&text, name, strlen(name), '`');
    return text_string(&text);
}

static void add_binary(Text *text, String bytes) {
    text_add(text, "X'");
    for (size_t i = 0; i < bytes.length; i++) {
        text_format(text, "%02X", (uint8_t)string_data(&bytes)[i]);
    }
    text_add_char(text, '\'');
}

/* Spark replaces `${name}` by a setting before it parses, even within a string. */
static void add_string(Text *text, String string) {
    const char *bytes = string_data(&string);
    size_t start = text->length;
    text_add_char(text, '\'');
    for (size_t at = 0, size = 0; at < string.length; at += size) {
        int32_t code = 0;
        size = decode_character(bytes + at, string.length - at, &code);
        if (code < 0) {
            text->length = start;
            text_add(text, "CAST(");
            add_binary(text, string);
            text_add(text, " AS STRING)");
            return;
        }
        bool is_control = code < ' ' || (code >= 0x7F && code < 0xA0);
        if (is_control || (code == '{' && at > 0 && bytes[at - 1] == '$')) {
            text_format(text, "\\u%04X", (unsigned)code);
        } else {
            text_add(text, code == '\'' || code == '\\' ? "\\" : "");
            text_add_bytes(text, bytes + at, size);
        }
    }
    text_add_char(text, '\'');
}

static void add_array(Text *text, Type type, Array array) {
    text_add(text, "array(");
    for (size_t i = 0; i < array.count; i++) {
        text_add(text, i ? ", " : "");
        add_sql_literal(text, type_element(type), array.items[i]);
    }
    text_add_char(text, ')');
}

static bool has_no_digits(double real) { return !isfinite(real) || (real == 0 && signbit(real)); }

/* Whether the plainest spelling would have another type. */
static bool needs_cast(Type type, Value value) {
    if (value.is_null) {
        return type.kind != TYPE_VOID;
    }
    if (type.kind == TYPE_DECIMAL) {
        return type.precision != MAX(decimal_digit_count(value.decimal), type.scale);
    }
    return type.kind == TYPE_ARRAY ? value.array.count == 0
                                   : type_is_floating(type) && has_no_digits(value.real);
}

static void add_spelling(Text *text, Type type, Value value) {
    static const char *const around[TYPE_UNSUPPORTED + 1][2] = {
        [TYPE_TINYINT] = {"", "Y"},
        [TYPE_SMALLINT] = {"", "S"},
        [TYPE_BIGINT] = {"", "L"},
        [TYPE_FLOAT] = {"", "F"},
        [TYPE_DOUBLE] = {"", "D"},
        [TYPE_DATE] = {"DATE '", "'"},
        [TYPE_TIMESTAMP] = {"TIMESTAMP '", "'"},
        [TYPE_TIMESTAMP_NTZ] = {"TIMESTAMP_NTZ '", "'"},
    };
    const char *before = around[type.kind][0];
    const char *after = around[type.kind][1];
    if (type_is_floating(type) && has_no_digits(value.real)) {
        before = after = "'";
    } else if (type.kind == TYPE_DECIMAL && type.scale == 0) {
        after = "BD";
    }
    text_add(text, before ? before : "");
    value_format(text, type, value);
    text_add(text, after ? after : "");
}

void add_sql_literal(Text *text, Type type, Value value) {
    bool is_cast = needs_cast(type, value);
    text_add(text, is_cast ? "CAST(" : "");
    if (value.is_null) {
        text_add(text, "NULL");
    } else if (type.kind == TYPE_STRING) {
        add_string(text, value.string);
    } else if (type.kind == TYPE_BINARY) {
        add_binary(text, value.string);
    } else if (type.kind == TYPE_ARRAY) {
        add_array(text, type, value.array);
    } else {
        add_spelling(text, type, value);
    }
    if (is_cast) {
        text_format(text, " AS %s)", type_sql_name(text->cx, type));
    }
}
