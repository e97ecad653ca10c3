/* Checks calls: of declared functions, of properties, and of the compiler's own functions. */
#include "base/settings.h"
#include "checker.h"

/* Parameters and results:
 *   A  a list; all of these have one type     a  an item of such a list
 *   B  a list of another type                 M  a list of lists, whose result A is one of them
 *   n  a number; all have one type            N  a list of numbers
 *   i f b s t  Int, Float, Bool, String, Type      I  [Int]
 *   x  anything      o  a node      U  the common type of the lists      Z  pairs of A and B
 *   !  no result
 * A name that isn't a word is for an operator. */
static const Builtin builtins[] = {
    {"len", "A", 'i', "(int64_t)$0.count", nullptr},
    {"list + list", "AA", 'U', "AS($R, list_concat(cx, $s, @0, @1))", "nodes_concat(cx, $0, $1)"},
    {"list - list", "AA", 'A', "AS($R, list_filter(cx, $s, @0, @1, false))",
     "nodes_remove(cx, $0, $1)"},
    {"intersect", "AA", 'A', "AS($R, list_filter(cx, $s, @0, @1, true))",
     "nodes_intersect(cx, $0, $1)"},
    {"subset", "AA", 'b', "(list_filter(cx, $s, @0, @1, false).count == 0)",
     "nodes_subset(cx, $0, $1)"},
    {"item in list", "aA", 'b', "(list_find($s, @1, &0) >= 0)", "nodes_contain($1, $0)"},
    {"index_of", "Aa", 'i', "list_find($s, @0, &1)", "nodes_find($0, $1)"},
    {"distinct", "A", 'A', "AS($R, list_distinct(cx, $s, @0))", "nodes_distinct(cx, $0)"},
    {"reverse", "A", 'A', "AS($R, list_reverse(cx, $s, @0))", nullptr},
    {"take", "Ai", 'A', "AS($R, list_slice($s, @0, 0, $1))", nullptr},
    {"drop", "Ai", 'A', "AS($R, list_slice($s, @0, $1, INT64_MAX))", nullptr},
    {"at", "Ai", 'a', "(*($R *)list_at(cx, $s, @0, $1))", nullptr},
    {"concat", "M", 'A', "AS($R, list_flatten(cx, $S, @0))", nullptr},
    {"zip", "AB", 'Z', "AS($R, list_zip(cx, $S, @0, @1))", nullptr},
    {"sort_by", "AN", 'A', "AS($R, list_sort_by(cx, $s, @0, @1, FIELD_FLOAT))",
     "AS($R, list_sort_by(cx, $s, @0, @1, FIELD_INT))"},
    {"range", "i", 'I', "list_range(cx, 0, $0)", nullptr},
    {"range", "ii", 'I', "list_range(cx, $0, $1)", nullptr},
    {"sum", "N", 'n', "list_fold_floats(cx, FOLD_SUM, @0)", "list_fold_ints(cx, FOLD_SUM, $0)"},
    {"min", "N", 'n', "list_fold_floats(cx, FOLD_MIN, @0)", "list_fold_ints(cx, FOLD_MIN, $0)"},
    {"max", "N", 'n', "list_fold_floats(cx, FOLD_MAX, @0)", "list_fold_ints(cx, FOLD_MAX, $0)"},
    {"min", "nn", 'n', "MIN($0, $1)", nullptr},
    {"max", "nn", 'n', "MAX($0, $1)", nullptr},
    {"abs", "n", 'n', "__builtin_fabs($0)", "($0 < 0 ? rule_subtract(cx, 0, $0) : $0)"},
    {"float", "f", 'f', "$0", nullptr},
    {"+", "nn", 'n', "($0 + $1)", "rule_add(cx, $0, $1)"},
    {"-", "nn", 'n', "($0 - $1)", "rule_subtract(cx, $0, $1)"},
    {"*", "nn", 'n', "($0 * $1)", "rule_multiply(cx, $0, $1)"},
    {"/", "nn", 'n', "($0 / $1)", "rule_divide(cx, $0, $1)"},
    {"%", "ii", 'i', "rule_remainder(cx, $0, $1)", nullptr},
    {"string + string", "ss", 's', "string_format(cx, \"%s%s\", $0, $1)", nullptr},
    {"show", "x", 's', "rule_show(cx, $x, &0)", nullptr},
    {"error", "ss", '!', "rule_error(cx, $0, $1, nullptr)", nullptr},
    {"error", "sso", '!', "rule_error(cx, $0, $1, $2)", nullptr},
};

bool check_arity(Checker *checker, const Term *term, FieldList parameters) {
    if (term->parts.count == parameters.count) {
        return true;
    }
    Text names = text_make(checker->cx);
    EACH(parameter, parameters) {
        text_format(&names, "%s%s", names.length ? ", " : "", parameter.name);
    }
    report_error(checker->compiler, term->span, "%s(%s) takes %zu, but this has %zu", term->text,
                 text_string(&names), parameters.count, term->parts.count);
    return false;
}

void expect_arguments(Checker *checker, Term *call, FieldList parameters) {
    for (size_t i = 0; i < parameters.count; i++) {
        Term *argument = call->parts.items[i];
        if (is_node_list(parameters.items[i].type)) {
            wrap_in_list(checker, argument);
        }
        expect(checker, argument, parameters.items[i].type);
    }
}

static bool is_number(const RuleType *type) {
    return type->form == FORM_INT || type->form == FORM_FLOAT;
}

/* Checks one argument on its own; false for a mistake. */
static bool check_parameter(Checker *checker, Term *argument, char letter) {
    static const char plain[] = "bifst";
    const RuleType *type = argument->type;
    const char *wanted = nullptr;
    if (strchr(plain, letter)) {
        expect(checker, argument, basic_type((TypeForm)(strchr(plain, letter) - plain)));
    } else if (letter == 'o') {
        expect(checker, argument, checker->compiler->node->type);
    } else if (letter == 'n' && !is_number(type)) {
        wanted = type->form == FORM_NODE
                     ? "a number (a tree is built by a constructor, as in Add(a, b))"
                     : "a number";
    } else if (strchr("ABMN", letter) && type->form != FORM_LIST) {
        wanted = "a list";
    } else if (letter == 'M' && item_type(type)->form != FORM_LIST) {
        wanted = "a list of lists";
    } else if (letter == 'N' && !is_number(item_type(type))) {
        wanted = "a list of numbers";
    }
    if (wanted && type->form != FORM_MISTAKE) {
        argument->type =
            MISTAKE(checker, argument->span, "expected %s, but this is %s", wanted, type->name);
    }
    return argument->type->form != FORM_MISTAKE;
}

/* Gives the arguments that have this letter, and the items among them, one type. */
static const RuleType *unify_letter(Checker *checker, Term *term, char letter) {
    TermList group = {};
    for (size_t i = 0; i < term->parts.count; i++) {
        Term *argument = term->parts.items[i];
        if (term->builtin->parameters[i] == letter) {
            PUSH(checker->cx, group, argument);
        } else if (letter == 'A' && term->builtin->parameters[i] == 'a') {
            Term *list =
                term_make(checker->cx, TERM_LIST, argument->span, nullptr, argument, nullptr);
            list->type = list_type(checker->cx, argument->type);
            PUSH(checker->cx, group, list);
        }
    }
    const RuleType *type = unify(checker, group.items, group.count);
    if (letter == 'A' && group.count == 2 && term->builtin->result != 'U' &&
        type->form != FORM_MISTAKE) {
        check_comparable(checker, term->span, group.items[0]->type, group.items[1]->type);
    }
    return type;
}

static const RuleType *builtin_result(Checker *checker, Term *term) {
    Context *cx = checker->cx;
    const RuleType *lists = unify_letter(checker, term, 'A');
    const RuleType *numbers = unify_letter(checker, term, 'n');
    const RuleType *first = term->parts.items[0]->type;
    char first_letter = term->builtin->parameters[0];
    if (lists->form == FORM_MISTAKE) {
        return lists;
    }
    switch (term->builtin->result) {
    case 'A':
        return first_letter == 'M' ? item_type(first) : first;
    case 'U':
        return lists;
    case 'a':
        return item_type(first);
    case 'n':
        return first_letter == 'N' ? item_type(first) : numbers;
    case 'Z': {
        const RuleType *pair[] = {item_type(first), item_type(term->parts.items[1]->type)};
        return list_type(cx, tuple_type(cx, pair, 2));
    }
    case 'I':
        return list_type(cx, basic_type(FORM_INT));
    case '!':
        return basic_type(FORM_NOTHING);
    default:
        return basic_type((TypeForm)strcspn("bifs", (char[]){term->builtin->result, '\0'}));
    }
}

static void report_unknown_function(Checker *checker, const Term *call);

const RuleType *apply_builtin(Checker *checker, Term *term, const char *name) {
    const Builtin *named = nullptr;
    for (const Builtin *builtin = builtins; builtin < builtins + COUNT_OF(builtins); builtin++) {
        if (same(builtin->name, name)) {
            named = builtin;
            term->builtin =
                strlen(builtin->parameters) == term->parts.count ? builtin : term->builtin;
        }
    }
    if (!named) {
        report_unknown_function(checker, term);
        return basic_type(FORM_MISTAKE);
    }
    if (!term->builtin) {
        return MISTAKE(checker, term->span, "%s takes %zu, but this has %zu", name,
                       strlen(named->parameters), term->parts.count);
    }
    term->kind = TERM_BUILTIN;
    bool is_sound = true;
    for (size_t i = 0; i < term->parts.count; i++) {
        Term *argument = term->parts.items[i];
        if (same(term->builtin->parameters, "AA") && argument->type->form == FORM_NODE) {
            wrap_in_list(checker, argument);
        }
        is_sound = is_sound && check_parameter(checker, argument, term->builtin->parameters[i]);
    }
    return is_sound ? builtin_result(checker, term) : basic_type(FORM_MISTAKE);
}

/* A comprehension over `list` that yields `item`, in which `variable` stands for each element. */
static Term *mapped(Checker *checker, Term *list, Term *variable, Term *item) {
    Context *cx = checker->cx;
    *variable = (Term){.kind = TERM_VARIABLE, .span = list->span, .type = item_type(list->type)};
    variable->variable = declare_variable(checker, "_item", list->span, variable->type);
    Term *pattern = NEW(cx, Term);
    *pattern = *variable;
    pattern->binds = true;
    return term_make(cx, TERM_COMPREHENSION, list->span, nullptr,
                     term_make(cx, TERM_FOR, list->span, nullptr, pattern, list), item);
}

static const RuleType *infer_quantifier(Checker *checker, Term *call) {
    Term *list = call->parts.items[0];
    infer(checker, list);
    expect(checker, list, list_type(checker->cx, basic_type(FORM_BOOL)));
    if (list->kind != TERM_COMPREHENSION && list->type->form == FORM_LIST) {
        Term *item = NEW(checker->cx, Term);
        list = mapped(checker, list, item, item);
    }
    call->kind = same(call->text, "any") ? TERM_ANY : TERM_ALL;
    call->parts = list->parts;
    return basic_type(FORM_BOOL);
}

static const RuleType *infer_setting(Checker *checker, Term *call) {
    static const TypeForm forms[] = {
        [SETTING_Bool] = FORM_BOOL,     [SETTING_Count] = FORM_INT,   [SETTING_Positive] = FORM_INT,
        [SETTING_Bytes] = FORM_INT,     [SETTING_Float] = FORM_FLOAT, [SETTING_Text] = FORM_STRING,
        [SETTING_Choice] = FORM_STRING,
    };
    const Term *key = call->parts.items[0];
    if (key->kind != TERM_STRING) {
        return MISTAKE(checker, key->span, "expected the name of a setting, in quotes");
    }
    const Setting *setting = setting_find(key->text);
    if (!setting) {
        Candidates keys = {};
        for (size_t i = 0; i < setting_count; i++) {
            PUSH(checker->cx, keys, all_settings[i].key);
        }
        report_unknown(checker->compiler, key->span, "setting", key->text, keys);
        return basic_type(FORM_MISTAKE);
    }
    bool wants_value = same(call->text, "conf");
    *call = (Term){.kind = TERM_CODE, .span = call->span};
    call->text = string_format(checker->cx, "cx->settings->%s%s", wants_value ? "" : "is_set.",
                               setting->field);
    return basic_type(wants_value ? forms[setting->kind] : FORM_BOOL);
}

static const RuleType *infer_contains(Checker *checker, Term *call) {
    Term *tree = call->parts.items[0];
    Term *kind = call->parts.items[1];
    const RuleType *node = checker->compiler->node->type;
    expect(checker, tree,
           infer(checker, tree)->form == FORM_LIST ? list_type(checker->cx, node) : node);
    if (kind->kind != TERM_CAPITAL) {
        return MISTAKE(checker, kind->span, "expected the name of a node or a family");
    }
    resolve_node(checker, kind);
    call->kind = TERM_CONTAINS;
    call->target = kind->target;
    call->parts.count = 1;
    return basic_type(FORM_BOOL);
}

static const RuleType *infer_literal(Checker *checker, Term *call) {
    const RuleType *literal = find_declaration(checker->compiler->types, "Literal")->type;
    Term *value = call->parts.items[0];
    TypeForm form = infer(checker, value)->form;
    if (form > FORM_STRING && form != FORM_NULL && form != FORM_MISTAKE) {
        report_error(checker->compiler, value->span,
                     "expected a Bool, a number, a String or null, but this is %s",
                     value->type->name);
    }
    infer(checker, call->parts.items[1]);
    expect(checker, call->parts.items[1], basic_type(FORM_SQL_TYPE));
    call->kind = TERM_LITERAL;
    return literal;
}

/* Functions whose arguments aren't all plain values. */
static const struct Special {
    const char *name;
    size_t arity;
    const RuleType *(*infer)(Checker *checker, Term *call);
} specials[] = {
    {"any", 1, infer_quantifier},    {"all", 1, infer_quantifier},
    {"conf", 1, infer_setting},      {"conf_is_set", 1, infer_setting},
    {"contains", 2, infer_contains}, {"literal", 2, infer_literal},
};

static void report_unknown_function(Checker *checker, const Term *call) {
    Candidates names = {};
    add_names(checker->compiler, &names, checker->compiler->functions);
    add_names(checker->compiler, &names, checker->compiler->properties);
    for (size_t i = 0; i < COUNT_OF(builtins); i++) {
        PUSH(checker->cx, names, builtins[i].name);
    }
    for (size_t i = 0; i < COUNT_OF(specials); i++) {
        PUSH(checker->cx, names, specials[i].name);
    }
    Span name = {call->span.start, call->span.start + (uint32_t)strlen(call->text)};
    report_unknown(checker->compiler, name, "function", call->text, names);
}

/* A function from T to T gives an Expr for an Expr and a Plan for a Plan, and maps over a list. */
static const RuleType *apply_function(Checker *checker, Term *call) {
    const Declaration *function = call->target;
    const RuleType *result = function->type;
    bool is_generic = function->fields.count && function->fields.items[0].type->is_generic;
    Term *first = is_generic ? call->parts.items[0] : nullptr;
    if (is_generic && result->is_generic && is_node_list(first->type)) {
        Term *item = NEW(checker->cx, Term);
        *item = *call;
        item->parts.items[0] = NEW(checker->cx, Term);
        *call = *mapped(checker, first, item->parts.items[0], item);
        item->type = apply_function(checker, item);
        return list_type(checker->cx, item->type);
    }
    expect_arguments(checker, call, function->fields);
    if (is_generic && result->is_generic) {
        return widened(checker->cx, first->type);
    }
    if (is_generic && result->form == FORM_LIST && item_type(result)->is_generic) {
        return list_type(checker->cx, widened(checker->cx, first->type));
    }
    return result;
}

const RuleType *infer_call(Checker *checker, Term *call) {
    call->target = find_declaration(checker->compiler->functions, call->text);
    if (!call->target) {
        call->target = find_declaration(checker->compiler->properties, call->text);
    }
    for (size_t i = 0; !call->target && i < COUNT_OF(specials); i++) {
        if (same(call->text, specials[i].name)) {
            return call->parts.count == specials[i].arity
                       ? specials[i].infer(checker, call)
                       : MISTAKE(checker, call->span, "%s takes %zu, but this has %zu", call->text,
                                 specials[i].arity, call->parts.count);
        }
    }
    EACH(argument, call->parts) { infer(checker, argument); }
    if (!call->target) {
        return apply_builtin(checker, call, call->text);
    }
    return check_arity(checker, call, call->target->fields) ? apply_function(checker, call)
                                                            : basic_type(FORM_MISTAKE);
}
