/* Takes each query of a workload through the configurations. */
#include "lab/compare.h"

#include "base/system.h"
#include "rewrite/rewriter.h"
#include "session/statements.h"

#include <fnmatch.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

/* B is stopped when it takes this many times as long as A, but not before the least limit. */
enum { MOST_SLOWDOWN = 30, LEAST_LIMIT_SECONDS = 2 };

bool answers_differ(const Pairing *pairing) {
    const Measurement *a = &pairing->sides[0];
    const Measurement *b = &pairing->sides[1];
    if (a->ending == ENDING_RAN && b->ending == ENDING_RAN) {
        return !digests_agree(a->answer, b->answer);
    }
    return (a->ending == ENDING_FAILED) != (b->ending == ENDING_FAILED);
}

/* ---- The workload's files ---- */

static void free_glob(void *found) { globfree(found); }

/* In the order of their numbers: q2 comes before q10. */
static int by_version(const void *a, const void *b) {
    return strverscmp(*(char *const *)a, *(char *const *)b);
}

static StringList query_files(Context *cx, const char *path) {
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISDIR(status.st_mode)) {
        StringList file = {NEW(cx, const char *), 1};
        file.items[0] = path;
        return file;
    }
    Text pattern = text_make(cx);
    for (const char *at = path; *at; at++) {
        text_add(&pattern, strchr("*?[\\", *at) ? "\\" : "");
        text_add_char(&pattern, *at);
    }
    text_add(&pattern, "/*.[sS][qQ][lL]");
    glob_t *found = NEW(cx, glob_t);
    arena_defer(cx, cx->arena, free_glob, found);
    int outcome = glob(text_string(&pattern), GLOB_NOSORT, nullptr, found);
    if (outcome == GLOB_NOSPACE) {
        raise_error(cx, "OUT_OF_MEMORY", "There is no room to list the folder %s.", path);
    }
    if (outcome != 0) {
        raise_error(cx, "PATH_NOT_FOUND", "The folder %s holds no .sql file.", path);
    }
    qsort(found->gl_pathv, found->gl_pathc, sizeof *found->gl_pathv, by_version);
    return (StringList){(const char **)found->gl_pathv, found->gl_pathc};
}

static const char *stem_of(Context *cx, const char *path) {
    const char *name = strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
    const char *dot = strrchr(name, '.');
    return string_copy_bytes(cx, name, dot && dot > name ? (size_t)(dot - name) : strlen(name));
}

/* ---- One query in one session ---- */

/* The session's call fills in arrays that the comparison has made, with a place for each rule. */
typedef struct Visit {
    const Workload *workload;
    const char *script;
    size_t start;                 /* of the statement in hand */
    const atomic_bool *cancelled; /* of the comparison, whichever session this is */
    const Measurement *baseline;  /* NULL in A */
    Measurement result;
    RuleTime *times;
    Measurement *without; /* for each of `times`, in an ablation */
    size_t time_count, capacity;
} Visit;

/* What follows an error's message: its line and column in the file, if it has any. */
static const char *place_of(Context *cx, const Visit *visit, Span span) {
    size_t offset = visit->start + span.start;
    if (!span.end || offset > strlen(visit->script)) {
        return "";
    }
    Position place = span_position(visit->script, (Span){(uint32_t)offset, (uint32_t)offset});
    return string_format(cx, " (line %zu, column %zu)", place.line, place.column);
}

static Measurement measure(Context *cx, const Visit *visit, Node *parsed, Protocol protocol) {
    Measurement result = measure_query(cx, parsed, protocol);
    size_t length = strlen(result.error);
    snprintf(result.error + length, sizeof result.error - length, "%s",
             place_of(cx, visit, result.span));
    return result;
}

static Protocol protocol_after(const Workload *workload, const Measurement *baseline) {
    Protocol protocol = {.runs = workload->runs};
    if (baseline && baseline->ending == ENDING_RAN) {
        protocol.most_nanoseconds = MAX(MOST_SLOWDOWN * (baseline->planning + baseline->running),
                                        LEAST_LIMIT_SECONDS * 1000000000LL);
    }
    return protocol;
}

static bool is_ablated(const Workload *workload, const RuleTime *time) {
    return !workload->other && time->firings && !time->rule->is_required &&
           (!workload->only || fnmatch(workload->only, time->rule->name, 0) == 0);
}

static void ablate(Context *cx, Visit *visit, Node *parsed) {
    const Settings *given = cx->settings;
    Protocol protocol = protocol_after(visit->workload, &visit->result);
    protocol.same = &visit->result;
    for (size_t i = 0; i < visit->time_count; i++) {
        if (is_ablated(visit->workload, &visit->times[i])) {
            Settings *settings = NEW(cx, Settings);
            *settings = *given;
            settings->excluded_rules =
                string_format(cx, "%s,%s", given->excluded_rules, visit->times[i].rule->name);
            cx->settings = settings;
            visit->without[i] = measure(cx, visit, parsed, protocol);
            cx->settings = given;
        }
    }
}

static void visit_query(Context *cx, void *argument) {
    Visit *visit = argument;
    Node *parsed =
        statement_journey(cx, statements_run_to_last(cx, visit->script, &visit->start)).parsed;
    Trace *trace = cx->trace = NEW(cx, Trace);
    trace->timed = true;
    visit->result = measure(cx, visit, parsed, protocol_after(visit->workload, visit->baseline));
    cx->trace = nullptr;
    for (; visit->time_count < MIN(trace->times.count, visit->capacity); visit->time_count++) {
        visit->times[visit->time_count] = trace->times.items[visit->time_count];
    }
    if (visit->result.ending != ENDING_FAILED) {
        ablate(cx, visit, parsed);
    }
}

/* What a query's file sets holds for that file alone. */
static void visit_and_restore(Context *cx, void *argument) {
    Visit *visit = argument;
    Settings settings = cx->session->settings;
    cx->cancelled = visit->cancelled;
    bool succeeded = protect(cx, visit_query, visit);
    session_restore(cx, &settings);
    if (!succeeded) {
        raise_again(cx);
    }
}

static void count_rules(Context *cx, void *count) {
    *(size_t *)count = rewriter_schedule(cx).count;
}

static void visit_in(Context *cx, Session *session, Visit *visit, const char *path) {
    check_cancelled(cx);
    visit->cancelled = cx->cancelled;
    bool succeeded = session_call(session, nullptr, count_rules, &visit->capacity);
    visit->times = NEW_ARRAY(cx, RuleTime, visit->capacity);
    visit->without = visit->workload->other ? nullptr : NEW_ARRAY(cx, Measurement, visit->capacity);
    check_cancelled(cx);
    if (!succeeded || !session_call(session, nullptr, visit_and_restore, visit)) {
        raise_error_at(cx, (Span){}, session->error.class_name, "%s: %s%s", path,
                       session->error.message, place_of(cx, visit, session->error.span));
    }
    if (session->warnings[0]) {
        warn(cx, "%s: %.*s", path, (int)strlen(session->warnings) - 1, session->warnings);
    }
    cx->pool = cx->session->pool; /* which SET may have replaced */
}

/* ---- The whole ---- */

static void add_rule_times(Context *cx, Comparison *comparison, const Visit *visit, int side) {
    for (const RuleTime *time = visit->times; time < visit->times + visit->time_count; time++) {
        size_t at = 0;
        while (at < comparison->rules.count &&
               strcmp(comparison->rules.items[at].name, time->rule->name) != 0) {
            at++;
        }
        if (at == comparison->rules.count) {
            PUSH(cx, comparison->rules, (RuleTotal){.name = time->rule->name});
        }
        comparison->rules.items[at].firings[side] += time->firings;
        comparison->rules.items[at].nanoseconds[side] += time->nanoseconds;
    }
}

Comparison compare_workload(Context *cx, const Workload *workload) {
    Comparison comparison = {.is_ablation = !workload->other, .has_run = workload->runs > 0};
    StringList paths = query_files(cx, workload->path);
    for (size_t i = 0; i < paths.count; i++) {
        const char *query = stem_of(cx, paths.items[i]);
        Text script = file_read(cx, paths.items[i]);
        Visit first = {.workload = workload, .script = text_string(&script)};
        visit_in(cx, cx->session, &first, paths.items[i]);
        add_rule_times(cx, &comparison, &first, 0);
        if (first.result.ending == ENDING_FAILED) {
            warn(cx, "%s fails%s: %s", query, workload->other ? " in A" : "", first.result.error);
        }
        for (size_t j = 0; j < first.time_count && first.result.ending != ENDING_FAILED; j++) {
            if (is_ablated(workload, &first.times[j])) {
                PUSH(cx, comparison.pairings,
                     (Pairing){query, first.times[j].rule->name, {first.result, first.without[j]}});
            }
        }
        if (workload->other) {
            Visit second = {
                .workload = workload, .script = first.script, .baseline = &first.result};
            visit_in(cx, workload->other, &second, paths.items[i]);
            add_rule_times(cx, &comparison, &second, 1);
            PUSH(cx, comparison.pairings, (Pairing){query, nullptr, {first.result, second.result}});
        }
    }
    for (const Pairing *pairing = comparison.pairings.items;
         pairing < comparison.pairings.items + comparison.pairings.count; pairing++) {
        if (pairing->sides[1].ending == ENDING_FAILED &&
            pairing->sides[0].ending != ENDING_FAILED) {
            warn(cx, "%s fails %s %s: %s", pairing->query, pairing->without ? "without" : "in",
                 pairing->without ? pairing->without : "B", pairing->sides[1].error);
        }
    }
    cx->session->activity = ACTIVITY_OTHER;
    return comparison;
}
