/* planlab: a query optimizer that you can see through.
 *
 * A session belongs to one thread at a time; sessions on different threads are independent. Strings
 * are UTF-8. A function that fails returns false or NULL, leaves the session usable, and describes
 * the failure in `planlab_last_error`. The library never prints or exits. */
#ifndef PLANLAB_H
#define PLANLAB_H

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

#define PLANLAB_VERSION "0.1.0"

/* ---- Sessions ---- */

typedef struct planlab_session planlab_session;

/* NULL if memory runs out. The sample tables answer to names that nothing else defines, until
 * `planlab_add_folder` or `planlab_add_table` is called. */
planlab_session *planlab_open(void);
void planlab_close(planlab_session *session);

/* As SET in SQL. A NULL value restores the default. */
bool planlab_set(planlab_session *session, const char *key, const char *value);

/* Each CSV file, Parquet file or folder in `folder` becomes a table named by its stem. */
bool planlab_add_folder(planlab_session *session, const char *folder);
bool planlab_add_table(planlab_session *session, const char *name, const char *path);

/* Loading the same path or name again replaces what it defined. */
bool planlab_load_rules(planlab_session *session, const char *path);
bool planlab_define_rules(planlab_session *session, const char *name, const char *source);
bool planlab_load_plugin(planlab_session *session, const char *path);

/* Turns off the built-in rules, strategies and batches that match. */
bool planlab_disable(planlab_session *session, const char *glob);

/* Makes the call in progress fail soon. Safe from any thread and from a signal handler. */
void planlab_cancel(planlab_session *session);

/* The share, from 0 to 1, that the call in progress has read of the scans that it has begun;
 * negative before the first. Safe from any thread. */
double planlab_progress(const planlab_session *session);

typedef enum planlab_error_kind {
    PLANLAB_ERROR,           /* of a setting, a file or a rule file */
    PLANLAB_PARSE_ERROR,     /* Spark's ParseException */
    PLANLAB_ANALYSIS_ERROR,  /* Spark's AnalysisException */
    PLANLAB_EXECUTION_ERROR, /* while a query is optimized or runs */
} planlab_error_kind;

typedef struct planlab_error {
    planlab_error_kind kind;
    const char *class_name; /* Spark's error class where it has one: "DIVIDE_BY_ZERO" */
    const char *message;
    size_t line, column; /* within the SQL text, from 1; 0 if the error has no place */
    const char *excerpt; /* that line with carets under it, or "" */
} planlab_error;

/* Both describe the latest call, and last until the next. Warnings are whole lines, or "". */
const planlab_error *planlab_last_error(const planlab_session *session);
const char *planlab_warnings(const planlab_session *session);

/* ---- Output ---- */

typedef enum planlab_format { PLANLAB_TABLE, PLANLAB_CSV, PLANLAB_JSON } planlab_format;

/* Where a call's text goes. `write` may be called on another thread, though never on two at once;
 * by returning false it makes the call fail, with the cause that it leaves in `errno`. */
typedef struct planlab_output {
    bool (*write)(void *state, const char *bytes, size_t size);
    void *state;
    planlab_format format;
    bool color; /* whether terminal colours may be used */
} planlab_output;

/* Writes a user's text so that a terminal shows it and obeys none of it: each control character but
 * the line break becomes an escape. */
bool planlab_write_text(const char *bytes, size_t size, const planlab_output *output);

/* Replaces a file whole, or not at all. */
bool planlab_save(planlab_session *session, const char *path, const char *bytes, size_t size);

/* ---- Frames ---- */

/* A query that has not run. Each call that takes it sees the session as it is then. */
typedef struct planlab_frame planlab_frame;

/* One SQL statement of any kind. Nothing is checked or done yet. */
planlab_frame *planlab_sql(planlab_session *session, const char *statement);
void planlab_frame_free(planlab_frame *frame);

/* Does what Spark does when a frame is made. A query is analyzed, and no later view of a frame
 * changes what its names mean. Any other statement runs, once, and keeps its rows. */
bool planlab_prepare(planlab_frame *frame);

/* Writes a JSON array with the "name", "type" and "nullable" of each column of a query. */
bool planlab_schema(planlab_frame *frame, const planlab_output *output);

/* Runs the statement, and writes its rows as they come. */
bool planlab_run(planlab_frame *frame, const planlab_output *output);
bool planlab_count(planlab_frame *frame, long long *rows);

/* As Spark's `show`. Cells are cut to `width` characters unless that is 0. */
bool planlab_show(planlab_frame *frame, int rows, int width, bool vertical,
                  const planlab_output *output);

/* Starts the statement, and fills in an Arrow C stream that yields its rows as they come. Another
 * call on the session first lets it run to its end. The stream may be read on any thread, and may
 * outlive the frame. So may its arrays, and the session too. */
struct ArrowArrayStream;
bool planlab_stream(planlab_frame *frame, struct ArrowArrayStream *stream);

/* Runs the query now. It and the frames built on it read those rows until a table changes. */
bool planlab_cache(planlab_frame *frame);
void planlab_uncache(planlab_frame *frame);

/* Makes the frame a temporary view. */
bool planlab_create_view(planlab_frame *frame, const char *name, bool replace);

/* The mode is "simple", "extended", "formatted", "cost", "codegen" or "analyze". */
bool planlab_explain(planlab_frame *frame, const char *mode, const planlab_output *output);

/* Lists each firing of a rule, with what it changed, up to any error. */
bool planlab_steps(planlab_frame *frame, const planlab_output *output);

typedef struct planlab_drawing {
    const char *image; /* "svg" (also for NULL), "png", "pdf", or "none" for dot files alone */
    bool run;          /* also run the query, and draw what it measured */
    bool steps;        /* also draw the plan before and after each firing */
    bool textbook;     /* σ π ⋈ γ for the names of operators */
    bool expressions;  /* as trees */
    bool dark;
    const char *direction; /* of the leaves: "down" (also for NULL), "up", "right" or "left" */
    const char *detail;    /* "brief", "normal", "full", or NULL for what fits a slide */
    size_t most_operators; /* a larger plan folds; 0 for the default */
} planlab_drawing;

/* Writes a dot file and a picture for each phase into `folder`, and their paths to `output`.
 * Here and below, a NULL `drawing` is a zeroed one. */
bool planlab_draw(planlab_frame *frame, const char *folder, const planlab_drawing *drawing,
                  const planlab_output *output);

/* Writes the picture of one phase: "parsed", "analyzed", "optimized", "physical" or "executed". */
bool planlab_picture(planlab_frame *frame, const char *phase, const planlab_drawing *drawing,
                     const planlab_output *output);

typedef struct planlab_sweeping {
    /* "NAME=A,B,C" or "NAME=FROM..TO[:STEPS][:log]", for a `:NAME` in the SQL or for a setting. */
    const char *x, *y;  /* `y` may be NULL */
    const char *folder; /* for the pictures; may be NULL */
    planlab_drawing drawing;
} planlab_sweeping;

/* Plans the statement at each point of a grid, and writes which plan wins where. */
bool planlab_sweep(planlab_frame *frame, const planlab_sweeping *sweeping,
                   const planlab_output *output);

/* Writes one HTML page that steps through the query and needs no other file. Of `drawing`,
 * `image`, `steps` and `direction` don't count. A query that fails after it is parsed
 * still gets its page, which ends in the error. */
bool planlab_trace(planlab_frame *frame, const planlab_drawing *drawing,
                   const planlab_output *output);

/* ---- Building frames ---- */

/* Each of these makes a new frame, which keeps its inputs alive: free frames in any order, but
 * before their session. Only syntax is checked. A NULL input gives NULL, so a chain of calls needs
 * one test. Columns, items and conditions are SQL text, and names are plain. A list ends in NULL,
 * and a NULL list is empty. */
typedef const char *const *planlab_list;
#define PLANLAB_LIST(...) ((const char *const[]){__VA_ARGS__, NULL})

/* `options` holds keys and values in turn. A NULL `format` goes by the suffix, and a NULL `schema`
 * ("id INT, name STRING") by the files. */
planlab_frame *planlab_read(planlab_session *session, const char *format, const char *path,
                            const char *schema, planlab_list options);

/* `rows` is what follows VALUES, "(1, 'a'), (2, 'b')". With no schema the columns are _1, _2... */
planlab_frame *planlab_create(planlab_session *session, const char *schema, const char *rows);

/* Copies `count` batches of rows, each an Arrow array of the struct type `types`. The caller still
 * releases them. The columns are named and cast by position as `schema` says, unless it is NULL. */
struct ArrowSchema;
struct ArrowArray;
planlab_frame *planlab_from_arrow(planlab_session *session, const char *schema,
                                  const struct ArrowSchema *types, const struct ArrowArray *batches,
                                  size_t count);

planlab_frame *planlab_select(planlab_frame *input, planlab_list items);
planlab_frame *planlab_filter(planlab_frame *input, const char *condition);
planlab_frame *planlab_with_columns(planlab_frame *input, planlab_list items); /* "a + 1 AS b" */
planlab_frame *planlab_rename(planlab_frame *input, const char *name, const char *new_name);
planlab_frame *planlab_drop(planlab_frame *input, planlab_list columns);
planlab_frame *planlab_to_df(planlab_frame *input, planlab_list names);
planlab_frame *planlab_alias(planlab_frame *input, const char *name);
planlab_frame *planlab_distinct(planlab_frame *input);
planlab_frame *planlab_order_by(planlab_frame *input, planlab_list keys); /* "a DESC" */
planlab_frame *planlab_limit(planlab_frame *input, int rows);
planlab_frame *planlab_offset(planlab_frame *input, int rows);
planlab_frame *planlab_hint(planlab_frame *input, const char *name, planlab_list arguments);

/* Yields the keys and then the aggregates. `sets` is NULL, "rollup" or "cube". */
planlab_frame *planlab_group_by(planlab_frame *input, const char *sets, planlab_list keys,
                                planlab_list aggregates);

/* `how` is as in Spark: "inner" (also for NULL), "left", "semi"... `condition` may be NULL. */
planlab_frame *planlab_join(planlab_frame *left, planlab_frame *right, const char *how,
                            const char *condition);
planlab_frame *planlab_join_using(planlab_frame *left, planlab_frame *right, const char *how,
                                  planlab_list names);

/* As in Spark's DataFrames, a union keeps duplicates. */
planlab_frame *planlab_union(planlab_frame *left, planlab_frame *right);
planlab_frame *planlab_intersect(planlab_frame *left, planlab_frame *right, bool all);
planlab_frame *planlab_except(planlab_frame *left, planlab_frame *right, bool all);

/* SQL text that, with a dot and a column after it, means that column of this frame in any frame
 * built on it. It lasts as long as the frame. */
const char *planlab_qualifier(const planlab_frame *frame);

typedef enum planlab_quoting {
    PLANLAB_STRING, /* a literal */
    PLANLAB_NAME,   /* one name, whatever it holds */
    PLANLAB_PATH,   /* as Spark's `col` reads it: dots outside backticks divide, `*` stays */
} planlab_quoting;

/* Spells a user's text as SQL, into `sql`, which has room for 6 * size + 3 bytes. */
void planlab_quote(planlab_quoting quoting, const char *text, size_t size, char *sql);

/* ---- Stepping ---- */

typedef struct planlab_step {
    const char *phase; /* "parsed", "analyzed", "optimized", "physical" or "codegen" */
    const char *batch; /* NULL where the step shows the plan that a phase ends in, or an error */
    const char *title; /* the name of the rule or strategy, or else a heading */
    size_t number;     /* as in `planlab_steps`; 0 if there is no batch */
} planlab_step;

typedef struct planlab_walk planlab_walk;
typedef void planlab_walker(planlab_walk *walk, const planlab_step *steps, size_t count,
                            void *state);

/* Plans the query and calls `walker` once, which may use the two functions below but must not
 * change the session. A query that fails after it is parsed is walked up to its error. */
bool planlab_walk_steps(planlab_frame *frame, planlab_walker *walker, void *state);

typedef enum planlab_view {
    PLANLAB_CHANGE, /* the reason, the lines that changed, and the bindings or candidates */
    PLANLAB_SOURCE,
    PLANLAB_BEFORE, /* the plan, an operator a line; those that change start with '-' */
    PLANLAB_AFTER,  /* or with '+' */
} planlab_view;

/* Writes a view of `steps[step]` in lines of at most `width` columns. */
bool planlab_walk_show(planlab_walk *walk, size_t step, planlab_view view, size_t width,
                       const planlab_output *output);

/* Writes the first `most` rows that the operator on this line (from 0) of PLANLAB_BEFORE or
 * PLANLAB_AFTER yields. */
bool planlab_walk_rows(planlab_walk *walk, size_t step, planlab_view view, size_t line, size_t most,
                       const planlab_output *output);

/* ---- Spark ---- */

/* Writes the plan of a logical phase as Spark SQL: "parsed", "analyzed", or "optimized" (also for
 * NULL), which has a hint for each join. */
bool planlab_to_sql(planlab_frame *frame, const char *phase, const planlab_output *output);

/* As `planlab_run`, but a query's optimized plan runs on Spark, through the spark-submit of
 * SPARK_HOME or else of PATH. `master` is Spark's URL for a cluster, or NULL for its default. */
bool planlab_run_on_spark(planlab_frame *frame, const char *master, const planlab_output *output);

/* ---- Rules ---- */

/* Tells where a rule or strategy fired on this query, or else how close it came and what stopped
 * it. */
bool planlab_why(planlab_frame *frame, const char *rule, const planlab_output *output);

/* One rule with its reason, source and example; or the schedule of a batch, of the rules that match
 * a glob, or for NULL of all. */
bool planlab_rules(planlab_session *session, const char *name, const planlab_output *output);

/* ---- Checking rules ---- */

/* Zeroed, it checks the built-in rules of the optimized phase. */
typedef struct planlab_checking {
    const char *file; /* check the rules that were loaded from this path or name instead */
    const char *only; /* a glob that a rule's name must match */
    size_t trials;    /* for each rule; 0 for the default */
    unsigned long long seed;
} planlab_checking;

/* Runs each rule's examples, hunts for a counterexample, and writes its verdict. `failures` gets
 * the number of rules that have one, fail an example or never matched. */
bool planlab_check(planlab_session *session, const planlab_checking *checking,
                   const planlab_output *output, size_t *failures);

/* ---- Comparing configurations ---- */

typedef struct planlab_comparison {
    const char *queries; /* a .sql file, or a folder of them; the last statement of each counts */
    /* Configuration B. NULL turns off each rule that fires, one at a time. */
    planlab_session *other;
    const char *only; /* a glob for those rules; may be NULL */
    size_t runs;      /* timed, of each query; 0 for the default */
    bool plan_only;
    const char *folder; /* for queries.csv, rules.csv and chart.svg; may be NULL */
} planlab_comparison;

/* `session` is configuration A. `differences` gets the number of answers on which the two differ.
 */
bool planlab_compare(planlab_session *session, const planlab_comparison *comparison,
                     const planlab_output *output, size_t *differences);

/* ---- Scripts ---- */

/* Cuts text that arrives in pieces into statements. */
typedef struct planlab_script planlab_script;

planlab_script *planlab_script_open(planlab_session *session);
void planlab_script_close(planlab_script *script);

/* A size of 0 marks the end of the text. */
bool planlab_script_add(planlab_script *script, const char *bytes, size_t size);

typedef struct planlab_statement {
    const char *text;    /* lasts until the script's next call */
    size_t line, column; /* where that text starts in the script */
} planlab_statement;

/* False if no further statement is complete yet. */
bool planlab_script_next(planlab_script *script, planlab_statement *statement);

/* Writes the tables, columns, functions, settings and keywords that start with `word`, one a line.
 * Columns are those of the tables that `text` names. After the text "rules " it writes names of
 * rules. */
bool planlab_complete(planlab_session *session, const char *text, const char *word,
                      const planlab_output *output);

/* Whether a statement has begun and not ended. */
bool planlab_script_is_midway(const planlab_script *script);

/* Writes `planlab_last_error` for people, or as one line of JSON. If the failed statement came from
 * a script, pass it and the script's file name; either may be NULL. */
bool planlab_write_error(planlab_session *session, const char *file,
                         const planlab_statement *statement, const planlab_output *output);

#ifdef __cplusplus
}
#endif

#endif
