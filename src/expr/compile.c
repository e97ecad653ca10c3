/* Turns expression trees into the steps of an evaluator, one for each distinct subexpression. */
#include "expr/step.h"

#include "expr/operators.h"
#include "tree/typing.h"

static Step *step_compile(Context *cx, Evaluator *evaluator, Node *node);

static ptrdiff_t input_position(Context *cx, Evaluator *evaluator, const Node *column) {
    enum { FEW_INPUTS = 32 };
    NodeList inputs = evaluator->inputs;
    if (inputs.count > FEW_INPUTS && evaluator->positions.count == 0) {
        for (size_t i = inputs.count; i-- > 0;) {
            map_put(cx, &evaluator->positions, inputs.items[i]->column.id, &inputs.items[i]);
        }
    }
    Node **found = map_get(&evaluator->positions, column->column.id);
    for (size_t i = 0; !found && i < inputs.count; i++) {
        found = inputs.items[i]->column.id == column->column.id ? &inputs.items[i] : nullptr;
    }
    if (!found) {
        raise_error_at(cx, column->span, "INTERNAL_ERROR",
                       "The operator's input has no column %s#%lld.", column->column.name,
                       (long long)column->column.id);
    }
    return found - inputs.items;
}

static Step *step_create(Context *cx, Node *node, StepFunction *run, Step **operands,
                         size_t count) {
    Step *step = NEW(cx, Step);
    step->run = run;
    step->node = node;
    step->operands = operands;
    step->count = count;
    step->input = deterministic(node) ? NO_INPUT : MANY_INPUTS;
    for (size_t i = 0; i < count; i++) {
        ptrdiff_t input = operands[i]->input;
        if (input != NO_INPUT && input != step->input) {
            step->input = step->input == NO_INPUT ? input : MANY_INPUTS;
        }
        step->cost = MIN(step->cost + operands[i]->cost, 1000);
    }
    return step;
}

static Step **compile_all(Context *cx, Evaluator *evaluator, NodeList nodes) {
    Step **steps = NEW_UNINITIALIZED(cx, Step *, nodes.count);
    for (size_t i = 0; i < nodes.count; i++) {
        steps[i] = step_compile(cx, evaluator, nodes.items[i]);
    }
    return steps;
}

static Step *function_step(Context *cx, Node *node, const Function *function, Step **operands,
                           size_t count) {
    Step *step = step_create(cx, node, run_function, operands, count);
    Type *types = NEW_UNINITIALIZED(cx, Type, count);
    bool numeric = type_layout(node->type) < LAYOUT_STRING;
    for (size_t i = 0; i < count; i++) {
        types[i] = operands[i]->node->type;
        numeric &= type_layout(types[i]) < LAYOUT_STRING;
    }
    bool divides = is_arithmetic(node) && arithmetic_operator(node) >= ARITHMETIC_DIVIDE;
    bool vectorized = is_null_test(node) ||
                      (numeric && !divides && !function->name && function != &in_set_function);
    step->cost += vectorized ? KERNEL_COST : ROW_COST;
    step->arguments = NEW_UNINITIALIZED(cx, Value, count);
    step->operand_vectors = NEW_UNINITIALIZED(cx, Vector, count);
    step->kernel = NEW(cx, KernelCall);
    step->kernel->call = invocation_of(cx, function, node, types, count);
    step->kernel->operands = step->operand_vectors;
    return step;
}

static Step *branching_step(Context *cx, Evaluator *evaluator, Node *node, StepFunction *run,
                            NodeList operands) {
    Step *step = step_create(cx, node, run, compile_all(cx, evaluator, operands), operands.count);
    step->cost += run == run_connective ? KERNEL_COST : CHEAP_COST;
    return step;
}

/* `a OR b OR c` is one step with three operands. */
static void add_chain(Context *cx, NodeBuilder *operands, Node *node, NodeKind kind) {
    check_stack(cx);
    if (node->kind != kind) {
        PUSH(cx, *operands, node);
        return;
    }
    add_chain(cx, operands, node->connective.left, kind);
    add_chain(cx, operands, node->connective.right, kind);
}

static Step *set_step(Context *cx, Node *node, Step **operand, NodeList literals) {
    Step *step = function_step(cx, node, &in_set_function, operand, 1);
    step->kernel->call.state = value_set_create(cx, (*operand)->node->type, literals);
    return step;
}

/* The literals of the list are a set, and the whole is an OR of that and of equalities. */
static Step *in_step(Context *cx, Evaluator *evaluator, Node *node, Node *child, NodeList list) {
    if (list.count == 0) {
        return step_compile(cx, evaluator, make_literal(cx, value_integer(false), node->type));
    }
    Step **operand = compile_all(cx, evaluator, NODES(cx, child));
    NodeBuilder literals = {};
    FOR_EACH(item, list) {
        if (item->kind == NODE_LITERAL) {
            PUSH(cx, literals, item);
        }
    }
    if (literals.count == list.count) {
        return set_step(cx, node, operand, list);
    }
    ARRAY(Step *) tests = {};
    if (literals.count > 0) {
        Node *test = make_in(cx, child, node_list(literals));
        PUSH(cx, tests, set_step(cx, test, operand, node_list(literals)));
    }
    FOR_EACH(item, list) {
        if (item->kind != NODE_LITERAL) {
            Step **pair = NEW_UNINITIALIZED(cx, Step *, 2);
            pair[0] = *operand;
            pair[1] = step_compile(cx, evaluator, item);
            Node *test = make_equal_to(cx, child, item);
            PUSH(cx, tests, function_step(cx, test, operator_function(NODE_EQUAL_TO), pair, 2));
        }
    }
    return step_create(cx, node, run_connective, tests.items, tests.count);
}

static Step *literal_step(Context *cx, Node *node) {
    Step *step = step_create(cx, node, nullptr, nullptr, 0);
    Value value = node->literal.value;
    step->result = vector_constant(cx, node->type, value);
    if (step->result.layout == LAYOUT_INT128 &&
        (value.is_null || value.decimal == (int64_t)value.decimal)) {
        step->result.layout = LAYOUT_INT64;
    }
    step->result.stable = true;
    return step;
}

static Step *compile_new(Context *cx, Evaluator *evaluator, Node *node) {
    switch (node->kind) {
    case NODE_LITERAL:
        return literal_step(cx, node);
    case NODE_COLUMN: {
        Step *step = step_create(cx, node, run_column, nullptr, 0);
        step->input = input_position(cx, evaluator, node);
        return step;
    }
    case NODE_AND:
    case NODE_OR: {
        NodeBuilder operands = {};
        add_chain(cx, &operands, node, node->kind);
        return branching_step(cx, evaluator, node, run_connective, node_list(operands));
    }
    case NODE_IF:
    case NODE_CASE_WHEN:
        return branching_step(cx, evaluator, node, run_case, case_operands(cx, node));
    case NODE_COALESCE:
        return branching_step(cx, evaluator, node, run_coalesce, node->coalesce.exprs);
    case NODE_IN:
        return in_step(cx, evaluator, node, node->in.child, node->in.exprs);
    case NODE_IN_SET:
        return in_step(cx, evaluator, node, node->in_set.child, node->in_set.values);
    default: {
        const Function *function = node_function(cx, node);
        NodeList operands = node_children(cx, node);
        return function_step(cx, node, function, compile_all(cx, evaluator, operands),
                             operands.count);
    }
    }
}

static Step *step_compile(Context *cx, Evaluator *evaluator, Node *node) {
    check_stack(cx);
    while (node->kind == NODE_ALIAS || node->kind == NODE_SORT_ORDER) {
        node = node->kind == NODE_ALIAS ? node->alias.child : node->sort_order.child;
    }
    if (!deterministic(node)) {
        return compile_new(cx, evaluator, node);
    }
    for (Step *step = map_get(&evaluator->steps, node_hash(node)); step; step = step->same_hash) {
        if (node_equal(step->node, node)) {
            return step;
        }
    }
    Step *step = compile_new(cx, evaluator, node);
    if (step->node == node) {
        step->same_hash = map_get(&evaluator->steps, node_hash(node));
        map_put(cx, &evaluator->steps, node_hash(node), step);
    }
    return step;
}

Evaluator *evaluator_create(Context *cx, NodeList expressions, NodeList inputs) {
    Evaluator *evaluator = NEW(cx, Evaluator);
    evaluator->inputs = inputs;
    evaluator->count = expressions.count;
    evaluator->results = NEW_UNINITIALIZED(cx, Vector, expressions.count);
    evaluator->arena = arena_child(cx, cx->arena);
    evaluator->scratch = arena_child(cx, cx->arena);
    evaluator->outputs = compile_all(cx, evaluator, expressions);
    return evaluator;
}
