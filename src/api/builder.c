/* The walk over a frame and its inputs. */
#include "api/builder.h"

#include "analyze/scope.h"

/* ---- Bound columns ---- */

static Node *note_use(Context *cx, Node *node, void *argument) {
    Builder *builder = argument;
    StringList name = node->kind == NODE_UNRESOLVED_ATTRIBUTE ? node->unresolved_attribute.parts
                      : node->kind == NODE_STAR               ? node->star.qualifier
                                                              : (StringList){};
    if (name.count && is_frame_name(name.items[0])) {
        size_t *uses = map_get(&builder->uses, name_hash(name.items[0]));
        if (!uses) {
            uses = NEW(cx, size_t);
            map_put(cx, &builder->uses, name_hash(name.items[0]), uses);
        }
        ++*uses;
        PUSH(cx, builder->counted, uses);
    }
    return nullptr;
}

Node *builder_note(Builder *builder, Node *expression) {
    return node_transform(builder->cx, expression, note_use, builder);
}

Node *builder_item(Builder *builder, const char *text) {
    return builder_note(builder, parse_expression(builder->cx, text));
}

static bool is_used(const Builder *builder, const planlab_frame *frame) {
    const size_t *uses =
        builder->uses.count ? map_get(&builder->uses, name_hash(frame->name)) : nullptr;
    return uses && *uses;
}

/* ---- Frames that are used more than once ---- */

/* Each use of a frame is a copy of its plan, as in Spark, so that its aliases and inner frames can
 * be named. But a loop that joins a frame to itself doubles the plan each time. Past both of these
 * bounds, the uses of a frame share one CTE instead. */
enum { MOST_OPERATORS_COPIED = 1000, MOST_COPIES_OF_A_FRAME = 32 };

typedef struct Survey {
    double operators; /* with all copies */
    size_t uses;
    bool is_defined; /* as a CTE */
} Survey;

static double survey(Builder *builder, const planlab_frame *frame, size_t uses) {
    if (!frame) {
        return 0;
    }
    check_stack(builder->cx);
    Survey *known = map_get(&builder->surveyed, (uintptr_t)frame);
    if (!known) {
        known = NEW(builder->cx, Survey);
        map_put(builder->cx, &builder->surveyed, (uintptr_t)frame, known);
        known->operators =
            1 + survey(builder, frame->recipe.input, 1) + survey(builder, frame->recipe.other, 1);
        for (size_t i = 0; i < frame->views.count; i++) {
            const PinnedView *view = &frame->views.items[i];
            known->operators += survey(builder, view->frame, view->mentions);
        }
    }
    known->uses += uses;
    return (double)uses * known->operators;
}

static Node *own_plan(Builder *builder, const planlab_frame *frame);

/* No column that is bound further up reaches into this plan. */
static Node *plan_apart(Builder *builder, const planlab_frame *frame,
                        Node *(*build)(Builder *builder, const planlab_frame *frame)) {
    Map uses = builder->uses;
    builder->uses = (Map){};
    Node *plan = build(builder, frame);
    builder->uses = uses;
    return plan;
}

static Node *copy_or_reference(Builder *builder, const planlab_frame *frame) {
    Context *cx = builder->cx;
    Survey *known = map_get(&builder->surveyed, (uintptr_t)frame);
    if (!builder->shares || known->uses == 1) {
        return own_plan(builder, frame);
    }
    StringList name = {NEW(cx, const char *), 1};
    name.items[0] = string_format(cx, "shared %s", frame->name);
    if (!known->is_defined) {
        known->is_defined = true;
        PUSH(cx, builder->definitions,
             make_subquery_alias(cx, name, plan_apart(builder, frame, own_plan)));
    }
    return make_unresolved_relation(cx, name);
}

/* ---- The walk ---- */

static Node *own_plan(Builder *builder, const planlab_frame *frame) {
    Context *cx = builder->cx;
    check_stack(cx);
    check_cancelled(cx);
    size_t counted = builder->counted.count;
    Node *plan = frame->is_only_rows ? make_unresolved_source(cx, frame->rows)
                                     : frame->recipe.build(builder, frame);
    while (builder->counted.count > counted) {
        --*builder->counted.items[--builder->counted.count];
    }
    if (frame->rows && !frame->is_only_rows && frame->cached_at == frame->session->table_changes) {
        plan = make_cached_frame(cx, frame->rows, plan);
    }
    return plan;
}

/* Where one input of a join is built on the other and the user names both, each name means its own
 * side. In any other self-join a bound column is ambiguous. */
Node *builder_input(Builder *builder, const planlab_frame *frame, const planlab_frame *opposite) {
    Context *cx = builder->cx;
    Node *plan = copy_or_reference(builder, frame);
    if (!is_used(builder, frame)) {
        return plan;
    }
    StringList hides = {NEW(cx, const char *), 0};
    if (opposite && opposite != frame && is_used(builder, opposite)) {
        hides.items[hides.count++] = opposite->name;
    }
    return make_named_frame(cx, frame->name, hides, plan);
}

Node *builder_view(Builder *builder, const planlab_frame *frame) {
    return plan_apart(builder, frame, copy_or_reference);
}

Node *frame_plan(Context *cx, const planlab_frame *frame) {
    Builder builder = {.cx = cx};
    double operators = survey(&builder, frame, 1);
    builder.shares = operators > MOST_OPERATORS_COPIED &&
                     operators > MOST_COPIES_OF_A_FRAME * (double)builder.surveyed.count;
    Node *plan = builder_input(&builder, frame, nullptr);
    return builder.definitions.count
               ? make_unresolved_with(cx, false, node_list(builder.definitions), plan)
               : plan;
}
