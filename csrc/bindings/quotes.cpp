#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include "quotes/quote_lock.h"

namespace py = pybind11;
using legalrag::quotes::QuoteLock;
using legalrag::quotes::TokenTrie;

void bind_quotes(py::module_& module) {
  py::class_<TokenTrie>(module, "TokenTrie", "A vocabulary, from each token's bytes.")
      .def(py::init<std::vector<std::string>>(), py::arg("pieces"));
  py::class_<QuoteLock>(module, "QuoteLock", "Keeps an answer's quotations to the words of some texts.")
      .def(py::init<const std::vector<std::string>&>(), py::arg("texts"))
      .def("feed", &QuoteLock::feed, py::arg("data"))
      .def("reset", &QuoteLock::reset)
      .def_property_readonly("is_open", &QuoteLock::is_open)
      .def("allowed", &QuoteLock::allowed, py::arg("vocabulary"), "The tokens that may come next.");
}
