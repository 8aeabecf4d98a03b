#ifndef TRACEZOOM_INDEX_BASE_DISPATCH_H_
#define TRACEZOOM_INDEX_BASE_DISPATCH_H_

// Compiles a function, with all that it calls, for AVX2 and LZCNT as well as for any x86-64; the
// loader picks one. Arm has the like in every processor. The choice is made before a sanitizer's
// runtime has started, which that does not survive.
#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__) && \
    !defined(__SANITIZE_THREAD__) && !defined(__SANITIZE_ADDRESS__)
#define TZ_FOR_EACH_PROCESSOR __attribute__((flatten, target_clones("arch=x86-64-v3", "default")))
#else
#define TZ_FOR_EACH_PROCESSOR
#endif

#endif  // TRACEZOOM_INDEX_BASE_DISPATCH_H_
