#include <pybind11/pybind11.h>

void bind_scanner(pybind11::module_& module);
void bind_routing(pybind11::module_& module);
void bind_quotes(pybind11::module_& module);

PYBIND11_MODULE(_native, module) {
  module.doc() = "The per-character and per-token loops of legalrag-engine.";
  bind_scanner(module);
  bind_routing(module);
  bind_quotes(module);
}
