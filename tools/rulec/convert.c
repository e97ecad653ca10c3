/* Implicit conversions: a constant means what its place expects. */
#include "checker.h"

#include <stdio.h>

void wrap(Checker *checker, Term *term, TermKind kind, const RuleType *type) {
    Term *inner = NEW(checker->cx, Term);
    *inner = *term;
    *term = *term_make(checker->cx, kind, inner->span, nullptr, inner, nullptr);
    term->type = type;
}

void wrap_in_list(Checker *checker, Term *term) {
    TypeForm form = term->type->form;
    if (form != FORM_LIST && form != FORM_NOTHING && form != FORM_MISTAKE) {
        wrap(checker, term, TERM_LIST, list_type(checker->cx, term->type));
    }
}

void resolve_sql_type(Checker *checker, Term *string) {
    static const char *const types[][2] = {
        {"void", "VOID"},     {"boolean", "BOOLEAN"},     {"tinyint", "TINYINT"},
        {"int", "INT"},       {"smallint", "SMALLINT"},   {"bigint", "BIGINT"},
        {"float", "FLOAT"},   {"double", "DOUBLE"},       {"string", "STRING"},
        {"binary", "BINARY"}, {"timestamp", "TIMESTAMP"}, {"timestamp_ntz", "TIMESTAMP_NTZ"},
        {"date", "DATE"},
    };
    const char *name = string->text;
    string->kind = TERM_CODE;
    string->type = basic_type(FORM_SQL_TYPE);
    Candidates names = {};
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        if (same(name, types[i][0])) {
            string->text = string_format(checker->cx, "type_of(TYPE_%s)", types[i][1]);
            return;
        }
        PUSH(checker->cx, names, types[i][0]);
    }
    for (int precision = 1; precision <= 38 && name[0] == 'd'; precision++) {
        for (int scale = 0; scale <= precision; scale++) {
            char decimal[40];
            snprintf(decimal, sizeof decimal, "decimal(%d,%d)", precision, scale);
            if (same(name, decimal)) {
                string->text = string_format(checker->cx, "type_%s", decimal);
                return;
            }
        }
    }
    report_unknown(checker->compiler, string->span, "SQL type", name, names);
}

void check_sql_function(Checker *checker, const Term *string) {
    Candidates names = checker->compiler->sql_functions;
    EACH(name, names) {
        if (same(name, string->text)) {
            return;
        }
    }
    if (names.count) {
        report_unknown(checker->compiler, string->span, "SQL function", string->text, names);
    }
}

/* Whether a TERM_CONVERT can make a value of one type into the other. A node narrows to a kind
 * within its family, which is checked when the rule runs. */
static bool value_converts(const Checker *checker, const RuleType *from, const RuleType *to) {
    if (from->form == FORM_NOTHING) {
        return true;
    }
    if (from->form == FORM_LIST && to->form == FORM_LIST) {
        return item_type(from)->form == FORM_NOTHING ||
               (is_node_list(from) && is_subtype(to, from));
    }
    if (from->form == FORM_NODE) {
        return is_subtype(to, from);
    }
    if (to->form == FORM_NODE) {
        const Declaration *literal = find_declaration(checker->compiler->types, "Literal");
        return (from->form <= FORM_STRING || from->form == FORM_NULL) && literal &&
               is_subtype(literal->type, to);
    }
    return (from->form == FORM_INT && to->form == FORM_FLOAT) ||
           (from->form == FORM_STRING && is_opaque(to, "Function"));
}

/* The type that a part of `term` needs for the whole to have the type `to`; NULL if that part has
 * no bearing on it. */
static const RuleType *type_for_part(const Term *term, size_t index, const RuleType *to) {
    bool is_last = index + 1 == term->parts.count;
    switch (term->kind) {
    case TERM_IF:
        return index > 0 ? to : nullptr;
    case TERM_BLOCK:
        return is_last ? to : nullptr;
    case TERM_BUILTIN:
        return to;
    case TERM_LIST:
        return item_type(to);
    case TERM_COMPREHENSION:
        return is_last ? item_type(to) : nullptr;
    default:
        return to->parts.items[index];
    }
}

static bool converts_by_parts(const Term *term, const RuleType *to) {
    if (term->kind == TERM_LIST || term->kind == TERM_COMPREHENSION || is_append(term)) {
        return to->form == FORM_LIST;
    }
    if (term->kind == TERM_TUPLE) {
        return to->form == FORM_TUPLE && to->parts.count == term->parts.count;
    }
    return term->kind == TERM_IF || term->kind == TERM_BLOCK;
}

static bool fits(const Checker *checker, const Term *term, const RuleType *to) {
    if (is_subtype(term->type, to)) {
        return true;
    }
    if (converts_by_parts(term, to)) {
        for (size_t i = 0; i < term->parts.count; i++) {
            const RuleType *wanted = type_for_part(term, i, to);
            if (wanted && !fits(checker, term->parts.items[i], wanted)) {
                return false;
            }
        }
        return true;
    }
    Term copy = *term;
    return (term->kind == TERM_ENUM && resolve_enum_value(&copy, to)) ||
           (term->kind == TERM_STRING && to->form == FORM_SQL_TYPE) ||
           value_converts(checker, term->type, to);
}

void expect(Checker *checker, Term *term, const RuleType *type) {
    if (is_subtype(term->type, type)) {
        return;
    }
    if (converts_by_parts(term, type)) {
        for (size_t i = 0; i < term->parts.count; i++) {
            const RuleType *wanted = type_for_part(term, i, type);
            if (wanted) {
                expect(checker, term->parts.items[i], wanted);
            }
        }
        term->type = type;
    } else if (term->kind == TERM_STRING && type->form == FORM_SQL_TYPE) {
        resolve_sql_type(checker, term);
    } else if (value_converts(checker, term->type, type)) {
        if (term->kind == TERM_STRING && is_opaque(type, "Function")) {
            check_sql_function(checker, term);
        }
        wrap(checker, term, TERM_CONVERT, type);
    } else if (term->kind != TERM_ENUM || !resolve_enum_value(term, type)) {
        term->type = MISTAKE(checker, term->span, "expected %s, but this is %s", type->name,
                             term->type->name);
    }
}

static const RuleType *type_that_all_fit(Checker *checker, Term *const *terms, size_t count) {
    const RuleType *common = basic_type(FORM_NOTHING);
    for (size_t i = 0; common && i < count; i++) {
        common = common_supertype(checker->cx, common, terms[i]->type);
    }
    for (size_t i = 0; !common && i < count; i++) {
        bool is_null = terms[i]->type->form == FORM_NULL; /* only a literal can be that or else */
        common = is_null ? checker->compiler->expr->type : widened(checker->cx, terms[i]->type);
        for (size_t j = 0; common && j < count; j++) {
            common = fits(checker, terms[j], common) ? common : nullptr;
        }
    }
    return common;
}

const RuleType *unify(Checker *checker, Term *const *terms, size_t count) {
    const RuleType *common = type_that_all_fit(checker, terms, count);
    for (size_t i = 0; i < count; i++) {
        expect(checker, terms[i], common ? common : widened(checker->cx, terms[0]->type));
    }
    return common ? common : basic_type(FORM_MISTAKE);
}
