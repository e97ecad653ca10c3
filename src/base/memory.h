/* Memory, freed by lifetime: arenas that draw their blocks from one budget a session. */
#ifndef PLANLAB_BASE_MEMORY_H
#define PLANLAB_BASE_MEMORY_H

#include <stddef.h>
#include <stdint.h>

typedef struct Context Context;

/* A session's budget, and its freed blocks, which are reused to spare page faults. Thread-safe. */
typedef struct Memory Memory;

Memory *memory_create(void); /* NULL if the system refuses */
void memory_destroy(Memory *memory);
void memory_set_limit(Memory *memory, size_t bytes); /* 0: a share of what the machine allows */
size_t memory_limit(const Memory *memory);
size_t memory_in_use(const Memory *memory);

/* For tests: the allocation after the next `blocks` ones fails. Returns what was left of the
 * count before, which is negative once its failure has happened. */
int64_t memory_fail_after(Memory *memory, int64_t blocks);

/* Allocations that die together. A zeroed Arena is empty; one thread uses it at a time. */
typedef struct Arena {
    char *next, *end;
    struct Block *blocks;
    struct Cleanup *cleanups;
    size_t size; /* bytes held */
} Arena;

enum {
    ARENA_ALIGNMENT = 16,
    ARENA_SLACK = 64,        /* this many bytes past any allocation may be read, for wide loads */
    ARENA_LARGE = 32 * 1024, /* from this size on, an allocation has a block to itself */
};

void *arena_allocate_slowly(Context *cx, Arena *arena, size_t size);

/* Uninitialized bytes. Never NULL: a failure raises OUT_OF_MEMORY in `cx`. */
static inline void *arena_allocate(Context *cx, Arena *arena, size_t size) {
    [[maybe_unused]] size_t rounded = (size + ARENA_ALIGNMENT - 1) & ~(size_t)(ARENA_ALIGNMENT - 1);
#ifndef __SANITIZE_ADDRESS__
    if (size < ARENA_LARGE && rounded < (uintptr_t)arena->end - (uintptr_t)arena->next) {
        char *start = arena->next;
        arena->next += rounded;
        return start;
    }
#endif
    return arena_allocate_slowly(cx, arena, size);
}

/* Gives an allocation of `size` bytes back early if it is large; a small one waits for the rest.
 * It may have come from any arena that `arena` has since adopted. */
void arena_release(Arena *arena, void *allocation, size_t size);

/* Calls `cleanup(resource)` when the arena is freed, latest first; at once if this call fails. */
void arena_defer(Context *cx, Arena *arena, void (*cleanup)(void *), void *resource);

/* Moves all that `from` holds into `into`, and leaves `from` empty. */
void arena_adopt(Arena *into, Arena *from);

/* An arena that can be freed or reset early, and is freed with `parent` at the latest. */
Arena *arena_child(Context *cx, Arena *parent);

/* Both run the cleanups and leave the arena usable. Reset keeps a block, for per-batch scratch. */
void arena_free(Arena *arena);
void arena_reset(Arena *arena);

#endif
