/* Puts the rules of all files in order, and leaves out the excluded ones. */
#include "rewrite/schedule.h"

#include <fnmatch.h>

static const RuleBatch strategies_batch = {
    .name = "Strategies",
    .doc = "Each strategy that matches a logical operator proposes a physical one, and the cost\n"
           "model chooses among them.",
    .phase = PHASE_PHYSICAL,
    .top_down = true,
};

const char *phase_name(Phase phase) {
    static const char *const names[] = {"parsed", "analyzed", "optimized", "physical", "codegen"};
    return names[phase];
}

Rewriter *rewriter_create(Context *cx) {
    Rewriter *rewriter = NEW(cx, Rewriter);
    rewriter->arena = arena_child(cx, cx->arena);
    for (size_t i = 0; i < PROGRAMS_KEPT; i++) {
        rewriter->programs[i].arena = arena_child(cx, cx->arena);
    }
    return rewriter;
}

static bool same(const char *a, const char *b) { return a[0] == b[0] && strcmp(a, b) == 0; }

/* ---- Order ---- */

/* A rule or a batch. */
typedef struct Item {
    const char *name;
    RulePlacement placement;
    const void *what;
} Item;

typedef ARRAY(Item) Items;

static size_t find_item(Items items, const char *name) {
    size_t at = 0;
    while (at < items.count && !same(items.items[at].name, name)) {
        at++;
    }
    return at;
}

static void insert_item(Context *cx, Items *items, size_t at, Item item) {
    PUSH(cx, *items, item);
    memmove(items->items + at + 1, items->items + at, (items->count - 1 - at) * sizeof item);
    items->items[at] = item;
}

static void add_with_followers(Context *cx, Items *ordered, Items items, bool *is_added,
                               size_t index) {
    check_stack(cx);
    is_added[index] = true;
    for (int after = 0; after < 2; after++) {
        for (size_t i = 0; i < items.count; i++) {
            RulePlacement placement = items.items[i].placement;
            if (placement.anchor && !is_added[i] && placement.after == after &&
                same(placement.anchor, items.items[index].name)) {
                add_with_followers(cx, ordered, items, is_added, i);
            }
        }
        if (!after) {
            PUSH(cx, *ordered, items.items[index]);
        }
    }
}

/* Each item with an anchor goes next to it. One whose anchor is gone goes last. */
static Items placed(Context *cx, Items items) {
    Items ordered = {};
    bool *is_added = NEW_ARRAY(cx, bool, items.count);
    for (int strays = 0; strays < 2; strays++) {
        for (size_t i = 0; i < items.count; i++) {
            if (!is_added[i] && (strays || !items.items[i].placement.anchor)) {
                add_with_followers(cx, &ordered, items, is_added, i);
            }
        }
    }
    return ordered;
}

/* A user's rule takes the place of the one that it replaces, or else goes before the built-in ones.
 */
static void add_users_rule(Context *cx, Items *rules, size_t *users_count, const Rule *rule) {
    Item item = {rule->name, rule->placement, rule};
    size_t old = find_item(*rules, rule->name);
    if (old == rules->count) {
        insert_item(cx, rules, (*users_count)++, item);
        return;
    }
    if (!item.placement.anchor &&
        same(((const Rule *)rules->items[old].what)->batch, rule->batch)) {
        item.placement = rules->items[old].placement;
    }
    rules->items[old] = item;
}

static void gather(Context *cx, Items *batches, Items *rules) {
    ARRAY(const RuleFile *) files = {};
    for (const RuleFile *const *file = built_in_rule_files; *file; file++) {
        PUSH(cx, files, *file);
    }
    for (size_t i = 0; i < cx->rewriter->files.count; i++) {
        PUSH(cx, files, cx->rewriter->files.items[i]);
    }
    size_t users_count = 0;
    PUSH(cx, *batches, (Item){strategies_batch.name, {}, &strategies_batch});
    for (size_t i = 0; i < files.count; i++) {
        const RuleFile *file = files.items[i];
        for (size_t j = 0; j < file->batch_count; j++) {
            const RuleBatch *batch = &file->batches[j];
            PUSH(cx, *batches, (Item){batch->name, batch->placement, batch});
        }
        for (size_t j = 0; j < file->rule_count; j++) {
            const Rule *rule = file->rules[j];
            if (rule->is_users) {
                add_users_rule(cx, rules, &users_count, rule);
            } else {
                PUSH(cx, *rules, (Item){rule->name, rule->placement, rule});
            }
        }
    }
}

/* ---- Exclusions ---- */

/* Spark's names for its rules carry a package, which is dropped. */
static StringList split_globs(Context *cx, const char *globs) {
    ARRAY(const char *) list = {};
    char *rest = string_copy(cx, globs);
    for (char *glob; (glob = strsep(&rest, ", \t\n"));) {
        char *dot = strrchr(glob, '.');
        if (glob[0]) {
            PUSH(cx, list, dot ? dot + 1 : glob);
        }
    }
    return (StringList){list.items, list.count};
}

static bool glob_matches(const char *glob, const char *name) { return fnmatch(glob, name, 0) == 0; }

/* A user's own rule is turned off only by its full name. */
static bool glob_names(const char *glob, const Rule *rule) {
    return rule->is_users ? same(glob, rule->name)
                          : glob_matches(glob, rule->name) || glob_matches(glob, rule->batch);
}

static bool is_enabled(StringList globs, const Rule *rule, const RuleBatch *batch) {
    for (size_t i = 0; i < globs.count && !rule->is_required; i++) {
        const char *glob = globs.items[i];
        if (glob_names(glob, rule) ||
            (batch->is_users ? same(glob, batch->name)
                             : !rule->is_users && glob_matches(glob, batch->name))) {
            return false;
        }
    }
    return true;
}

static StringList all_names(Context *cx, Schedule schedule, bool with_batches) {
    ARRAY(const char *) names = {};
    for (size_t i = 0; i < schedule.count; i++) {
        PUSH(cx, names, schedule.items[i].rule->name);
    }
    for (size_t i = 0; with_batches && i < schedule.batch_count; i++) {
        PUSH(cx, names, schedule.batches[i]->name);
    }
    return (StringList){names.items, names.count};
}

[[noreturn]] static void raise_unknown(Context *cx, const char *what, const char *name,
                                       StringList names) {
    const char *near = near_miss(cx, name, names);
    raise_error(cx, "UNKNOWN_RULE", "There is no %s `%s`. %s", what, name,
                near ? string_format(cx, "Did you mean `%s`?", near)
                     : "`planlab rules` lists them.");
}

static void check_glob(Context *cx, Schedule schedule, const char *glob) {
    const Rule *required = nullptr;
    for (size_t i = 0; i < schedule.count; i++) {
        const Rule *rule = schedule.items[i].rule;
        if (glob_names(glob, rule)) {
            if (!rule->is_required) {
                return;
            }
            required = rule;
        }
    }
    if (required) {
        raise_error(cx, "REQUIRED_RULE", "`%s` can't be disabled: some plans can't run without %s.",
                    glob, same(glob, required->name) ? "it" : "the rules that it names");
    }
    for (size_t i = 0; i < schedule.batch_count; i++) {
        if (glob_matches(glob, schedule.batches[i]->name)) {
            return;
        }
    }
    raise_unknown(cx, "rule, strategy or batch", glob, all_names(cx, schedule, true));
}

void rewriter_check_excluded(Context *cx, const char *globs) {
    StringList list = split_globs(cx, globs);
    for (size_t i = 0; i < list.count; i++) {
        check_glob(cx, rewriter_schedule(cx), list.items[i]);
    }
}

/* ---- Tables ---- */

static void index_strategies(Context *cx, Program *program, ActiveRules strategies) {
    Step step = pattern_step(cx, strategies.items, strategies.count);
    const Rule **rules = NEW_ARRAY(cx, const Rule *, step.starts[NODE_KIND_COUNT]);
    for (size_t i = 0; i < step.starts[NODE_KIND_COUNT]; i++) {
        rules[i] = step.rules[i].active->rule;
    }
    for (size_t kind = 0; kind < NODE_KIND_COUNT; kind++) {
        program->strategies[kind] =
            (RuleList){rules + step.starts[kind], step.starts[kind + 1] - step.starts[kind]};
    }
}

typedef struct Builder {
    Program *program;
    StringList globs;
    Items batches, rules;
    ARRAY(ScheduledRule) scheduled;
    ARRAY(const RuleBatch *) listed;
} Builder;

static void add_batch(Context *cx, Builder *builder, const RuleBatch *batch) {
    const char *home = batch->repeats ? batch->repeats : batch->name;
    Items members = {};
    for (size_t i = 0; i < builder->rules.count; i++) {
        const Rule *rule = builder->rules.items[i].what;
        if (same(rule->batch, home) || same(rule->batch, batch->name)) {
            PUSH(cx, members, builder->rules.items[i]);
        }
    }
    members = placed(cx, members);

    /* The driver takes the order of two active rules from their addresses. */
    ActiveRule *storage = NEW_ARRAY(cx, ActiveRule, members.count);
    ActiveBatch active = {.batch = batch,
                          .rules.items = NEW_ARRAY(cx, ActiveRule *, members.count)};
    for (size_t i = 0; i < members.count; i++) {
        const Rule *rule = storage[i].rule = members.items[i].what;
        bool enabled = is_enabled(builder->globs, rule, batch);
        if (enabled) {
            active.rules.items[active.rules.count++] = &storage[i];
        }
        if (same(rule->batch, batch->name)) {
            PUSH(cx, builder->scheduled, (ScheduledRule){rule, batch, enabled});
        }
    }
    PUSH(cx, builder->listed, batch);
    if (batch == &strategies_batch) {
        index_strategies(cx, builder->program, active.rules);
        return;
    }
    plan_steps(cx, &active);
    PUSH(cx, builder->program->batches, active);
}

static bool have_same_rules(const ActiveBatch *a, const ActiveBatch *b) {
    bool equal = a->rules.count == b->rules.count;
    for (size_t i = 0; equal && i < a->rules.count; i++) {
        equal = a->rules.items[i]->rule == b->rules.items[i]->rule;
    }
    return equal;
}

/* Batches with the same rules share their marks, and their tables too if they run alike. */
static void number_batches(Program *program) {
    size_t counts[PHASE_CODEGEN + 1] = {};
    for (size_t i = 0; i < program->batches.count; i++) {
        ActiveBatch *batch = &program->batches.items[i];
        const ActiveBatch *first = program->batches.items;
        while (first < batch &&
               !(first->batch->phase == batch->batch->phase && have_same_rules(first, batch))) {
            first++;
        }
        batch->number = first < batch ? first->number : counts[batch->batch->phase]++;
        if (first->batch->fixpoint == batch->batch->fixpoint) {
            batch->rules = first->rules;
            batch->steps = first->steps;
        }
    }
}

static void build_program(Context *cx, Program *program) {
    Builder builder = {.program = program, .globs = split_globs(cx, cx->settings->excluded_rules)};
    gather(cx, &builder.batches, &builder.rules);
    Items batches = placed(cx, builder.batches);
    for (Phase phase = PHASE_ANALYZED; phase <= PHASE_PHYSICAL; phase++) {
        for (size_t i = 0; i < batches.count; i++) {
            const RuleBatch *batch = batches.items[i].what;
            if (batch->phase == phase) {
                add_batch(cx, &builder, batch);
            }
        }
    }
    number_batches(program);
    program->schedule = (Schedule){builder.scheduled.items, builder.scheduled.count,
                                   builder.listed.items, builder.listed.count};
    program->excluded = string_copy(cx, cx->settings->excluded_rules);
}

Program *current_program(Context *cx) {
    Rewriter *rewriter = cx->rewriter;
    for (size_t i = 0; i < PROGRAMS_KEPT; i++) {
        Program *program =
            &rewriter->programs[(rewriter->newest + PROGRAMS_KEPT - i) % PROGRAMS_KEPT];
        if (program->excluded && same(program->excluded, cx->settings->excluded_rules)) {
            return program;
        }
    }
    rewriter->newest = (rewriter->newest + 1) % PROGRAMS_KEPT;
    Program *program = &rewriter->programs[rewriter->newest];
    arena_free(program->arena);
    *program = (Program){.arena = program->arena};

    Arena *statement_arena = cx->arena;
    cx->arena = program->arena;
    build_program(cx, program);
    cx->arena = statement_arena;
    return program;
}

void forget_programs(Rewriter *rewriter) {
    for (size_t i = 0; i < PROGRAMS_KEPT; i++) {
        rewriter->programs[i].excluded = nullptr;
    }
}

Schedule rewriter_schedule(Context *cx) { return current_program(cx)->schedule; }

RuleList strategies_for(Context *cx, NodeKind kind) {
    return current_program(cx)->strategies[kind];
}

const ScheduledRule *rewriter_rule_named(Context *cx, const char *name) {
    Schedule schedule = rewriter_schedule(cx);
    for (size_t i = 0; i < schedule.count; i++) {
        if (same(schedule.items[i].rule->name, name)) {
            return &schedule.items[i];
        }
    }
    raise_unknown(cx, "rule or strategy", name, all_names(cx, schedule, false));
}
