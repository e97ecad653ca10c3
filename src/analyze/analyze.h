/* Analysis: from a parsed plan to one whose names are resolved and whose types agree. */
#ifndef PLANLAB_ANALYZE_ANALYZE_H
#define PLANLAB_ANALYZE_ANALYZE_H

#include "sql/parser.h"

/* Runs the `analyzed` phase against `cx->catalog`, then checks the result. Raises the classes of
 * Spark's AnalysisException, with a span. */
Node *analyze(Context *cx, Node *parsed);

/* The analyzed plan of an INSERT's rows: one column for each of `columns`, in that order and cast
 * to its type as store assignment allows. Columns that the statement leaves out are NULL. The
 * caller enforces NOT NULL. */
Node *analyze_insert(Context *cx, const Statement *insert, ColumnDefinitions columns);

/* The parsed plan of a view. If it is kept as text, its nodes take the span `at`. */
struct View;
Node *view_query(Context *cx, const struct View *view, Span at);

/* The names of the functions that analysis expands, which the registry doesn't have. */
StringList syntax_function_names(void);

#endif
