/* A plan as an indented tree. The subqueries of an operator stand before its inputs, one step
 * further in. */
#include "sql/notation.h"

enum { WIDEST_MARGIN = 3 * 300 }; /* else the text would grow with the square of the depth */

typedef struct TreePrinter {
    Text *text;
    Notation *notation;
    LineWriter *add_line;
    Text margin; /* what the lines below the current operator start with */
} TreePrinter;

static void add_operator(TreePrinter *printer, Node *plan);

static void add_branch(TreePrinter *printer, Node *plan, bool is_last, size_t subquery) {
    size_t length = printer->margin.length;
    size_t shown = MIN(length, (size_t)WIDEST_MARGIN);
    if (shown < length) {
        text_format(printer->text, "(%zu more levels) ", (length - shown) / 3);
    }
    text_add_bytes(printer->text, printer->margin.data + length - shown, shown);
    text_add(printer->text, is_last ? "+- " : ":- ");
    if (subquery) {
        text_format(printer->text, "#%zu: ", subquery);
    }
    text_add(&printer->margin, is_last ? "   " : ":  ");
    add_operator(printer, plan);
    printer->margin.length = length;
}

static void add_operator(TreePrinter *printer, Node *plan) {
    Text *text = printer->text;
    Notation *notation = printer->notation;
    check_stack(text->cx);
    size_t first = notation->subqueries.count;
    printer->add_line(text, notation, plan);
    size_t end = notation->subqueries.count;
    if (notation->annotate) {
        notation->annotate(text, notation->argument, plan);
    }
    text_add_char(text, '\n');

    NodeList inputs = node_inputs(text->cx, plan);
    text_add(&printer->margin, inputs.count ? ":  " : "   ");
    for (size_t i = first; i < end; i++) {
        add_branch(printer, notation->subqueries.items[i], i + 1 == end, i + 1);
    }
    printer->margin.length -= 3;
    for (size_t i = 0; i < inputs.count; i++) {
        add_branch(printer, inputs.items[i], i + 1 == inputs.count, 0);
    }
}

void notation_add_tree(Text *text, Notation *notation, Node *plan, LineWriter *add_line) {
    add_operator(&(TreePrinter){text, notation, add_line, text_make(text->cx)}, plan);
}

const char *plan_text(Context *cx, Node *plan) {
    Text text = text_make(cx);
    notation_add_tree(&text, &(Notation){}, plan, notation_add_node);
    return text_string(&text);
}
