/* The compiled stages of a session. Any thread may ask for one. Nothing here raises for a missing,
 * failing or hanging C compiler: the stage then simply has no function. */
#ifndef PLANLAB_CODEGEN_COMPILER_H
#define PLANLAB_CODEGEN_COMPILER_H

#include "codegen/run.h"

typedef struct StageCompiler StageCompiler;
typedef struct CompiledStage CompiledStage;

/* It goes with `owner`, which kills a compiler that is still at work. */
StageCompiler *stage_compiler_create(Context *cx, Arena *owner);

/* For tests: how long `compiled_stage_await` waits. */
void stage_compiler_set_patience(StageCompiler *compiler, int64_t nanoseconds);

/* For the statement's thread. Keeps all stages loaded until `cx->arena` is freed. */
void stage_compiler_hold(Context *cx, StageCompiler *compiler);

/* Loads the stage if the cache on disk has it, and never compiles. NULL if memory is short. */
CompiledStage *compiled_stage_for(StageCompiler *compiler, const char *source);

/* Notes time that was spent without the stage's function. Once that adds up, over all queries, to
 * what compiling costs, the stage is compiled in the background. */
void compiled_stage_missed(CompiledStage *stage, int64_t nanoseconds);

/* Has it compiled now, and waits until that is done, has failed or takes too long. */
void compiled_stage_await(Context *cx, CompiledStage *stage);

StageFunction *compiled_stage_function(const CompiledStage *stage); /* NULL until it is ready */
const char *compiled_stage_failure(const CompiledStage *stage);     /* NULL unless it has failed */

#endif
