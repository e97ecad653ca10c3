/* The blocks that arenas are made of. Private to this folder. */
#ifndef PLANLAB_BASE_BLOCK_H
#define PLANLAB_BASE_BLOCK_H

#include "base/context.h"

/* The header is a cache line long, so that what follows it is aligned for vector instructions. */
typedef struct Block {
    alignas(64) struct Block *next;
    struct Block *previous;
    Memory *memory;
    size_t size; /* with this header and the slack at the end */
} Block;

enum { BLOCK_OVERHEAD = sizeof(Block) + ARENA_SLACK };

/* A block with room for at least `size` bytes, or NULL if the budget or the system refuses. */
Block *block_take(Memory *memory, size_t size);
void block_give_back(Block *block);

[[noreturn]] void raise_out_of_memory(Context *cx);

#endif
