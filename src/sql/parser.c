/* The parser's entry points, and its errors. */
#include "sql/syntax.h"

#include <ctype.h>

enum { QUOTED_AT_MOST = 60 };

static Parser parse(Context *cx, const char *text, Goal goal, Span imposed_span) {
    Parser parser = {.cx = cx,
                     .goal = goal,
                     .text = text,
                     .length = strlen(text),
                     .imposed_span = imposed_span,
                     .statement = NEW(cx, Statement)};
    if (parser.length > INT32_MAX / 2) {
        raise_error(cx, "STATEMENT_TOO_LONG", "A statement may be at most 1 GB long.");
    }
    Span before = cx->span;
    parser_run(&parser);
    cx->span = before;
    return parser;
}

Statement *parse_statement(Context *cx, const char *text) {
    return parse(cx, text, GOAL_STATEMENT, (Span){}).statement;
}

Node *parse_view(Context *cx, const char *text, Span at) {
    return parse(cx, text, GOAL_STATEMENT, at).statement->query;
}

Node *parse_expression(Context *cx, const char *text) {
    return parse(cx, text, GOAL_EXPRESSION, (Span){}).expression;
}

Type parse_type(Context *cx, const char *text) { return parse(cx, text, GOAL_TYPE, (Span){}).type; }

ColumnDefinitions parse_schema(Context *cx, const char *text) {
    return parse(cx, text, GOAL_SCHEMA, (Span){}).statement->columns;
}

/* ---- Errors ---- */

void syntax_error(Parser *parser, Span at) {
    Context *cx = parser->cx;
    if (at.start >= parser->length) {
        size_t end = parser->length;
        while (end > 1 && isspace((uint8_t)parser->text[end - 1])) {
            end--;
        }
        raise_error_at(cx, (Span){end ? end - 1 : 0, end}, "PARSE_SYNTAX_ERROR",
                       "Syntax error at or near end of input.");
    }
    const char *token = parser->text + at.start;
    size_t length = MIN(at.end - at.start, QUOTED_AT_MOST);
    while (length > 1 && is_continuation_byte(token[length])) {
        length--;
    }
    bool is_lone_quote = length == 1 && strchr("'\"`", *token);
    raise_error_at(cx, at, "PARSE_SYNTAX_ERROR", "Syntax error at or near '%.*s'%s.", (int)length,
                   token, is_lone_quote ? ": this quote is never closed" : "");
}

void syntax_expect(Parser *parser, const char *found, const char *wanted, Span at) {
    if (!names_equal(found, wanted)) {
        syntax_error(parser, at);
    }
}

void syntax_refuse(Parser *parser, Span at, const char *feature) {
    if (!feature) {
        char *words = string_copy_bytes(parser->cx, parser->text + at.start, at.end - at.start);
        for (char *letter = words; *letter; letter++) {
            *letter = *letter >= 'a' && *letter <= 'z' ? (char)(*letter - 'a' + 'A') : *letter;
        }
        feature = words;
    }
    raise_error_at(parser->cx, at, "UNSUPPORTED_FEATURE", "%s is not supported.", feature);
}
