// A module of its own, because it uses the OpenMP threads of PyTorch, which the router must not load.
#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>

#include "attention/paged_attention.h"

namespace py = pybind11;
using namespace legalrag::attention;

namespace {

template <typename T>
using Array = py::array_t<T, py::array::c_style>;

void require(bool holds, const char* what) {
  if (!holds) throw py::value_error(what);
}

// NumPy has no bfloat16, so that comes as int16.
Precision precision_of(const py::array& pool) {
  const char code = pool.dtype().char_();
  require(code == 'f' || code == 'e' || code == 'h', "keys and values must be float32, float16 or bfloat16");
  require(pool.ndim() == 3 && pool.flags() & py::array::c_style, "keys and values must be [slots, heads, size]");
  return code == 'f' ? Precision::float32 : code == 'e' ? Precision::float16 : Precision::bfloat16;
}

Array<float> paged_attention(const Array<float>& queries, const py::array& keys, const py::array& values,
                             const Array<int32_t>& table, const Array<int64_t>& rows,
                             const Array<int64_t>& lengths, float scale, float cap, int64_t window, int threads,
                             int lanes) {
  require(precision_of(keys) == precision_of(values), "keys and values must have one type");
  const int64_t tokens = queries.shape(0), heads = queries.shape(1), value_size = values.shape(2);
  require(queries.shape(2) == keys.shape(2) && keys.shape(1) == values.shape(1) && heads % keys.shape(1) == 0,
          "the heads of the queries, keys and values do not match");
  require(std::max(keys.shape(2), value_size) <= kMaxHeadSize, "on a CPU, an attention head can be 512 wide at most");
  for (int64_t token = 0; token < tokens; ++token)
    require(rows.at(token) >= 0 && rows.at(token) < table.shape(0) && lengths.at(token) > 0 &&
                lengths.at(token) <= table.shape(1),
            "a query lies outside the page table");
  Array<float> output({tokens, heads * value_size});
  attend({queries.data(), keys.data(), values.data(), output.mutable_data(), table.data(), rows.data(),
          lengths.data(), tokens, heads, keys.shape(1), keys.shape(2), value_size, table.shape(1),
          precision_of(keys), scale, cap, window},
         threads, lanes);
  return output;
}

}  // namespace

PYBIND11_MODULE(_attention, module) {
  using namespace py::literals;
  module.def("paged_attention", &paged_attention, "queries"_a, "keys"_a, "values"_a, "table"_a, "rows"_a,
             "lengths"_a, "scale"_a, "cap"_a, "window"_a, "threads"_a, "lanes"_a = 16);
}
