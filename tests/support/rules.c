/* Testing rules from inside a session. */
#include "support/rules.h"

#include "api/handles.h"
#include "session/statements.h"
#include "sql/notation.h"

typedef struct Call {
    void (*body)(Context *cx, planlab_session *session);
    planlab_session *session;
} Call;

static void call_body(Context *cx, void *argument) {
    const Call *call = argument;
    call->body(cx, call->session);
}

void run_in_session(Context *cx, void (*body)(Context *cx, planlab_session *session)) {
    Call call = {body, session_for_test(cx)};
    assert_succeeded(call.session, api_call(call.session, nullptr, call_body, &call));
}

planlab_session *session_with_rules(Context *cx, const char *source) {
    planlab_session *session = session_for_test(cx);
    assert_succeeded(session, planlab_disable(session, "*"));
    assert_succeeded(session, planlab_define_rules(session, "my.rules", source));
    return session;
}

Node *analyzed_plan(Context *cx, const char *sql) {
    Journey journey = statement_journey(cx, phase_parse(cx, sql));
    journey_advance(cx, &journey, PHASE_ANALYZED);
    return journey.analyzed;
}

const char *text_without_ids(Context *cx, Node *node) {
    Text text = text_make(cx);
    for (const char *at = is_plan(node) ? plan_text(cx, node) : node_text(cx, node); *at; at++) {
        if (*at == '#') {
            at += strspn(at + 1, "0123456789");
        } else {
            text_add_char(&text, *at);
        }
    }
    return text_string(&text);
}
