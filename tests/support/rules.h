/* Testing rules from inside a session. */
#ifndef PLANLAB_TESTS_SUPPORT_RULES_H
#define PLANLAB_TESTS_SUPPORT_RULES_H

#include "support/sql.h"
#include "tree/node.h"

/* Defines a test whose body runs as a call into a new session, `session`, with that call's `cx`. */
#define SESSION_TEST(name)                                                                         \
    static void name##_call(Context *cx, planlab_session *session);                                \
    TEST(name) { run_in_session(cx, name##_call); }                                                \
    static void name##_call(Context *cx, [[maybe_unused]] planlab_session *session)

void run_in_session(Context *cx, void (*body)(Context *cx, planlab_session *session));

/* A session that has these rules, and of the built-in ones only those that it can't do without. */
planlab_session *session_with_rules(Context *cx, const char *source);

Node *analyzed_plan(Context *cx, const char *sql);

/* As EXPLAIN prints it, but with no ids. */
const char *text_without_ids(Context *cx, Node *node);

#endif
