/* The calls that Clang makes for OpenMP's pragmas, on top of GCC's library. That is the one which nvcc's builds link,
   and which every machine with a C++ compiler has. This is C, and comes before each file of the host. */
#pragma once

#ifdef __cplusplus
extern "C" {
#endif

#define WARPSAFE_ENTRY __attribute__((weak, used))

void GOMP_parallel(void (*)(void*), void*, unsigned, unsigned);
void GOMP_parallel_start(void (*)(void*), void*, unsigned);
void GOMP_parallel_end(void);
void GOMP_barrier(void);
void GOMP_atomic_start(void);
void GOMP_atomic_end(void);
void GOMP_critical_name_start(void*);
void GOMP_critical_name_end(void*);
unsigned char GOMP_single_start(void);
unsigned char GOMP_loop_dynamic_start(long, long, long, long, long*, long*);
unsigned char GOMP_loop_dynamic_next(long*, long*);
void GOMP_loop_end_nowait(void);
/* Under other names, so that the file may declare these as it likes. */
int warpsafe_omp_thread(void) __asm__("omp_get_thread_num");
int warpsafe_omp_threads(void) __asm__("omp_get_num_threads");
int warpsafe_omp_print(int, const char*, ...) __asm__("dprintf");

/* Teams */

/* A region's function takes each variable that it shares in a word of its own, and ignores any further words. */
enum { warpsafe_omp_max_words = 128 };
#define WARPSAFE_2(w, i) (w)[i], (w)[(i) + 1]
#define WARPSAFE_8(w, i) WARPSAFE_2(w, i), WARPSAFE_2(w, (i) + 2), WARPSAFE_2(w, (i) + 4), WARPSAFE_2(w, (i) + 6)
#define WARPSAFE_32(w, i) WARPSAFE_8(w, i), WARPSAFE_8(w, (i) + 8), WARPSAFE_8(w, (i) + 16), WARPSAFE_8(w, (i) + 24)

struct warpsafe_omp_region {
  void (*body)(int*, int*, ...);
  void* words[warpsafe_omp_max_words];
};

__attribute__((weak)) __thread unsigned warpsafe_omp_next_team;

static void warpsafe_omp_enter(void* data) {
  const struct warpsafe_omp_region* region = (const struct warpsafe_omp_region*)data;
  int thread = warpsafe_omp_thread();
  region->body(&thread, &thread, WARPSAFE_32(region->words, 0), WARPSAFE_32(region->words, 32),
               WARPSAFE_32(region->words, 64), WARPSAFE_32(region->words, 96));
}

WARPSAFE_ENTRY int __kmpc_global_thread_num(void* at) { return 0; }
WARPSAFE_ENTRY void __kmpc_push_num_threads(void* at, int id, int count) { warpsafe_omp_next_team = count; }
WARPSAFE_ENTRY void __kmpc_push_proc_bind(void* at, int id, int policy) {}

WARPSAFE_ENTRY void __kmpc_fork_call(void* at, int count, void (*body)(int*, int*, ...), ...) {
  struct warpsafe_omp_region region = {body, {0}};
  const unsigned team = warpsafe_omp_next_team;
  __builtin_va_list words;
  int index;
  if (count > warpsafe_omp_max_words) {
    warpsafe_omp_print(2, "warpsafe: an OpenMP region shares more than %d variables\n", warpsafe_omp_max_words);
    __builtin_abort();
  }
  __builtin_va_start(words, body);
  for (index = 0; index < count; ++index) region.words[index] = __builtin_va_arg(words, void*);
  __builtin_va_end(words);
  warpsafe_omp_next_team = 0;
  GOMP_parallel(warpsafe_omp_enter, &region, team, 0);
}

WARPSAFE_ENTRY void __kmpc_serialized_parallel(void* at, int id) {
  warpsafe_omp_next_team = 0;
  GOMP_parallel_start(0, 0, 1);
}
WARPSAFE_ENTRY void __kmpc_end_serialized_parallel(void* at, int id) { GOMP_parallel_end(); }

/* Synchronization */

WARPSAFE_ENTRY void __kmpc_barrier(void* at, int id) { GOMP_barrier(); }
WARPSAFE_ENTRY void __kmpc_flush(void* at) { __atomic_thread_fence(__ATOMIC_SEQ_CST); }
WARPSAFE_ENTRY void __kmpc_critical(void* at, int id, void* lock) { GOMP_critical_name_start(lock); }
WARPSAFE_ENTRY void __kmpc_end_critical(void* at, int id, void* lock) { GOMP_critical_name_end(lock); }
WARPSAFE_ENTRY int __kmpc_single(void* at, int id) { return GOMP_single_start(); }
WARPSAFE_ENTRY void __kmpc_end_single(void* at, int id) {}
WARPSAFE_ENTRY int __kmpc_master(void* at, int id) { return warpsafe_omp_thread() == 0; }
WARPSAFE_ENTRY void __kmpc_end_master(void* at, int id) {}
WARPSAFE_ENTRY int __kmpc_masked(void* at, int id, int thread) { return warpsafe_omp_thread() == thread; }
WARPSAFE_ENTRY void __kmpc_end_masked(void* at, int id) {}

/* The answer 1 has the thread add its own part, here under a lock. */
WARPSAFE_ENTRY int __kmpc_reduce_nowait(void* at, int id, int count, unsigned long size, void* parts, void* add,
                                        void* lock) {
  GOMP_atomic_start();
  return 1;
}
WARPSAFE_ENTRY void __kmpc_end_reduce_nowait(void* at, int id, void* lock) { GOMP_atomic_end(); }
WARPSAFE_ENTRY int __kmpc_reduce(void* at, int id, int count, unsigned long size, void* parts, void* add, void* lock) {
  return __kmpc_reduce_nowait(at, id, count, size, parts, add, lock);
}
WARPSAFE_ENTRY void __kmpc_end_reduce(void* at, int id, void* lock) {
  GOMP_atomic_end();
  GOMP_barrier();
}

/* Loops. Clang counts each from 0 in steps of 1, and its upper bound is the last trip. */

struct warpsafe_omp_loop {
  long trips; /* 0 once the thread has asked for its first share. */
  long chunk;
};
__attribute__((weak)) __thread struct warpsafe_omp_loop warpsafe_omp_next_loop;

#define WARPSAFE_LOOPS(suffix, Count, Step)                                                                       \
  WARPSAFE_ENTRY void __kmpc_for_static_init_##suffix(void* at, int id, int schedule, int* is_last, Count* lower, \
                                                      Count* upper, Step* stride, Step step, Step chunk) {        \
    const int static_without_chunks = 34, kind_bits = 0xff;                                                       \
    const long thread = warpsafe_omp_thread(), threads = warpsafe_omp_threads(), trips = (long)*upper + 1;        \
    long first, size;                                                                                             \
    if ((schedule & kind_bits) == static_without_chunks) {                                                        \
      const long rest = trips % threads;                                                                          \
      first = thread * (trips / threads) + (thread < rest ? thread : rest);                                       \
      size = trips / threads + (thread < rest);                                                                   \
      *stride = trips;                                                                                            \
      *is_last = size > 0 && first + size == trips;                                                               \
    } else {                                                                                                      \
      size = chunk < 1 ? 1 : chunk < trips ? chunk : trips;                                                       \
      first = thread * size;                                                                                      \
      *stride = threads * size;                                                                                   \
      *is_last = (trips - 1) / size % threads == thread;                                                          \
    }                                                                                                             \
    *lower = first;                                                                                               \
    *upper = first + size - 1;                                                                                    \
  }                                                                                                               \
  WARPSAFE_ENTRY void __kmpc_dispatch_init_##suffix(void* at, int id, int schedule, Count lower, Count upper,     \
                                                    Step step, Step chunk) {                                      \
    warpsafe_omp_next_loop.trips = (long)upper + 1;                                                               \
    warpsafe_omp_next_loop.chunk = chunk < 1 ? 1 : chunk;                                                         \
  }                                                                                                               \
  WARPSAFE_ENTRY int __kmpc_dispatch_next_##suffix(void* at, int id, int* is_last, Count* lower, Count* upper,    \
                                                   Step* stride) {                                                \
    /* The loop's own variable for the stride is of no other use, and so keeps its number of trips. */            \
    const struct warpsafe_omp_loop loop = warpsafe_omp_next_loop;                                                 \
    long first, end;                                                                                              \
    warpsafe_omp_next_loop.trips = 0;                                                                             \
    if (loop.trips) *stride = loop.trips;                                                                         \
    if (!(loop.trips ? GOMP_loop_dynamic_start(0, loop.trips, 1, loop.chunk, &first, &end)                        \
                     : GOMP_loop_dynamic_next(&first, &end))) {                                                   \
      GOMP_loop_end_nowait();                                                                                     \
      return 0;                                                                                                   \
    }                                                                                                             \
    *lower = first;                                                                                               \
    *upper = end - 1;                                                                                             \
    *is_last = (Step)end == *stride;                                                                              \
    return 1;                                                                                                     \
  }
WARPSAFE_LOOPS(4, int, int)
WARPSAFE_LOOPS(4u, unsigned, int)
WARPSAFE_LOOPS(8, long, long)
WARPSAFE_LOOPS(8u, unsigned long, long)
WARPSAFE_ENTRY void __kmpc_for_static_fini(void* at, int id) {}
WARPSAFE_ENTRY void __kmpc_dispatch_deinit(void* at, int id) {}

/* Tasks. Each runs as soon as it is made, which meets every dependence and leaves nothing to wait for. */

struct warpsafe_omp_task {
  void* shared;
  int (*body)(int, void*);
  int part;
  int (*destroy)(int, void*); /* Its private variables, which follow. */
};

WARPSAFE_ENTRY void* __kmpc_omp_task_alloc(void* at, int id, int flags, unsigned long size, unsigned long shared_size,
                                           int (*body)(int, void*)) {
  const unsigned long own = (size + 15) / 16 * 16;
  struct warpsafe_omp_task* task = (struct warpsafe_omp_task*)__builtin_calloc(1, own + shared_size);
  task->shared = (char*)task + own;
  task->body = body;
  return task;
}
WARPSAFE_ENTRY void __kmpc_omp_task_begin_if0(void* at, int id, void* task) {}
WARPSAFE_ENTRY void __kmpc_omp_task_complete_if0(void* at, int id, struct warpsafe_omp_task* task) {
  if (task->destroy) task->destroy(id, task);
  __builtin_free(task);
}
WARPSAFE_ENTRY int __kmpc_omp_task(void* at, int id, struct warpsafe_omp_task* task) {
  /* An untied task hands itself in again for each of its later parts. */
  const int is_new = task->part == 0;
  task->body(id, task);
  if (is_new) __kmpc_omp_task_complete_if0(at, id, task);
  return 0;
}
WARPSAFE_ENTRY int __kmpc_omp_task_with_deps(void* at, int id, struct warpsafe_omp_task* task, int count, void* list,
                                             int other_count, void* others) {
  return __kmpc_omp_task(at, id, task);
}
WARPSAFE_ENTRY int __kmpc_omp_taskwait(void* at, int id) { return 0; }
WARPSAFE_ENTRY void __kmpc_taskgroup(void* at, int id) {}
WARPSAFE_ENTRY void __kmpc_end_taskgroup(void* at, int id) {}

#undef WARPSAFE_LOOPS
#undef WARPSAFE_32
#undef WARPSAFE_8
#undef WARPSAFE_2
#undef WARPSAFE_ENTRY

#ifdef __cplusplus
}
#endif
