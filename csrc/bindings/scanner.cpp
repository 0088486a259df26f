#include <pybind11/pybind11.h>

void bind_scanner(pybind11::module_&) {}
