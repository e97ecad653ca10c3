/* The text of a generated function: names, lines, comments, branches and loops. */
#include "codegen/writer.h"

#include "sql/notation.h"
#include "types/characters.h"

enum { LONGEST_STEM = 24, LONGEST_COMMENT = 400, COMMENT_WIDTH = 88, MOST_CHEAP_LINES = 32 };

/* Small letters and a number of its own keep it apart from keywords, macros and other names. */
const char *fresh_name(Writer *writer, const char *stem) {
    Text name = text_make(writer->cx);
    for (; *stem && name.length < LONGEST_STEM; stem++) {
        if (ascii_is_letter(*stem) || (name.length && ascii_is_digit(*stem))) {
            text_add_char(&name, (char)(*stem | 0x20));
        } else if (name.length && name.data[name.length - 1] != '_') {
            text_add_char(&name, '_');
        }
    }
    text_add(&name, !name.length ? "v" : name.data[name.length - 1] == '_' ? "" : "_");
    text_add_int(&name, (int64_t)++writer->names);
    return text_string(&name);
}

#define ADD_LINE(text, format)                                                                     \
    do {                                                                                           \
        va_list arguments;                                                                         \
        va_start(arguments, format);                                                               \
        text_format_list(text, format, arguments);                                                 \
        va_end(arguments);                                                                         \
        text_add_char(text, '\n');                                                                 \
    } while (0)

void declare(Writer *writer, const char *format, ...) { ADD_LINE(&writer->declarations, format); }

void emit_outside(Writer *writer, const char *format, ...) {
    ADD_LINE(&writer->statements, format);
}

void apply_test(Writer *writer) {
    if (writer->test && !writer->depth) {
        text_format(&writer->body,
                    strchr(writer->test, ' ') ? "if (!(%s)) continue;\n" : "if (!%s) continue;\n",
                    writer->test);
        writer->test = nullptr;
        writer->drops_rows = true;
    }
}

void emit(Writer *writer, const char *format, ...) {
    apply_test(writer);
    ADD_LINE(&writer->body, format);
    writer->lines++;
}

void keep_rows_if(Writer *writer, const char *test) {
    writer->test = writer->test ? string_format(writer->cx, "%s & %s", writer->test, test) : test;
    writer->lines++;
}

/* A remark quotes the user's names and strings, which must neither end it nor start another. */
void comment(Writer *writer, Text *text, const char *remark) {
    if (!writer->shape->commented) {
        return;
    }
    text_add(text, "/* ");
    size_t line_start = 0;
    size_t at = 0;
    for (; remark[at] && (at < LONGEST_COMMENT || is_continuation_byte(remark[at])); at++) {
        if (remark[at] == ' ' &&
            at + 1 + strcspn(remark + at + 1, " ") > line_start + COMMENT_WIDTH) {
            text_add(text, "\n *");
            line_start = at;
        }
        text_add_char(text, remark[at]);
        if (strncmp(remark + at, "*/", 2) == 0 || strncmp(remark + at, "/*", 2) == 0) {
            text_add_char(text, ' ');
        }
    }
    text_add(text, remark[at] ? "... */\n" : " */\n");
}

void comment_node(Writer *writer, Text *text, Node *node) {
    if (writer->shape->commented) {
        comment(writer, text, node_text(writer->cx, node));
    }
}

void add_indented(Text *text, const Text *lines) {
    for (size_t at = 0; at < lines->length;) {
        const char *end = memchr(lines->data + at, '\n', lines->length - at);
        size_t length = (size_t)(end - lines->data) + 1 - at;
        text_repeat(text, ' ', length > 1 ? 4 : 0);
        text_add_bytes(text, lines->data + at, length);
        at += length;
    }
}

Branch begin_branch(Writer *writer) {
    Branch branch = {writer->body, false, writer->known.count, writer->costly, writer->lines};
    writer->body = text_make(writer->cx);
    writer->depth++;
    writer->deepest = MAX(writer->deepest, writer->depth);
    return branch;
}

void end_branch(Writer *writer, Branch *branch) {
    Text outer = branch->code;
    branch->code = writer->body;
    branch->is_cheap = writer->costly == branch->costly_before &&
                       writer->lines - branch->lines_before <= MOST_CHEAP_LINES;
    writer->body = outer;
    writer->depth--;
}

/* A test at the very end moves the count instead of jumping, which no processor can mispredict. */
void end_loop(Writer *writer, bool rows_are_used) {
    bool narrows = rows_are_used && (writer->test || writer->drops_rows);
    if (narrows) {
        text_format(&writer->body, "kept[count] = row;\ncount += %s;\n",
                    writer->test ? writer->test : "1");
        emit_outside(writer, "count = 0;");
    }
    if (writer->lines > writer->lines_before_loop) {
        emit_outside(writer, "for (size_t i = 0; i < rows.count; i++) {");
        emit_outside(writer, "    size_t row = selected_row(rows, i);");
        add_indented(&writer->statements, &writer->body);
        emit_outside(writer, "}");
        writer->code.has_loop = true;
    } else {
        text_add(&writer->statements, text_string(&writer->body));
    }
    if (narrows) {
        emit_outside(writer, "rows = rows_kept(rows, kept, count);");
        if (!writer->has_kept) {
            declare(writer, "RowIndex *kept = run->kept;\nsize_t count;");
        }
        writer->has_kept = true;
    }
    writer->body.length = writer->known.count = 0;
    writer->lines_before_loop = writer->lines;
    writer->test = nullptr;
    writer->drops_rows = false;
}
