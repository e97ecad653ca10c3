/* The budget, and the cache of freed blocks: memory that the process has touched before is several
 * times cheaper than fresh pages. */
#include "base/block.h"
#include "base/cgroup.h"

#include <malloc.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#ifdef __SANITIZE_ADDRESS__
enum { REUSE_BLOCKS = false }; /* so that the sanitizer sees each allocation's bounds and end */
#else
enum { REUSE_BLOCKS = true };
#endif

enum {
    STEPS_PER_DOUBLING = 4,
    SIZE_CLASSES = 64 * STEPS_PER_DOUBLING,
    MAPPED_SIZE = 1 << 20, /* from here on, blocks come straight from the kernel */
    CACHE_FLOOR = 256 << 20,
};

struct Memory {
    pthread_mutex_t lock;
    size_t limit, in_use, peak, cached;
    size_t untrimmed;             /* what `free` has got since the last `malloc_trim` */
    atomic_bool system_refused;   /* the latest block that was refused, and not the limit */
    int64_t blocks_until_failure; /* negative: never */
    Block *free_blocks[SIZE_CLASSES];
};

static size_t default_limit(void) {
    size_t machine = (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE);
    size_t cgroup = cgroup_memory_limit("/proc/self/cgroup", "/sys/fs/cgroup");
    return MIN(machine, cgroup) / 4 * 3;
}

Memory *memory_create(void) {
    Memory *memory = calloc(1, sizeof *memory);
    if (memory) {
        pthread_mutex_init(&memory->lock, nullptr);
        memory->limit = default_limit();
        memory->blocks_until_failure = -1;
    }
    return memory;
}

size_t memory_limit(const Memory *memory) { return memory->limit; }

size_t memory_in_use(const Memory *memory) {
    pthread_mutex_lock((pthread_mutex_t *)&memory->lock);
    size_t bytes = memory->in_use;
    pthread_mutex_unlock((pthread_mutex_t *)&memory->lock);
    return bytes;
}

int64_t memory_fail_after(Memory *memory, int64_t blocks) {
    pthread_mutex_lock(&memory->lock);
    int64_t left = memory->blocks_until_failure;
    memory->blocks_until_failure = blocks;
    pthread_mutex_unlock(&memory->lock);
    return left;
}

/* Rounds `*size` up to one of four sizes between powers of two, and numbers that size. */
static size_t size_class(size_t *size) {
    int shift = 61 - __builtin_clzll(*size - 1);
    size_t steps = ((*size - 1) >> shift) + 1;
    if (REUSE_BLOCKS) {
        *size = steps << shift;
    }
    return (size_t)shift * STEPS_PER_DOUBLING + steps - STEPS_PER_DOUBLING - 1;
}

static Block *system_allocate(size_t size) {
    void *bytes = nullptr;
    if (!REUSE_BLOCKS || size < MAPPED_SIZE) {
        return posix_memalign(&bytes, alignof(Block), size) == 0 ? bytes : nullptr;
    }
    bytes = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (bytes == MAP_FAILED) {
        return nullptr;
    }
    madvise(bytes, size, MADV_HUGEPAGE);
    return bytes;
}

static void system_free(Block *block) {
    if (!REUSE_BLOCKS || block->size < MAPPED_SIZE) {
        free(block);
    } else {
        munmap(block, block->size);
    }
}

/* Drops cached blocks, largest first, until all that is held comes to at most `total`. */
static void shrink_cache(Memory *memory, size_t total) {
    for (size_t list_index = SIZE_CLASSES;
         list_index > 0 && memory->in_use + memory->cached > total;) {
        Block *block = memory->free_blocks[list_index - 1];
        if (!block) {
            list_index--;
            continue;
        }
        memory->free_blocks[list_index - 1] = block->next;
        memory->cached -= block->size;
        memory->untrimmed += block->size < MAPPED_SIZE ? block->size : 0;
        system_free(block);
    }
    /* The C library would keep those pages, uncounted, beside the mapped blocks that follow. */
    if (memory->untrimmed > memory->limit / 16) {
        malloc_trim(0);
        memory->untrimmed = 0;
    }
}

void memory_set_limit(Memory *memory, size_t bytes) {
    pthread_mutex_lock(&memory->lock);
    memory->limit = bytes ? bytes : default_limit();
    shrink_cache(memory, memory->limit);
    pthread_mutex_unlock(&memory->lock);
}

void memory_destroy(Memory *memory) {
    if (memory) {
        shrink_cache(memory, 0);
        pthread_mutex_destroy(&memory->lock);
        free(memory);
    }
}

static bool may_take(Memory *memory, size_t size) {
    if (memory->blocks_until_failure >= 0) {
        if (memory->blocks_until_failure-- == 0) {
            return false;
        }
    }
    return memory->in_use <= memory->limit && size <= memory->limit - memory->in_use;
}

Block *block_take(Memory *memory, size_t size) {
    if (size >= SIZE_MAX / 4) {
        return nullptr;
    }
    size += BLOCK_OVERHEAD;
    size_t list_index = size_class(&size);

    pthread_mutex_lock(&memory->lock);
    if (!may_take(memory, size)) {
        memory->system_refused = false;
        pthread_mutex_unlock(&memory->lock);
        return nullptr;
    }
    memory->in_use += size;
    memory->peak = MAX(memory->peak, memory->in_use);
    Block *block = memory->free_blocks[list_index];
    if (block) {
        memory->free_blocks[list_index] = block->next;
        memory->cached -= size;
    } else {
        size_t allowed = MAX(memory->peak + memory->peak / 4, (size_t)CACHE_FLOOR);
        shrink_cache(memory, MIN(allowed, memory->limit));
    }
    pthread_mutex_unlock(&memory->lock);

    block = block ? block : system_allocate(size);
    if (!block) {
        pthread_mutex_lock(&memory->lock);
        memory->in_use -= size;
        memory->system_refused = true;
        pthread_mutex_unlock(&memory->lock);
        return nullptr;
    }
    *block = (Block){.memory = memory, .size = size};
    return block;
}

void block_give_back(Block *block) {
    Memory *memory = block->memory;
    size_t size = block->size;
    pthread_mutex_lock(&memory->lock);
    memory->in_use -= size;
    if (REUSE_BLOCKS) {
        Block **list = &memory->free_blocks[size_class(&size)];
        block->next = *list;
        *list = block;
        memory->cached += size;
    } else {
        system_free(block);
    }
    pthread_mutex_unlock(&memory->lock);
}

#define UNNAMED_USER "The statement"

void raise_out_of_memory(Context *cx) {
    char cause[100] = "The system has no more to give. Free some";
    if (!cx->memory->system_refused) {
        snprintf(cause, sizeof cause, "The memory limit is %.0f MiB. Raise it with --memory-limit",
                 (double)cx->memory->limit / (1 << 20));
    }
    raise_error(cx, "OUT_OF_MEMORY",
                UNNAMED_USER " ran out of memory%s%s. %s, or hand the query to a cluster with "
                             "`run --on spark`.",
                cx->activity ? " while " : "", cx->activity ? cx->activity : "", cause);
}

void name_memory_user(Context *cx, const char *name) {
    const char *message = cx->error.message;
    if (strcmp(cx->error.class_name, "OUT_OF_MEMORY") == 0) {
        bool is_unnamed = strncmp(message, UNNAMED_USER, strlen(UNNAMED_USER)) == 0;
        raise_error_at(cx, (Span){}, cx->error.class_name, "%s%s%s", name,
                       is_unnamed ? "" : " ran out of memory. ",
                       message + (is_unnamed ? strlen(UNNAMED_USER) : 0));
    }
}
