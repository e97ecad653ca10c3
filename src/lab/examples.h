/* A rule's `example` and `never` queries, as tests of it. */
#ifndef PLANLAB_LAB_EXAMPLES_H
#define PLANLAB_LAB_EXAMPLES_H

#include "render/journey.h"

/* Takes the last statement of `script` through all phases, and gives it to `inspect` with a
 * `cx->trace` that has watched `rule`. It sees only the sample tables, and what its earlier
 * statements set or create is gone afterwards. Returns false, with `cx->error`, if it fails. */
typedef void Inspection(Context *cx, const Journey *journey, void *argument);
bool example_try(Context *cx, const Rule *rule, const char *script, Inspection *inspect,
                 void *argument);

/* A line for each of its examples and nevers that doesn't hold; "" if all do. */
const char *rule_example_faults(Context *cx, const Rule *rule);

#endif
