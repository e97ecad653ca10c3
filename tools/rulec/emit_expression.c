/* Expressions in C. */
#include "emitter.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>

#define FORMAT(...) string_format(emitter->cx, __VA_ARGS__)

const char *fresh_name(Emitter *emitter, const char *stem) {
    return FORMAT("%s%d", stem, ++emitter->names);
}

const char *keep(Emitter *emitter, const RuleType *type, const char *value) {
    bool is_variable = islower(value[0]) && !same(value, "true") && !same(value, "false");
    for (const char *at = value; *at; at++) {
        is_variable &= isalnum(*at) || *at == '_';
    }
    if (is_variable) {
        return value;
    }
    const char *stem = type->form == FORM_NODE   ? "node"
                       : type->form == FORM_LIST ? "list"
                                                 : "value";
    const char *name = fresh_name(emitter, stem);
    put(emitter->out, "%s = %s;", c_declaration(emitter->out, type, name), value);
    return name;
}

const char *emit_named(Emitter *emitter, const Term *term, Place place) {
    return keep(emitter, term->type, emit_value(emitter, term, place));
}

const char *c_constant(Context *cx, const Term *constant) {
    switch (constant->kind) {
    case TERM_INT: {
        int64_t number = strtoll(constant->text, nullptr, 10);
        return number == INT64_MIN ? "INT64_MIN" : string_format(cx, "%" PRId64, number);
    }
    case TERM_STRING:
        return c_string(cx, constant->text);
    case TERM_NULL:
        return "nullptr";
    case TERM_ENUM:
        return c_enum_value(cx, constant->target, constant->index);
    default:
        return constant->text;
    }
}

const char *emit_equal(Emitter *emitter, const RuleType *type, const char *a, const char *b) {
    if (type->form == FORM_NODE || is_node_list(type) || type->form == FORM_SQL_TYPE) {
        const char *stem = type->form == FORM_NODE   ? "node"
                           : type->form == FORM_LIST ? "nodes"
                                                     : "type";
        return FORMAT("%s_equal(%s, %s)", stem, a, b);
    }
    if (type->parts.count) {
        const char *spelt = c_type(emitter->out, type);
        return FORMAT("rule_equal(%s, (%s[]){%s}, (%s[]){%s})", c_shape(emitter->out, type), spelt,
                      a, spelt, b);
    }
    return type->form == FORM_STRING ? FORMAT("(strcmp(%s, %s) == 0)", a, b)
                                     : FORMAT("(%s == %s)", a, b);
}

static const char *comma_list(Emitter *emitter, const Term *term, Place place, const char *first) {
    const char **values = emit_parts(emitter, term, place);
    Text text = text_make(emitter->cx);
    text_add(&text, first);
    for (size_t i = 0; i < term->parts.count; i++) {
        text_format(&text, "%s%s", text.length ? ", " : "", values[i]);
    }
    return text_string(&text);
}

static const char *emit_list(Emitter *emitter, const Term *list, Place place) {
    const char *type = c_type(emitter->out, list->type);
    if (!list->parts.count) {
        return FORMAT("((%s){nullptr, 0})", type);
    }
    const char *items = comma_list(emitter, list, place, "");
    if (is_node_list(list->type)) {
        return FORMAT("%s(cx, %s)", list->parts.count == 1 ? "rule_one_node" : "NODES", items);
    }
    return FORMAT("LIST_OF(%s, %s, %s)", type, c_type(emitter->out, item_type(list->type)), items);
}

static const char *kind_range(Emitter *emitter, const Declaration *node) {
    if (node->kind == DECLARE_FAMILY) {
        return FORMAT("%d, %d", node->first, node->last);
    }
    return FORMAT("%s, %s", c_kind(emitter->cx, node), c_kind(emitter->cx, node));
}

static const char *emit_literal(Emitter *emitter, const Term *value, const char *type) {
    static const char *const kinds[] = {"bool", "int", "float", "string"};
    if (value->type->form == FORM_NULL) {
        return FORMAT("rule_null(cx, %s)", type);
    }
    return FORMAT("rule_%s(cx, %s, %s)", kinds[value->type->form],
                  emit_value(emitter, value, NO_PLACE), type);
}

static const char *emit_conversion(Emitter *emitter, const Term *term, Place place) {
    const Term *inner = term->parts.items[0];
    const RuleType *from = inner->type;
    const RuleType *to = term->type;
    if (to->form == FORM_NODE && from->form < FORM_NOTHING) {
        return emit_literal(emitter, inner, place.type ? place.type : "OWN_TYPE");
    }
    const char *value = emit_value(emitter, inner, place);
    if (from->form == FORM_NOTHING || (from->form == FORM_LIST && !is_node_list(from))) {
        return FORMAT("((void)%s, (%s){})", value, c_type(emitter->out, to));
    }
    if (from->form == FORM_INT || from->form == FORM_STRING) {
        return FORMAT(from->form == FORM_INT ? "((double)%s)" : "rule_function(cx, %s)", value);
    }
    const RuleType *node = to->form == FORM_LIST ? item_type(to) : to;
    return FORMAT("rule_narrow%s(cx, %s, %s, \"%s\")", node == to ? "" : "_all", value,
                  kind_range(emitter, node->declaration), node->name);
}

static bool takes_special_form(const Term *term) {
    const char *parameters = term->builtin->parameters;
    size_t deciding = strcspn(parameters, strpbrk(parameters, "nN") ? "nN" : "A");
    if (!term->builtin->special) {
        return false;
    }
    const RuleType *type = term->parts.items[deciding]->type;
    type = type->form == FORM_LIST ? item_type(type) : type;
    return type->form == (parameters[deciding] == 'A' ? FORM_NODE : FORM_INT);
}

/* Placeholders: $0 an argument, @0 one as an AnyList, &0 its address; $R the type of the result;
 * and the shapes of the list argument's items ($s), the result's items ($S), the argument ($x). */
static const char *placeholder(Emitter *emitter, const Term *term, const char **values,
                               const char *at) {
    Output *out = emitter->out;
    switch (at[1]) {
    case 'R':
        return c_type(out, term->type);
    case 'S':
        return c_shape(out, item_type(term->type));
    case 's':
        return c_shape(out,
                       item_type(term->parts.items[strcspn(term->builtin->parameters, "A")]->type));
    case 'x':
        return c_shape(out, term->parts.items[0]->type);
    default: {
        const char *value = values[at[1] - '0'];
        return at[0] == '@'   ? FORMAT("ANY(%s)", value)
               : at[0] == '&' ? FORMAT("&%s", value)
                              : value;
    }
    }
}

static const char *emit_builtin(Emitter *emitter, const Term *term, Place place) {
    const char *template =
        takes_special_form(term) ? term->builtin->special : term->builtin->general;
    const char **values = emit_parts(emitter, term, place);
    bool repeats_arguments = strpbrk(template, "@&?") || template[0] == 'M';
    for (size_t i = 0; repeats_arguments && i < term->parts.count; i++) {
        values[i] = keep(emitter, term->parts.items[i]->type, values[i]);
    }
    Text text = text_make(emitter->cx);
    for (const char *at = template; *at; at++) {
        if (strchr("$@&", *at)) {
            text_add(&text, placeholder(emitter, term, values, at++));
        } else {
            text_add_char(&text, *at);
        }
    }
    return text_string(&text);
}

static const char *emit_comparison(Emitter *emitter, const Term *term) {
    const RuleType *type = term->parts.items[0]->type;
    const char **values = emit_parts(emitter, term, NO_PLACE);
    if (same(term->text, "==") || same(term->text, "!=")) {
        return FORMAT("%s%s", term->text[0] == '!' ? "!" : "",
                      emit_equal(emitter, type, values[0], values[1]));
    }
    return type->form == FORM_STRING
               ? FORMAT("(strcmp(%s, %s) %s 0)", values[0], values[1], term->text)
               : FORMAT("(%s %s %s)", values[0], term->text, values[1]);
}

/* The right operand's statements, if it has any, run only when it is needed. */
static const char *emit_connective(Emitter *emitter, const Term *term) {
    Output *out = emitter->out;
    const char *left = emit_value(emitter, term->parts.items[0], NO_PLACE);
    Text before = out->body;
    out->body = text_make(emitter->cx);
    out->indent++;
    const char *right = emit_value(emitter, term->parts.items[1], NO_PLACE);
    out->indent--;
    Text statements = out->body;
    out->body = before;
    if (!statements.length) {
        return FORMAT("(%s %s %s)", left, term->kind == TERM_AND ? "&&" : "||", right);
    }
    const char *result = fresh_name(emitter, "holds");
    put(out, "bool %s = %s;", result, left);
    put(out, "if (%s%s) {", term->kind == TERM_AND ? "" : "!", result);
    text_add(&out->body, text_string(&statements));
    put(out, "%s = %s;", result, right);
    put(out, "}");
    return result;
}

static const char *emit_field(Emitter *emitter, const Term *term) {
    const Declaration *node = term->target;
    return FORMAT("rule_as(cx, %s, %s, \"%s\")->%s.%s",
                  emit_value(emitter, term->parts.items[0], NO_PLACE), kind_range(emitter, node),
                  node->name, c_member(emitter->cx, node), c_identifier(emitter->cx, term->text));
}

const char *emit_value(Emitter *emitter, const Term *term, Place place) {
    Term *const *parts = term->parts.items;
    check_stack(emitter->cx);
    switch (term->kind) {
    case TERM_VARIABLE:
        return term->variable->c_name;
    case TERM_CONSTRUCT:
        return FORMAT("make_%s(%s)", snake_case(emitter->cx, term->text),
                      comma_list(emitter, term, place, "cx"));
    case TERM_CALL:
        return FORMAT("%s(%s)", c_function(emitter->out, term->target),
                      comma_list(emitter, term, NO_PLACE, "cx"));
    case TERM_LIST:
        return emit_list(emitter, term, place);
    case TERM_TUPLE:
        return FORMAT("((%s){%s})", c_type(emitter->out, term->type),
                      comma_list(emitter, term, NO_PLACE, ""));
    case TERM_FIELD:
        return emit_field(emitter, term);
    case TERM_AND:
    case TERM_OR:
        return needs_search(term) ? emit_search(emitter, term) : emit_connective(emitter, term);
    case TERM_NOT:
        return FORMAT("!%s", emit_value(emitter, parts[0], NO_PLACE));
    case TERM_COMPARE:
        return emit_comparison(emitter, term);
    case TERM_IS:
        return needs_search(term)
                   ? emit_search(emitter, term)
                   : FORMAT("(%s)", pattern_test(emitter, parts[1],
                                                 emit_named(emitter, parts[0], NO_PLACE)));
    case TERM_IF:
        return emit_choice(emitter, term, place);
    case TERM_BLOCK:
        return emit_block(emitter, term, place);
    case TERM_COMPREHENSION:
    case TERM_ANY:
    case TERM_ALL:
        return emit_comprehension(emitter, term, place);
    case TERM_BUILTIN:
        return emit_builtin(emitter, term, place);
    case TERM_CONVERT:
        return emit_conversion(emitter, term, place);
    case TERM_LITERAL:
        return emit_literal(emitter, parts[0], emit_named(emitter, parts[1], NO_PLACE));
    case TERM_CONTAINS:
        return FORMAT("rule_%scontains(%s, %s)", parts[0]->type->form == FORM_LIST ? "any_" : "",
                      emit_value(emitter, parts[0], NO_PLACE), kind_range(emitter, term->target));
    default:
        return c_constant(emitter->cx, term);
    }
}
