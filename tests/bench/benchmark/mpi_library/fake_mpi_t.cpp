#include "fake_mpi_t.hpp"

#include <algorithm>

namespace barrier_bench::fake {

Mpi& mpi() {
  static Mpi state;
  return state;
}

namespace {

/// Every handle is the address of a Variable.
template <class Handle>
Variable& behind(Handle handle) {
  return *reinterpret_cast<Variable*>(handle);
}

int give(const std::string& text, char* letters, int* length) {
  letters[text.copy(letters, static_cast<std::size_t>(*length))] = '\0';
  *length = static_cast<int>(text.size());
  return MPI_SUCCESS;
}

int describe(Variable& variable, char* name, int* name_length, MPI_Datatype* type,
             MPI_T_enum* items, char* description, int* description_length, int* binding) {
  *type = MPI_INT;
  *items = variable.items.empty() ? MPI_T_ENUM_NULL : reinterpret_cast<MPI_T_enum>(&variable);
  *binding = MPI_T_BIND_NO_OBJECT;
  give(variable.description, description, description_length);
  return give(variable.name, name, name_length);
}

template <class Handle>
int open(Variable& variable, Handle* handle, int* count) {
  *handle = reinterpret_cast<Handle>(&variable);
  *count = static_cast<int>(variable.values.size());
  return MPI_SUCCESS;
}

int read(const Variable& variable, void* buffer) {
  std::ranges::copy(variable.values, static_cast<int*>(buffer));
  return MPI_SUCCESS;
}

}  // namespace

extern "C" {

int MPI_Get_library_version(char* version, int* resultlen) {
  *resultlen = MPI_MAX_LIBRARY_VERSION_STRING;
  return give(mpi().version, version, resultlen);
}

int MPI_T_init_thread(int, int*) { return MPI_SUCCESS; }
int MPI_T_finalize() { return MPI_SUCCESS; }

int MPI_T_enum_get_info(MPI_T_enum enumtype, int* num, char*, int*) {
  *num = static_cast<int>(behind(enumtype).items.size());
  return MPI_SUCCESS;
}
int MPI_T_enum_get_item(MPI_T_enum enumtype, int indx, int* value, char* name, int* name_len) {
  *value = indx;
  return give(behind(enumtype).items[indx], name, name_len);
}

int MPI_T_cvar_get_num(int* num_cvar) {
  *num_cvar = static_cast<int>(mpi().controls.size());
  return MPI_SUCCESS;
}
int MPI_T_cvar_get_info(int cvar_index, char* name, int* name_len, int*, MPI_Datatype* datatype,
                        MPI_T_enum* enumtype, char* desc, int* desc_len, int* bind, int*) {
  return describe(mpi().controls[cvar_index], name, name_len, datatype, enumtype, desc, desc_len,
                  bind);
}
int MPI_T_cvar_handle_alloc(int cvar_index, void*, MPI_T_cvar_handle* handle, int* count) {
  return open(mpi().controls[cvar_index], handle, count);
}
int MPI_T_cvar_handle_free(MPI_T_cvar_handle*) { return MPI_SUCCESS; }
int MPI_T_cvar_read(MPI_T_cvar_handle handle, void* buf) { return read(behind(handle), buf); }
int MPI_T_cvar_write(MPI_T_cvar_handle handle, const void* buf) {
  if (behind(handle).read_only) return MPI_T_ERR_CVAR_SET_NEVER;
  behind(handle).values = {*static_cast<const int*>(buf)};
  return MPI_SUCCESS;
}

int MPI_T_pvar_get_num(int* num_pvar) {
  *num_pvar = static_cast<int>(mpi().pvars.size());
  return MPI_SUCCESS;
}
int MPI_T_pvar_get_info(int pvar_index, char* name, int* name_len, int*, int* var_class,
                        MPI_Datatype* datatype, MPI_T_enum* enumtype, char* desc, int* desc_len,
                        int* bind, int*, int* continuous, int*) {
  *var_class = mpi().pvars[pvar_index].pvar_class;
  *continuous = 1;
  return describe(mpi().pvars[pvar_index], name, name_len, datatype, enumtype, desc, desc_len,
                  bind);
}
int MPI_T_pvar_session_create(MPI_T_pvar_session*) { return MPI_SUCCESS; }
int MPI_T_pvar_session_free(MPI_T_pvar_session*) { return MPI_SUCCESS; }
int MPI_T_pvar_handle_alloc(MPI_T_pvar_session, int pvar_index, void*, MPI_T_pvar_handle* handle,
                            int* count) {
  return open(mpi().pvars[pvar_index], handle, count);
}
int MPI_T_pvar_handle_free(MPI_T_pvar_session, MPI_T_pvar_handle*) { return MPI_SUCCESS; }
int MPI_T_pvar_read(MPI_T_pvar_session, MPI_T_pvar_handle handle, void* buf) {
  return read(behind(handle), buf);
}

}  // extern "C"
}  // namespace barrier_bench::fake
