#include "benchmark/mpi_library/tool_interface.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>

#include "barrier_bench/error.hpp"

namespace barrier_bench::internal {
namespace {

/// Room for a string that MPI_T fills in. It cuts off what does not fit.
struct Text {
  std::array<char, 4096> letters{};
  int length = static_cast<int>(letters.size()) - 1;
};

/// Reads one element of an MPI_T buffer of `Number`s.
template <class Number>
double number_at(const void* values, std::size_t index) {
  Number number{};
  std::memcpy(&number, static_cast<const char*>(values) + index * sizeof number, sizeof number);
  return static_cast<double>(number);
}

/// The function that reads elements of `type`, or null if they are no numbers.
auto decoder(MPI_Datatype type) -> double (*)(const void*, std::size_t) {
  if (type == MPI_INT || type == MPI_INT32_T) return number_at<int>;
  if (type == MPI_UNSIGNED || type == MPI_UINT32_T) return number_at<unsigned>;
  if (type == MPI_UNSIGNED_LONG) return number_at<unsigned long>;
  if (type == MPI_UNSIGNED_LONG_LONG || type == MPI_UINT64_T) return number_at<std::uint64_t>;
  if (type == MPI_COUNT || type == MPI_INT64_T) return number_at<std::int64_t>;
  if (type == MPI_DOUBLE) return number_at<double>;
  if (type == MPI_C_BOOL) return number_at<bool>;
  return nullptr;
}

std::vector<EnumItem> items_of(MPI_T_enum enumeration) {
  int count = 0;
  Text name;
  if (enumeration == MPI_T_ENUM_NULL ||
      MPI_T_enum_get_info(enumeration, &count, name.letters.data(), &name.length) != MPI_SUCCESS) {
    return {};
  }
  std::vector<EnumItem> items;
  for (int index = 0; index < count; ++index) {
    Text item;
    int value = 0;
    MPI_T_enum_get_item(enumeration, index, &value, item.letters.data(), &item.length);
    items.push_back({item.letters.data(), value});
  }
  return items;
}

std::optional<ControlVariable> describe_control(int index) {
  Text name;
  Text description;
  int verbosity = 0;
  int binding = 0;
  int scope = 0;
  MPI_Datatype type = MPI_DATATYPE_NULL;
  MPI_T_enum enumeration = MPI_T_ENUM_NULL;
  if (MPI_T_cvar_get_info(index, name.letters.data(), &name.length, &verbosity, &type, &enumeration,
                          description.letters.data(), &description.length, &binding,
                          &scope) != MPI_SUCCESS ||
      binding != MPI_T_BIND_NO_OBJECT) {
    return std::nullopt;
  }
  return ControlVariable{index, name.letters.data(), description.letters.data(), type,
                         items_of(enumeration)};
}

std::optional<PerformanceVariable> describe_pvar(int index) {
  Text name;
  Text description;
  int verbosity = 0;
  int variable_class = 0;
  int binding = 0;
  int read_only = 0;
  int continuous = 0;
  int atomic = 0;
  MPI_Datatype type = MPI_DATATYPE_NULL;
  MPI_T_enum enumeration = MPI_T_ENUM_NULL;
  if (MPI_T_pvar_get_info(index, name.letters.data(), &name.length, &verbosity, &variable_class,
                          &type, &enumeration, description.letters.data(), &description.length,
                          &binding, &read_only, &continuous, &atomic) != MPI_SUCCESS) {
    return std::nullopt;
  }
  return PerformanceVariable{
      index,   name.letters.data(), description.letters.data(), variable_class, type,
      binding, continuous != 0,     items_of(enumeration)};
}

/// Calls `use(handle, elements)`, and returns whether all went well.
template <class Use>
bool with_handle(int index, Use use) {
  MPI_T_cvar_handle handle{};
  int elements = 0;
  if (MPI_T_cvar_handle_alloc(index, nullptr, &handle, &elements) != MPI_SUCCESS) return false;
  const bool succeeded = use(handle, elements);
  MPI_T_cvar_handle_free(&handle);
  return succeeded;
}

}  // namespace

std::optional<int> ControlVariable::read() const {
  const auto decode = decoder(datatype);
  std::uint64_t bytes = 0;
  const auto read_one = [&](MPI_T_cvar_handle handle, int elements) {
    return elements == 1 && MPI_T_cvar_read(handle, &bytes) == MPI_SUCCESS;
  };
  if (decode == nullptr || !with_handle(index, read_one)) return std::nullopt;
  return static_cast<int>(std::clamp<double>(decode(&bytes, 0), INT32_MIN, INT32_MAX));
}

std::string ControlVariable::read_text() const {
  if (const auto number = read()) return std::to_string(*number);
  std::vector<char> letters;
  const auto read_letters = [&](MPI_T_cvar_handle handle, int elements) {
    letters.resize(static_cast<std::size_t>(elements) + 1);
    return MPI_T_cvar_read(handle, letters.data()) == MPI_SUCCESS;
  };
  return datatype == MPI_CHAR && with_handle(index, read_letters) ? letters.data() : "?";
}

bool ControlVariable::write(int value) const {
  const bool flag = value != 0;
  const auto write_one = [&](MPI_T_cvar_handle handle, int elements) {
    const void* const bytes = datatype == MPI_C_BOOL ? static_cast<const void*>(&flag) : &value;
    return elements == 1 && MPI_T_cvar_write(handle, bytes) == MPI_SUCCESS;
  };
  const bool small = datatype == MPI_C_BOOL || datatype == MPI_INT || datatype == MPI_UNSIGNED;
  return small && with_handle(index, write_one) && read() == value;
}

std::string_view PerformanceVariable::class_name() const {
  switch (variable_class) {
    case MPI_T_PVAR_CLASS_STATE:
      return "state";
    case MPI_T_PVAR_CLASS_LEVEL:
      return "level";
    case MPI_T_PVAR_CLASS_SIZE:
      return "size";
    case MPI_T_PVAR_CLASS_PERCENTAGE:
      return "percentage";
    case MPI_T_PVAR_CLASS_HIGHWATERMARK:
      return "high-water";
    case MPI_T_PVAR_CLASS_LOWWATERMARK:
      return "low-water";
    case MPI_T_PVAR_CLASS_COUNTER:
      return "counter";
    case MPI_T_PVAR_CLASS_AGGREGATE:
      return "aggregate";
    case MPI_T_PVAR_CLASS_TIMER:
      return "timer";
    default:
      return "generic";
  }
}

bool PerformanceVariable::readable() const {
  return decoder(datatype) != nullptr &&
         (binding == MPI_T_BIND_NO_OBJECT || binding == MPI_T_BIND_MPI_COMM);
}

ToolInterface::ToolInterface() {
  int provided = 0;
  // Where this fails, so do the next calls, and the library has no variables.
  MPI_T_init_thread(MPI_THREAD_FUNNELED, &provided);
  int controls = 0;
  MPI_T_cvar_get_num(&controls);
  // The variables of a component that was unloaded keep their numbers, and answer with an error.
  for (int index = 0; index < controls; ++index) {
    if (auto variable = describe_control(index)) controls_.push_back(std::move(*variable));
  }
  int pvars = 0;
  MPI_T_pvar_get_num(&pvars);
  for (int index = 0; index < pvars; ++index) {
    if (auto variable = describe_pvar(index)) pvars_.push_back(std::move(*variable));
  }
}

ToolInterface::~ToolInterface() { MPI_T_finalize(); }

const ControlVariable* ToolInterface::control(std::string_view name) const {
  const auto found = std::ranges::find(controls_, name, &ControlVariable::name);
  return found == controls_.end() ? nullptr : &*found;
}

std::optional<int> ToolInterface::value(std::string_view name) const {
  const ControlVariable* const variable = control(name);
  return variable == nullptr ? std::nullopt : variable->read();
}

PvarHandle::PvarHandle(const PerformanceVariable& variable) : variable_(variable) {
  MPI_Comm world = MPI_COMM_WORLD;
  void* const object = variable.binding == MPI_T_BIND_MPI_COMM ? &world : nullptr;
  MPI_T_pvar_session_create(&session_);
  if (MPI_T_pvar_handle_alloc(session_, variable.index, object, &handle_, &elements_) !=
      MPI_SUCCESS) {
    MPI_T_pvar_session_free(&session_);
    throw Error(fmt::format("the library lists {} but gives no access to it", variable.name));
  }
}

PvarHandle::~PvarHandle() {
  MPI_T_pvar_handle_free(session_, &handle_);
  MPI_T_pvar_session_free(&session_);
}

void PvarHandle::start() const {
  if (!variable_.continuous) MPI_T_pvar_start(session_, handle_);
}

void PvarHandle::stop() const {
  if (!variable_.continuous) MPI_T_pvar_stop(session_, handle_);
}

std::vector<double> PvarHandle::read() const {
  std::vector<std::uint64_t> bytes(static_cast<std::size_t>(elements_) + 1);
  if (MPI_T_pvar_read(session_, handle_, bytes.data()) != MPI_SUCCESS) {
    throw Error(fmt::format("the library lists {} but cannot read it", variable_.name));
  }
  std::vector<double> values(elements_);
  for (std::size_t index = 0; index < values.size(); ++index) {
    values[index] = decoder(variable_.datatype)(bytes.data(), index);
  }
  return values;
}

}  // namespace barrier_bench::internal
