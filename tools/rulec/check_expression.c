/* Infers the types of expressions. */
#include "checker.h"

static const RuleType *boolean(void) { return basic_type(FORM_BOOL); }

static void infer_parts(Checker *checker, Term *term) {
    EACH(part, term->parts) { infer(checker, part); }
}

/* Leaves what `is` binds in the scope, for what follows in the same `and` or depends on it. */
static void check_condition(Checker *checker, Term *term) {
    check_stack(checker->cx);
    if (term->kind == TERM_AND) {
        EACH(part, term->parts) { check_condition(checker, part); }
    } else if (term->kind == TERM_IS) {
        check_pattern(checker, term->parts.items[1], infer(checker, term->parts.items[0]));
    } else {
        infer(checker, term);
        expect(checker, term, boolean());
        return;
    }
    term->type = boolean();
}

static void check_for(Checker *checker, Term *clause) {
    Term *pattern = clause->parts.items[0];
    Term *list = clause->parts.items[1];
    const RuleType *type = infer(checker, list);
    if (type->form == FORM_LIST) {
        type = item_type(type);
    } else if (type->form != FORM_MISTAKE) {
        type = MISTAKE(checker, list->span, "expected a list, but this is %s", type->name);
    }
    if (pattern->kind == TERM_VARIABLE) { /* a bare name is always new */
        pattern->variable = declare_variable(checker, pattern->text, pattern->span, type);
        pattern->binds = true;
        pattern->type = type;
    } else {
        check_pattern(checker, pattern, type);
    }
}

static void check_let(Checker *checker, Term *clause) {
    Term *pattern = clause->parts.items[0];
    const RuleType *type = infer(checker, clause->parts.items[1]);
    if (pattern->kind == TERM_VARIABLE && find_variable(checker, pattern->text)) {
        report_error(checker->compiler, pattern->span,
                     "'%s' is already bound; choose another name, or compare with '=='",
                     pattern->text);
        return;
    }
    check_pattern(checker, pattern, type);
}

void check_clauses(Checker *checker, Term *term) {
    for (size_t i = 0; i + 1 < term->parts.count; i++) {
        Term *clause = term->parts.items[i];
        if (clause->kind == TERM_FOR) {
            check_for(checker, clause);
        } else if (clause->kind == TERM_LET) {
            check_let(checker, clause);
        } else {
            check_condition(checker, clause->parts.items[0]);
        }
    }
}

static const RuleType *infer_block(Checker *checker, Term *block) {
    size_t errors = checker->compiler->error_count;
    check_clauses(checker, block);
    for (size_t i = 0; i + 1 < block->parts.count && checker->compiler->error_count == errors;
         i++) {
        const Term *pattern = block->parts.items[i]->parts.items[0];
        if (!always_matches(pattern)) {
            report_error(checker->compiler, pattern->span,
                         "a function's 'let' must always match; write 'if ... is ... then'");
        }
    }
    return infer(checker, last_part(block));
}

static const RuleType *infer_variable(Checker *checker, Term *term) {
    term->variable = find_variable(checker, term->text);
    if (term->variable) {
        term->variable->is_used = true;
        return term->variable->type;
    }
    Candidates names = {};
    EACH(variable, checker->scope) { PUSH(checker->cx, names, variable->name); }
    report_unknown(checker->compiler, term->span, "variable", term->text, names);
    return basic_type(FORM_MISTAKE);
}

static const RuleType *infer_construct(Checker *checker, Term *term) {
    infer_parts(checker, term);
    term->kind = TERM_CONSTRUCT;
    if (!resolve_node(checker, term)) {
        return basic_type(FORM_MISTAKE);
    }
    if (term->target->kind == DECLARE_FAMILY) {
        return MISTAKE(checker, term->span,
                       "%s is a family; name one of its nodes, or rebuild with 'with_children'",
                       term->text);
    }
    expect_arguments(checker, term, term->target->fields);
    if (term->parts.count == 2 && is_opaque(term->parts.items[0]->type, "Value")) {
        const Variable *value = term->parts.items[0]->variable;
        if (!value || !value->sql_type || value->sql_type != term->parts.items[1]->variable) {
            return MISTAKE(checker, term->span,
                           "a Value goes only with the type that its pattern binds; to convert a "
                           "literal, write eval(Cast(literal, type))");
        }
    }
    return term->target->type;
}

/* Where two enums have a value of this name, its place picks between them later. */
static const RuleType *infer_capital(Checker *checker, Term *term) {
    Candidates names = {};
    EACH(type, checker->compiler->types) {
        if (resolve_enum_value(term, type->type)) {
            return term->type;
        }
        EACH(value, type->values) { PUSH(checker->cx, names, value.text); }
    }
    if (find_declaration(checker->compiler->types, term->text)) {
        return infer_construct(checker, term);
    }
    add_names(checker->compiler, &names, checker->compiler->kinds);
    report_unknown(checker->compiler, term->span, "name", term->text, names);
    return basic_type(FORM_MISTAKE);
}

static const RuleType *infer_tuple(Checker *checker, Term *term) {
    ARRAY(const RuleType *) parts = {};
    EACH(part, term->parts) { PUSH(checker->cx, parts, infer(checker, part)); }
    return tuple_type(checker->cx, parts.items, parts.count);
}

static const RuleType *infer_field(Checker *checker, Term *term) {
    const RuleType *type = infer(checker, term->parts.items[0]);
    if (type->form == FORM_MISTAKE) {
        return type;
    }
    if (type->form != FORM_NODE || !type->declaration->fields.count) {
        return MISTAKE(checker, term->span, "%s has no fields; match it with a pattern first",
                       type->name);
    }
    Candidates names = {};
    term->target = type->declaration;
    EACH(field, term->target->fields) {
        if (same(field.name, term->text)) {
            term->index = names.count;
            return field.type;
        }
        PUSH(checker->cx, names, field.name);
    }
    report_unknown(checker->compiler, term->span, "field", term->text, names);
    return basic_type(FORM_MISTAKE);
}

static bool is_constant(const Term *term) {
    return term->kind <= TERM_NULL || (term->kind == TERM_LIST && !term->parts.count);
}

/* A constant is compared as a pattern: it then equals a literal of any type, and nothing is built.
 */
static const RuleType *match_constant(Checker *checker, Term *term, Term *pattern) {
    bool is_negated = term->kind == TERM_COMPARE && same(term->text, "!=");
    term->kind = TERM_IS;
    term->parts.items[1] = pattern;
    term->type = boolean();
    check_pattern(checker, pattern, term->parts.items[0]->type);
    if (is_negated) {
        wrap(checker, term, TERM_NOT, boolean());
    }
    return boolean();
}

static const RuleType *infer_comparison(Checker *checker, Term *term) {
    Term *left = term->parts.items[0];
    Term *right = term->parts.items[1];
    bool is_equality = same(term->text, "==") || same(term->text, "!=");
    const RuleType *type = infer(checker, left);
    bool is_matched =
        is_constant(right) || (right->kind == TERM_CAPITAL && type->form == FORM_ENUM);
    if (is_equality && is_matched && !(type->form == FORM_INT && right->kind == TERM_FLOAT)) {
        return match_constant(checker, term, right);
    }
    infer(checker, right);
    type = unify(checker, term->parts.items, 2);
    if (type->form == FORM_MISTAKE) {
        return boolean();
    }
    if (is_equality) {
        check_comparable(checker, term->span, left->type, right->type);
    } else if (type->form != FORM_INT && type->form != FORM_FLOAT && type->form != FORM_STRING) {
        report_error(checker->compiler, term->span, "'%s' compares numbers or strings, not %s",
                     term->text, type->name);
    }
    return boolean();
}

static const RuleType *infer_membership(Checker *checker, Term *term) {
    const RuleType *type = infer(checker, term->parts.items[0]);
    Term *list = term->parts.items[1];
    bool all_constant = list->kind == TERM_LIST && list->parts.count;
    EACH(item, list->parts) {
        all_constant &=
            is_constant(item) || (item->kind == TERM_CAPITAL && type->form == FORM_ENUM);
    }
    if (!all_constant) {
        infer(checker, list);
        return apply_builtin(checker, term, "item in list");
    }
    Term *either = nullptr;
    EACH(item, list->parts) {
        either =
            either ? term_make(checker->cx, TERM_EITHER, list->span, nullptr, either, item) : item;
    }
    return match_constant(checker, term, either);
}

static const RuleType *infer_arithmetic(Checker *checker, Term *term) {
    infer_parts(checker, term);
    TypeForm left = term->parts.items[0]->type->form;
    TypeForm right = term->parts.items[1]->type->form;
    bool is_plus = same(term->text, "+");
    if ((is_plus || same(term->text, "-")) && (left == FORM_LIST || right == FORM_LIST) &&
        left != FORM_STRING && right != FORM_STRING) {
        return apply_builtin(checker, term, is_plus ? "list + list" : "list - list");
    }
    if (is_plus && (left == FORM_STRING || right == FORM_STRING)) {
        EACH(part, term->parts) {
            if (part->type->form != FORM_STRING) {
                wrap(checker, part, TERM_CALL, nullptr);
                part->type = apply_builtin(checker, part, "show");
            }
        }
        return apply_builtin(checker, term, "string + string");
    }
    return apply_builtin(checker, term, term->text);
}

static const RuleType *infer_if(Checker *checker, Term *term) {
    size_t scope = checker->scope.count;
    check_condition(checker, term->parts.items[0]);
    infer(checker, term->parts.items[1]);
    checker->scope.count = scope;
    infer(checker, term->parts.items[2]);
    return unify(checker, term->parts.items + 1, 2);
}

static const RuleType *infer_form(Checker *checker, Term *term) {
    switch (term->kind) {
    case TERM_INT:
    case TERM_FLOAT:
        check_number(checker, term);
        return basic_type((TypeForm)term->kind);
    case TERM_BOOL:
    case TERM_STRING:
        return basic_type((TypeForm)term->kind);
    case TERM_NULL:
        return basic_type(FORM_NULL);
    case TERM_VARIABLE:
        return infer_variable(checker, term);
    case TERM_CAPITAL:
        return infer_capital(checker, term);
    case TERM_CONSTRUCT:
        return infer_construct(checker, term);
    case TERM_LIST:
        infer_parts(checker, term);
        return list_type(checker->cx, unify(checker, term->parts.items, term->parts.count));
    case TERM_TUPLE:
        return infer_tuple(checker, term);
    case TERM_CALL:
        return infer_call(checker, term);
    case TERM_FIELD:
        return infer_field(checker, term);
    case TERM_AND:
    case TERM_IS:
        check_condition(checker, term);
        return boolean();
    case TERM_OR:
    case TERM_NOT:
        infer_parts(checker, term);
        EACH(part, term->parts) { expect(checker, part, boolean()); }
        return boolean();
    case TERM_COMPARE:
        return infer_comparison(checker, term);
    case TERM_ARITHMETIC:
        return infer_arithmetic(checker, term);
    case TERM_IN:
        return infer_membership(checker, term);
    case TERM_IF:
        return infer_if(checker, term);
    case TERM_COMPREHENSION:
        check_clauses(checker, term);
        return list_type(checker->cx, infer(checker, last_part(term)));
    default:
        return infer_block(checker, term);
    }
}

const RuleType *infer(Checker *checker, Term *term) {
    check_stack(checker->cx);
    size_t scope = checker->scope.count;
    const RuleType *type = bounded_type(checker->compiler, term->span, infer_form(checker, term));
    checker->scope.count = scope;
    term->type = type;
    return type;
}
