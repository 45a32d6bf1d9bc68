/* A failed assertion traps where it stands, so the run has no proof. */
#undef assert
#ifdef NDEBUG
#define assert(...) ((void)0)
#else
#define assert(...) ((__VA_ARGS__) ? (void)0 : __assert_failed(#__VA_ARGS__))
#define __assert_failed(text) \
    (__complain(__FILE_NAME__ ": assertion failed: " text "\n"), __builtin_trap())
#endif

#if __STDC_VERSION__ < 202311L
#define static_assert _Static_assert
#endif

void __complain(const char *message);
