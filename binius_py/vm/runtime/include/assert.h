/* A failed assertion ends the run, which then has no proof. */
#undef assert
#ifdef NDEBUG
#define assert(...) ((void)0)
#else
#define assert(...) \
    ((__VA_ARGS__) ? (void)0 : __fail(__FILE_NAME__ ": assertion failed: " #__VA_ARGS__))
#endif

#ifndef __fail
#define __fail(message) (__complain(message "\n"), __abort())

/* Writes to descriptor 2. */
void __complain(const char *message);

/* Exits as a shell reports SIGABRT. Inlined, it lets a trap name the function that failed. */
__attribute__((always_inline)) static inline _Noreturn void __abort(void) {
    __asm__ volatile("li a0, 134\nli a7, 93\necall" ::: "memory");
    __builtin_unreachable();
}

#if __STDC_VERSION__ < 202311L
#define static_assert _Static_assert
#endif
#endif
