/* The public functions on a session. */
#include "api/handles.h"

#include "base/system.h"
#include "render/rule_pages.h"
#include "storage/catalog.h"

#include <fnmatch.h>
#include <stdlib.h>

static_assert((int)ACTIVITY_RUNNING == (int)PLANLAB_EXECUTION_ERROR, "the kinds line up");
static_assert((int)FORMAT_JSON == (int)PLANLAB_JSON, "the formats line up");

typedef struct Pair {
    const char *first, *second;
} Pair;

planlab_session *planlab_open(void) {
    planlab_session *handle = calloc(1, sizeof *handle);
    if (handle && !session_begin(&handle->session)) {
        planlab_close(handle);
        return nullptr;
    }
    if (handle) {
        handle->error = (planlab_error){.class_name = "", .message = "", .excerpt = ""};
    }
    return handle;
}

void planlab_close(planlab_session *session) {
    if (session) {
        planlab_cancel(session);
        stream_finish(session);
        session_end(&session->session);
        free(session);
    }
}

bool api_call(planlab_session *session, const char *source, CallBody *body, void *argument) {
    stream_finish(session);
    return api_call_at_once(session, source, body, argument);
}

bool api_call_at_once(planlab_session *handle, const char *source, CallBody *body, void *argument) {
    Session *session = &handle->session;
    if (session_call(session, source, body, argument)) {
        return true;
    }
    handle->error = (planlab_error){.kind = (planlab_error_kind)session->activity,
                                    .class_name = session->error.class_name,
                                    .message = session->error.message,
                                    .line = session->position.line,
                                    .column = session->position.column,
                                    .excerpt = session->excerpt};
    return false;
}

const planlab_error *planlab_last_error(const planlab_session *session) { return &session->error; }
const char *planlab_warnings(const planlab_session *session) { return session->session.warnings; }
void planlab_cancel(planlab_session *session) { session->session.cancelled = true; }

double planlab_progress(const planlab_session *session) {
    size_t total = session->session.progress.total;
    size_t started = session->session.progress.started;
    return total ? (double)MIN(started, total) / (double)total : -1;
}

static void set(Context *cx, void *argument) {
    const Pair *pair = argument;
    session_set(cx, pair->first, pair->second);
}

bool planlab_set(planlab_session *session, const char *key, const char *value) {
    return api_call(session, nullptr, set, &(Pair){key, value});
}

static void add_data(Context *cx, void *argument) {
    Pair *pair = argument;
    if (pair->first) {
        Placement place = {{&pair->first, 1}, true, IF_EXISTS_REPLACE};
        catalog_add_files(cx, place, &(FileDefinition){.path = pair->second});
    } else {
        catalog_add_folder(cx, pair->second);
    }
    catalog_set_samples(cx, nullptr);
}

bool planlab_add_folder(planlab_session *session, const char *folder) {
    return api_call(session, nullptr, add_data, &(Pair){nullptr, folder});
}

bool planlab_add_table(planlab_session *session, const char *name, const char *path) {
    return api_call(session, nullptr, add_data, &(Pair){name, path});
}

typedef struct RuleLoad {
    const char *name, *source;
    Text diagnostics;
} RuleLoad;

static void load_rules(Context *cx, void *argument) {
    RuleLoad *load = argument;
    load->diagnostics = (Text){.cx = cx, .arena = &cx->session->arena};
    if (load->source) {
        rewriter_load_text(cx, load->name, load->source, &load->diagnostics);
    } else {
        rewriter_load_file(cx, load->name, &load->diagnostics);
    }
}

/* The diagnostics of a file may be longer than an error's own buffer. */
bool planlab_define_rules(planlab_session *session, const char *name, const char *source) {
    RuleLoad load = {.name = name, .source = source};
    if (api_call(session, nullptr, load_rules, &load)) {
        return true;
    }
    if (load.diagnostics.length && strcmp(session->error.class_name, "INVALID_RULE_FILE") == 0) {
        session->error.message = text_string(&load.diagnostics);
    }
    return false;
}

bool planlab_load_rules(planlab_session *session, const char *path) {
    return planlab_define_rules(session, path, nullptr);
}

static void load_plugin(Context *cx, void *path) { session_load_plugin(cx, path); }

bool planlab_load_plugin(planlab_session *session, const char *path) {
    return api_call(session, nullptr, load_plugin, (void *)path);
}

static void disable(Context *cx, void *glob) { session_disable(cx, glob); }

bool planlab_disable(planlab_session *session, const char *glob) {
    return api_call(session, nullptr, disable, (void *)glob);
}

typedef struct Saving {
    const char *path, *bytes;
    size_t size;
} Saving;

static void save(Context *cx, void *argument) {
    const Saving *saving = argument;
    file_replace(cx, saving->path, saving->bytes, saving->size);
}

bool planlab_save(planlab_session *session, const char *path, const char *bytes, size_t size) {
    return api_call(session, nullptr, save, &(Saving){path, bytes, size});
}

typedef struct RuleRequest {
    const char *name;
    Output output;
} RuleRequest;

/* The rules whose name or batch matches. */
static Schedule part_of_schedule(Context *cx, const char *glob) {
    Schedule schedule = rewriter_schedule(cx);
    ARRAY(ScheduledRule) part = {};
    for (size_t i = 0; i < schedule.count; i++) {
        const ScheduledRule *scheduled = &schedule.items[i];
        if (fnmatch(glob, scheduled->rule->name, 0) == 0 ||
            fnmatch(glob, scheduled->batch->name, 0) == 0) {
            PUSH(cx, part, *scheduled);
        }
    }
    return (Schedule){.items = part.items, .count = part.count};
}

static void write_rules(Context *cx, void *argument) {
    const RuleRequest *request = argument;
    const char *name = request->name ? request->name : "*";
    Schedule part = part_of_schedule(cx, name);
    bool names_rule = !part.count;
    for (size_t i = 0; i < part.count; i++) {
        names_rule |= strcmp(part.items[i].rule->name, name) == 0;
    }
    if (names_rule) {
        rule_page_write(cx, rewriter_rule_named(cx, name), &request->output);
    } else {
        schedule_write(cx, part, &request->output);
    }
}

bool planlab_rules(planlab_session *session, const char *name, const planlab_output *output) {
    return api_call(session, nullptr, write_rules, &(RuleRequest){name, output_of(output)});
}
