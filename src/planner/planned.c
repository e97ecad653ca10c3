/* The rows, size and cost of each physical operator. */
#include "planner/state.h"

static BuildSide build_side(const Node *node) {
    switch (node->kind) {
    case NODE_BROADCAST_HASH_JOIN:
    case NODE_SHUFFLED_HASH_JOIN:
        return node->hash_join.build;
    case NODE_BROADCAST_NESTED_LOOP_JOIN:
        return node->broadcast_nested_loop_join.build;
    case NODE_BROADCAST_RANGE_JOIN:
        return node->broadcast_range_join.build;
    case NODE_BROADCAST_MARK_JOIN:
        return node->broadcast_mark_join.build;
    default:
        return BUILD_SIDE_BUILD_RIGHT;
    }
}

Operation operation_of(Node *node, PlanSize output, const PlanSize *inputs, size_t input_count) {
    Operation operation = {.kind = node->kind, .node = node, .output = output};
    operation.build = build_side(node) == BUILD_SIDE_BUILD_RIGHT;
    for (size_t i = 0; i < input_count; i++) {
        PlanSize *into = &operation.inputs[node->kind != NODE_UNION_EXEC && i > 0];
        into->rows += inputs[i].rows;
        into->bytes += inputs[i].bytes;
    }
    return operation;
}

double operation_cost(Context *cx, const Operation *operation) {
    double cost = cx->planner->model->cost(cx, operation);
    if (!(cost >= 0)) {
        raise_error_at(cx, (Span){}, "INVALID_COST", "The cost model %s gave %s the cost %g.",
                       cx->planner->model->name, node_schemas[operation->kind].name, cost);
    }
    return cost;
}

Planned *planned_add(Context *cx, Node *node, PlanSize size, double cost) {
    Planned *planned = NEW(cx, Planned);
    *planned = (Planned){.node = node, .size = size, .cost = cost};
    map_put(cx, &cx->planner->planned, (uintptr_t)node, planned);
    return planned;
}

Planned *planned_of(Context *cx, Node *node) {
    Planned *planned = map_get(&cx->planner->planned, (uintptr_t)node);
    if (planned) {
        return planned;
    }
    check_stack(cx);
    PlanSize size = {1, 0};
    double cost = 0;
    FOR_EACH(input, node_inputs(cx, node)) {
        const Planned *below = planned_of(cx, input);
        size = below->size.bytes >= size.bytes ? below->size : size;
        cost += below->cost;
    }
    return planned_add(cx, node, size, cost);
}

void planned_carry_over(Context *cx, Node *before, Node *after) {
    if (map_get(&cx->planner->planned, (uintptr_t)after)) {
        return;
    }
    check_stack(cx);
    const Planned *old = planned_of(cx, before);
    planned_add(cx, after, old->size, old->cost)->hinted = old->hinted;
    NodeList old_inputs = node_inputs(cx, before);
    NodeList new_inputs = node_inputs(cx, after);
    for (size_t i = 0; old_inputs.count == new_inputs.count && i < new_inputs.count; i++) {
        planned_carry_over(cx, old_inputs.items[i], new_inputs.items[i]);
    }
}
