/* The types of the rule language, and how they relate. */
#include "compiler.h"

static const RuleType basic_types[] = {
    {.form = FORM_BOOL, .name = "Bool"},       {.form = FORM_INT, .name = "Int"},
    {.form = FORM_FLOAT, .name = "Float"},     {.form = FORM_STRING, .name = "String"},
    {.form = FORM_SQL_TYPE, .name = "Type"},   {.form = FORM_NULL, .name = "null"},
    {.form = FORM_NOTHING, .name = "Nothing"}, {.form = FORM_MISTAKE, .name = "?"},
};

const RuleType *basic_type(TypeForm form) { return &basic_types[form]; }

static const RuleType *compound_type(Context *cx, TypeForm form, const RuleType *const *parts,
                                     size_t count) {
    RuleType *type = NEW(cx, RuleType);
    Text name = text_make(cx);
    type->form = form;
    text_add(&name, form == FORM_LIST ? "[" : "(");
    for (size_t i = 0; i < count; i++) {
        if (parts[i]->form == FORM_MISTAKE) {
            return parts[i];
        }
        PUSH(cx, type->parts, parts[i]);
        text_format(&name, "%s%s", i ? ", " : "", parts[i]->name);
    }
    text_add(&name, form == FORM_LIST ? "]" : ")");
    type->name = text_string(&name);
    return type;
}

const RuleType *list_type(Context *cx, const RuleType *item) {
    return compound_type(cx, FORM_LIST, &item, 1);
}

const RuleType *tuple_type(Context *cx, const RuleType *const *parts, size_t count) {
    return compound_type(cx, FORM_TUPLE, parts, count);
}

static bool belongs_to(const Declaration *node, const Declaration *family) {
    while (node && node != family) {
        node = node->family;
    }
    return node != nullptr;
}

/* A subtype has the same form in C. */
bool is_subtype(const RuleType *type, const RuleType *of) {
    if (type->form == FORM_MISTAKE || of->form == FORM_MISTAKE) {
        return true;
    }
    if (type->form != of->form || type->parts.count != of->parts.count) {
        return false;
    }
    for (size_t i = 0; i < type->parts.count; i++) {
        if (!is_subtype(type->parts.items[i], of->parts.items[i])) {
            return false;
        }
    }
    return !type->declaration || belongs_to(type->declaration, of->declaration);
}

const RuleType *common_supertype(Context *cx, const RuleType *a, const RuleType *b) {
    if (a->form == FORM_MISTAKE || b->form == FORM_NOTHING) {
        return a;
    }
    if (b->form == FORM_MISTAKE || a->form == FORM_NOTHING) {
        return b;
    }
    if (a->form != b->form || a->parts.count != b->parts.count) {
        return nullptr;
    }
    if (a->parts.count) {
        const RuleType **parts = NEW_ARRAY(cx, const RuleType *, a->parts.count);
        for (size_t i = 0; i < a->parts.count; i++) {
            parts[i] = common_supertype(cx, a->parts.items[i], b->parts.items[i]);
            if (!parts[i]) {
                return nullptr;
            }
        }
        return compound_type(cx, a->form, parts, a->parts.count);
    }
    if (!a->declaration) {
        return a;
    }
    for (const Declaration *family = a->declaration; family; family = family->family) {
        if (belongs_to(b->declaration, family)) {
            return family->type;
        }
    }
    return nullptr;
}

const RuleType *widened(Context *cx, const RuleType *type) {
    if (type->form == FORM_NODE) {
        const Declaration *family = type->declaration;
        while (family->family && family->family->family) {
            family = family->family;
        }
        return family->type;
    }
    if (!type->parts.count) {
        return type;
    }
    const RuleType **parts = NEW_ARRAY(cx, const RuleType *, type->parts.count);
    for (size_t i = 0; i < type->parts.count; i++) {
        parts[i] = widened(cx, type->parts.items[i]);
    }
    return compound_type(cx, type->form, parts, type->parts.count);
}

bool is_opaque(const RuleType *type, const char *name) {
    return type->form == FORM_OPAQUE && same(type->name, name);
}

bool is_node_list(const RuleType *type) {
    return type->form == FORM_LIST && item_type(type)->form == FORM_NODE;
}

const RuleType *bounded_type(Compiler *compiler, Span span, const RuleType *type) {
    enum { LONGEST_NAME = 1000 };
    if (strlen(type->name) <= LONGEST_NAME) {
        return type;
    }
    report_error(compiler, span, "the type of this has too many parts");
    return basic_type(FORM_MISTAKE);
}

const RuleType *resolve_type(Compiler *compiler, const Term *written) {
    Context *cx = compiler->cx;
    if (written->kind != TERM_CAPITAL) {
        const RuleType **parts = NEW_ARRAY(cx, const RuleType *, written->parts.count);
        for (size_t i = 0; i < written->parts.count; i++) {
            parts[i] = resolve_type(compiler, written->parts.items[i]);
        }
        TypeForm form = written->kind == TERM_LIST ? FORM_LIST : FORM_TUPLE;
        return bounded_type(compiler, written->span,
                            compound_type(cx, form, parts, written->parts.count));
    }
    const Declaration *declared = find_declaration(compiler->types, written->text);
    if (declared) {
        return declared->type;
    }
    if (same(written->text, "T")) {
        RuleType *generic = NEW(cx, RuleType);
        *generic = *compiler->node->type;
        generic->is_generic = true;
        return generic;
    }
    Candidates names = {};
    for (TypeForm form = FORM_BOOL; form <= FORM_SQL_TYPE; form++) {
        if (same(written->text, basic_types[form].name)) {
            return &basic_types[form];
        }
        PUSH(cx, names, basic_types[form].name);
    }
    add_names(compiler, &names, compiler->types);
    report_unknown(compiler, written->span, "type", written->text, names);
    return basic_type(FORM_MISTAKE);
}
