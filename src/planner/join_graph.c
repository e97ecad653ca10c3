/* Dissolves a block of joins into relations and edges, and estimates each edge. */
#include "planner/join_graph.h"

#include "cost/selectivity.h"
#include "tree/properties.h"
#include "tree/typing.h"

#include <math.h>

/* ---- Extraction ---- */

/* A single join fails on a second match, so it must see the very rows that it was written for. */
bool join_block_starts(const Node *plan) {
    while (plan->kind != NODE_JOIN) {
        if (plan->kind == NODE_FILTER && all_deterministic(plan->filter.conds)) {
            plan = plan->filter.input;
        } else if (plan->kind == NODE_PROJECT && all_columns(plan->project.exprs)) {
            plan = plan->project.input;
        } else {
            return false;
        }
    }
    return plan->join.kind != JOIN_KIND_FULL_OUTER && plan->join.kind != JOIN_KIND_LEFT_SINGLE &&
           all_deterministic(plan->join.on);
}

typedef struct Extraction {
    JoinGraph *graph;
    NodeFunction *prepare;
    size_t promised; /* relations so far, and one for each input that is yet to be visited */
} Extraction;

static RelationSet add_relation(Context *cx, Extraction *extraction, Node *plan) {
    JoinGraph *graph = extraction->graph;
    PUSH(cx, graph->relations, extraction->prepare(cx, plan, nullptr));
    PUSH(cx, graph->written, plan);
    PUSH(cx, graph->outputs, plan_output_set(cx, plan));
    return relation_bit(graph->relations.count - 1);
}

static RelationSet relations_used(Context *cx, const JoinGraph *graph, Node *expr,
                                  RelationSet among) {
    if (expr->kind == NODE_COLUMN) {
        for (RelationSet rest = among; rest; rest &= rest - 1) {
            size_t i = first_relation(rest);
            if (column_set_has(graph->outputs.items[i], expr->column.id)) {
                return relation_bit(i);
            }
        }
        return 0;
    }
    RelationSet used = 0;
    FOR_EACH(column, expr_refs(cx, (NodeList){&expr, 1})) {
        used |= relations_used(cx, graph, column, among);
    }
    return used;
}

static void add_uses(Context *cx, const JoinGraph *graph, JoinEdge *edge, Node *cond,
                     RelationSet among) {
    if (!is_equality(cond)) {
        edge->uses |= relations_used(cx, graph, cond, among);
        return;
    }
    RelationSet left = relations_used(cx, graph, cond->comparison.left, among);
    RelationSet right = relations_used(cx, graph, cond->comparison.right, among);
    edge->uses |= left | right;
    edge->hashable |= left && right && !(left & right);
}

/* A conjunct that can fail waits for each earlier one that could have kept a row from it. Those
 * connect the relations that it waits for, so the wait forces no cross product. */
static RelationSet with_guards(const JoinGraph *graph, RelationSet needs, RelationSet among) {
    for (RelationSet before = 0; before != needs;) {
        before = needs;
        for (size_t i = 0; i < graph->edges.count; i++) {
            RelationSet earlier = graph->edges.items[i].needs;
            needs |= (earlier & needs) && relations_within(earlier, among) ? earlier : 0;
        }
    }
    return needs;
}

static void add_edge(Context *cx, JoinGraph *graph, JoinEdge edge, RelationSet among) {
    bool fails = false;
    FOR_EACH(cond, edge.conds) {
        add_uses(cx, graph, &edge, cond, among);
        fails |= can_fail(cond);
    }
    edge.uses |= edge.dependent;
    /* What names no relation to join with stays where it was written. */
    bool placeless = edge.uses == edge.dependent || (edge.uses & (edge.uses - 1)) == 0;
    edge.needs = placeless ? among : fails ? with_guards(graph, edge.uses, among) : edge.uses;
    PUSH(cx, graph->edges, edge);
}

static void add_conjuncts(Context *cx, JoinGraph *graph, NodeList conds, RelationSet among) {
    for (size_t i = 0; i < conds.count; i++) {
        add_edge(cx, graph, (JoinEdge){.conds = nodes_slice(conds, i, i + 1)}, among);
    }
}

static RelationSet dissolve(Context *cx, Extraction *extraction, Node *plan);

/* A hint is about its relation as a whole. */
static RelationSet dissolve_input(Context *cx, Extraction *extraction, Node *input, Node *other) {
    bool whole = extraction->promised == MOST_RELATIONS || !join_block_starts(input) ||
                 side_hint(cx, input, other) != HINT_NONE;
    return whole ? add_relation(cx, extraction, input) : dissolve(cx, extraction, input);
}

static RelationSet dissolve(Context *cx, Extraction *extraction, Node *plan) {
    check_stack(cx);
    JoinGraph *graph = extraction->graph;
    if (plan->kind == NODE_PROJECT) {
        return dissolve(cx, extraction, plan->project.input);
    }
    if (plan->kind == NODE_FILTER) {
        RelationSet below = dissolve(cx, extraction, plan->filter.input);
        add_conjuncts(cx, graph, plan->filter.conds, below);
        return below;
    }
    extraction->promised++;
    bool mirrored = plan->join.kind == JOIN_KIND_RIGHT_OUTER;
    Node *first = mirrored ? plan->join.right : plan->join.left;
    Node *second = mirrored ? plan->join.left : plan->join.right;
    RelationSet left = dissolve_input(cx, extraction, first, second);
    if (plan->join.kind == JOIN_KIND_INNER) {
        RelationSet both = left | dissolve_input(cx, extraction, second, first);
        graph->has_cross_product |= plan->join.on.count == 0;
        add_conjuncts(cx, graph, plan->join.on, both);
        return both;
    }
    RelationSet dependent = add_relation(cx, extraction, second);
    JoinKind kind = mirrored ? JOIN_KIND_LEFT_OUTER : plan->join.kind;
    graph->dependents |= dependent;
    add_edge(cx, graph, (JoinEdge){.conds = plan->join.on, .kind = kind, .dependent = dependent},
             left | dependent);
    return left | dependent;
}

JoinGraph *join_graph_extract(Context *cx, Node *root, NodeFunction *prepare) {
    JoinGraph *graph = NEW(cx, JoinGraph);
    graph->cx = cx;
    dissolve(cx, &(Extraction){graph, prepare, 1}, root);
    return graph;
}

/* ---- Classes of equal columns ---- */

static KeyClass *class_of(JoinGraph *graph, Node *column) {
    for (size_t i = 0; i < graph->classes.count; i++) {
        KeyClass *class = &graph->classes.items[i];
        for (size_t m = 0; m < class->members.count; m++) {
            if (class->members.items[m].column->column.id == column->column.id) {
                return class;
            }
        }
    }
    return nullptr;
}

/* Makes the equality part of a class, unless that would give the class two columns of one relation:
 * no join of the tree would compare those. */
static bool absorb(Context *cx, JoinGraph *graph, const JoinEdge *edge) {
    Node *cond = edge->conds.count ? edge->conds.items[0] : nullptr;
    if (!edge->hashable || (edge->uses & graph->dependents) || cond->kind != NODE_EQUAL_TO ||
        cond->comparison.left->kind != NODE_COLUMN || cond->comparison.right->kind != NODE_COLUMN) {
        return false;
    }
    Node *columns[] = {cond->comparison.left, cond->comparison.right};
    KeyClass *classes[2];
    RelationSet sets[2];
    for (int i = 0; i < 2; i++) {
        classes[i] = class_of(graph, columns[i]);
        sets[i] =
            classes[i] ? classes[i]->relations : relations_used(cx, graph, columns[i], edge->uses);
    }
    if (sets[0] & sets[1]) {
        return classes[0] == classes[1];
    }
    if (!classes[0] && !classes[1]) {
        PUSH(cx, graph->classes, (KeyClass){});
    }
    KeyClass *into = classes[0]   ? classes[0]
                     : classes[1] ? classes[1]
                                  : &graph->classes.items[graph->classes.count - 1];
    for (int i = 0; i < 2; i++) {
        if (!classes[i]) {
            PUSH(cx, into->members, (KeyMember){.column = columns[i], .relation = sets[i]});
        }
    }
    into->relations = sets[0] | sets[1];
    if (classes[0] && classes[1]) {
        for (size_t m = 0; m < classes[1]->members.count; m++) {
            PUSH(cx, into->members, classes[1]->members.items[m]);
        }
        *classes[1] = graph->classes.items[--graph->classes.count];
    }
    return true;
}

static ColumnProfile member_profile(JoinGraph *graph, const KeyMember *member) {
    NodeList relation = {&graph->relations.items[first_relation(member->relation)], 1};
    return column_profile(graph->cx, relation, member->column);
}

static void estimate_class(Context *cx, JoinGraph *graph, KeyClass *class) {
    KeyMember *members = class->members.items;
    size_t count = class->members.count;
    ColumnProfile *profiles = NEW_UNINITIALIZED(cx, ColumnProfile, count);
    const ColumnProfile *narrowest = profiles;
    for (size_t i = 0; i < count; i++) {
        profiles[i] = member_profile(graph, &members[i]);
        if (profiles[i].ranged && (!narrowest->ranged || profiles[i].high - profiles[i].low <
                                                             narrowest->high - narrowest->low)) {
            narrowest = &profiles[i];
        }
    }
    for (size_t i = 0; i < count; i++) {
        KeyMember member = members[i];
        member.domain = key_domain(cx, &profiles[i], narrowest);
        member.rows = estimate_rows(cx, graph->relations.items[first_relation(member.relation)]);
        size_t at = i;
        for (; at > 0 && members[at - 1].domain > member.domain; at--) {
            members[at] = members[at - 1];
        }
        members[at] = member;
    }
}

/* The member with the smallest domain stands for a set, whose other members have been joined to it.
 */
static const KeyMember *first_member(const KeyClass *class, RelationSet set) {
    const KeyMember *member = class->members.items;
    while (!(member->relation & set)) {
        member++;
    }
    return member;
}

static double class_selectivity(const KeyClass *class, RelationSet left, RelationSet right) {
    double a = first_member(class, left)->domain;
    double b = first_member(class, right)->domain;
    return 1 / MAX(a, b);
}

static void add_composite(Context *cx, JoinGraph *graph, RelationSet a, RelationSet b) {
    double product = 1;
    double least = 1;
    const KeyClass *last = nullptr;
    for (size_t i = 0; i < graph->classes.count; i++) {
        const KeyClass *class = &graph->classes.items[i];
        if ((class->relations & a) && (class->relations & b)) {
            product = fmax(product * class_selectivity(class, a, b), 1 / MOST_ROWS);
            least = fmin(least, class_selectivity(class, a, b));
            last = class;
        }
    }
    ColumnProfile first = member_profile(graph, first_member(last, a));
    ColumnProfile second = member_profile(graph, first_member(last, b));
    PUSH(cx, graph->composites,
         (CompositeKey){a | b, composite_correction(&first, &second, product, least)});
}

static void find_composites(Context *cx, JoinGraph *graph) {
    for (size_t a = 0; a < graph->relations.count; a++) {
        RelationSet once = 0;
        RelationSet twice = 0;
        for (size_t i = 0; i < graph->classes.count; i++) {
            RelationSet shared = graph->classes.items[i].relations;
            shared = shared & relation_bit(a) ? shared & (relation_bit(a) - 1) : 0;
            twice |= once & shared;
            once |= shared;
        }
        for (; twice; twice &= twice - 1) {
            add_composite(cx, graph, relation_bit(a), twice & -twice);
        }
    }
}

double key_selectivity(const JoinGraph *graph, RelationSet left, RelationSet right) {
    double share = 1;
    for (size_t i = 0; i < graph->classes.count; i++) {
        const KeyClass *class = &graph->classes.items[i];
        if ((class->relations & left) && (class->relations & right)) {
            share *= class_selectivity(class, left, right);
        }
    }
    /* Two corrections would be for the same classes. */
    double correction = 1;
    for (size_t i = 0; i < graph->composites.count; i++) {
        const CompositeKey *key = &graph->composites.items[i];
        if ((key->relations & left) && (key->relations & right)) {
            correction = MAX(correction, key->correction);
        }
    }
    return share * correction;
}

/* ---- Other edges ---- */

void join_edge_estimate(const JoinGraph *graph, JoinEdge *edge) {
    Context *cx = graph->cx;
    NodeList relations = node_list(graph->relations);
    if (!edge->dependent) {
        edge->selectivity = conds_selectivity(cx, relations, edge->conds);
        return;
    }
    Node *right = relations.items[first_relation(edge->dependent)];
    double matches = edge->kind == JOIN_KIND_LEFT_OUTER
                         ? estimate_rows(cx, right) * conds_selectivity(cx, relations, edge->conds)
                         : 0;
    edge->selectivity =
        join_kind_rows(edge->kind, 1, 0, matches, matched_share(cx, relations, right, edge->conds));
}

void join_graph_estimate(JoinGraph *graph) {
    Context *cx = graph->cx;
    size_t kept = 0;
    for (size_t i = 0; i < graph->edges.count; i++) {
        if (!absorb(cx, graph, &graph->edges.items[i])) {
            join_edge_estimate(graph, &graph->edges.items[i]);
            graph->edges.items[kept++] = graph->edges.items[i];
        }
    }
    graph->edges.count = kept;
    for (size_t i = 0; i < graph->classes.count; i++) {
        estimate_class(cx, graph, &graph->classes.items[i]);
    }
    find_composites(cx, graph);
    join_graph_start_memo(graph);
}
