#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include "scanner/sentence_scanner.h"

namespace py = pybind11;
using legalrag::scanner::SentenceScanner;
using legalrag::scanner::Span;

namespace {

std::vector<std::size_t> ends_of(const std::vector<Span>& sentences) {
  std::vector<std::size_t> ends;
  for (const Span& sentence : sentences) ends.push_back(sentence.end);
  return ends;
}

std::vector<std::pair<std::size_t, std::size_t>> split_sentences(const py::str& text,
                                                                 std::ptrdiff_t max_bytes) {
  const py::bytes encoded = text.attr("encode")("utf-8", "surrogatepass");
  const std::string_view bytes = encoded;
  SentenceScanner scanner(max_bytes);
  std::vector<Span> sentences = scanner.feed(bytes);
  for (const Span& last : scanner.finish()) sentences.push_back(last);

  std::size_t read = 0, characters = 0;
  const auto characters_before = [&](std::size_t offset) {
    for (; read < offset; ++read) characters += (bytes[read] & 0xC0) != 0x80;
    return characters;
  };
  std::vector<std::pair<std::size_t, std::size_t>> spans;
  for (const Span& sentence : sentences) {
    const std::size_t begin = characters_before(sentence.begin);
    spans.emplace_back(begin, characters_before(sentence.end));
  }
  return spans;
}

}  // namespace

void bind_scanner(py::module_& module) {
  const auto max_bytes = py::arg("max_bytes") = SentenceScanner::kDefaultMaxBytes;
  py::class_<SentenceScanner>(module, "SentenceScanner", "Finds sentence ends in a stream of UTF-8.")
      .def(py::init<std::ptrdiff_t>(), max_bytes)
      .def(
          "feed",
          [](SentenceScanner& scanner, const py::bytes& data) {
            return ends_of(scanner.feed(std::string_view(data)));
          },
          py::arg("data"), "The ends that these bytes confirm, as byte offsets in the whole stream.")
      .def(
          "finish", [](SentenceScanner& scanner) { return ends_of(scanner.finish()); },
          "Closes the stream and gives the remaining ends.");
  module.def("split_sentences", &split_sentences, py::arg("text"), max_bytes,
             "The character span of each sentence, without the white space around it.");
}
