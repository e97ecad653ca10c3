/* The thread pool. Work is spread by letting each thread claim tasks until none is left. */
#ifndef PLANLAB_BASE_POOL_H
#define PLANLAB_BASE_POOL_H

#include "base/context.h"

typedef struct Pool Pool;

/* Threads start on first use. `threads` counts the caller's. 0 means one for each usable core,
 * or fewer if the memory limit is too low for that many. */
Pool *pool_create(int threads); /* NULL if the system refuses */
void pool_destroy(Pool *pool);

/* How many threads `pool_run` would use from here: 1 inside a task, where it runs inline. */
int pool_threads(const Context *cx);

/* Calls `run(worker, argument, task)` for each task below `tasks`, started in rising order, and
 * returns when all are done. Each thread has its own context, numbered by `worker->worker`, which
 * lasts for this call only. What a worker allocates joins the caller's arena afterwards. An error
 * stops further tasks and is raised here; of several, that of the lowest task. */
void pool_run(Context *cx, size_t tasks, void (*run)(Context *worker, void *argument, size_t task),
              void *argument);

#endif
