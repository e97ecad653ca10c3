/* Enters the names of all files into one namespace, and numbers the kinds of nodes. */
#include "compiler.h"

Declaration *find_declaration(DeclarationList declarations, const char *name) {
    for (size_t i = declarations.count; i-- > 0;) {
        if (same(declarations.items[i]->name, name)) {
            return declarations.items[i];
        }
    }
    return nullptr;
}

bool is_conjuncts(const Field *field) {
    return is_node_list(field->type) && (same(field->name, "conds") || same(field->name, "on") ||
                                         same(field->name, "filter") || same(field->name, "test"));
}

static DeclarationList *namespace_of(Compiler *compiler, DeclarationKind kind) {
    switch (kind) {
    case DECLARE_PROPERTY:
        return &compiler->properties;
    case DECLARE_FUNCTION:
        return &compiler->functions;
    case DECLARE_BATCH:
        return &compiler->batches;
    case DECLARE_RULE:
        return &compiler->rules;
    default:
        return &compiler->types;
    }
}

static void give_type(Context *cx, Declaration *declaration) {
    RuleType *type = NEW(cx, RuleType);
    *type = (RuleType){.form = declaration->kind == DECLARE_ENUM     ? FORM_ENUM
                               : declaration->kind == DECLARE_OPAQUE ? FORM_OPAQUE
                                                                     : FORM_NODE,
                       .name = declaration->name,
                       .declaration = declaration};
    declaration->type = type;
    declaration->layout = declaration;
}

static void enter(Compiler *compiler, Declaration *declaration) {
    const Source *source = declaration->source;
    if (source->is_users && declaration->kind <= DECLARE_PROPERTY) {
        report_error(compiler, declaration->name_span,
                     "only the built-in files can declare nodes, types and properties");
        declaration->is_broken = true;
        return;
    }
    DeclarationList *names = namespace_of(compiler, declaration->kind);
    const Declaration *earlier = find_declaration(*names, declaration->name);
    bool replaces = earlier && source->is_users && (earlier->source != source || !source->length) &&
                    declaration->kind != DECLARE_BATCH;
    if (earlier && !replaces) {
        const Source *other = earlier->source ? earlier->source : source;
        report_error(compiler, declaration->name_span, "'%s' is already declared at %s:%zu",
                     declaration->name, other->path,
                     span_position(other->text, earlier->name_span).line);
        declaration->is_broken = true;
        return;
    }
    if (replaces && declaration->kind == DECLARE_RULE && !declaration->home.text &&
        !declaration->is_strategy) {
        declaration->home = (Name){earlier->home.text, declaration->name_span};
    }
    if (declaration->kind < DECLARE_PROPERTY) {
        give_type(compiler->cx, declaration);
    }
    PUSH(compiler->cx, *names, declaration);
}

static void join_family(Compiler *compiler, Declaration *node) {
    node->family = compiler->node;
    if (node == compiler->expr || node == compiler->plan) {
        return;
    }
    node->family = compiler->expr;
    if (!node->family_name.text) {
        report_error(compiler, node->name_span, "'%s' needs a family, such as ': Expr'",
                     node->name);
        return;
    }
    Declaration *family = find_declaration(compiler->types, node->family_name.text);
    if (!family || family->kind != DECLARE_FAMILY || family == compiler->node) {
        report_unknown(compiler, node->family_name.span, "family", node->family_name.text,
                       (Candidates){});
        return;
    }
    for (const Declaration *above = family; above; above = above->family) {
        if (above == node) {
            report_error(compiler, node->name_span, "'%s' belongs to itself", node->name);
            return;
        }
    }
    node->family = family;
}

static bool can_be_field(const RuleType *type) {
    if (type->form == FORM_LIST) {
        TypeForm item = item_type(type)->form;
        return item == FORM_NODE || item == FORM_INT || item == FORM_STRING ||
               item == FORM_SQL_TYPE;
    }
    if (type->form == FORM_OPAQUE) {
        return is_opaque(type, "Value") || strchr(type->declaration->c_name, '*');
    }
    return type->form != FORM_TUPLE;
}

static void resolve_signature(Compiler *compiler, Declaration *declaration) {
    size_t errors = compiler->error_count;
    for (size_t i = 0; i < declaration->fields.count; i++) {
        Field *field = &declaration->fields.items[i];
        field->type = resolve_type(compiler, field->written_type);
        for (size_t j = 0; j < i; j++) {
            if (same(declaration->fields.items[j].name, field->name)) {
                report_error(compiler, field->span, "'%s' is declared twice", field->name);
            }
        }
        if (declaration->kind != DECLARE_FUNCTION && !can_be_field(field->type)) {
            report_error(compiler, field->written_type->span, "a node can't hold %s",
                         field->type->name);
            field->type = basic_type(FORM_MISTAKE);
        }
    }
    if (declaration->written_type) {
        declaration->type = resolve_type(compiler, declaration->written_type);
    }
    declaration->is_broken |= compiler->error_count > errors;
}

static void inherit(Compiler *compiler, Declaration *member) {
    const Declaration *family = member->family;
    compiler->source = member->source;
    member->is_unresolved |= family->is_unresolved;
    member->is_commutative |= family->is_commutative;
    member->shows = member->shows ? member->shows : family->shows;
    if (family->fields.count) {
        if (member->fields.count) {
            report_error(compiler, member->name_span, "'%s' has the fields of %s, and no others",
                         member->name, family->name);
        }
        member->fields = family->fields;
        member->layout = family->layout;
    }
    if (member->is_commutative && member->fields.count != 2) {
        report_error(compiler, member->name_span, "a commutative node has two fields");
        member->is_commutative = false;
    }
}

/* The members of a family get consecutive numbers, so that a test for it is a test of a range. */
static void number_kinds(Compiler *compiler, Declaration *family) {
    family->first = (int)compiler->kinds.count;
    if (family->kind == DECLARE_NODE) {
        PUSH(compiler->cx, compiler->kinds, family);
    }
    EACH(member, compiler->types) {
        if (member->family == family) {
            inherit(compiler, member);
            number_kinds(compiler, member);
        }
    }
    family->last = (int)compiler->kinds.count - 1;
}

static void for_all(Compiler *compiler, void (*step)(Compiler *, Declaration *)) {
    EACH(source, compiler->sources) {
        compiler->source = source;
        EACH(declaration, source->declarations) {
            /* A function that is declared twice still has its body checked. */
            if (!declaration->is_broken || declaration->kind == DECLARE_FUNCTION) {
                step(compiler, declaration);
            }
        }
    }
}

static void resolve(Compiler *compiler, Declaration *declaration) {
    if (declaration->kind <= DECLARE_FAMILY) {
        join_family(compiler, declaration);
    }
    resolve_signature(compiler, declaration);
    if (declaration->kind == DECLARE_PROPERTY) { /* rules call it like an extern */
        declaration->is_extern = true;
        declaration->c_name = string_format(compiler->cx, "derive_%s", declaration->name);
        PUSH(compiler->cx, declaration->fields,
             (Field){.name = "node", .type = compiler->node->type});
    }
}

void declare_all(Compiler *compiler) {
    Context *cx = compiler->cx;
    compiler->node = NEW(cx, Declaration);
    *compiler->node = (Declaration){.kind = DECLARE_FAMILY, .name = "Node"};
    give_type(cx, compiler->node);
    PUSH(cx, compiler->types, compiler->node);

    for_all(compiler, enter);
    compiler->expr = find_declaration(compiler->types, "Expr");
    compiler->plan = find_declaration(compiler->types, "Plan");
    if (!compiler->expr || !compiler->plan) {
        raise_error(cx, "INVALID_RULE_FILE", "No file declares the families Expr and Plan.");
    }
    for_all(compiler, resolve);
    number_kinds(compiler, compiler->node);
}
