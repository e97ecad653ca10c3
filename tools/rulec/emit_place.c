/* Where a constant gets its SQL type from: its siblings, or the place of the whole. */
#include "emitter.h"

static bool is_named(const Declaration *node, const char *names) {
    for (; node; node = node->family) {
        const char *found = strstr(names, node->name);
        for (size_t length = strlen(node->name); found; found = strstr(found + 1, node->name)) {
            if (found[-1] == ' ' && found[length] == ' ') {
                return true;
            }
        }
    }
    return false;
}

/* Nodes whose value is one of their operands. */
static bool passes_type_on(const Declaration *node) {
    return is_named(node, " If When CaseWhen Coalesce ");
}

static bool is_condition(const Term *term, size_t index) {
    if (term->kind != TERM_CONSTRUCT) {
        return false;
    }
    const Field *field = &term->target->fields.items[index];
    return is_conjuncts(field) || same(field->name, "test") ||
           is_named(term->target, " Connective Not ");
}

/* Whether this part has the same SQL type as the whole. */
static bool shares_type(const Term *term, size_t index) {
    switch (term->kind) {
    case TERM_IF:
        return index > 0;
    case TERM_COMPREHENSION:
    case TERM_BLOCK:
        return index + 1 == term->parts.count;
    case TERM_CONSTRUCT:
        return passes_type_on(term->target) && !is_condition(term, index);
    default:
        return term->kind == TERM_LIST || is_append(term);
    }
}

static bool becomes_literal(const Term *term) {
    return term->kind == TERM_CONVERT && term->type->form == FORM_NODE &&
           term->parts.items[0]->type->form < FORM_NOTHING;
}

/* Whether a constant in it takes the type of the whole. */
static bool wants_place(const Term *term) {
    for (size_t i = 0; i < term->parts.count; i++) {
        if (shares_type(term, i) && wants_place(term->parts.items[i])) {
            return true;
        }
    }
    return becomes_literal(term);
}

/* Whether something in it that isn't a constant gives the whole a type. */
static bool has_own_type(const Term *term) {
    bool has_sharer = term->kind == TERM_LIST;
    for (size_t i = 0; i < term->parts.count; i++) {
        if (shares_type(term, i) && has_own_type(term->parts.items[i])) {
            return true;
        }
        has_sharer |= shares_type(term, i);
    }
    return !has_sharer && !becomes_literal(term);
}

static bool are_siblings(const Term *term, Place place) {
    if (term->kind == TERM_CONSTRUCT) {
        return passes_type_on(term->target) ||
               is_named(term->target, " Comparison Arithmetic In InSet ");
    }
    return place.has_siblings && (term->kind == TERM_LIST || is_append(term));
}

/* The sibling that gives the others their type, if any needs one; else the number of parts. */
static size_t find_model(const Term *term) {
    size_t model = term->parts.count;
    bool is_wanted = false;
    for (size_t i = term->parts.count; i-- > 0;) {
        if (!is_condition(term, i)) {
            is_wanted |= wants_place(term->parts.items[i]);
            model = has_own_type(term->parts.items[i]) ? i : model;
        }
    }
    return is_wanted ? model : term->parts.count;
}

static bool does_work(const Term *term) { return term->parts.count || term->kind == TERM_CALL; }

const char **emit_parts(Emitter *emitter, const Term *term, Place place) {
    size_t count = term->parts.count;
    const char **values = NEW_ARRAY(emitter->cx, const char *, count);
    bool inherits =
        term->kind == TERM_CONSTRUCT ? passes_type_on(term->target) : count && shares_type(term, 0);
    place = (Place){inherits ? place.type : nullptr, are_siblings(term, place)};

    size_t model = place.has_siblings ? find_model(term) : count;
    if (model < count) {
        const Term *sibling = term->parts.items[model];
        values[model] = emit_named(emitter, sibling, place);
        place.type = sibling->type->form == FORM_LIST
                         ? string_format(emitter->cx, "rule_first_type(%s, %s)", values[model],
                                         place.type ? place.type : "OWN_TYPE")
                         : string_format(emitter->cx, "%s->type", values[model]);
    }
    /* C evaluates arguments in any order, which must not decide who gets which fresh id. */
    size_t last_worker = 0;
    for (size_t i = 0; i < count; i++) {
        last_worker = does_work(term->parts.items[i]) ? i : last_worker;
    }
    for (size_t i = 0; i < count; i++) {
        const Term *part = term->parts.items[i];
        Place own = is_condition(term, i) ? (Place){"type_of(TYPE_BOOLEAN)", false} : place;
        if (i != model) {
            values[i] =
                (i < last_worker && does_work(part) ? emit_named : emit_value)(emitter, part, own);
        }
    }
    return values;
}
