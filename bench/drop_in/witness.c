#include "witness.h"

#include <errno.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

/* Decodes the %XX escapes of a word in place, and drops the mark that is its first character. */
static char* decoded(char* word) {
  char* to = word;
  for (const char* from = word + (*word != '\0'); *from != '\0'; ++from) {
    if (from[0] == '%' && from[1] != '\0' && from[2] != '\0') {
      const char digits[] = {from[1], from[2], '\0'};
      *to++ = (char)strtol(digits, NULL, 16);
      from += 2;
    } else {
      *to++ = *from;
    }
  }
  *to = '\0';
  return word;
}

__attribute__((noreturn)) static void become_program(char** words, const sigset_t* blocked) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  sigprocmask(SIG_SETMASK, blocked, NULL);
  for (char** word = words; *word != NULL; ++word) *word = decoded(*word);
  execvp(words[0], words);
  fprintf(stderr, "barrier-run: error: cannot start '%s': %s\n", words[0], strerror(errno));
  _exit(127);
}

static bool is_pending(int signal_number) {
  sigset_t pending;
  return sigpending(&pending) == 0 && sigismember(&pending, signal_number) == 1;
}

/* Reports and passes on signals until the child ends, and returns its status from waitpid. */
static int watch(const char* mark, pid_t child, const sigset_t* watched) {
  for (;;) {
    siginfo_t cause;
    const int caught = sigwaitinfo(watched, &cause);
    if (caught == SIGCHLD) {
      int status = 0;
      const bool has_ended = waitpid(child, &status, WNOHANG) == child;
      /* Once the child has ended, waitpid no longer tells of a stop, but the signal still does. */
      const bool child_was_stopped = cause.si_code == CLD_STOPPED || cause.si_code == CLD_CONTINUED;
      /* If the child ended while the witness was stopped, SIGCHLD is taken before SIGCONT. */
      if (child_was_stopped || is_pending(SIGCONT)) fprintf(stderr, "%s suspended\n", mark);
      if (has_ended) return status;
    } else if (caught > 0) {
      fprintf(stderr, "%s %s\n", mark, caught == SIGCONT ? "suspended" : "interrupted");
      kill(child, caught);
    }
  }
}

void run_as_witness(const char* mark, char** words) {
  const int signals[] = {SIGCHLD, SIGCONT, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};
  sigset_t watched;
  sigset_t blocked_before;
  sigemptyset(&watched);
  for (size_t index = 0; index < sizeof signals / sizeof *signals; ++index)
    sigaddset(&watched, signals[index]);
  sigprocmask(SIG_BLOCK, &watched, &blocked_before);
  signal(SIGCHLD, SIG_DFL);

  fprintf(stderr, "%s began\n", mark);
  const pid_t child = fork();
  if (child == 0) become_program(words, &blocked_before);
  if (child < 0) {
    fprintf(stderr, "barrier-run: error: cannot start a process: %s\n", strerror(errno));
    exit(2);
  }
  const int status = watch(mark, child, &watched);
  const int as_in_a_shell = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
  fprintf(stderr, "%s ended %d\n", mark, as_in_a_shell);
  if (WIFSIGNALED(status)) {
    /* The launcher names the signal, and only the program's core file is of use. */
    const struct rlimit no_core = {0, 0};
    setrlimit(RLIMIT_CORE, &no_core);
    signal(WTERMSIG(status), SIG_DFL);
    sigprocmask(SIG_UNBLOCK, &watched, NULL);
    raise(WTERMSIG(status));
  }
  exit(as_in_a_shell);
}
