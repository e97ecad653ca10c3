/* `planlab draw`, checked on the files that Graphviz makes of its output. */
#include "support/program.h"

#include <stdlib.h>

static const char join[] =
    "SELECT name FROM users u JOIN orders USING (user_id) WHERE amount > 100";

static const char *picture(Context *cx, const char *folder, const char *name) {
    return file_read(cx, string_format(cx, "%s/%s", folder, name)).data;
}

TEST(each_phase_gets_a_dot_file_and_a_picture) {
    const char *folder = string_format(cx, "%s/new folder", scratch_folder(cx));
    assert_contains(assert_status(PLANLAB(cx, "", "draw", "-o", folder, "--run", join), 0),
                    "/1-parsed.svg\n");
    assert_contains(picture(cx, folder, "2-analyzed.svg"), "u.user_id = orders.user_id");
    assert_contains(picture(cx, folder, "3-optimized.dot"), "amount &#62; 100.0");
    assert_contains(picture(cx, folder, "4-physical.svg"), "pushed: ");
    assert_contains(picture(cx, folder, "5-codegen.svg"), "*(1)");
    assert_contains(picture(cx, folder, "6-executed.svg"), "</svg>");
    assert_contains(picture(cx, folder, "phases.svg"), "Optimized");
}

TEST(names_appear_as_typed) {
    const char *folder = scratch_folder(cx);
    const char *query =
        "SELECT age AS `<b>\"x\"</b>\\N`, name AS `a]&lt;`, '\uFFFF' AS z FROM users";
    assert_status(PLANLAB(cx, "", "draw", "-o", folder, "--detail", "full", query), 0);
    const char *svg = picture(cx, folder, "2-analyzed.svg");
    assert_contains(svg, "&lt;b&gt;&quot;x&quot;&lt;/b&gt;\\N");
    assert_contains(svg, "a]&amp;lt;");
    assert_contains(svg, "\\uFFFF");
}

TEST(steps_mark_what_changed) {
    const char *folder = scratch_folder(cx);
    const char *listing = assert_status(PLANLAB(cx, "", "draw", "-o", folder, "--steps", "--image",
                                                "none", "--textbook", "--expressions", join),
                                        0);
    const char *last = strrchr(listing, '/') + 1;
    const char *step =
        picture(cx, folder, string_format(cx, "steps/%.*s", (int)strcspn(last, "\n"), last));
    assert_contains(step, "penwidth=4");
    assert_contains(picture(cx, folder, "3-optimized.dot"), "⋈");
}

TEST(a_large_plan_folds) {
    const char *folder = scratch_folder(cx);
    assert_status(PLANLAB(cx, "", "draw", "-o", folder, "--fold", "2", "--dark", "--direction",
                          "right", join),
                  0);
    assert_contains(picture(cx, folder, "2-analyzed.svg"), " operators");
    assert_contains(picture(cx, folder, "2-analyzed.svg"), "over ");
}

static const char *drawn(Context *cx, const char *name, const char *query) {
    const char *folder = scratch_folder(cx);
    assert_status(
        PLANLAB(cx, "", "draw", "-o", folder, "--image", "none", "--cost-model", "spark", query),
        0);
    return picture(cx, folder, name);
}

TEST(stages_are_numbered_as_they_run) {
    const char *dot = drawn(cx, "4-physical.dot", "SELECT city, count(*) FROM users GROUP BY city");
    assert_contains(strstr(dot, "stage 2"), "Final");
    assert_contains(strstr(dot, "stage 1"), "FileScan");
    assert_null(strstr(strstr(dot, "stage 1"), "Final"));
}

TEST(a_deep_plan_is_cut_into_pieces_with_the_shape_of_a_slide) {
    const char *query = "SELECT * FROM users";
    for (int i = 0; i < 10; i++) {
        query = string_format(cx, "SELECT * FROM (%s) t WHERE age > %d", query, i);
    }
    const char *dot = drawn(cx, "2-analyzed.dot", query);
    assert_contains(dot, "<B>A</B>");
    ProgramResult layout =
        program_run(cx, (const char *[]){"dot", "-Tplain", nullptr}, dot, strlen(dot));
    char *rest = nullptr;
    double width = strtod(assert_status(layout, 0) + strlen("graph 1 "), &rest);
    double height = strtod(rest, nullptr);
    assert_true(width < 16 && height < 9); /* in inches */
}

TEST(a_large_plan_is_compact_unless_its_detail_is_chosen) {
    const char *query = "SELECT t0.name FROM users t0";
    for (int i = 1; i < 8; i++) {
        query = string_format(cx, "%s JOIN users t%d ON t%d.user_id = t%d.age", query, i, i, i - 1);
    }
    const char *dot = drawn(cx, "4-physical.dot", query);
    assert_contains(dot, "are left out.");
    assert_null(strstr(dot, "BroadcastExchange"));
    const char *folder = scratch_folder(cx);
    assert_status(PLANLAB(cx, "", "draw", "-o", folder, "--image=none", "--detail=normal", query),
                  0);
    assert_contains(picture(cx, folder, "4-physical.dot"), "BroadcastExchange");
}

TEST(a_long_list_of_operands_shares_a_box) {
    const char *folder = scratch_folder(cx);
    const char *query = "SELECT age IN (1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13) FROM users";
    assert_status(PLANLAB(cx, "", "draw", "-o", folder, "--image=none", "--expressions", query), 0);
    assert_contains(picture(cx, folder, "2-analyzed.dot"), "… 3 more");
}

TEST(many_branches_share_a_box) {
    const char *query = "SELECT 0";
    for (int i = 1; i < 100; i++) {
        query = string_format(cx, "%s UNION ALL SELECT %d FROM users", query, i);
    }
    assert_contains(drawn(cx, "3-optimized.dot", query), "94 more branches");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_phase_gets_a_dot_file_and_a_picture),
        cmocka_unit_test(names_appear_as_typed),
        cmocka_unit_test(steps_mark_what_changed),
        cmocka_unit_test(a_large_plan_folds),
        cmocka_unit_test(stages_are_numbered_as_they_run),
        cmocka_unit_test(a_deep_plan_is_cut_into_pieces_with_the_shape_of_a_slide),
        cmocka_unit_test(a_large_plan_is_compact_unless_its_detail_is_chosen),
        cmocka_unit_test(a_long_list_of_operands_shares_a_box),
        cmocka_unit_test(many_branches_share_a_box),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
