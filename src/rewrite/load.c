/* Loads a user's rules: rulec turns them into C, which is compiled and linked into this process. */
#include "base/system.h"
#include "expr/registry.h"
#include "rewrite/schedule.h"

typedef ARRAY(const char *) Command;

static void add_option(Context *cx, Command *command, const char *option, const char *value) {
    PUSH(cx, *command, option);
    PUSH(cx, *command, value);
}

static void add_earlier_file(Context *cx, Command *command, const RuleFile *file) {
    for (size_t i = 0; i < file->batch_count; i++) {
        const RuleBatch *batch = &file->batches[i];
        add_option(cx, command, "--batch",
                   string_format(cx, "%s=%s", batch->name, phase_name(batch->phase)));
    }
    for (size_t i = 0; i < file->rule_count; i++) {
        add_option(cx, command, "--rule",
                   string_format(cx, "%s=%s", file->rules[i]->name, file->rules[i]->batch));
    }
}

/* The place of the file with this name among the users' files, or their number. */
static size_t position_of(const Rewriter *rewriter, const char *name) {
    size_t at = 0;
    while (at < rewriter->files.count && strcmp(rewriter->files.items[at]->path, name) != 0) {
        at++;
    }
    return at;
}

static Command rulec_command(Context *cx, const char *name) {
    Command command = {};
    PUSH(cx, command, installed_path(cx, "lib/planlab/rulec"));
    add_option(cx, &command, "--user", name);
    for (size_t i = 0; i < position_of(cx->rewriter, name); i++) {
        add_earlier_file(cx, &command, cx->rewriter->files.items[i]);
    }
    StringList functions = function_names(cx);
    for (size_t i = 0; i < functions.count; i++) {
        if (rule_function_is(function_find(functions.items[i]), functions.items[i])) {
            add_option(cx, &command, "--function", functions.items[i]);
        }
    }
    const char *share = installed_path(cx, "share/planlab");
    for (const RuleFile *const *file = built_in_rule_files; *file; file++) {
        PUSH(cx, command, string_format(cx, "%s/%s", share, (*file)->path));
    }
    PUSH(cx, command, nullptr);
    return command;
}

static const char *without_last_newline(Text *text) {
    text->length -= text->length && text->data[text->length - 1] == '\n';
    return text_string(text);
}

[[noreturn]] static void refuse(Context *cx, Text *messages, Text *diagnostics) {
    if (diagnostics) {
        text_add(diagnostics, text_string(messages));
    }
    raise_error_at(cx, (Span){}, "INVALID_RULE_FILE", "%s", without_last_newline(messages));
}

static void link_imports(Context *cx, const RuleFile *file, Text *diagnostics) {
    Text messages = text_make(cx);
    for (size_t i = 0; i < file->import_count; i++) {
        const RuleImport *import = &file->imports[i];
        void *address = nullptr;
        for (size_t j = cx->rewriter->plugins.count; !address && j-- > 0;) {
            address = library_symbol(cx->rewriter->plugins.items[j], import->name);
        }
        if (!address) {
            text_add_printable(&messages, file->path, strlen(file->path));
            text_format(&messages,
                        ":%d:%d: error: no plug-in defines '%s'; load it with --plugin\n",
                        import->line, import->column, import->name);
        } else if (memcmp(import->slot, &address, sizeof address) != 0) {
            memcpy(import->slot, &address, sizeof address);
        }
    }
    if (messages.length) {
        refuse(cx, &messages, diagnostics);
    }
}

/* Sessions with other plug-ins get other libraries, as a library's imports are set only once. */
static void add_plugins_to_key(Text *code, const Rewriter *rewriter) {
    for (size_t i = 0; i < rewriter->plugins.count; i++) {
        text_format(code, "/* plug-in %zu: ", i);
        for (const char *at = library_path(rewriter->plugins.items[i]); *at; at++) {
            text_format(code, "%02x", (unsigned char)*at);
        }
        text_add(code, " */\n");
    }
}

static void load(Context *cx, const char *name, const char *source, size_t size,
                 Text *diagnostics) {
    Rewriter *rewriter = cx->rewriter;
    Command command = rulec_command(cx, name);
    ProgramResult result = program_run(cx, command.items, source, size);
    if (!result.found || (result.status != 0 && !result.errors.length)) {
        raise_error(cx, "INTERNAL_ERROR", "The rule compiler %s %s.", command.items[0],
                    result.found ? "failed" : "is missing");
    }
    if (result.status != 0) {
        refuse(cx, &result.errors, diagnostics);
    }
    if (result.errors.length) {
        warn(cx, "%s", without_last_newline(&result.errors));
    }
    add_plugins_to_key(&result.output, rewriter);
    Compilation compilation = {
        name, text_string(&result.output), {(const char *[]){"-O0", "-w"}, 2}};
    const RuleFile *file =
        library_symbol(library_compile(cx, rewriter->arena, compilation), "users_rule_file");
    link_imports(cx, file, diagnostics);

    size_t position = position_of(rewriter, name);
    if (position == rewriter->files.count) {
        Arena *statement_arena = cx->arena;
        cx->arena = rewriter->arena;
        PUSH(cx, rewriter->files, file);
        cx->arena = statement_arena;
    }
    rewriter->files.items[position] = file;
    forget_programs(rewriter);
}

void rewriter_load_text(Context *cx, const char *name, const char *source, Text *diagnostics) {
    load(cx, name, source, strlen(source), diagnostics);
}

void rewriter_load_file(Context *cx, const char *path, Text *diagnostics) {
    Text source = file_read(cx, path);
    load(cx, path, text_string(&source), source.length, diagnostics);
}

bool rewriter_has_users_rules(const Context *cx) { return cx->rewriter->files.count > 0; }

void rewriter_add_plugin(Context *cx, Library *plugin) {
    Arena *statement_arena = cx->arena;
    cx->arena = cx->rewriter->arena;
    PUSH(cx, cx->rewriter->plugins, plugin);
    cx->arena = statement_arena;
}
