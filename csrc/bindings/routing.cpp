#include <pybind11/pybind11.h>

void bind_routing(pybind11::module_&) {}
