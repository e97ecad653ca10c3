/* What SET and --set can change: one table, under Spark's key where it has one. */
#ifndef PLANLAB_BASE_SETTINGS_H
#define PLANLAB_BASE_SETTINGS_H

#include "base/context.h"

/* X(field, key, kind, default, meaning). A kind's C type is `Setting##kind`. The meaning of a
 * Choice starts with its values, as in "a|b: ...". */
// clang-format off
#define SETTINGS(X) \
    X(broadcast_threshold, "spark.sql.autoBroadcastJoinThreshold", Bytes, 10 << 20, "the largest input that a join broadcasts; -1 for none") \
    X(shuffle_partitions, "spark.sql.shuffle.partitions", Positive, 200, "the partitions of an exchange") \
    X(prefer_sort_merge, "spark.sql.join.preferSortMergeJoin", Bool, true, "the spark cost model takes a sort-merge join over a shuffled hash join") \
    X(exchange_reuse, "spark.sql.exchange.reuse", Bool, true, "equal exchanges run once") \
    X(adaptive, "spark.sql.adaptive.enabled", Bool, true, "plan again from measured sizes") \
    X(adaptive_broadcast_threshold, "spark.sql.adaptive.autoBroadcastJoinThreshold", Bytes, 10 << 20, "the broadcast threshold for measured sizes, when set") \
    X(coalesce_partitions, "spark.sql.adaptive.coalescePartitions.enabled", Bool, true, "merge small partitions") \
    X(advisory_partition_size, "spark.sql.adaptive.advisoryPartitionSizeInBytes", Bytes, 64 << 20, "the size that merging and splitting aim for") \
    X(skew_join, "spark.sql.adaptive.skewJoin.enabled", Bool, true, "split skewed partitions of a join") \
    X(skew_factor, "spark.sql.adaptive.skewJoin.skewedPartitionFactor", Float, 5, "a skewed partition is this many times the median") \
    X(skew_threshold, "spark.sql.adaptive.skewJoin.skewedPartitionThresholdInBytes", Bytes, 256 << 20, "a skewed partition is larger than this") \
    X(max_iterations, "spark.sql.optimizer.maxIterations", Positive, 100, "the passes of a fixpoint batch") \
    X(inset_threshold, "spark.sql.optimizer.inSetConversionThreshold", Count, 10, "an IN list longer than this becomes INSET") \
    X(excluded_rules, "spark.sql.optimizer.excludedRules", Text, "", "rules, strategies and batches to turn off: globs, apart by commas") \
    X(parquet_pushdown, "spark.sql.parquet.filterPushdown", Bool, true, "Parquet scans skip data by filters") \
    X(parquet_binary_as_string, "spark.sql.parquet.binaryAsString", Bool, false, "read Parquet's unmarked binary columns as strings") \
    X(csv_pushdown, "spark.sql.csv.filterPushdown.enabled", Bool, true, "CSV scans apply filters before they convert other columns") \
    X(ansi, "spark.sql.ansi.enabled", Choice, "true", "true: overflow and bad casts are errors") \
    X(time_zone, "spark.sql.session.timeZone", Choice, "UTC", "UTC: the zone in which timestamps are read and shown") \
    X(cost_model, "planlab.costModel", Text, "local", "the cost model") \
    X(estimator, "planlab.estimator", Text, "default", "the cardinality estimator") \
    X(cardinalities, "planlab.cardinalities", Text, "", "a file of row counts that override the estimator's") \
    X(join_order, "planlab.joinOrder", Text, "", "the join enumerator; empty for the cost model's own choice") \
    X(join_order_budget, "planlab.joinOrder.budget", Positive, 10000, "the pairs that an enumerator tries before greedy takes over") \
    X(subquery_chain, "planlab.optimizer.subqueryChain", Positive, 16, "an operator with more subqueries than this joins them to each other first") \
    X(runtime_filters, "planlab.runtimeFilters", Bool, true, "the keys of a join's build side filter the scans of its other side") \
    X(whole_stage, "spark.sql.codegen.wholeStage", Bool, true, "collapse operators into stages that can be compiled") \
    X(codegen, "planlab.codegen", Choice, "auto", "auto|on|off: compile stages where that pays, always, or never") \
    X(validate, "planlab.validate", Bool, false, "check the plan after each firing of a built-in rule too") \
    X(threads, "planlab.threads", Count, 0, "threads; 0 for one a core") \
    X(memory_limit, "planlab.memoryLimit", Bytes, 0, "memory for tables and queries; 0 for a share of the machine's")
// clang-format on

typedef bool SettingBool;
typedef int64_t SettingCount;    /* 0 or more */
typedef int64_t SettingPositive; /* 1 or more */
typedef int64_t SettingBytes;    /* written as 4096, 10m or 1GB */
typedef double SettingFloat;
typedef const char *SettingText;
typedef const char *SettingChoice;

typedef enum SettingKind {
    SETTING_Bool,
    SETTING_Count,
    SETTING_Positive,
    SETTING_Bytes,
    SETTING_Float,
    SETTING_Text,
    SETTING_Choice,
} SettingKind;

typedef struct Settings {
#define X(field, key, kind, initial, meaning) Setting##kind field;
    SETTINGS(X)
#undef X
    struct { /* whether the user chose the value */
#define X(field, key, kind, initial, meaning) bool field;
        SETTINGS(X)
#undef X
    } is_set;
} Settings;

typedef struct Setting {
    const char *key, *field, *meaning;
    SettingKind kind;
    size_t offset, is_set_offset; /* within Settings */
} Setting;

extern const Settings default_settings;
extern const Setting all_settings[];
extern const size_t setting_count;

const Setting *setting_find(const char *key);               /* NULL if unknown */
const Setting *setting_named(Context *cx, const char *key); /* raises, with a suggestion */

/* Parses `value`; NULL restores the default. Text is copied into `cx->arena`. */
void setting_change(Context *cx, Settings *settings, const Setting *setting, const char *value);
const char *setting_show(Context *cx, const Settings *settings, const Setting *setting);

#endif
