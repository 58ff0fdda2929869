/* Preloaded, it tells how often the process asked the kernel to wake all sleepers of a word. */
#include <dlfcn.h>
#include <limits.h>
#include <linux/futex.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/syscall.h>

static long wakes;

long syscall(long number, ...) {
  long words[6];
  va_list list;
  va_start(list, number);
  for (int index = 0; index < 6; ++index) words[index] = va_arg(list, long);
  va_end(list);
  wakes += number == SYS_futex && (int)words[1] == FUTEX_WAKE && (int)words[2] == INT_MAX;
  long (*next)(long, ...);
  *(void**)&next = dlsym(RTLD_NEXT, "syscall");
  return next(number, words[0], words[1], words[2], words[3], words[4], words[5]);
}

__attribute__((destructor)) static void report(void) { fprintf(stderr, "wakes: %ld\n", wakes); }
