/* The public function of the rule checker. */
#include "lab/check.h"
#include "api/handles.h"

#include <fnmatch.h>

enum { DEFAULT_TRIALS = 5000 };

typedef struct Request {
    const planlab_checking *checking;
    Output output;
    size_t failures;
} Request;

static bool is_chosen(const planlab_checking *checking, const ScheduledRule *scheduled) {
    const Rule *rule = scheduled->rule;
    bool is_among = checking->file ? rule->is_users && strcmp(rule->file, checking->file) == 0
                                   : !rule->is_users && scheduled->enabled &&
                                         scheduled->batch->phase == PHASE_OPTIMIZED;
    return is_among && (!checking->only || fnmatch(checking->only, rule->name, 0) == 0);
}

static void check_rules(Context *cx, void *argument) {
    Request *request = argument;
    const planlab_checking *checking = request->checking;
    CheckOptions options = {checking->seed, checking->trials ? checking->trials : DEFAULT_TRIALS};

    /* An example may change the exclusions, and with them the schedule. */
    Schedule schedule = rewriter_schedule(cx);
    ARRAY(ScheduledRule) chosen = {};
    for (size_t i = 0; i < schedule.count; i++) {
        if (is_chosen(checking, &schedule.items[i])) {
            PUSH(cx, chosen, schedule.items[i]);
        }
    }
    if (!chosen.count) {
        raise_error(cx, "UNKNOWN_RULE", "There is no rule to check%s%s.",
                    checking->only ? " that is named " : "", checking->only ? checking->only : "");
    }
    Arena *arena = use_arena(cx, arena_child(cx, cx->arena));
    for (size_t i = 0; i < chosen.count; i++) {
        cx->last_id = 0;
        RuleCheck check = check_rule(cx, &chosen.items[i], options);
        request->failures += check.verdict > VERDICT_SKIPPED;
        check_write(cx, &check, &request->output);
        arena_free(cx->arena);
    }
    cx->arena = arena;
}

bool planlab_check(planlab_session *session, const planlab_checking *checking,
                   const planlab_output *output, size_t *failures) {
    Request request = {checking, output_of(output), 0};
    bool succeeded = api_call(session, nullptr, check_rules, &request);
    *failures = request.failures;
    return succeeded;
}
