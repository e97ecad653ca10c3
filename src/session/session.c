/* Opening a session, calling into it, and changing its settings. */
#include "session/session.h"

#include "base/pool.h"
#include "base/system.h"
#include "rewrite/rewriter.h"
#include "storage/catalog.h"

#include <stdio.h>
#include <time.h>

static Context context_for(Session *session, Arena *arena) {
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    Context cx = context_make(session->memory, arena);
    cx.started_at = (int64_t)now.tv_sec * 1000000 + now.tv_nsec / 1000;
    cx.session = session;
    cx.settings = &session->settings;
    cx.pool = session->pool;
    cx.cancelled = &session->cancelled;
    cx.progress = &session->progress;
    cx.catalog = session->catalog;
    cx.rewriter = session->rewriter;
    return cx;
}

Catalog *catalog_with_samples(Context *cx) {
    Catalog *own = cx->catalog;
    Catalog *made = cx->catalog = catalog_create(cx);
    catalog_set_samples(cx, installed_path(cx, "share/planlab/samples"));
    cx->catalog = own;
    return made;
}

static void create_parts(Context *cx, void *argument) {
    Session *session = argument;
    session->catalog = catalog_with_samples(cx);
    session->rewriter = rewriter_create(cx);
}

bool session_begin(Session *session) {
    session->settings = default_settings;
    session->memory = memory_create();
    session->pool = pool_create(0);
    if (!session->memory || !session->pool) {
        return false;
    }
    Context cx = context_for(session, &session->arena);
    return protect(&cx, create_parts, session);
}

void session_end(Session *session) {
    arena_free(&session->arena);
    pool_destroy(session->pool);
    memory_destroy(session->memory);
}

static void add_excerpt(Context *cx, void *source) {
    Session *session = cx->session;
    Text text = text_make(cx);
    text_add_caret(&text, source, session->error.span);
    snprintf(session->excerpt, sizeof session->excerpt, "%s", text_string(&text));
}

static void keep_error(Context *cx, const char *source) {
    Session *session = cx->session;
    Span span = cx->error.span;
    session->error = cx->error;
    if (strcmp(cx->error.class_name, "OUT_OF_MEMORY") == 0) {
        session->activity = ACTIVITY_RUNNING; /* in any phase, it is no fault of the text */
    }
    session->position = (Position){};
    session->excerpt[0] = '\0';
    if (source && span.end > 0 && span.start <= strlen(source)) {
        session->position = span_position(source, span);
        /* With no memory for the excerpt, the error stands alone. */
        protect(cx, add_excerpt, (void *)source);
    }
}

bool session_call(Session *session, const char *source, void (*body)(Context *cx, void *argument),
                  void *argument) {
    Arena arena = {};
    Context cx = context_for(session, &arena);
    Text warnings = text_make(&cx);
    cx.warnings = &warnings;
    session->activity = ACTIVITY_OTHER;
    session->cancelled = false;
    session->progress.started = session->progress.total = 0;

    bool succeeded = protect(&cx, body, argument);
    if (!succeeded) {
        keep_error(&cx, source);
    }
    snprintf(session->warnings, sizeof session->warnings, "%.*s", (int)warnings.length,
             warnings.length ? warnings.data : "");
    arena_free(&arena);
    return succeeded;
}

static void use_threads(Context *cx, int threads) {
    Pool *pool = pool_create(threads);
    if (!pool) {
        raise_error(cx, "OUT_OF_MEMORY", "There is no room for a pool of %d threads.", threads);
    }
    pool_destroy(cx->session->pool);
    cx->pool = cx->session->pool = pool;
}

void session_restore(Context *cx, const Settings *settings) {
    Session *session = cx->session;
    if (settings->threads != session->settings.threads) {
        use_threads(cx, (int)settings->threads);
    }
    if (settings->memory_limit != session->settings.memory_limit) {
        memory_set_limit(session->memory, (size_t)MAX(settings->memory_limit, 0));
    }
    session->settings = *settings;
    cx->settings = &session->settings;
}

void session_set(Context *cx, const char *key, const char *value) {
    Session *session = cx->session;
    Settings before = session->settings;
    Settings after = before;
    const Setting *setting = setting_named(cx, key);
    Arena *own = use_arena(cx, &session->arena);
    setting_change(cx, &after, setting, value);
    cx->arena = own;

    /* Names are checked now, so that the mistake is reported where it was made. */
    cx->settings = &after;
    if (after.excluded_rules != before.excluded_rules && *after.excluded_rules) {
        rewriter_check_excluded(cx, after.excluded_rules);
    } else if (setting->kind == SETTING_Text) {
        planner_create(cx, &session->plugins, nullptr);
    }
    session_restore(cx, &after);
}

void session_disable(Context *cx, const char *glob) {
    const char *earlier = cx->settings->excluded_rules;
    session_set(cx, "spark.sql.optimizer.excludedRules",
                string_format(cx, "%s%s%s", earlier, *earlier ? "," : "", glob));
}
