/* Checks patterns, and keeps the scope of the variables that they bind. */
#include "checker.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>

enum { MOST_COPIES = 256 };

static Variable *find_among(VariableList variables, size_t from, const char *name) {
    for (size_t i = variables.count; i-- > from;) {
        if (same(variables.items[i]->name, name)) {
            return variables.items[i];
        }
    }
    return nullptr;
}

Variable *find_variable(const Checker *checker, const char *name) {
    return find_among(checker->scope, 0, name);
}

/* In C the name ends in an underscore, so that it hides no function and is no keyword. */
Variable *declare_variable(Checker *checker, const char *name, Span span, const RuleType *type) {
    Context *cx = checker->cx;
    Variable *variable = NEW(cx, Variable);
    *variable = (Variable){.name = name, .span = span, .type = type, .is_used = name[0] == '_'};
    variable->c_name = find_variable(checker, name) || name[0] == '_'
                           ? string_format(cx, "v%s_%zu", name, checker->declared.count)
                           : string_format(cx, "%s_", name);
    PUSH(cx, checker->scope, variable);
    PUSH(cx, checker->declared, variable);
    return variable;
}

static bool holds_value(const RuleType *type) {
    EACH(part, type->parts) {
        if (holds_value(part)) {
            return true;
        }
    }
    return is_opaque(type, "Value");
}

bool check_comparable(Checker *checker, Span span, const RuleType *a, const RuleType *b) {
    const RuleType *wide_a = widened(checker->cx, a);
    const RuleType *wide_b = widened(checker->cx, b);
    if (!is_subtype(wide_a, wide_b) && !is_subtype(wide_b, wide_a)) {
        report_error(checker->compiler, span, "%s and %s are never equal", a->name, b->name);
        return false;
    }
    if (holds_value(a)) {
        report_error(checker->compiler, span,
                     "a Value means nothing without its type; compare the literals");
        return false;
    }
    return true;
}

static void check_variable(Checker *checker, Term *term, const RuleType *type) {
    term->type = type;
    term->variable = find_variable(checker, term->text);
    if (term->variable) {
        term->variable->is_used = true;
        check_comparable(checker, term->span, term->variable->type, type);
        return;
    }
    term->binds = true;
    term->variable = find_among(checker->offered, 0, term->text);
    if (!term->variable) {
        term->variable = declare_variable(checker, term->text, term->span, type);
        return;
    }
    const RuleType *other = term->variable->type;
    const RuleType *common = common_supertype(checker->cx, other, type);
    if (!common || !is_subtype(other, common) || !is_subtype(type, common)) {
        common = MISTAKE(checker, term->span, "'%s' is %s here, but %s on the other side of '|'",
                         term->text, type->name, other->name);
    }
    term->variable->type = common;
    PUSH(checker->cx, checker->scope, term->variable);
}

static void report_one_sided(Checker *checker, Variable *variable) {
    report_error(checker->compiler, variable->span, "'%s' is bound on only one side of '|'",
                 variable->name);
}

static const RuleType *check_either(Checker *checker, Term *pattern, const RuleType *subject) {
    size_t scope = checker->scope.count;
    size_t offered = checker->offered.count;
    const RuleType *left = check_pattern(checker, pattern->parts.items[0], subject);
    for (size_t i = scope; i < checker->scope.count; i++) {
        PUSH(checker->cx, checker->offered, checker->scope.items[i]);
    }
    checker->scope.count = scope;
    const RuleType *right = check_pattern(checker, pattern->parts.items[1], subject);

    for (size_t i = scope; i < checker->scope.count; i++) {
        if (!find_among(checker->offered, offered, checker->scope.items[i]->name)) {
            report_one_sided(checker, checker->scope.items[i]);
        }
    }
    for (size_t i = offered; i < checker->offered.count; i++) {
        if (!find_among(checker->scope, scope, checker->offered.items[i]->name)) {
            report_one_sided(checker, checker->offered.items[i]);
            PUSH(checker->cx, checker->scope, checker->offered.items[i]);
        }
    }
    checker->offered.count = offered;
    const RuleType *common = common_supertype(checker->cx, left, right);
    return common ? common : subject;
}

bool resolve_enum_value(Term *term, const RuleType *enumeration) {
    for (size_t i = 0; enumeration->form == FORM_ENUM && i < enumeration->declaration->values.count;
         i++) {
        if (same(enumeration->declaration->values.items[i].text, term->text)) {
            term->kind = TERM_ENUM;
            term->target = enumeration->declaration;
            term->index = i;
            term->type = enumeration;
            return true;
        }
    }
    return false;
}

bool resolve_node(Checker *checker, Term *term) {
    Compiler *compiler = checker->compiler;
    Declaration *node = find_declaration(compiler->types, term->text);
    if (node && node->kind <= DECLARE_FAMILY) {
        bool is_whole = term->kind == TERM_CAPITAL || check_arity(checker, term, node->fields);
        term->target = is_whole ? node : nullptr;
        return is_whole;
    }
    Candidates names = {};
    EACH(type, compiler->types) {
        if (type->kind <= DECLARE_FAMILY) {
            PUSH(checker->cx, names, type->name);
        }
    }
    report_unknown(compiler,
                   (Span){term->span.start, term->span.start + (uint32_t)strlen(term->text)},
                   "node", term->text, names);
    return false;
}

/* The variables of a mistaken pattern still come into scope, so that their uses raise no more. */
static const RuleType *check_parts_of_mistake(Checker *checker, Term *pattern) {
    EACH(part, pattern->parts) { check_pattern(checker, part, basic_type(FORM_MISTAKE)); }
    return basic_type(FORM_MISTAKE);
}

static const RuleType *mismatch(Checker *checker, Term *pattern, const char *what) {
    if (pattern->type->form != FORM_MISTAKE) {
        report_error(checker->compiler, pattern->span, "expected %s, but this pattern matches %s",
                     pattern->type->name, what);
    }
    return check_parts_of_mistake(checker, pattern);
}

static const RuleType *check_enum_value(Checker *checker, Term *pattern, const RuleType *subject) {
    if (!resolve_enum_value(pattern, subject)) {
        Candidates names = {};
        EACH(value, subject->declaration->values) { PUSH(checker->cx, names, value.text); }
        report_unknown(checker->compiler, pattern->span, subject->name, pattern->text, names);
    }
    return subject;
}

static bool can_meet(Checker *checker, const RuleType *subject, const RuleType *node) {
    const RuleType *wide_subject = widened(checker->cx, subject);
    return is_subtype(node, wide_subject) || is_subtype(wide_subject, node);
}

static const RuleType *check_node(Checker *checker, Term *pattern, const RuleType *subject) {
    if (pattern->kind == TERM_CAPITAL && subject->form == FORM_ENUM) {
        return check_enum_value(checker, pattern, subject);
    }
    if ((pattern->kind == TERM_CAPITAL && subject->form == FORM_MISTAKE) ||
        !resolve_node(checker, pattern)) {
        return check_parts_of_mistake(checker, pattern);
    }
    const Declaration *node = pattern->target;
    if (!can_meet(checker, subject, node->type)) {
        return mismatch(checker, pattern, node->name);
    }
    for (size_t i = 0; i < pattern->parts.count; i++) {
        check_pattern(checker, pattern->parts.items[i], node->fields.items[i].type);
    }
    const Term *value = pattern->parts.count == 2 ? pattern->parts.items[0] : nullptr;
    if (value && value->binds && is_opaque(value->type, "Value")) {
        value->variable->sql_type = pattern->parts.items[1]->variable;
    }
    return is_subtype(subject, node->type) ? subject : node->type;
}

void check_number(Checker *checker, const Term *number) {
    errno = 0;
    if (number->kind == TERM_INT) {
        strtoll(number->text, nullptr, 10);
    }
    if (errno || isinf(strtod(number->text, nullptr))) {
        report_error(checker->compiler, number->span, "this number is too large");
    }
}

static const RuleType *check_constant(Checker *checker, Term *pattern, const RuleType *subject) {
    const RuleType *own =
        basic_type(pattern->kind == TERM_NULL ? FORM_NULL : (TypeForm)pattern->kind);
    if (pattern->kind == TERM_INT || pattern->kind == TERM_FLOAT) {
        check_number(checker, pattern);
    }
    Declaration *literal = find_declaration(checker->compiler->types, "Literal");
    if (subject->form == FORM_NODE && literal && can_meet(checker, subject, literal->type)) {
        pattern->target = literal;
        return literal->type;
    }
    if (pattern->kind == TERM_STRING && subject->form == FORM_SQL_TYPE) {
        resolve_sql_type(checker, pattern);
    } else if (pattern->kind == TERM_STRING && is_opaque(subject, "Function")) {
        check_sql_function(checker, pattern);
    } else if (subject->form != own->form &&
               !(own->form == FORM_INT && subject->form == FORM_FLOAT)) {
        return mismatch(checker, pattern, own->name);
    }
    return subject;
}

static const RuleType *check_list(Checker *checker, Term *pattern, const RuleType *subject) {
    if (subject->form != FORM_LIST) {
        return mismatch(checker, pattern, "a list");
    }
    EACH(item, pattern->parts) {
        check_pattern(checker, item, item->kind == TERM_REST ? subject : item_type(subject));
    }
    return subject;
}

static const RuleType *check_tuple(Checker *checker, Term *pattern, const RuleType *subject) {
    if (subject->form != FORM_TUPLE || subject->parts.count != pattern->parts.count) {
        return mismatch(checker, pattern,
                        string_format(checker->cx, "a tuple of %zu", pattern->parts.count));
    }
    for (size_t i = 0; i < pattern->parts.count; i++) {
        check_pattern(checker, pattern->parts.items[i], subject->parts.items[i]);
    }
    return subject;
}

const RuleType *check_pattern(Checker *checker, Term *pattern, const RuleType *subject) {
    check_stack(checker->cx);
    pattern->type = subject;
    switch (pattern->kind) {
    case TERM_WILDCARD:
        return subject;
    case TERM_VARIABLE:
        check_variable(checker, pattern, subject);
        return subject;
    case TERM_REST:
        return check_pattern(checker, pattern->parts.items[0], subject);
    case TERM_NAMED: {
        const RuleType *matched = check_pattern(checker, pattern->parts.items[1], subject);
        check_variable(checker, pattern->parts.items[0], matched);
        return matched;
    }
    case TERM_EITHER: {
        const RuleType *matched = check_either(checker, pattern, subject);
        if (!is_plain_test(pattern) && checker->copies <= MOST_COPIES) {
            checker->copies += pattern->parts.items[0]->kind == TERM_EITHER
                                   ? checker->copies / 4 + 1
                                   : checker->copies;
            if (checker->copies > MOST_COPIES) {
                report_error(checker->compiler, pattern->span,
                             "too many alternatives bind variables here; split the rule");
            }
        }
        return matched;
    }
    case TERM_CAPITAL:
    case TERM_CONSTRUCT:
        return check_node(checker, pattern, subject);
    case TERM_LIST:
        return check_list(checker, pattern, subject);
    case TERM_TUPLE:
        return check_tuple(checker, pattern, subject);
    default:
        return check_constant(checker, pattern, subject);
    }
}
