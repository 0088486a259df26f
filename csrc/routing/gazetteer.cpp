#include "routing/gazetteer.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <stdexcept>

// The block is 32-bit words: a header, an open-addressed table of (hash, entry) slots, the lists
// (a length, then offsets of strings) and the strings, each ended by a zero byte. Every prefix of a
// name has a slot too, so a scan stops at the first word that continues no name.

namespace legalrag::routing {
namespace {

constexpr std::uint32_t kHeader = 4, kSlotWords = 3, kWeak = 1u << 31;
constexpr std::size_t kLongestHintList = 48;
constexpr int kMostHintWords = 12;
constexpr Hash kKey = 2, kWord = 4, kHead = 6, kTail = 8;  // even, so never a phrase's hash

std::uint32_t checksum(const std::vector<std::uint32_t>& words) {
  Hash sum = 0;
  for (std::size_t i = 1; i < words.size(); ++i) sum += Hash{words[i]} * (2 * i + 1);
  return static_cast<std::uint32_t>(sum ^ sum >> 32);
}

// A word's two ends stand in for it, so that one typing slip leaves something to find.
template <typename Visit>
void for_each_feature(const Token& token, Visit visit) {
  const std::string_view word = token.text;
  if (token.kind == Token::kMark || (token.word() && word.size() < 3)) return;
  visit(extend(kWord, token.hash));
  if (token.number() || word.size() < 5) return;
  visit(extend(kHead, hash_of(word.substr(0, 4))));
  visit(extend(kTail, hash_of(word.substr(word.size() - 4))));
}

}  // namespace

void GazetteerBuilder::add(Node& node, const std::string& value) {
  const auto [known, added] = offsets_.try_emplace(value, strings_.size());
  if (added) strings_.append(value.c_str()).push_back('\0');
  if (std::ranges::find(node.values, known->second) == node.values.end())
    node.values.push_back(known->second);
}

void GazetteerBuilder::add_name(std::u32string_view name, const std::string& value, bool weak) {
  Hash hash = 0;
  Node* node = nullptr;
  for (const Token& token : tokenize(name)) {
    if (token.kind != Token::kMark) node = &nodes_[hash = extend(hash, token.hash)];
  }
  if (!node) return;
  node->weak |= weak;
  add(*node, value);
}

void GazetteerBuilder::add_key(std::string_view key, const std::string& value) {
  add(nodes_[extend(kKey, hash_of(key))], value);
}

void GazetteerBuilder::add_hint(std::u32string_view name, const std::string& value) {
  for (const Token& token : tokenize(name)) {
    for_each_feature(token, [&](Hash feature) {
      if (Node& node = nodes_[feature]; node.values.size() < kLongestHintList) add(node, value);
    });
  }
}

std::string GazetteerBuilder::bytes() const {
  const auto slots = static_cast<std::uint32_t>(std::bit_ceil(nodes_.size() * 3 / 2 + 2));
  std::vector<std::uint32_t> words(kHeader + slots * kSlotWords);
  for (const auto& [hash, node] : nodes_) {
    std::uint32_t index = (hash >> 32) & (slots - 1);
    while (words[kHeader + index * kSlotWords]) index = (index + 1) & (slots - 1);
    std::uint32_t* const slot = &words[kHeader + index * kSlotWords];
    slot[0] = static_cast<std::uint32_t>(hash), slot[1] = hash >> 32;
    if (node.values.empty()) continue;
    slot[2] = static_cast<std::uint32_t>(words.size()) | (node.weak ? kWeak : 0);
    words.push_back(node.values.size());
    words.insert(words.end(), node.values.begin(), node.values.end());
  }
  words[1] = slots, words[2] = words.size();
  words.resize(words.size() + strings_.size() / 4 + 1);
  std::memcpy(&words[words[2]], strings_.data(), strings_.size());
  words[3] = words.size();
  words[0] = checksum(words);
  return {reinterpret_cast<const char*>(words.data()), words.size() * 4};
}

Gazetteer::Gazetteer(std::string_view bytes) : words_(std::max<std::size_t>(bytes.size() / 4, kHeader)) {
  std::memcpy(words_.data(), bytes.data(), bytes.size() / 4 * 4);
  slots_ = words_[1], lists_ = kHeader + slots_ * kSlotWords, strings_ = words_[2];
  const bool whole = words_[3] == words_.size() && std::has_single_bit(slots_) && slots_ < words_.size() &&
                     lists_ <= strings_ && strings_ < words_.size() && words_.back() >> 24 == 0;
  if (!whole || words_[0] != checksum(words_)) throw std::invalid_argument("the gazetteer is damaged");
}

const std::uint32_t* Gazetteer::slot(Hash hash) const {
  for (std::uint32_t probe = 0; probe < slots_; ++probe) {
    const std::uint32_t* const slot = &words_[kHeader + (((hash >> 32) + probe) & (slots_ - 1)) * kSlotWords];
    if (!slot[0]) break;
    if (slot[0] == static_cast<std::uint32_t>(hash) && slot[1] == hash >> 32) return slot;
  }
  return nullptr;
}

NameMatch Gazetteer::longest_name(const Text& text, int i) const {
  NameMatch longest;
  Hash hash = 0;
  int open_brackets = 0;
  for (int marks = 0, run = 0; i < text.size(); ++i) {
    const Token& token = text[i];
    if (token.kind == Token::kMark) {
      if (!hash || ++run > 3 || token.is('?') || token.is('!') || (token.is(';') && text[i + 1].space)) break;
      open_brackets += token.is('(') - token.is(')');
      ++marks;
      continue;
    }
    run = 0;
    const std::uint32_t* const found = slot(hash = extend(hash, token.hash));
    if (!found) break;
    const bool weak = found[2] & kWeak;
    // "c) C." is not "c.c.", and "SI 2010/15" does not end inside "2010/15A".
    if (!found[2] || (weak && marks) || (text[i + 1].word() && text[i + 1].glued())) continue;
    longest = {i + 1 + (open_brackets > 0 && text[i + 1].is(')')), found[2] & ~kWeak, weak};
  }
  return longest;
}

Entry Gazetteer::find(std::string_view key) const {
  const std::uint32_t* const found = slot(extend(kKey, hash_of(key)));
  return found ? found[2] : 0;
}

std::string_view Gazetteer::string_at(std::uint32_t offset) const {
  if (offset / 4 >= words_.size() - strings_) throw std::invalid_argument("the gazetteer is damaged");
  return reinterpret_cast<const char*>(&words_[strings_]) + offset;
}

std::vector<std::string_view> Gazetteer::values(Entry entry) const {
  std::vector<std::string_view> values;
  for (std::uint32_t i = 1; entry && i <= words_.at(entry); ++i)
    values.push_back(string_at(words_.at(entry + i)));
  return values;
}

std::vector<std::string_view> Gazetteer::suggest(const Text& text, std::size_t limit) const {
  struct Score {
    std::uint32_t value;
    float weight;
  };
  std::vector<Score> scores;
  float possible = 0;
  for (int i = 0; i < std::min(text.size(), kMostHintWords); ++i) {
    if (text.common(i) || text.match(Role::law, i) || text.match(Role::law_last, i)) continue;
    for_each_feature(text[i], [&](Hash feature) {
      const std::uint32_t* const found = slot(feature);
      const std::uint32_t count = found && found[2] ? words_.at(found[2]) : 0;
      const float weight = 1 / std::log2(4.0f + (count ? count : kLongestHintList));
      possible += weight;
      for (std::uint32_t k = 1; k <= count; ++k) scores.push_back({words_.at(found[2] + k), weight});
    });
  }
  std::ranges::sort(scores, {}, &Score::value);
  std::vector<Score> totals;
  for (const Score& score : scores) {
    if (totals.empty() || totals.back().value != score.value) totals.push_back({score.value, 0});
    totals.back().weight += score.weight;
  }
  std::erase_if(totals, [&](const Score& total) { return total.weight < 0.4f * possible; });
  std::ranges::stable_sort(totals, std::greater{}, &Score::weight);
  std::vector<std::string_view> best;
  for (std::size_t k = 0; k < std::min(limit, totals.size()); ++k) best.push_back(string_at(totals[k].value));
  return best;
}

}  // namespace legalrag::routing
