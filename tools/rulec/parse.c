/* Drives the parser, which starts again at the next declaration after a syntax error. */
#include "parse.h"

#include <ctype.h>
#include <utf8proc.h>

Term *term_make(Context *cx, TermKind kind, Span span, const char *text, Term *first,
                Term *second) {
    Term *term = NEW(cx, Term);
    *term = (Term){.kind = kind, .span = span, .text = text};
    if (first) {
        PUSH(cx, term->parts, first);
    }
    if (second) {
        PUSH(cx, term->parts, second);
    }
    return term;
}

Declaration *begin_declaration(Parser *parser, DeclarationKind kind, Name name) {
    parser->current = NEW(parser->cx, Declaration);
    *parser->current = (Declaration){
        .kind = kind, .name = name.text, .name_span = name.span, .source = parser->source};
    return parser->current;
}

void end_declaration(Parser *parser, Span span) {
    parser->current->span = span;
    PUSH(parser->cx, parser->source->declarations, parser->current);
    parser->current = nullptr;
}

const char *unquote(Parser *parser, Span span) {
    static const char escapes[] = "nt\"\\";
    static const char meanings[] = "\n\t\"\\";
    const char *source = parser->source->text;
    Text text = text_make(parser->cx);
    for (uint32_t at = span.start + 1; at + 1 < span.end; at++) {
        if (source[at] != '\\') {
            text_add_char(&text, source[at]);
            continue;
        }
        const char *escape = strchr(escapes, source[++at]);
        if (!escape) {
            report_error(parser->compiler, (Span){at - 1, at + 1},
                         "unknown escape; a string has \\n, \\t, \\\" and \\\\");
            return nullptr;
        }
        text_add_char(&text, meanings[escape - escapes]);
    }
    return text_string(&text);
}

static bool starts_declaration(const char *line) {
    static const char *const words[] = {"rule",     "strategy",   "required",   "batch", "fn",
                                        "extern",   "node",       "family",     "enum",  "opaque",
                                        "property", "unresolved", "commutative"};
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        size_t length = strlen(words[i]);
        if (strncmp(line, words[i], length) == 0 && isspace((unsigned char)line[length])) {
            return true;
        }
    }
    return false;
}

static bool check_encoding(Compiler *compiler, const Source *source) {
    for (uint32_t at = 0; at < source->length;) {
        utf8proc_int32_t character = 0;
        utf8proc_ssize_t size =
            utf8proc_iterate((const utf8proc_uint8_t *)source->text + at,
                             (utf8proc_ssize_t)(source->length - at), &character);
        if (size <= 0 || character == 0) {
            report_error(compiler, (Span){at, at + 1}, "this file is not UTF-8 text");
            return false;
        }
        at += (uint32_t)size;
    }
    return true;
}

void parse_source(Compiler *compiler, Source *source) {
    compiler->source = source;
    if (!check_encoding(compiler, source)) {
        return;
    }
    PUSH(compiler->cx, source->line_starts, 0);
    for (const char *at = source->text; (at = strchr(at, '\n')); at++) {
        PUSH(compiler->cx, source->line_starts, (uint32_t)(at + 1 - source->text));
    }
    Parser parser = {.compiler = compiler, .cx = compiler->cx, .source = source};
    for (uint32_t start = 0; !parse_declarations(&parser); start = parser.offset) {
        if (parser.current) {
            PUSH(compiler->cx, compiler->unparsed, parser.current->name);
            parser.current = nullptr;
        }
        uint32_t at = MAX(parser.failed_at, start + 1);
        while (at < source->length &&
               !(source->text[at - 1] == '\n' && starts_declaration(source->text + at))) {
            at++;
        }
        if (at >= source->length) {
            return;
        }
        parser.offset = at;
    }
}

static size_t line_index(const Source *source, uint32_t offset) {
    size_t low = 0;
    for (size_t high = source->line_starts.count; high - low > 1;) {
        size_t middle = (low + high) / 2;
        *(source->line_starts.items[middle] <= offset ? &low : &high) = middle;
    }
    return low;
}

uint32_t start_of_line(const Source *source, uint32_t offset) {
    return source->line_starts.items[line_index(source, offset)];
}

Position position_in(const Source *source, uint32_t offset) {
    uint32_t start = start_of_line(source, offset);
    Span place = {offset - start, offset - start};
    return (Position){line_index(source, offset) + 1,
                      span_position(source->text + start, place).column};
}

const char *documentation_of(Context *cx, const Declaration *declaration) {
    const Source *source = declaration->source;
    const char *text = source->text;
    const char *end = text + start_of_line(source, declaration->span.start);
    const char *start = end;
    while (start > text) {
        const char *above = text + start_of_line(source, (uint32_t)(start - text - 1));
        if (strncmp(above + strspn(above, " \t"), "##", 2) != 0) {
            break;
        }
        start = above;
    }
    Text doc = text_make(cx);
    for (const char *line = start; line < end; line = strchr(line, '\n') + 1) {
        const char *words = strstr(line, "##") + 2;
        words += *words == ' ';
        text_add(&doc, line == start ? "" : "\n");
        text_add_bytes(&doc, words, strcspn(words, "\r\n"));
    }
    return text_string(&doc);
}
