// Names and keys, each with a list of strings, in one block of bytes that is used as it was stored.
#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "routing/text.h"

namespace legalrag::routing {

using Entry = std::uint32_t;  // a list of values; zero is none

struct NameMatch {
  int end = 0;
  Entry entry = 0;
  bool weak = false;  // also an ordinary word or a short abbreviation

  explicit operator bool() const { return end != 0; }
};

class GazetteerBuilder {
 public:
  void add_name(std::u32string_view name, const std::string& value, bool weak);
  void add_key(std::string_view key, const std::string& value);
  // Lets `suggest` find the value by the words of this name. Add the likeliest first.
  void add_hint(std::u32string_view name, const std::string& value);
  std::string bytes() const;

 private:
  struct Node {
    std::vector<std::uint32_t> values;
    bool weak = false;
  };
  void add(Node& node, const std::string& value);

  std::unordered_map<Hash, Node> nodes_;
  std::unordered_map<std::string, std::uint32_t> offsets_;
  std::string strings_;
};

class Gazetteer {
 public:
  // Throws std::invalid_argument unless `bytes` are whole and came from a builder.
  explicit Gazetteer(std::string_view bytes);

  NameMatch longest_name(const Text& text, int i) const;
  Entry find(std::string_view key) const;
  std::vector<std::string_view> values(Entry entry) const;
  // The values whose names share the most, and the rarest, words or word ends with this text.
  std::vector<std::string_view> suggest(const Text& text, std::size_t limit) const;

 private:
  const std::uint32_t* slot(Hash hash) const;
  std::string_view string_at(std::uint32_t offset) const;

  std::vector<std::uint32_t> words_;
  std::uint32_t slots_ = 0, lists_ = 0, strings_ = 0;
};

}  // namespace legalrag::routing
