/* The public function that compares configurations. */
#include "lab/compare.h"
#include "api/handles.h"

enum { DEFAULT_RUNS = 3 };

typedef struct Request {
    const planlab_comparison *options;
    Output output;
    size_t differences;
} Request;

static void compare(Context *cx, void *argument) {
    Request *request = argument;
    const planlab_comparison *options = request->options;
    Workload workload = {options->queries,
                         options->plan_only ? 0
                         : options->runs    ? options->runs
                                            : DEFAULT_RUNS,
                         options->other ? &options->other->session : nullptr, options->only};
    Comparison comparison = compare_workload(cx, &workload);
    for (size_t i = 0; i < comparison.pairings.count; i++) {
        request->differences += answers_differ(&comparison.pairings.items[i]);
    }
    comparison_write(cx, &comparison, options->folder, &request->output);
}

bool planlab_compare(planlab_session *session, const planlab_comparison *comparison,
                     const planlab_output *output, size_t *differences) {
    Request request = {comparison, output_of(output), 0};
    bool succeeded = api_call(session, nullptr, compare, &request);
    *differences = request.differences;
    return succeeded;
}
