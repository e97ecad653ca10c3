/* The public functions that build on a frame, each beside the function that makes its plan. */
#include "api/builder.h"

static StringList one_name(Context *cx, const char *name) {
    StringList list = {NEW(cx, const char *), 1};
    list.items[0] = name;
    return list;
}

/* ---- Expressions ---- */

static NodeList items_of(Builder *builder, StringList texts) {
    NodeBuilder items = {};
    for (size_t i = 0; i < texts.count; i++) {
        PUSH(builder->cx, items, builder_item(builder, texts.items[i]));
    }
    return node_list(items);
}

static Node *without_alias(Node *item) {
    return item->kind == NODE_UNRESOLVED_ALIAS   ? item->unresolved_alias.child
           : item->kind == NODE_NAMED_EXPRESSION ? item->named_expression.child
                                                 : item;
}

static NodeList expressions_of(Builder *builder, StringList texts) {
    NodeList items = items_of(builder, texts);
    for (size_t i = 0; i < items.count; i++) {
        items.items[i] = without_alias(items.items[i]);
    }
    return items;
}

static Node *parse_sort_key(Context *cx, const char *text) {
    const Node *sort = parse_statement(cx, string_format(cx, "SELECT 1 ORDER BY %s", text))->query;
    if (sort->kind != NODE_SORT || sort->sort.order.count != 1) {
        raise_error(cx, "PARSE_SYNTAX_ERROR", "`%s` is not one sort key.", text);
    }
    return sort->sort.order.items[0];
}

static void check_item(Context *cx, void *text) {
    cx->session->activity = ACTIVITY_PARSING;
    parse_expression(cx, text);
}

static void check_sort_key(Context *cx, void *text) {
    cx->session->activity = ACTIVITY_PARSING;
    parse_sort_key(cx, text);
}

/* Each text has a call of its own, so that an error points into it. */
static bool are_items(const planlab_frame *input, planlab_list texts) {
    for (; input && texts && *texts; texts++) {
        if (!api_call(input->session, *texts, check_item, (void *)*texts)) {
            return false;
        }
    }
    return true;
}

static planlab_frame *frame_over(Recipe recipe) {
    return recipe.input ? frame_create(recipe.input->session, recipe, nullptr) : nullptr;
}

static Node *input_of(Builder *builder, const planlab_frame *frame) {
    return builder_input(builder, frame->recipe.input, nullptr);
}

/* ---- Select lists ---- */

static Node *build_select(Builder *builder, const planlab_frame *frame) {
    NodeList items = items_of(builder, frame->recipe.list);
    return make_project(builder->cx, items, input_of(builder, frame));
}

planlab_frame *planlab_select(planlab_frame *input, planlab_list items) {
    return are_items(input, items)
               ? frame_over((Recipe){build_select, input, .list = list_of(items)})
               : nullptr;
}

static Node *edited(Builder *builder, const planlab_frame *frame, Node *star) {
    return make_project(builder->cx, NODES(builder->cx, star), input_of(builder, frame));
}

static Node *build_with_columns(Builder *builder, const planlab_frame *frame) {
    Context *cx = builder->cx;
    NodeList items = items_of(builder, frame->recipe.list);
    Map seen = {};
    FOR_EACH(item, items) {
        if (item->kind != NODE_NAMED_EXPRESSION || item->named_expression.names.count != 1) {
            raise_error(cx, "INVALID_PARAMETER_VALUE", "A new column needs one name, after AS.");
        }
        const char *name = item->named_expression.names.items[0];
        if (map_get(&seen, name_hash(name))) {
            raise_error(cx, "COLUMN_ALREADY_EXISTS", "The column `%s` is given twice.", name);
        }
        map_put(cx, &seen, name_hash(name), item);
    }
    return edited(builder, frame, make_edited_star(cx, items, NO_NODES, NO_NODES));
}

planlab_frame *planlab_with_columns(planlab_frame *input, planlab_list items) {
    return are_items(input, items)
               ? frame_over((Recipe){build_with_columns, input, .list = list_of(items)})
               : nullptr;
}

static Node *build_rename(Builder *builder, const planlab_frame *frame) {
    Context *cx = builder->cx;
    Node *old = make_unresolved_attribute(cx, one_name(cx, frame->recipe.text));
    Node *item = make_named_expression(cx, old, one_name(cx, frame->recipe.detail));
    return edited(builder, frame, make_edited_star(cx, NO_NODES, NODES(cx, item), NO_NODES));
}

planlab_frame *planlab_rename(planlab_frame *input, const char *name, const char *new_name) {
    return frame_over((Recipe){build_rename, input, .text = name, .detail = new_name});
}

/* As in Spark, dropping what is no column drops nothing. */
static Node *build_drop(Builder *builder, const planlab_frame *frame) {
    Context *cx = builder->cx;
    NodeBuilder columns = {};
    FOR_EACH(item, items_of(builder, frame->recipe.list)) {
        if (item->kind == NODE_UNRESOLVED_ATTRIBUTE) {
            PUSH(cx, columns, item);
        }
    }
    return edited(builder, frame, make_edited_star(cx, NO_NODES, NO_NODES, node_list(columns)));
}

planlab_frame *planlab_drop(planlab_frame *input, planlab_list columns) {
    return are_items(input, columns)
               ? frame_over((Recipe){build_drop, input, .list = list_of(columns)})
               : nullptr;
}

static Node *build_to_df(Builder *builder, const planlab_frame *frame) {
    return make_column_aliases(builder->cx, frame->recipe.list, input_of(builder, frame));
}

planlab_frame *planlab_to_df(planlab_frame *input, planlab_list names) {
    return frame_over((Recipe){build_to_df, input, .list = list_of(names)});
}

static Node *build_group_by(Builder *builder, const planlab_frame *frame) {
    Context *cx = builder->cx;
    const Recipe *recipe = &frame->recipe;
    NodeList keys = expressions_of(builder, recipe->list);
    if (recipe->text && strcmp(recipe->text, "rollup") != 0 && strcmp(recipe->text, "cube") != 0) {
        raise_error(cx, "INVALID_OPTION", "Grouping sets are `rollup` or `cube`, not `%s`.",
                    recipe->text);
    }
    keys = recipe->text ? NODES(cx, make_unresolved_function(cx, recipe->text, keys)) : keys;
    NodeList items = items_of(builder, recipe->list);
    items = nodes_concat(cx, items, items_of(builder, recipe->second_list));
    return make_unresolved_aggregate(cx, keys, items, input_of(builder, frame));
}

planlab_frame *planlab_group_by(planlab_frame *input, const char *sets, planlab_list keys,
                                planlab_list aggregates) {
    Recipe recipe = {build_group_by, input, .text = sets, .list = list_of(keys),
                     .second_list = list_of(aggregates)};
    return are_items(input, keys) && are_items(input, aggregates) ? frame_over(recipe) : nullptr;
}

/* ---- Operators that keep their input's columns ---- */

static Node *build_filter(Builder *builder, const planlab_frame *frame) {
    NodeList conds = expressions_of(builder, frame->recipe.list);
    return make_filter(builder->cx, conds, input_of(builder, frame));
}

planlab_frame *planlab_filter(planlab_frame *input, const char *condition) {
    planlab_list conds = PLANLAB_LIST(condition);
    return are_items(input, conds)
               ? frame_over((Recipe){build_filter, input, .list = list_of(conds)})
               : nullptr;
}

static Node *build_alias(Builder *builder, const planlab_frame *frame) {
    Context *cx = builder->cx;
    return make_subquery_alias(cx, one_name(cx, frame->recipe.text), input_of(builder, frame));
}

planlab_frame *planlab_alias(planlab_frame *input, const char *name) {
    return frame_over((Recipe){build_alias, input, .text = name});
}

static Node *build_distinct(Builder *builder, const planlab_frame *frame) {
    return make_distinct(builder->cx, input_of(builder, frame));
}

planlab_frame *planlab_distinct(planlab_frame *input) {
    return frame_over((Recipe){build_distinct, .input = input});
}

static Node *build_sort(Builder *builder, const planlab_frame *frame) {
    Context *cx = builder->cx;
    NodeBuilder order = {};
    for (size_t i = 0; i < frame->recipe.list.count; i++) {
        PUSH(cx, order, builder_note(builder, parse_sort_key(cx, frame->recipe.list.items[i])));
    }
    return make_sort(cx, node_list(order), input_of(builder, frame));
}

planlab_frame *planlab_order_by(planlab_frame *input, planlab_list keys) {
    for (planlab_list key = keys; input && key && *key; key++) {
        if (!api_call(input->session, nullptr, check_sort_key, (void *)*key)) {
            return nullptr;
        }
    }
    return frame_over((Recipe){build_sort, input, .list = list_of(keys)});
}

static Node *row_count(Context *cx, const planlab_frame *frame) {
    return make_literal(cx, value_integer(frame->recipe.number), type_of(TYPE_INT));
}

static Node *build_limit(Builder *builder, const planlab_frame *frame) {
    return make_unresolved_limit(builder->cx, row_count(builder->cx, frame),
                                 input_of(builder, frame));
}

planlab_frame *planlab_limit(planlab_frame *input, int rows) {
    return frame_over((Recipe){build_limit, input, .number = rows});
}

static Node *build_offset(Builder *builder, const planlab_frame *frame) {
    return make_unresolved_offset(builder->cx, row_count(builder->cx, frame),
                                  input_of(builder, frame));
}

planlab_frame *planlab_offset(planlab_frame *input, int rows) {
    return frame_over((Recipe){build_offset, input, .number = rows});
}

static Node *build_hint(Builder *builder, const planlab_frame *frame) {
    NodeList arguments = expressions_of(builder, frame->recipe.list);
    return make_unresolved_hint(builder->cx, frame->recipe.text, arguments,
                                input_of(builder, frame));
}

planlab_frame *planlab_hint(planlab_frame *input, const char *name, planlab_list arguments) {
    Recipe recipe = {build_hint, input, .text = name, .list = list_of(arguments)};
    return are_items(input, arguments) ? frame_over(recipe) : nullptr;
}

/* ---- Two inputs ---- */

static JoinKind join_kind(Context *cx, const char *how) {
    static const struct {
        const char *name;
        JoinKind kind;
    } kinds[] = {
        {"inner", JOIN_KIND_INNER},
        {"cross", JOIN_KIND_INNER},
        {"outer", JOIN_KIND_FULL_OUTER},
        {"full", JOIN_KIND_FULL_OUTER},
        {"fullouter", JOIN_KIND_FULL_OUTER},
        {"left", JOIN_KIND_LEFT_OUTER},
        {"leftouter", JOIN_KIND_LEFT_OUTER},
        {"right", JOIN_KIND_RIGHT_OUTER},
        {"rightouter", JOIN_KIND_RIGHT_OUTER},
        {"semi", JOIN_KIND_LEFT_SEMI},
        {"leftsemi", JOIN_KIND_LEFT_SEMI},
        {"anti", JOIN_KIND_LEFT_ANTI},
        {"leftanti", JOIN_KIND_LEFT_ANTI},
    };
    Text word = text_make(cx);
    for (const char *at = how ? how : "inner"; *at; at++) {
        text_repeat(&word, *at, *at != '_');
    }
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        if (names_equal(text_string(&word), kinds[i].name)) {
            return kinds[i].kind;
        }
    }
    raise_error(cx, "UNSUPPORTED_JOIN_TYPE",
                "There is no join type `%s`. Use inner, cross, left, right, full, semi or anti.",
                how);
}

static Node *build_join(Builder *builder, const planlab_frame *frame) {
    Context *cx = builder->cx;
    const Recipe *recipe = &frame->recipe;
    JoinKind kind = join_kind(cx, recipe->text);
    NodeList on = expressions_of(builder, recipe->list);
    Node *left = builder_input(builder, recipe->input, recipe->other);
    Node *right = builder_input(builder, recipe->other, recipe->input);
    return recipe->second_list.count ? make_using_join(cx, kind, recipe->second_list, left, right)
                                     : make_join(cx, kind, on, left, right);
}

planlab_frame *planlab_join(planlab_frame *left, planlab_frame *right, const char *how,
                            const char *condition) {
    planlab_list on = PLANLAB_LIST(condition);
    return right && are_items(left, on)
               ? frame_over((Recipe){build_join, left, right, .text = how, .list = list_of(on)})
               : nullptr;
}

planlab_frame *planlab_join_using(planlab_frame *left, planlab_frame *right, const char *how,
                                  planlab_list names) {
    Recipe recipe = {build_join, left, right, .text = how, .second_list = list_of(names)};
    return right ? frame_over(recipe) : nullptr;
}

static NodeList both_inputs(Builder *builder, const planlab_frame *frame) {
    Node *left = input_of(builder, frame);
    return NODES(builder->cx, left, builder_input(builder, frame->recipe.other, nullptr));
}

static Node *build_union(Builder *builder, const planlab_frame *frame) {
    return make_unresolved_union(builder->cx, both_inputs(builder, frame));
}

planlab_frame *planlab_union(planlab_frame *left, planlab_frame *right) {
    return right ? frame_over((Recipe){build_union, left, .other = right}) : nullptr;
}

static Node *build_intersect(Builder *builder, const planlab_frame *frame) {
    NodeList inputs = both_inputs(builder, frame);
    return make_intersect(builder->cx, frame->recipe.number, inputs.items[0], inputs.items[1]);
}

planlab_frame *planlab_intersect(planlab_frame *left, planlab_frame *right, bool all) {
    return right ? frame_over((Recipe){build_intersect, left, right, .number = all}) : nullptr;
}

static Node *build_except(Builder *builder, const planlab_frame *frame) {
    NodeList inputs = both_inputs(builder, frame);
    return make_except(builder->cx, frame->recipe.number, inputs.items[0], inputs.items[1]);
}

planlab_frame *planlab_except(planlab_frame *left, planlab_frame *right, bool all) {
    return right ? frame_over((Recipe){build_except, left, right, .number = all}) : nullptr;
}
