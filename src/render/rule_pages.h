/* The schedule of rules, and the page of one rule. */
#ifndef PLANLAB_RENDER_RULE_PAGES_H
#define PLANLAB_RENDER_RULE_PAGES_H

#include "render/output.h"
#include "rewrite/rewriter.h"

/* The first sentence of its documentation, on one line. */
const char *rule_summary(Context *cx, const Rule *rule);

void schedule_write(Context *cx, Schedule schedule, const Output *output);
void rule_page_write(Context *cx, const ScheduledRule *scheduled, const Output *output);

#endif
