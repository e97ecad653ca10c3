/* The grammar's actions for the statements that aren't queries. */
#include "sql/syntax.h"

#include <ctype.h>

/* ---- Tables and views ---- */

void syntax_create(Parser *parser, StatementKind kind, Span last) {
    Statement *statement = parser->statement;
    statement->kind = kind;
    if (kind == STATEMENT_CREATE_VIEW && !statement->query && !statement->format) {
        syntax_error(parser, last);
    }
    if (statement->replace && statement->if_not_exists) {
        raise_error_at(parser->cx, statement->name_span, "INVALID_STATEMENT_OR_CLAUSE",
                       "OR REPLACE and IF NOT EXISTS contradict each other. Leave one out.");
    }
    if (statement->query && statement->columns.count) {
        raise_error_at(parser->cx, statement->name_span, "INVALID_STATEMENT_OR_CLAUSE",
                       "With AS, the query decides the types of the columns. Leave the types out, "
                       "and use CAST in the query.");
    }
    if (kind == STATEMENT_CREATE_VIEW && statement->query &&
        (statement->format || statement->options.count || statement->partitioned_by.count)) {
        raise_error_at(parser->cx, statement->name_span, "INVALID_STATEMENT_OR_CLAUSE",
                       "A view reads either a query or files, but this one names both.");
    }
    if (!statement->query && statement->column_names.count) {
        raise_error_at(parser->cx, statement->name_span, "INVALID_STATEMENT_OR_CLAUSE",
                       "Each column needs a type.");
    }
}

void syntax_partition_columns(Parser *parser, ColumnDefinitions columns) {
    Names names = {};
    for (size_t i = 0; i < columns.count; i++) {
        PUSH(parser->cx, parser->statement->columns, columns.items[i]);
        PUSH(parser->cx, names, columns.items[i].name);
    }
    parser->statement->partitioned_by = names_list(names);
}

/* `SHOW COLUMNS IN t IN d` lists those of d.t. */
void syntax_columns_in(Parser *parser, const char *database) {
    Names name = {};
    PUSH(parser->cx, name, database);
    PUSH(parser->cx, name, last_part(parser->statement->name));
    parser->statement->name = names_list(name);
}

/* ---- EXPLAIN and SET ---- */

void syntax_explain(Parser *parser, const char *mode, Span at) {
    static const char *const modes[] = {"simple", "extended", "formatted",
                                        "cost",   "codegen",  "analyze"};
    for (size_t i = 0; i < COUNT_OF(modes); i++) {
        if (names_equal(mode, modes[i])) {
            Statement *explain = NEW(parser->cx, Statement);
            *explain = (Statement){
                .kind = STATEMENT_EXPLAIN, .mode = modes[i], .explained = parser->statement};
            parser->statement = explain;
            return;
        }
    }
    syntax_error(parser, at);
}

/* Without the space, and then the quotes, around it. */
static const char *stripped(Context *cx, const char *start, const char *end) {
    while (start < end && isspace((uint8_t)*start)) {
        start++;
    }
    while (start < end && (isspace((uint8_t)end[-1]) || end[-1] == ';')) {
        end--;
    }
    if (end - start >= 2 && strchr("'\"`", *start) && end[-1] == *start) {
        start++;
        end--;
    }
    return string_copy_bytes(cx, start, end - start);
}

/* Comments count only after a space and outside quotes, since a value may be a path with `*`. */
static const char *without_comments(Context *cx, const char *start, const char *end) {
    Text text = text_make(cx);
    char quote = 0;
    for (const char *at = start; at < end; at++) {
        bool may_open = !quote && (isspace((uint8_t)at[-1]) || at[-1] == ';');
        const char *closer = !may_open                   ? nullptr
                             : strncmp(at, "--", 2) == 0 ? "\n"
                             : strncmp(at, "/*", 2) == 0 ? "*/"
                                                         : nullptr;
        if (closer) {
            const char *close = strstr(at + 2, closer);
            at = close ? close + strlen(closer) - 1 : end - 1;
            continue;
        }
        quote = *at == quote ? 0 : !quote && strchr("'\"`", *at) ? *at : quote;
        text_add_char(&text, *at);
    }
    return text_string(&text);
}

/* What follows SET is not SQL: a value such as 10MB or `*` stands unquoted. */
void syntax_setting(Parser *parser, Span text) {
    static const char time_zone[] = "time zone ";
    Context *cx = parser->cx;
    Statement *statement = parser->statement;
    const char *start =
        without_comments(cx, parser->buffer + text.start, parser->buffer + text.end);
    const char *end = start + strlen(start);
    const char *equals = memchr(start, '=', end - start);
    const char *key = stripped(cx, start, equals ? equals : end);
    if (equals) {
        statement->key = key;
        statement->value = stripped(cx, equals + 1, end);
    } else if (strncasecmp(key, time_zone, strlen(time_zone)) == 0) {
        statement->key = "spark.sql.session.timeZone";
        statement->value = stripped(cx, key + strlen(time_zone), key + strlen(key));
    } else if (*key && strcmp(key, "-v") != 0) {
        statement->key = key;
    }
}
