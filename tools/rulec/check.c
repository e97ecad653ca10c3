/* Checks the declarations of a file: rules, batches, functions and the properties of nodes. */
#include "checker.h"

#include <ctype.h>

static const char default_batch[] = "OperatorOptimization";

static Declaration *resolve_name(Compiler *compiler, Name name, const char *what,
                                 DeclarationList among) {
    Declaration *found = find_declaration(among, name.text);
    if (!found) {
        Candidates names = {};
        add_names(compiler, &names, among);
        report_unknown(compiler, name.span, what, name.text, names);
    }
    return found;
}

static void check_c_name(Compiler *compiler, const Declaration *declaration) {
    bool is_word = isalpha((unsigned char)declaration->c_name[0]);
    for (const char *at = declaration->c_name; *at; at++) {
        is_word &= isalnum((unsigned char)*at) || *at == '_';
    }
    if (!is_word) {
        report_error(compiler, declaration->name_span, "\"%s\" is not the name of a C function",
                     declaration->c_name);
    }
}

/* With no `in`, a rule goes where its anchor is. */
static const char *batch_of(const Compiler *compiler, const Declaration *rule) {
    for (size_t hops = 0; rule && hops < compiler->rules.count; hops++) {
        if (rule->is_strategy || rule->home.text) {
            return rule->is_strategy ? "Strategies" : rule->home.text;
        }
        rule = rule->anchor.text ? find_declaration(compiler->rules, rule->anchor.text) : nullptr;
    }
    return default_batch;
}

/* Anchors that lead back to where they start give no order. */
static const Declaration *check_anchor(Compiler *compiler, const Declaration *declaration,
                                       const char *what, DeclarationList among) {
    if (!declaration->anchor.text) {
        return nullptr;
    }
    const Declaration *anchor = resolve_name(compiler, declaration->anchor, what, among);
    const Declaration *next = anchor;
    for (size_t hops = 0; next && next != declaration && hops < among.count; hops++) {
        next = next->anchor.text ? find_declaration(among, next->anchor.text) : nullptr;
    }
    if (next == declaration) {
        report_error(compiler, declaration->anchor.span,
                     "the 'before' and 'after' clauses lead from '%s' back to itself",
                     declaration->name);
    }
    return anchor;
}

static void check_placement(Compiler *compiler, Declaration *rule) {
    if (rule->is_strategy && rule->home.text) {
        report_error(compiler, rule->home.span, "a strategy belongs to no batch");
    }
    Span span = rule->home.text ? rule->home.span : rule->name_span;
    rule->home = (Name){batch_of(compiler, rule), span};
    if (!rule->is_strategy && !resolve_name(compiler, rule->home, "batch", compiler->batches)) {
        return;
    }
    const Declaration *anchor = check_anchor(compiler, rule, "rule", compiler->rules);
    if (anchor && !same(batch_of(compiler, anchor), rule->home.text)) {
        report_error(compiler, rule->anchor.span, "'%s' is in %s, but this one is in %s",
                     anchor->name, batch_of(compiler, anchor), rule->home.text);
    }
}

static void check_batch(Compiler *compiler, Declaration *batch) {
    static const char *const phases[] = {"analyzed", "optimized", "physical"};
    Candidates names = {};
    bool is_known = false;
    for (size_t i = 0; i < COUNT_OF(phases); i++) {
        is_known |= same(batch->home.text, phases[i]);
        PUSH(compiler->cx, names, phases[i]);
    }
    if (!is_known) {
        report_unknown(compiler, batch->home.span, "phase", batch->home.text, names);
        return;
    }
    if (same(batch->name, "Strategies")) {
        report_error(compiler, batch->name_span, "'Strategies' is where the strategies go");
    }
    const Declaration *anchor = check_anchor(compiler, batch, "batch", compiler->batches);
    if (anchor && !same(anchor->home.text, batch->home.text)) {
        report_error(compiler, batch->anchor.span, "'%s' is in the phase '%s'", anchor->name,
                     anchor->home.text);
    }
    if (batch->repeats.text) {
        const Declaration *repeated =
            resolve_name(compiler, batch->repeats, "batch", compiler->batches);
        if (repeated && repeated->repeats.text) {
            report_error(compiler, batch->repeats.span, "'%s' is a repeat itself", repeated->name);
        }
    }
}

static bool is_computed(const Term *term) {
    EACH(part, term->parts) {
        if (is_computed(part)) {
            return true;
        }
    }
    return term->kind == TERM_CALL || term->kind == TERM_BUILTIN || term->kind == TERM_IF;
}

/* A result that is computed may well be the matched node again, which is no firing. */
static void warn_if_hidden(Compiler *compiler, const Declaration *rule) {
    EACH(earlier, rule->source->declarations) {
        if (earlier == rule || rule->is_strategy || rule->anchor.text) {
            return;
        }
        if (earlier->pattern && !earlier->is_broken && !earlier->anchor.text &&
            earlier->body->parts.count == 1 && !is_computed(earlier->body) &&
            same(earlier->home.text, rule->home.text) &&
            pattern_covers(earlier->pattern, rule->pattern)) {
            report_warning(compiler, rule->name_span,
                           "'%s' never fires: '%s' has no guard, and takes all that it matches",
                           rule->name, earlier->name);
            return;
        }
    }
}

static void check_rule(Checker *checker, Declaration *rule) {
    Compiler *compiler = checker->compiler;
    size_t errors = compiler->error_count;
    check_placement(compiler, rule);
    if (rule->is_extern) {
        return;
    }
    const RuleType *subject = (rule->is_strategy ? compiler->plan : compiler->node)->type;
    const RuleType *matched = check_pattern(checker, rule->pattern, subject);
    check_clauses(checker, rule->body);
    infer(checker, last_part(rule->body));
    expect(checker, last_part(rule->body), widened(checker->cx, matched));
    if (compiler->error_count == errors) {
        warn_if_hidden(compiler, rule);
    }
}

static void declare_fields(Checker *checker, FieldList fields) {
    for (size_t i = 0; i < fields.count; i++) {
        Field *field = &fields.items[i];
        field->variable = declare_variable(checker, field->name, field->span, field->type);
    }
}

static void check_function(Checker *checker, Declaration *function) {
    if (!function->is_extern) {
        declare_fields(checker, function->fields);
        infer(checker, function->body);
        expect(checker, function->body, function->type);
    }
}

static void check_definition(Checker *checker, const Declaration *node, Definition *definition) {
    Compiler *compiler = checker->compiler;
    Name name = {definition->name, definition->span};
    const Declaration *property = resolve_name(compiler, name, "property", compiler->properties);
    for (const Definition *other = node->definitions.items; other < definition; other++) {
        if (same(other->name, definition->name)) {
            report_error(compiler, definition->span, "'%s' is defined twice", definition->name);
        }
    }
    EACH(field, node->fields) { PUSH(checker->cx, definition->fields, field); }
    checker->scope.count = 0;
    definition->self = declare_variable(checker, "self", definition->span, node->type);
    declare_fields(checker, definition->fields);
    checker->declared.count -= checker->scope.count; /* a field need not be used */
    infer(checker, definition->value);
    if (property) {
        expect(checker, definition->value, property->type);
    }
}

static void check_declaration(Checker *checker, Declaration *declaration) {
    if (declaration->is_extern) {
        check_c_name(checker->compiler, declaration);
    }
    if (declaration->kind == DECLARE_RULE) {
        check_rule(checker, declaration);
    } else if (declaration->kind == DECLARE_BATCH) {
        check_batch(checker->compiler, declaration);
    } else if (declaration->kind == DECLARE_FUNCTION) {
        check_function(checker, declaration);
    }
    for (size_t i = 0; i < declaration->definitions.count; i++) {
        check_definition(checker, declaration, &declaration->definitions.items[i]);
    }
}

void check_source(Compiler *compiler, Source *source) {
    compiler->source = source;
    EACH(declaration, source->declarations) {
        bool has_body = declaration->kind == DECLARE_RULE || declaration->kind == DECLARE_FUNCTION;
        bool was_broken = declaration->is_broken;
        if (was_broken && !has_body) {
            continue;
        }
        size_t errors = compiler->error_count;
        compiler->cx->span = declaration->name_span;
        Checker checker = {.compiler = compiler, .cx = compiler->cx, .copies = 1};
        check_declaration(&checker, declaration);
        declaration->is_broken = was_broken || compiler->error_count > errors;
        EACH(variable, checker.declared) {
            if (!variable->is_used && !declaration->is_broken) {
                report_warning(compiler, variable->span, "'%s' is never used; write '_' or '_%s'",
                               variable->name, variable->name);
            }
        }
    }
}
