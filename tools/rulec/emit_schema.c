/* The support for nodes: kinds, fields and constructors, and the tables that describe them. */
#include "output.h"

static const char *constructor_signature(Output *out, const Declaration *node) {
    Text text = text_make(out->cx);
    text_format(&text, "Node *make_%s(Context *cx", snake_case(out->cx, node->name));
    EACH(field, node->fields) {
        text_format(&text, ", %s",
                    c_declaration(out, field.type, c_identifier(out->cx, field.name)));
    }
    text_add_char(&text, ')');
    return text_string(&text);
}

static bool declares_fields(const Declaration *type) {
    return type->kind <= DECLARE_FAMILY && type->layout == type && type->fields.count;
}

static void emit_enums(Output *out) {
    Text *head = &out->head;
    text_add(head, "typedef enum NodeKind {\n");
    EACH(node, out->compiler->kinds) { text_format(head, "    %s,\n", c_kind(out->cx, node)); }
    text_format(head, "} NodeKind;\n\nenum { NODE_KIND_COUNT = %zu };\n\n",
                out->compiler->kinds.count);
    EACH(type, out->compiler->types) {
        if (type->kind == DECLARE_ENUM) {
            text_format(head, "typedef enum %s {\n", type->name);
            for (size_t i = 0; i < type->values.count; i++) {
                text_format(head, "    %s,\n", c_enum_value(out->cx, type, i));
            }
            text_format(head, "} %s;\n\n", type->name);
        }
        const char *tag = type->kind == DECLARE_OPAQUE ? strstr(type->c_name, "struct ") : nullptr;
        if (tag) {
            text_format(head, "%.*s;\n", (int)strcspn(tag, "*"), tag);
        }
    }
}

const char *emit_node_header(Compiler *compiler) {
    Context *cx = compiler->cx;
    Output output = output_make(compiler, true);
    Output *out = &output;
    emit_enums(out);

    put(out, "#define NODE_FIELDS \\");
    EACH(type, compiler->types) {
        if (declares_fields(type)) {
            Text members = text_make(cx);
            EACH(field, type->fields) {
                text_format(&members, "%s; ",
                            c_declaration(out, field.type, c_identifier(cx, field.name)));
            }
            put(out, "    struct { %s} %s; \\", text_string(&members), c_member(cx, type));
        }
    }
    put(out, "\n#define NODE_FAMILIES(X) \\");
    EACH(type, compiler->types) {
        if (type->kind == DECLARE_FAMILY && type != compiler->node) {
            put(out, "    X(%s, %d, %d) \\", snake_case(cx, type->name), type->first, type->last);
        }
    }
    put(out, "%s", "");
    EACH(node, compiler->kinds) { put(out, "%s;", constructor_signature(out, node)); }
    put(out, "%s", "");
    EACH(property, compiler->properties) {
        const char *name = string_format(cx, "derive_%s", property->name);
        put(out, "%s(Context *cx, Node *node);", c_declaration(out, property->type, name));
    }
    return output_finish(out, "/* Include tree/node.h, not this. */");
}

static const RuleType *item_of(const Field *field) {
    return field->type->form == FORM_LIST ? item_type(field->type) : field->type;
}

static bool holds_children(const Field *field) {
    return item_of(field)->form == FORM_NODE && !field->is_label;
}

static const char *field_of_node(Output *out, const Declaration *layout, const Field *field) {
    return string_format(out->cx, "node->%s.%s", c_member(out->cx, layout),
                         c_identifier(out->cx, field->name));
}

static void emit_field_hash(Output *out, const Declaration *layout, size_t index) {
    const Field *field = &layout->fields.items[index];
    const char *value = field_of_node(out, layout, field);
    TypeForm form = field->type->form;
    bool is_pointer = form == FORM_OPAQUE && !is_opaque(field->type, "Value");
    if (form == FORM_BOOL || form == FORM_INT || form == FORM_ENUM || is_pointer) {
        put(out, "node->hash = hash_mix(node->hash, (uint64_t)%s);", value);
    } else if (form == FORM_SQL_TYPE) {
        put(out, "node->hash = hash_mix(node->hash, type_bits(%s));", value);
    } else {
        put(out, "node->hash = field_hash(node->hash, node, &fields_of_%s[%zu]);", layout->name,
            index);
    }
}

/* What `node_finish` does for the kinds that have these fields; see src/tree/summary.h. */
static void emit_finish(Output *out, const Declaration *layout) {
    put(out, "static Node *finish_%s(Context *cx, Node *node) {", layout->name);
    if (same(layout->name, "Filter")) {
        put(out, "if (node->filter.conds.count == 0) return node->filter.input;");
    }
    EACH(field, layout->fields) {
        if (holds_children(&field) && is_conjuncts(&field)) {
            const char *value = field_of_node(out, layout, &field);
            put(out, "%s = nodes_conjuncts(cx, %s);", value, value);
        }
    }
    put(out, "Summary summary = summary_start(node);");
    EACH(field, layout->fields) {
        if (holds_children(&field)) {
            put(out, "summary_add%s(&summary, %s);", field.type->form == FORM_LIST ? "_all" : "",
                field_of_node(out, layout, &field));
        }
    }
    put(out, "summary_store(cx, node, summary);");
    for (size_t i = 0; i < layout->fields.count; i++) {
        const Field *field = &layout->fields.items[i];
        if (!holds_children(field) && !field->is_label) {
            emit_field_hash(out, layout, i);
        }
    }
    put(out, "return node;");
    put(out, "}\n");
}

static void emit_constructor(Output *out, const Declaration *node) {
    put(out, "%s {", constructor_signature(out, node));
    put(out, "Node *made = node_blank(cx, %s);", c_kind(out->cx, node));
    EACH(field, node->fields) {
        const char *name = c_identifier(out->cx, field.name);
        put(out, "made->%s.%s = %s;", c_member(out->cx, node), name, name);
    }
    put(out, "return finish_%s(cx, made);", node->layout->name);
    put(out, "}\n");
}

static void emit_fields(Output *out, const Declaration *node) {
    put(out, "static const FieldSchema fields_of_%s[] = {", node->name);
    EACH(field, node->fields) {
        bool is_list = field.type->form == FORM_LIST;
        const RuleType *item = item_of(&field);
        const Declaration *range = item->form == FORM_NODE ? item->declaration : nullptr;
        put(out, "{\"%s\", \"%s\", %s, offsetof(Node, %s.%s), %d, %d, %d, %d, %d, %d, %s},",
            field.name, item->name, c_field_kind(out->compiler, item), c_member(out->cx, node),
            c_identifier(out->cx, field.name), is_list, field.is_label, is_conjuncts(&field),
            same(field.name, "id") && field.type->form == FORM_INT && !field.is_label,
            range ? range->first : 0, range ? range->last : 0, c_enum_names(out, item));
    }
    put(out, "};\n");
}

/* A bit for each field whose children are all of this type. */
static unsigned fields_holding(const Declaration *node, const Declaration *type) {
    unsigned fields = 0;
    for (size_t i = 0; i < node->fields.count; i++) {
        const Field *field = &node->fields.items[i];
        fields |= (unsigned)(holds_children(field) && is_subtype(item_of(field), type->type)) << i;
    }
    return fields;
}

/* A ChildFields. */
static const char *child_fields(Context *cx, const Declaration *node, unsigned fields) {
    if (!fields) {
        return "{}";
    }
    int first = __builtin_ctz(fields);
    int count = __builtin_popcount(fields);
    bool side_by_side = fields >> first == (1U << count) - 1;
    for (int i = first; side_by_side && i < first + count; i++) {
        side_by_side = node->fields.items[i].type->form != FORM_LIST;
    }
    return string_format(cx, "{%#x, offsetof(Node, %s.%s), %d}", fields, c_member(cx, node),
                         c_identifier(cx, node->fields.items[first].name),
                         side_by_side ? count : 0);
}

static void emit_schema_row(Output *out, const Declaration *node) {
    Context *cx = out->cx;
    const char *fields = "nullptr";
    const char *size = "offsetof(Node, filter)";
    if (node->fields.count) {
        fields = string_format(cx, "fields_of_%s", node->layout->name);
        size = string_format(cx, "SIZE_WITH(%s)", c_member(cx, node));
    }
    put(out, "[%s] = {\"%s\", \"%s\", %s, %s, %s, %zu, %s, %d, %d,", c_kind(cx, node), node->name,
        node->family->name, node->shows ? c_string(cx, node->shows) : "nullptr",
        c_string(cx, documentation_of(cx, node)), fields, node->fields.count, size,
        node->is_commutative, node->is_unresolved);
    const Compiler *compiler = out->compiler;
    unsigned any = fields_holding(node, compiler->node);
    unsigned inputs = fields_holding(node, compiler->plan);
    const Declaration *column = find_declaration(compiler->types, "Column");
    put(out, "    finish_%s, {%s, %s, %s}, %#x},", node->layout->name,
        child_fields(cx, node, any & ~inputs), child_fields(cx, node, inputs),
        child_fields(cx, node, any), column ? fields_holding(node, column) : 0);
}

const char *emit_node_source(Compiler *compiler) {
    Output output = output_make(compiler, false);
    Output *out = &output;
    EACH(type, compiler->types) {
        if (declares_fields(type)) {
            emit_fields(out, type);
        }
        if (declares_fields(type) || (type->kind == DECLARE_NODE && !type->fields.count)) {
            emit_finish(out, type);
        }
    }
    EACH(node, compiler->kinds) { emit_constructor(out, node); }
    put(out, "#define SIZE_WITH(member) (offsetof(Node, member) + sizeof(((Node *)0)->member))\n");
    put(out, "const NodeSchema node_schemas[NODE_KIND_COUNT] = {");
    EACH(node, compiler->kinds) { emit_schema_row(out, node); }
    put(out, "};");
    return output_finish(out, "#include \"tree/summary.h\"\n");
}
