#include "drop_in/next_definition.h"

#include <dlfcn.h>
#include <link.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Returns the loaded file that holds `address`, or NULL. */
static const struct link_map* file_of(const void* address) {
  Dl_info unused;
  struct link_map* file = NULL;
  return dladdr1(address, &unused, (void**)&file, RTLD_DL_LINKMAP) != 0 ? file : NULL;
}

/* Looks `name` up in `file` and the files that it needs. The shim's definition is skipped. */
static void* find_from(const struct link_map* file, const char* name) {
  void* const handle = file == NULL ? NULL : dlopen(file->l_name, RTLD_LAZY | RTLD_NOLOAD);
  if (handle == NULL) return NULL;
  void* const found = dlsym(handle, name);
  dlclose(handle);
  return found != NULL && file_of(found) != file_of(&find_from) ? found : NULL;
}

void* find_next(const char* name, const void* caller) {
  void* found = dlsym(RTLD_NEXT, name);
  if (found == NULL) found = find_from(file_of(caller), name);
  /* After a tail call, `caller` is not in the file that made the call, so all files are tried. */
  for (const struct link_map* file = _r_debug.r_map; found == NULL && file != NULL;
       file = file->l_next)
    found = find_from(file, name);
  return found;
}

/* Whether `file` names a PMPI function, as an MPI library does by defining it and a profiler by
 * calling it. */
static int knows_pmpi(const struct link_map* file) {
  uintptr_t names = 0;
  size_t bytes = 0;
  for (const ElfW(Dyn)* entry = file->l_ld; entry->d_tag != DT_NULL; ++entry) {
    if (entry->d_tag == DT_STRTAB) names = entry->d_un.d_ptr;
    if (entry->d_tag == DT_STRSZ) bytes = entry->d_un.d_val;
  }
  if (names < file->l_addr) names += file->l_addr; /* Not every loader has relocated the address. */
  return memmem((const void*)names, bytes, "PMPI_", 5) != NULL ||
         memmem((const void*)names, bytes, "pmpi_", 5) != NULL;
}

const struct Definition* resolve(struct Symbol* symbol, const void* caller) {
  /* Libraries that a program opens privately may each see another definition. */
  const uintptr_t page = (uintptr_t)caller / 4096;
  for (const struct Definition* each = symbol->latest; each != NULL; each = each->earlier) {
    if (each->page == page) return each;
  }
  struct Definition* const found = malloc(sizeof *found);
  void* const function = find_next(symbol->name, caller);
  if (function == NULL || found == NULL) {
    fprintf(stderr, "barrier-bench preload: error: no library with %s is loaded\n", symbol->name);
    abort();
  }
  const int is_for_all = dlsym(RTLD_NEXT, symbol->name) == function;
  *found = (struct Definition){function, knows_pmpi(file_of(function)), is_for_all ? 0 : page,
                               symbol->latest};
  while (!atomic_compare_exchange_weak(&symbol->latest, &found->earlier, found)) continue;
  return found;
}
