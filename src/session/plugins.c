/* Loads a plug-in: a C file, which is compiled first, or a shared library. */
#include "base/compile.h"
#include "base/system.h"
#include "planner/plugin.h"
#include "rewrite/rewriter.h"
#include "session/session.h"

static Library *open_plugin(Context *cx, const char *path) {
    size_t length = strlen(path);
    if (length < 2 || strcmp(path + length - 2, ".c") != 0) {
        return library_open(cx, &cx->session->arena, path);
    }
    /* The compiler's messages name the user's file. */
    Text source = text_make(cx);
    text_add(&source, "#line 1 \"");
    for (const char *at = path; *at; at++) {
        text_format(&source, "\\%03o", (unsigned char)*at);
    }
    text_add(&source, "\"\n");
    Text file = file_read(cx, path);
    text_add(&source, text_string(&file));
    const char *flags[] = {"-O2"};
    return library_compile(cx, &cx->session->arena,
                           (Compilation){path, text_string(&source), {flags, COUNT_OF(flags)}});
}

static void require(Context *cx, const char *path, bool complete, const char *fields) {
    if (!complete) {
        raise_error(cx, "INVALID_PLUGIN", "%s must set %s.", path, fields);
    }
}

static void add_part(Context *cx, PluginParts *parts, const void *part) {
    if (part) {
        PUSH(cx, *parts, part);
    }
}

void session_load_plugin(Context *cx, const char *path) {
    Library *library = open_plugin(cx, path);
    const CostModel *model = library_symbol(library, "planlab_cost_model");
    const Estimator *estimator = library_symbol(library, "planlab_estimator");
    const JoinEnumerator *enumerator = library_symbol(library, "planlab_join_enumerator");
    require(cx, path, !model || (model->name && model->cost),
            "the name and cost of its cost model");
    require(cx, path, !estimator || (estimator->name && estimator->rows),
            "the name and rows of its estimator");
    require(cx, path, !enumerator || (enumerator->name && enumerator->order),
            "the name and order of its join enumerator");

    rewriter_add_plugin(cx, library);
    Plugins *plugins = &cx->session->plugins;
    Arena *statement = use_arena(cx, &cx->session->arena);
    add_part(cx, &plugins->cost_models, model);
    add_part(cx, &plugins->estimators, estimator);
    add_part(cx, &plugins->enumerators, enumerator);
    cx->arena = statement;
}
