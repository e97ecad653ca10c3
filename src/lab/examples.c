/* Running a rule's own queries. */
#include "lab/examples.h"

#include "rewrite/trace.h"
#include "session/session.h"
#include "session/statements.h"

typedef struct Example {
    const Rule *rule;
    const char *script;
    Inspection *inspect;
    void *argument;
    bool has_succeeded;
} Example;

static void follow(Context *cx, void *argument) {
    Example *example = argument;
    cx->catalog = catalog_with_samples(cx);
    cx->settings = &cx->session->settings; /* which the script may change */
    cx->trace = nullptr;
    const Statement *statement = statements_run_to_last(cx, example->script, &(size_t){});
    cx->trace = NEW(cx, Trace);
    cx->trace->watched = example->rule;
    Journey journey = statement_journey(cx, statement);
    journey_advance(cx, &journey, PHASE_PHYSICAL);
    example->inspect(cx, &journey, example->argument);
}

static void try_to_follow(Context *cx, void *argument) {
    ((Example *)argument)->has_succeeded = try_to(cx, follow, argument);
}

bool example_try(Context *cx, const Rule *rule, const char *script, Inspection *inspect,
                 void *argument) {
    Settings settings = cx->session->settings;
    Example example = {rule, script, inspect, argument, false};
    Context own = *cx;
    bool was_interrupted = !protect(&own, try_to_follow, &example);
    const Settings *given = cx->settings;
    session_restore(cx, &settings);
    cx->settings = given;
    cx->pool = cx->session->pool;
    cx->last_id = own.last_id;
    cx->error = own.error;
    cx->error.span = (Span){}; /* it is within the script */
    if (was_interrupted) {
        raise_again(cx);
    }
    return example.has_succeeded;
}

static void note_firing(Context *cx, const Journey *, void *argument) {
    bool *fired = argument;
    const Trace *trace = cx->trace;
    *fired = trace->proposals.count;
    for (size_t i = 0; i < trace->events.count; i++) {
        *fired |= trace->events.items[i].rule == trace->watched;
    }
}

static void check_all(Context *cx, Text *faults, const Rule *rule, StringList scripts, bool fires) {
    for (size_t i = 0; i < scripts.count; i++) {
        Arena *outer = use_arena(cx, arena_child(cx, cx->arena));
        bool fired = false;
        bool succeeded = example_try(cx, rule, scripts.items[i], note_firing, &fired);
        arena_free(use_arena(cx, outer));

        /* A rule of analysis may exist to raise an error. */
        bool is_its_error = !succeeded && fires && strstr(rule->source, cx->error.class_name);
        if (!succeeded && !is_its_error) {
            text_format(faults, "%s fails on \"%s\": [%s] %s\n", rule->name, scripts.items[i],
                        cx->error.class_name, cx->error.message);
        } else if (succeeded && fired != fires) {
            text_format(faults, "%s %s \"%s\"\n", rule->name,
                        fires ? "does not fire on its example" : "fires on its never",
                        scripts.items[i]);
        }
    }
}

const char *rule_example_faults(Context *cx, const Rule *rule) {
    Text faults = text_make(cx);
    check_all(cx, &faults, rule, rule->examples, true);
    check_all(cx, &faults, rule, rule->nevers, false);
    return text_string(&faults);
}
