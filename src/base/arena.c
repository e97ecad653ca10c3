/* Arenas: small allocations are cut from shared blocks, and large ones get a block each. */
#include "base/block.h"

typedef struct Cleanup {
    struct Cleanup *next;
    void (*run)(void *);
    void *resource;
} Cleanup;

#ifdef __SANITIZE_ADDRESS__
enum { OWN_BLOCK_FROM = 0 };
#else
enum { OWN_BLOCK_FROM = ARENA_LARGE };
#endif

enum { FIRST_BLOCK = 16 * 1024, LARGEST_SHARED_BLOCK = 256 * 1024 };

static char *block_start(Block *block) { return (char *)(block + 1); }
static char *block_end(Block *block) { return (char *)block + block->size - ARENA_SLACK; }

static void link_block(Arena *arena, Block *block) {
    block->previous = nullptr;
    block->next = arena->blocks;
    if (arena->blocks) {
        arena->blocks->previous = block;
    }
    arena->blocks = block;
    arena->size += block->size;
}

static void *try_allocate(Memory *memory, Arena *arena, size_t size) {
    size_t rounded = (size + ARENA_ALIGNMENT - 1) & ~(size_t)(ARENA_ALIGNMENT - 1);
    bool shares = (int64_t)MIN(size, (size_t)ARENA_LARGE) < OWN_BLOCK_FROM;
    if (!shares || rounded >= (uintptr_t)arena->end - (uintptr_t)arena->next) {
        size_t usual = MIN(MAX(arena->size, (size_t)FIRST_BLOCK), (size_t)LARGEST_SHARED_BLOCK);
        Block *block = block_take(memory, shares ? MAX(rounded, usual - BLOCK_OVERHEAD) : size);
        if (!block) {
            return nullptr;
        }
        link_block(arena, block);
        if (!shares) {
            return block_start(block);
        }
        arena->next = block_start(block);
        arena->end = block_end(block);
    }
    arena->next += rounded;
    return arena->next - rounded;
}

void *arena_allocate_slowly(Context *cx, Arena *arena, size_t size) {
    void *allocation = try_allocate(cx->memory, arena, size);
    if (!allocation) {
        raise_out_of_memory(cx);
    }
    return allocation;
}

void arena_release(Arena *arena, void *allocation, size_t size) {
    if (!allocation || size < ARENA_LARGE) {
        return;
    }
    Block *block = (Block *)allocation - 1;
    if (block->previous) {
        block->previous->next = block->next;
    } else if (arena->blocks == block) {
        arena->blocks = block->next;
    } else {
        return; /* it heads another arena, which frees it */
    }
    if (block->next) {
        block->next->previous = block->previous;
    }
    arena->size -= MIN(arena->size, block->size);
    block_give_back(block);
}

void arena_defer(Context *cx, Arena *arena, void (*cleanup)(void *), void *resource) {
    Cleanup *entry = try_allocate(cx->memory, arena, sizeof *entry);
    if (!entry) {
        cleanup(resource);
        raise_out_of_memory(cx);
    }
    *entry = (Cleanup){arena->cleanups, cleanup, resource};
    arena->cleanups = entry;
}

void arena_adopt(Arena *into, Arena *from) {
    for (Block *block = from->blocks, *next = nullptr; block; block = next) {
        next = block->next;
        link_block(into, block);
    }
    Cleanup **last = &from->cleanups;
    while (*last) {
        last = &(*last)->next;
    }
    *last = into->cleanups;
    into->cleanups = from->cleanups;
    *from = (Arena){};
}

static void free_child(void *arena) { arena_free(arena); }

Arena *arena_child(Context *cx, Arena *parent) {
    Arena *child = arena_allocate(cx, parent, sizeof *child);
    *child = (Arena){};
    arena_defer(cx, parent, free_child, child);
    return child;
}

/* Frees all but the block that ends at `kept_end`, which starts over. */
static void clear(Arena *arena, const char *kept_end) {
    while (arena->cleanups) {
        Cleanup *cleanup = arena->cleanups;
        arena->cleanups = cleanup->next;
        cleanup->run(cleanup->resource);
    }
    Block *block = arena->blocks;
    *arena = (Arena){};
    for (Block *next = nullptr; block; block = next) {
        next = block->next;
        if (block_end(block) == kept_end) {
            link_block(arena, block);
            arena->next = block_start(block);
            arena->end = block_end(block);
        } else {
            block_give_back(block);
        }
    }
}

void arena_free(Arena *arena) { clear(arena, nullptr); }
void arena_reset(Arena *arena) { clear(arena, arena->end); }
