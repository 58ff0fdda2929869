/* barrier-run: goes after mpiexec, puts the drop-in into the environment, and becomes the program.
 */
#include <errno.h>
#include <getopt.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "witness.h"

#define SHIM "libbarrier_bench_preload.so"

static const char usage[] =
    "Usage: barrier-run [OPTIONS] PROGRAM [ARGUMENTS]\n"
    "Run an MPI program with a faster MPI_Barrier, or profile its barriers.\n\n"
    "Options:\n"
    "  -a, --algorithm NAME  One of barrier-bench --list, or mpi-barrier [tuned]\n"
    "  --tuning FILE.json    The winners that `barrier-bench tune` has stored\n"
    "  --wait adaptive|nap   With nap, ranks sleep through long waits [adaptive]\n"
    "  --profile FILE.json   Record what barriers cost, and where\n"
    "  --plugin FILE.so      Load your own algorithms; repeatable\n"
    "  --verbose             At the end, say which barriers ran, and why\n\n"
    "Examples:\n"
    "  $ mpiexec -n 8 -bind-to core barrier-run ./app arguments\n"
    "  $ mpiexec -n 8 -bind-to core barrier-run --tuning node.json ./app\n"
    "  $ mpiexec -n 8 -bind-to core barrier-run -a mpi-barrier --profile p.json ./app\n\n"
    "Exit status:\n"
    "  The program's, or 2 if it was not started.\n";

__attribute__((noreturn, format(printf, 1, 2))) static void fail(const char* format, ...) {
  char message[PATH_MAX + 200];
  va_list values;
  va_start(values, format);
  vsnprintf(message, sizeof message, format, values);
  va_end(values);
  fprintf(stderr, "barrier-run: error: %s\n", message);
  exit(2);
}

/* Puts `path` first in an environment variable that is a list with colons. */
static void prepend(const char* variable, const char* path) {
  if (strchr(path, ':') != NULL) fail("%s cannot hold '%s', because of its colon", variable, path);
  const char* const rest = getenv(variable);
  char* list = NULL;
  if (asprintf(&list, rest == NULL || *rest == '\0' ? "%s" : "%s:%s", path, rest) < 0)
    fail("out of memory");
  setenv(variable, list, 1);
  free(list);
}

/* Puts the shim first in LD_PRELOAD, since a profiler before it would call the library's barrier
 * directly. */
static void preload_shim(void) {
  char folder[PATH_MAX];
  if (realpath("/proc/self/exe", folder) == NULL) fail("cannot find itself: %s", strerror(errno));
  *strrchr(folder, '/') = '\0';
  const char* const in_build_or_installed[] = {"bench", BIN_TO_LIB};
  for (int index = 0; index < 2; ++index) {
    char guess[2 * PATH_MAX];
    char shim[PATH_MAX];
    snprintf(guess, sizeof guess, "%s/%s/" SHIM, folder, in_build_or_installed[index]);
    if (realpath(guess, shim) == NULL) continue;
    /* LD_PRELOAD cannot hold a space, so such a library goes by its name alone. */
    const int has_space = strchr(shim, ' ') != NULL;
    prepend("LD_PRELOAD", has_space ? SHIM : shim);
    *strrchr(shim, '/') = '\0';
    if (has_space) prepend("LD_LIBRARY_PATH", shim);
    return;
  }
  fail("cannot find %s/" BIN_TO_LIB "/" SHIM, folder);
}

/* Sets `variable` to the file's absolute path, since the program may leave this folder before it
 * starts MPI. */
static void name_file(const char* option, const char* variable, const char* file) {
  if (*file == '\0') fail("%s needs the name of a file", option);
  char folder[PATH_MAX];
  char* path = NULL;
  const int joined = *file != '/' && getcwd(folder, sizeof folder) != NULL &&
                     asprintf(&path, "%s/%s", folder, file) >= 0;
  setenv(variable, joined ? path : file, 1);
  if (joined) free(path);
}

/* Turns one option into the environment variable that the drop-in reads. */
static void apply(int option, const char* word) {
  char path[PATH_MAX];
  switch (option) {
    case 'a':
      setenv("BARRIER_BENCH_ALGORITHM", optarg, 1);
      break;
    case 'w':
      if (strcasecmp(optarg, "adaptive") != 0 && strcasecmp(optarg, "nap") != 0)
        fail("unknown wait '%s'; choose from: adaptive, nap", optarg);
      setenv("BARRIER_BENCH_WAIT", optarg, 1);
      break;
    case 'p':
      if (realpath(optarg, path) == NULL)
        fail("cannot load the plug-in '%s': %s", optarg, strerror(errno));
      prepend("BARRIER_BENCH_PLUGINS", path);
      break;
    case 'P':
      name_file("--profile", "BARRIER_BENCH_PROFILE", optarg);
      break;
    case 't':
      name_file("--tuning", "BARRIER_BENCH_TUNING", optarg);
      break;
    case 'v':
      setenv("BARRIER_BENCH_VERBOSE", "1", 1);
      break;
    case 'h':
    case 'V':
      fputs(option == 'h' ? usage : "barrier-run " VERSION "\n", stdout);
      exit(0);
    case ':':
      fail("%s needs a value; see --help", word);
    default:
      fail(
          "unknown option '%s'; choose from: --algorithm, --tuning, --wait, --profile, --plugin, "
          "--verbose",
          word);
  }
}

int main(int argc, char** argv) {
  if (argc > 3 && strcmp(argv[1], "--witness") == 0) run_as_witness(argv[2], argv + 3);
  const struct option options[] = {
      {"algorithm", required_argument, NULL, 'a'}, {"wait", required_argument, NULL, 'w'},
      {"profile", required_argument, NULL, 'P'},   {"plugin", required_argument, NULL, 'p'},
      {"verbose", no_argument, NULL, 'v'},         {"help", no_argument, NULL, 'h'},
      {"help-all", no_argument, NULL, 'h'},        {"version", no_argument, NULL, 'V'},
      {"tuning", required_argument, NULL, 't'},    {0}};
  /* With the +, options end at the program's name. */
  for (int at = 1, option; (option = getopt_long(argc, argv, "+:a:h", options, NULL)) != -1;
       at = optind)
    apply(option, argv[at]);
  if (optind == argc) fail("name a program, as in: mpiexec -n 8 barrier-run ./program");
  preload_shim();
  execvp(argv[optind], argv + optind);
  fail("cannot start '%s': %s", argv[optind], strerror(errno));
}
