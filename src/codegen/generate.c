/* A stage's operators as C, and the function around them. */
#include "codegen/writer.h"

#include "codegen/stage.h"
#include "sql/notation.h"
#include "tree/properties.h"
#include "tree/typing.h"

/* ---- Columns ---- */

Origin *origin_of(Writer *writer, const Node *column) {
    Origin *origin = map_get(writer->columns, (uint64_t)column->column.id);
    if (!origin) {
        raise_error(writer->cx, "INTERNAL_ERROR", "A stage has no column %s#%lld.",
                    column->column.name, (long long)column->column.id);
    }
    return origin;
}

/* The origin of an expression that merely names a column, else NULL. */
static Origin *named_origin(Writer *writer, Node *expr) {
    expr = expr->kind == NODE_ALIAS ? expr->alias.child : expr;
    return expr->kind == NODE_COLUMN ? origin_of(writer, expr) : nullptr;
}

static void add_stored_columns(Writer *writer, Node *plan, const ColumnForm *forms, Origin model) {
    NodeList columns = plan_output(writer->cx, plan);
    for (size_t c = 0; c < columns.count; c++) {
        Origin *origin = NEW(writer->cx, Origin);
        *origin = model;
        origin->name = columns.items[c]->column.name;
        origin->form = &forms[c];
        origin->position = c;
        map_put(writer->cx, writer->columns, (uint64_t)column_id(columns.items[c]), origin);
    }
}

void pay_owed(Writer *writer) {
    for (size_t i = 0; i < writer->owed.count; i++) {
        if (writer->owed.items[i]->is_owed) {
            write_origin(writer, writer->owed.items[i]);
        }
    }
    writer->owed.count = 0;
}

/* A vector of the expression's values, as a C expression for after the loop. A column that is
 * stored is handed on as it is, so a dictionary stays one. */
static const char *write_vector(Writer *writer, Node *expr) {
    Context *cx = writer->cx;
    const Origin *origin = named_origin(writer, expr);
    if (origin && !origin->expr) {
        writer->visits++;
        return origin->join == NO_JOIN ? string_format(cx, "run->batch[%zu]", origin->position)
                                       : string_format(cx, "run->build_column(run, %zu, %zu, rows)",
                                                       origin->join, origin->position);
    }
    Operand operand = write_expression(writer, expr);
    ColumnForm form = {expr->type, type_layout(expr->type), .nullable = operand.null != nullptr};
    if (form.layout == LAYOUT_INT128 && operand.holder != HOLDER_WIDE) {
        form.layout = LAYOUT_INT64;
    }
    const char *vector = string_format(cx, "run->results[%zu]", writer->code.results.count);
    const char *array = fresh_name(writer, origin ? origin->name : "key");
    PUSH(cx, writer->code.results, form);
    declare(writer, "%s *%s = %s.values;", layout_type(form.layout), array, vector);
    emit(writer, "%s[row] = %s;", array, operand.value);
    if (operand.null) {
        declare(writer, "uint8_t *%s_nulls = %s.nulls;", array, vector);
        emit(writer, "%s_nulls[row] = %s;", array, operand.null);
    }
    return vector;
}

const char *write_keys(Writer *writer, NodeList keys, Node *plan) {
    Text vectors = text_make(writer->cx);
    FOR_EACH(key, keys) {
        text_format(&vectors, "%s%s", vectors.length ? ", " : "", write_vector(writer, key));
    }
    end_loop(writer, true);
    const char *name = fresh_name(writer, "keys");
    emit_outside(writer, "%s", "");
    comment_node(writer, &writer->statements, plan);
    emit_outside(writer, "Vector %s[] = {%s};", name, text_string(&vectors));
    return name;
}

/* ---- Operators ---- */

/* Those that call a function come after the others, but none passes one that can fail. */
static NodeList cheap_first(Context *cx, NodeList conds) {
    NodeBuilder ordered = {};
    NodeBuilder later = {};
    for (size_t i = 0; i <= conds.count; i++) {
        Node *cond = i < conds.count ? conds.items[i] : nullptr;
        if (!cond || can_fail(cond)) {
            FOR_EACH(calling, node_list(later)) { PUSH(cx, ordered, calling); }
            later.count = 0;
        }
        if (cond && !can_fail(cond) && node_contains_kind(cond, NODE_CALL)) {
            PUSH(cx, later, cond);
        } else if (cond) {
            PUSH(cx, ordered, cond);
        }
    }
    return node_list(ordered);
}

/* Cheap conjuncts are tested together, and a costly one only on the rows that those before kept. */
static void write_conjuncts(Writer *writer, NodeList conds) {
    FOR_EACH(cond, cheap_first(writer->cx, conds)) {
        Branch branch = begin_branch(writer);
        const char *test = is_true(writer, write_expression(writer, cond));
        end_branch(writer, &branch);
        if (!branch.is_cheap) {
            apply_test(writer);
        }
        text_add(&writer->body, text_string(&branch.code));
        keep_rows_if(writer, test);
    }
}

static void write_filter(Writer *writer, Node *filter) {
    Node *input = filter->filter_exec.input;
    NodeList conds = filter->filter_exec.conds;
    if (is_table_scan(input)) {
        conds = nodes_remove(writer->cx, conds, input->table_scan.data_filters);
    }
    if (conds.count) {
        pay_owed(writer);
        apply_test(writer);
    }
    comment_node(writer, &writer->body, filter);
    if (conds.count < filter->filter_exec.conds.count) {
        comment(writer, &writer->body,
                "The scan has tested its own filters, before it decoded the rest.");
    }
    write_conjuncts(writer, conds);
}

static void write_project(Writer *writer, const FusedOperator *project) {
    Context *cx = writer->cx;
    NodeList exprs = project->plan->project_exec.exprs;
    Map *columns = NEW(cx, Map);
    comment_node(writer, &writer->body, project->plan);
    for (size_t c = 0; c < exprs.count; c++) {
        Node *expr = exprs.items[c];
        if (project->needed && !project->needed[c]) {
            continue;
        }
        Origin *origin = named_origin(writer, expr);
        if (!origin) {
            origin = NEW(cx, Origin);
            *origin = (Origin){expr->alias.name, expr, writer->columns, .is_owed = can_fail(expr)};
            PUSH(cx, writer->owed, origin);
        }
        map_put(cx, columns, (uint64_t)column_id(expr), origin);
    }
    writer->columns = columns;
}

static void write_join(Writer *writer, const FusedOperator *join) {
    Context *cx = writer->cx;
    Node *plan = join->plan;
    JoinKind kind = plan->hash_join.kind;
    bool builds_left = plan->hash_join.build == BUILD_SIDE_BUILD_LEFT;
    NodeBuilder keys = {};
    FOR_EACH(key, plan->hash_join.keys) {
        PUSH(cx, keys, builds_left ? key->comparison.right : key->comparison.left);
    }
    pay_owed(writer);
    Origin model = {.join = writer->joins++};
    emit_outside(writer, "rows = run->probe(run, %zu, %s, rows);", model.join,
                 write_keys(writer, node_list(keys), plan));
    writer->code.has_join = true;
    if (kind == JOIN_KIND_LEFT_SEMI || kind == JOIN_KIND_LEFT_ANTI) {
        return;
    }
    model.matches = fresh_name(writer, "match");
    declare(writer, "const uint32_t *%s = run->joins[%zu].matches;", model.matches, model.join);
    if (kind != JOIN_KIND_INNER) {
        model.padded = fresh_name(writer, "padded");
        declare(writer, "const uint8_t *%s = run->joins[%zu].padded;", model.padded, model.join);
    }
    add_stored_columns(writer, build_input(plan), join->build, model);
    write_conjuncts(writer, plan->hash_join.residual);
}

static void write_outputs(Writer *writer, const FusedOperator *last) {
    Context *cx = writer->cx;
    NodeList columns = plan_output(cx, last->plan);
    Text handing = text_make(cx);
    pay_owed(writer);
    for (size_t c = 0; c < columns.count; c++) {
        if (!last->needed || last->needed[c]) {
            text_format(&handing, "run->outputs[%zu] = %s;%s", c,
                        write_vector(writer, columns.items[c]),
                        writer->shape->commented ? " " : "\n");
            comment_node(writer, &handing, columns.items[c]);
        }
    }
    end_loop(writer, true);
    emit_outside(writer, "\n%srun->rows = rows;", text_string(&handing));
}

/* ---- The function ---- */

static const char *assemble(Writer *writer) {
    Text source = text_make(writer->cx);
    text_add(&source, "#include \"codegen/run.h\"\n\n");
    comment(writer, &source,
            "Takes one batch. False hands it to the vectorized operators, which raise any error.");
    text_add(&source, "bool " STAGE_FUNCTION_NAME "(StageRun *run) {\n");
    add_indented(&source, &writer->declarations);
    text_add(&source, writer->declarations.length ? "\n" : "");
    add_indented(&source, &writer->statements);
    text_add(&source, "    return true;\n}\n");
    return text_string(&source);
}

StageCode stage_generate(Context *cx, const StageShape *shape) {
    Writer writer = {.cx = cx,
                     .shape = shape,
                     .code.reads = NEW_ARRAY(cx, bool, plan_output(cx, shape->input).count),
                     .declarations = text_make(cx),
                     .statements = text_make(cx),
                     .body = text_make(cx),
                     .columns = NEW(cx, Map)};
    add_stored_columns(&writer, shape->input, shape->forms, (Origin){.join = NO_JOIN});
    if (shape->commented) {
        comment(&writer, &writer.statements,
                string_format(cx, "The rows of the %s below.", operator_title(cx, shape->input)));
    }
    emit_outside(&writer, "Selection rows = run->rows;");
    const FusedOperator *last = &shape->operators[shape->count - 1];
    for (const FusedOperator *fused = shape->operators; fused <= last; fused++) {
        if (fused->plan->kind == NODE_FILTER_EXEC) {
            write_filter(&writer, fused->plan);
        } else if (fused->plan->kind == NODE_PROJECT_EXEC) {
            write_project(&writer, fused);
        } else if (is_hash_join(fused->plan)) {
            write_join(&writer, fused);
        } else {
            write_aggregate(&writer, fused);
        }
    }
    if (!is_aggregate_exec(last->plan)) {
        write_outputs(&writer, last);
    }
    writer.code.source = is_too_long(&writer) ? nullptr : assemble(&writer);
    return writer.code;
}
