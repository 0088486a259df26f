#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <cstring>

#include "routing/lexer.h"

namespace py = pybind11;
using namespace legalrag::routing;

namespace {

// Reads code points directly, so that positions match Python's and lone surrogates pass.
std::u32string characters(const py::str& text) {
  const int kind = PyUnicode_KIND(text.ptr());
  const void* const data = PyUnicode_DATA(text.ptr());
  std::u32string result(PyUnicode_GET_LENGTH(text.ptr()), U'\0');
  for (std::size_t i = 0; i < result.size(); ++i) result[i] = PyUnicode_READ(kind, data, i);
  return result;
}

// A named tuple type. Its instances cost far less to make and to read than bound classes do.
class Record {
 public:
  Record(py::module_& module, const char* name, std::initializer_list<const char*> names) {
    auto& fields = *new std::vector<PyStructSequence_Field>;  // the type refers to them for good
    for (const char* field : names) fields.push_back({field, nullptr});
    fields.push_back({nullptr, nullptr});
    PyStructSequence_Desc description{name, nullptr, fields.data(), static_cast<int>(names.size())};
    type_ = PyStructSequence_NewType(&description);
    if (!type_) throw py::error_already_set();
    module.add_object(std::strrchr(name, '.') + 1, reinterpret_cast<PyObject*>(type_));
  }

  template <typename... Values>
  py::object operator()(const Values&... values) const {
    auto record = py::reinterpret_steal<py::object>(PyStructSequence_New(type_));
    if (!record) throw py::error_already_set();
    Py_ssize_t index = 0;
    (PyStructSequence_SetItem(record.ptr(), index++, converted(values).release().ptr()), ...);
    return record;
  }

 private:
  static py::object converted(const py::object& value) { return value; }
  static py::object converted(const py::tuple& value) { return value; }
  static py::object converted(const Date& date) { return py::make_tuple(date.year, date.month, date.day); }
  template <typename Value>
  static py::object converted(const Value& value) {
    return py::cast(value);
  }

  PyTypeObject* type_;
};

template <typename Items, typename Convert>
py::tuple tuple_of(const Items& items, Convert convert) {
  py::tuple tuple(items.size());
  for (std::size_t i = 0; i < items.size(); ++i)
    PyTuple_SET_ITEM(tuple.ptr(), i, convert(items[i]).release().ptr());
  return tuple;
}

// Words in other scripts are not UTF-8 inside the lexer; they can only end up in a key that matches nothing.
py::str string_of(std::string_view text) {
  return py::reinterpret_steal<py::str>(PyUnicode_DecodeUTF8(text.data(), text.size(), "replace"));
}

struct ScanRecords {
  Record source, provision, group, date, scan;

  py::object operator()(const Scan& found) const {
    const auto string = [](const std::string& text) -> py::object { return string_of(text); };
    const auto sources = tuple_of(found.sources, [&](const Source& s) {
      return source(s.start, s.end, s.entry, string(s.key), s.date, s.place, s.unknown_name_end, s.decision,
                    s.weak, s.owns, s.excluded, s.tail_end);
    });
    const auto groups = tuple_of(found.groups, [&](const Group& g) {
      const auto provisions = tuple_of(g.provisions, [&](const Provision& p) {
        return provision(p.start, p.end, p.series, string(p.number), tuple_of(p.path, string),
                         string(p.through), p.dotted);
      });
      return group(g.start, g.end, provisions, g.owner, g.inferred, g.optional, g.excluded, string(g.noun));
    });
    const auto dates =
        tuple_of(found.dates, [&](const DateMention& d) { return date(d.start, d.end, d.date, d.weak); });
    return scan(sources, groups, dates, found.languages, found.follows_up, found.agrees, found.negates,
                found.choice, found.content_words, found.quotes, string(found.elsewhere));
  }
};

}  // namespace

void bind_routing(py::module_& module) {
  const ScanRecords records{
      {module,
       "legalrag_engine._native.Source",
       {"start", "end", "entry", "key", "date", "place", "unknown_name_end", "decision", "weak", "owns",
        "excluded", "tail_end"}},
      {module,
       "legalrag_engine._native.Numbered",
       {"start", "end", "series", "number", "path", "through", "dotted"}},
      {module,
       "legalrag_engine._native.Group",
       {"start", "end", "provisions", "owner", "inferred", "optional", "excluded", "noun"}},
      {module, "legalrag_engine._native.DateMention", {"start", "end", "date", "weak"}},
      {module,
       "legalrag_engine._native.Scan",
       {"sources", "groups", "dates", "languages", "follows_up", "agrees", "negates", "choice",
        "content_words", "quotes", "elsewhere"}},
  };

  py::class_<GazetteerBuilder>(module, "GazetteerBuilder")
      .def(py::init<>())
      .def("add_name", [](GazetteerBuilder& builder, const py::str& name, const std::string& value,
                          bool weak) { builder.add_name(characters(name), value, weak); })
      .def("add_hint", [](GazetteerBuilder& builder, const py::str& name,
                          const std::string& value) { builder.add_hint(characters(name), value); })
      .def("add_key", &GazetteerBuilder::add_key)
      .def("bytes", [](const GazetteerBuilder& builder) { return py::bytes(builder.bytes()); });

  py::class_<Gazetteer>(module, "Gazetteer", "Names and keys, each with a list of strings.")
      .def(py::init([](const py::bytes& bytes) { return Gazetteer(std::string_view(bytes)); }))
      .def("values", [](const Gazetteer& gazetteer,
                        Entry entry) { return tuple_of(gazetteer.values(entry), string_of); })
      .def("find", [](const Gazetteer& gazetteer, std::string_view key) {
        return tuple_of(gazetteer.values(gazetteer.find(key)), string_of);
      });

  py::class_<Lexer>(module, "Lexer", "Finds citations by the words and forms that it was given.")
      .def(py::init<>())
      .def("add_words",
           [](Lexer& lexer, const std::string& role, Languages languages, const py::dict& phrases) {
             for (const auto& [phrase, value] : phrases) {
               lexer.vocabulary.add(role, languages, characters(py::str(phrase)), py::str(value));
             }
           })
      .def("add_form", [](Lexer& lexer, const std::string& kind, const py::str& pattern,
                          const std::string& key) { lexer.patterns.add(kind, characters(pattern), key); })
      .def("scan",
           [records](const Lexer& lexer, const py::str& text, const Gazetteer& gazetteer,
                     bool in_conversation) {
             return records(lexer.scan(characters(text), gazetteer, in_conversation));
           })
      .def("suggest",
           [](const Lexer& lexer, const py::str& name, const Gazetteer& gazetteer, std::size_t limit) {
             return tuple_of(gazetteer.suggest(Text(characters(name), lexer.vocabulary), limit), string_of);
           });
}
