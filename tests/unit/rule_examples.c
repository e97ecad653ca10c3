/* Each built-in rule fires on its `example` queries and on none of its `never` ones. */
#include "support/sql.h"

#include "api/handles.h"
#include "lab/examples.h"
#include "rewrite/rewriter.h"

#include <stdio.h>

static void check_rules(Context *cx, void *argument) {
    Text *faults = argument;
    Schedule schedule = rewriter_schedule(cx);
    const Rule **rules = NEW_ARRAY(cx, const Rule *, schedule.count);
    for (size_t i = 0; i < schedule.count; i++) {
        const Rule *rule = rules[i] = schedule.items[i].rule;
        if (schedule.items[i].batch->phase == PHASE_OPTIMIZED &&
            !(*rule->doc && rule->examples.count)) {
            text_format(faults, "%s needs its reason and an example\n", rule->name);
        }
    }
    for (size_t i = 0; i < schedule.count; i++) {
        text_add(faults, rule_example_faults(cx, rules[i]));
    }
}

TEST(examples_and_nevers_hold) {
    planlab_session *session = session_for_test(cx);
    Text faults = text_make(cx);
    assert_succeeded(session, api_call(session, nullptr, check_rules, &faults));
    fputs(text_string(&faults), stderr);
    assert_int_equal(faults.length, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(examples_and_nevers_hold)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
