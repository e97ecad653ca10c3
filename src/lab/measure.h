/* Measuring one query under one configuration. A measurement is plain data, so that it can leave
 * the session that made it. */
#ifndef PLANLAB_LAB_MEASURE_H
#define PLANLAB_LAB_MEASURE_H

#include "rewrite/trace.h"

/* A summary of a result that doesn't depend on the order of its rows. */
typedef struct Digest {
    uint64_t rows, hash; /* the hash leaves out finite floats, whose last digits may differ */
    double reals,
        magnitude; /* a sum of those, weighted by the rest of their row; and of their sizes */
} Digest;

typedef enum Ending { ENDING_PLANNED, ENDING_RAN, ENDING_TIMED_OUT, ENDING_FAILED } Ending;

typedef struct Measurement {
    Ending ending;
    char error[400];
    Span span;     /* of the error */
    uint64_t plan; /* a hash of the physical plan as it prints, whatever its ids */
    double cost;
    int64_t planning, running; /* nanoseconds: the least of the runs */
    Digest answer;
} Measurement;

typedef struct Protocol {
    size_t runs;              /* 0 only plans */
    int64_t most_nanoseconds; /* for each run; 0 for no limit */
    const Measurement *same;  /* if the plan is this one's, it is not run again; may be NULL */
} Protocol;

/* Measures the parsed query under `cx->settings`. If `cx->trace` is set, one more planning of it
 * goes there. An error of the query is part of the measurement. */
Measurement measure_query(Context *cx, Node *parsed, Protocol protocol);

bool digests_agree(Digest a, Digest b);

#endif
