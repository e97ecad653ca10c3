/* A rule file in C: a function for each rule and `fn`, and the tables that describe them. */
#include "emitter.h"

static const char preamble[] = "#include \"rewrite/support.h\"\n";

static Emitter emitter_make(Output *out, const Declaration *declaration) {
    return (Emitter){
        .out = out, .cx = out->cx, .declaration = declaration, .tests = text_make(out->cx)};
}

void mark_line(Emitter *emitter, Span span) {
    const Source *source = emitter->declaration->source;
    put(emitter->out, "#line %zu %s", position_in(source, span.start).line,
        c_string(emitter->cx, source->path));
}

static const char *signature(Output *out, const Declaration *function, const char *name,
                             bool with_names) {
    Text text = text_make(out->cx);
    text_format(&text, "%s%s(Context *cx", function->source->is_users ? "static " : "",
                c_declaration(out, function->type, name));
    EACH(parameter, function->fields) {
        text_format(&text, ", %s",
                    with_names ? c_declaration(out, parameter.type, parameter.variable->c_name)
                               : c_type(out, parameter.type));
    }
    text_add_char(&text, ')');
    return text_string(&text);
}

/* A user's extern is a pointer, which the loader fills in from the plug-ins. */
const char *c_function(Output *out, const Declaration *function) {
    bool is_users = function->source->is_users;
    const char *name = function->c_name;
    if (is_users || !function->is_extern) {
        name = string_format(out->cx, "%s_%s", is_users ? "users_fn" : "fn", function->name);
    }
    if (needs_definition(out, name)) {
        const char *declarator =
            is_users && function->is_extern ? string_format(out->cx, "(*%s)", name) : name;
        const char *prototype = signature(out, function, declarator, false);
        text_format(&out->head, "%s;\n", prototype);
    }
    return name;
}

static bool may_recurse(const Term *term) {
    EACH(part, term->parts) {
        if (may_recurse(part)) {
            return true;
        }
    }
    return term->kind == TERM_CALL && !term->target->is_extern;
}

static void emit_function(Output *out, const Declaration *function) {
    Emitter emitter = emitter_make(out, function);
    mark_line(&emitter, function->span);
    put(out, "%s {", signature(out, function, c_function(out, function), true));
    if (may_recurse(function->body)) {
        put(out, "rule_descend(cx);");
    }
    put(out, "return %s;", emit_value(&emitter, function->body, NO_PLACE));
    put(out, "}\n");
}

static void emit_result(Emitter *emitter, const Goal *goal) {
    emitter->track.test_kind = "TEST_RESULT";
    mark_line(emitter, goal->term->span);
    const char *result = emit_named(emitter, goal->term, (Place){"node->type", false});
    require(emitter, string_format(emitter->cx, "rule_changes(cx, node, %s)", result), goal->term,
            nullptr);
    put(emitter->out, "return FIRED(%zu, %s);", emitter->track.bound, result);
}

static void emit_matcher(Output *out, const Declaration *rule) {
    Emitter emitter = emitter_make(out, rule);
    emitter.track = (Track){.on_failure = "return nullptr", .test_kind = "TEST_PATTERN"};
    Goal result = {.emit = emit_result, .term = last_part(rule->body)};
    mark_line(&emitter, rule->span);
    put(out, "static Node *match_%s(Context *cx, Node *node, Attempt *attempt) {", rule->name);
    proceed(&emitter, match_goal(&emitter, rule->pattern, "node",
                                 clause_goals(&emitter, rule->body, &result)));
    put(out, "return nullptr;");
    put(out, "}\n");
    put(out, "static const RuleTest tests_of_%s[] = {\n%s};\n", rule->name,
        text_string(&emitter.tests));
}

static const char *outline_form(const Term *pattern) {
    switch (pattern->kind) {
    case TERM_WILDCARD:
    case TERM_VARIABLE:
    case TERM_CODE:
        return "ANY";
    case TERM_CAPITAL:
    case TERM_CONSTRUCT:
        return "NODE";
    case TERM_EITHER:
        return "EITHER";
    case TERM_LIST:
        return "LIST";
    case TERM_REST:
        return "REST";
    case TERM_STRING:
        return "STRING";
    case TERM_ENUM:
        return "ENUM";
    default:
        return "CONSTANT";
    }
}

static void add_outline(Text *text, const Term *pattern) {
    const Term *named = pattern->kind == TERM_NAMED || pattern->kind == TERM_REST
                            ? pattern->parts.items[0]
                            : pattern;
    while (pattern->kind == TERM_NAMED) {
        pattern = pattern->parts.items[1];
    }
    text_format(text, "{PATTERN_%s", outline_form(pattern));
    if (named->kind == TERM_VARIABLE) {
        text_format(text, ", .name = \"%s\"", named->text);
    }
    if (pattern->kind <= TERM_NULL) {
        text_format(text, ", .text = %s", c_string(text->cx, pattern->text));
    } else if (pattern->kind == TERM_ENUM) {
        text_format(text, ", .first = %zu", pattern->index);
    } else if (pattern->target) {
        text_format(text, ", .first = %d, .last = %d", pattern->target->first,
                    pattern->target->last);
    }
    if (pattern->parts.count && pattern->kind != TERM_REST) {
        text_add(text, ", .parts = (const RulePattern[]){");
        EACH(part, pattern->parts) {
            add_outline(text, part);
            text_add(text, ", ");
        }
        text_format(text, "}, .part_count = %zu", pattern->parts.count);
    }
    text_add_char(text, '}');
}

static void emit_strings(Output *out, const char *member, TermList strings) {
    if (strings.count) {
        put(out, ".%s = {(const char *[]){", member);
        EACH(string, strings) { put(out, "%s,", c_string(out->cx, string->text)); }
        put(out, "}, %zu},", strings.count);
    }
}

static void emit_placement(Output *out, const Declaration *declaration) {
    if (declaration->anchor.text) {
        put(out, ".placement = {\"%s\", %d},", declaration->anchor.text, declaration->is_after);
    }
}

static void emit_matcher_members(Output *out, const Declaration *rule) {
    Text roots = text_make(out->cx);
    size_t root_count = 0;
    EACH(kind, out->compiler->kinds) {
        if (can_match_kind(rule->pattern, kind->first)) {
            text_format(&roots, "%s, ", c_kind(out->cx, kind));
            root_count++;
        }
    }
    Text outline = text_make(out->cx);
    add_outline(&outline, rule->pattern);
    put(out, ".match = match_%s,", rule->name);
    put(out, ".roots = (const NodeKind[]){%s}, .root_count = %zu,", text_string(&roots),
        root_count);
    put(out, ".tests = tests_of_%s, .test_count = COUNT_OF(tests_of_%s),", rule->name, rule->name);
    put(out, ".pattern = &(const RulePattern)%s,", text_string(&outline));
}

static void emit_rule(Output *out, const Declaration *rule) {
    Context *cx = out->cx;
    const Source *source = rule->source;
    bool is_imported = rule->is_extern && source->is_users;
    if (!rule->is_extern) {
        emit_matcher(out, rule);
    } else if (!is_imported) {
        put(out, "Node *%s(Context *cx, Node *root);", rule->c_name);
    }
    uint32_t start = start_of_line(source, rule->span.start);
    put(out, "static %sRule described_%s = {", is_imported ? "" : "const ", rule->name);
    put(out, ".name = \"%s\", .batch = \"%s\",", rule->name, rule->home.text);
    put(out, ".doc = %s,", c_string(cx, documentation_of(cx, rule)));
    put(out, ".source = %s,",
        c_string(cx, string_copy_bytes(cx, source->text + start, rule->span.end - start)));
    put(out, ".file = %s, .line = %zu,", c_string(cx, source->path),
        position_in(source, start).line);
    put(out, ".is_strategy = %d, .is_required = %d, .is_users = %d,", rule->is_strategy,
        rule->is_required, source->is_users);
    emit_placement(out, rule);
    emit_strings(out, "examples", rule->examples);
    emit_strings(out, "nevers", rule->nevers);
    if (!rule->is_extern) {
        emit_matcher_members(out, rule);
    } else if (!is_imported) {
        put(out, ".pass = %s,", rule->c_name);
    }
    put(out, "};\n");
}

static void emit_rule_address(Output *out, const Declaration *rule) {
    put(out, "&described_%s,", rule->name);
}

static void emit_batch(Output *out, const Declaration *batch) {
    const char *phase = batch->home.text;
    put(out, "{");
    put(out, ".name = \"%s\", .doc = %s,", batch->name,
        c_string(out->cx, documentation_of(out->cx, batch)));
    put(out, ".phase = PHASE_%s, .fixpoint = %d, .top_down = %d, .is_users = %d,",
        upper_case(out->cx, phase), batch->is_fixpoint, batch->is_top_down,
        batch->source->is_users);
    if (batch->repeats.text) {
        put(out, ".repeats = \"%s\",", batch->repeats.text);
    }
    emit_placement(out, batch);
    put(out, "},");
}

static void emit_import(Output *out, const Declaration *declaration) {
    const char *slot = declaration->kind == DECLARE_RULE
                           ? string_format(out->cx, "described_%s.pass", declaration->name)
                           : c_function(out, declaration);
    Position position = position_in(declaration->source, declaration->name_span.start);
    put(out, "{\"%s\", &%s, %zu, %zu},", declaration->c_name, slot, position.line, position.column);
}

static void emit_table(Output *out, const char *member, const char *count_member, const char *type,
                       DeclarationList rows, void (*emit_row)(Output *, const Declaration *)) {
    if (rows.count) {
        put(out, ".%s = (%s[]){", member, type);
        EACH(row, rows) { emit_row(out, row); }
        put(out, "}, .%s = %zu,", count_member, rows.count);
    }
}

const char *emit_rule_file(Compiler *compiler, Source *source, const char *symbol) {
    Output output = output_make(compiler, false);
    Output *out = &output;
    DeclarationList rules = {};
    DeclarationList batches = {};
    DeclarationList imports = {};
    EACH(declaration, source->declarations) {
        out->cx->span = declaration->name_span;
        if (declaration->is_extern && source->is_users) {
            PUSH(out->cx, imports, declaration);
        }
        if (declaration->kind == DECLARE_RULE) {
            emit_rule(out, declaration);
            PUSH(out->cx, rules, declaration);
        } else if (declaration->kind == DECLARE_BATCH) {
            PUSH(out->cx, batches, declaration);
        } else if (declaration->kind == DECLARE_FUNCTION && !declaration->is_extern) {
            emit_function(out, declaration);
        }
    }
    put(out, "const RuleFile %s = {", symbol);
    put(out, ".path = %s,", c_string(out->cx, source->path));
    emit_table(out, "rules", "rule_count", "const Rule *const", rules, emit_rule_address);
    emit_table(out, "batches", "batch_count", "const RuleBatch", batches, emit_batch);
    emit_table(out, "imports", "import_count", "const RuleImport", imports, emit_import);
    put(out, "};");
    return output_finish(out, preamble);
}

static const Definition *own_definition(const Declaration *node, const Declaration *property) {
    for (size_t i = 0; i < node->definitions.count; i++) {
        if (same(node->definitions.items[i].name, property->name)) {
            return &node->definitions.items[i];
        }
    }
    return nullptr;
}

/* The cases of all the kinds that have `owner`'s definition: its own, or its nearest members'. */
static void emit_cases(Output *out, const Declaration *owner, const Declaration *property) {
    const Definition *definition = own_definition(owner, property);
    if (!definition) {
        return;
    }
    EACH(kind, out->compiler->kinds) {
        const Declaration *nearest = kind;
        while (nearest && !own_definition(nearest, property)) {
            nearest = nearest->family;
        }
        if (nearest == owner) {
            put(out, "case %s:", c_kind(out->cx, kind));
        }
    }
    Emitter emitter = emitter_make(out, owner);
    put(out, "{");
    mark_line(&emitter, definition->span);
    if (definition->self->is_used) {
        put(out, "Node *%s = node;", definition->self->c_name);
    }
    EACH(field, definition->fields) {
        if (field.variable->is_used) {
            put(out, "%s = node->%s.%s;", c_declaration(out, field.type, field.variable->c_name),
                c_member(out->cx, owner), c_identifier(out->cx, field.name));
        }
    }
    put(out, "return %s;", emit_value(&emitter, definition->value, NO_PLACE));
    put(out, "}");
}

const char *emit_properties(Compiler *compiler) {
    Output output = output_make(compiler, false);
    Output *out = &output;
    EACH(property, compiler->properties) {
        put(out, "%s(Context *cx, Node *node) {",
            c_declaration(out, property->type, property->c_name));
        put(out, "check_stack(cx);");
        put(out, "switch (node->kind) {");
        EACH(type, compiler->types) { emit_cases(out, type, property); }
        put(out, "default:");
        put(out, "return (%s){};", c_type(out, property->type));
        put(out, "}");
        put(out, "}\n");
    }
    return output_finish(out, preamble);
}
