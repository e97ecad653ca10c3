/* Hints for hot loops. The binary stays portable: vector instructions are picked as it loads. */
#ifndef PLANLAB_BASE_CPU_H
#define PLANLAB_BASE_CPU_H

/* Compiles a function both for AVX2 and for any x86-64. Put it on loops, not on what they call. */
#if defined(__x86_64__) && defined(__OPTIMIZE__) && !defined(__clang__) &&                         \
    !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
#define VECTORIZED __attribute__((target_clones("arch=x86-64-v3", "default")))
#else
#define VECTORIZED
#endif

/* For a generic loop that its callers specialize by passing constants. */
#if defined(__OPTIMIZE__) && !defined(__SANITIZE_ADDRESS__)
#define ALWAYS_INLINE static inline __attribute__((always_inline))
#else
#define ALWAYS_INLINE static inline
#endif

/* A word with this in all eight bytes, for working on them at once. */
#define EACH_BYTE(byte) (UINT64_C(0x0101010101010101) * (byte))

#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)

#endif
