#include "gpu/kernels/records.h"

#include <algorithm>

namespace sluice::gpu {
namespace {

using Combine = Cell::Combine;
using physical::MeasureKind;
using Words = std::vector<std::string>;

std::string as_w64(const Words& words) { return fmt::format("wide({}, {})", words[0], words[1]); }

// Walks up the limbs. `add(limb, addend, wants_carry)` adds, and returns whether the limb wrapped.
template <typename Add>
void add_limbs(KernelWriter& out, u32 limbs, const Words& from, Add add) {
  std::string carry = "false";
  for (u32 limb = 0; limb < limbs; ++limb) {
    std::string addend = limb < from.size() ? from[limb] : fmt::format("u32({})", carry);
    std::string addend_wrapped = "false";
    if (limb != 0 && limb < from.size()) {
      addend = out.let("u32", fmt::format("{} + u32({})", addend, carry));
      addend_wrapped = fmt::format("({} < {})", addend, from[limb]);
    }
    const bool last = limb + 1 == limbs;
    const std::string wrapped = add(limb, addend, !last);
    if (!last) carry = out.let("bool", either(addend_wrapped, wrapped));
  }
}

void add_atomically(KernelWriter& out, const Cell& cell, const Place& into, const Words& from) {
  add_limbs(out, cell.words, from, [&](u32 limb, const std::string& addend, bool wants_carry) {
    const std::string add =
        fmt::format("atomic_add({}, {})", into(cell.first + limb, false), addend);
    // A limb that gains nothing is left alone; carries into the top ones are rare.
    const std::string guard = limb == 0 ? "true" : fmt::format("{} != 0u", addend);
    if (!wants_carry) {
      out.line("if ({}) {{ {}; }}", guard, add);
      return std::string();
    }
    std::string wrapped = out.var("bool", "false");
    out.line("if ({}) {{ {} = {} > ~{}; }}", guard, wrapped, add, addend);
    return wrapped;
  });
}

// The value of one of a maximum's places: a u32, or a w64 for a pair.
std::string value_at(const Cell& cell, const Words& words, size_t word) {
  return cell.is_pair() ? as_w64({words[word], words[word + 1]}) : words[word];
}

std::string below(const Cell& cell, const std::string& a, const std::string& b) {
  return cell.is_pair() ? fmt::format("below64({}, {})", a, b) : fmt::format("({} < {})", a, b);
}

// Each place keeps the greater of its value and the offer, and offers the next place the other.
void offer_in_registers(KernelWriter& out, const Cell& cell, const Words& to, const Words& from) {
  const u32 step = cell.words / cell.places;
  const std::string_view type = cell.is_pair() ? "w64" : "u32";
  for (u32 offered = 0; offered < from.size(); offered += step) {
    const std::string offer = out.var(type, value_at(cell, from, offered));
    for (u32 word = offered; word < cell.words; word += step) {
      const std::string held = out.var(type, value_at(cell, to, word));
      out.open("if ({})", below(cell, held, offer));
      if (cell.is_pair()) {
        out.line("{0} = low({2}); {1} = high({2});", to[word], to[word + 1], offer);
      } else {
        out.line("{} = {};", to[word], offer);
      }
      out.line("{} = {};", offer, held);
      out.close();
    }
  }
}

// The same with atomics, which need no order among the threads: no value is lost or doubled on the
// way down. An offer that the last place already beats goes no further.
void offer_atomically(KernelWriter& out, const Cell& cell, const Place& into, const Words& from) {
  const bool wide = cell.is_pair();
  const u32 step = cell.words / cell.places;
  const std::string_view type = wide ? "w64" : "u32";
  const std::string_view suffix = wide ? "64" : "";
  for (u32 offered = 0; offered < from.size(); offered += step) {
    const std::string offer = out.var(type, value_at(cell, from, offered));
    const std::string last = into(cell.first + cell.words - step, wide);
    out.open("if ({})", below(cell, fmt::format("atomic_load{}({})", suffix, last), offer));
    for (u32 word = 0; word < cell.words; word += step) {
      const std::string held = out.let(
          type, fmt::format("atomic_max{}({}, {})", suffix, into(cell.first + word, wide), offer));
      out.line("{} = {};", offer, choose(below(cell, held, offer), held, offer));
    }
    out.close();
  }
}

// Half a limb at a time, which leaves room for the carries of any subgroup.
Words add_in_subgroup(KernelWriter& out, u32 limbs, const Words& from) {
  Words total;
  std::string carry = "0u";
  for (u32 limb = 0; limb < limbs; ++limb) {
    if (limb >= from.size()) {
      total.push_back(std::exchange(carry, "0u"));
      continue;
    }
    const std::string low =
        out.let("u32", fmt::format("subgroup_sum({} & 0xffffu) + {}", from[limb], carry));
    const std::string high =
        out.let("u32", fmt::format("subgroup_sum({} >> 16u) + ({} >> 16u)", from[limb], low));
    total.push_back(out.let("u32", fmt::format("({} & 0xffffu) | ({} << 16u)", low, high)));
    carry = out.let("u32", high + " >> 16u");
  }
  return total;
}

}  // namespace

RecordLayout::RecordLayout(const physical::GroupProgram& program, u32 rows, u32 key_words,
                           const Limits& limits, int spare_bits)
    : words(key_words) {
  bool aligned = false;
  for (const physical::Measure& measure : program.measures) {
    Cell cell{Combine::Add, words, 1};
    if (measure.is_extreme()) {
      cell.combine = Combine::Max;
      if (measure.digits() == 2)
        cell = {limits.wide_atomics ? Combine::WideMax : Combine::TopWordMax, words, 2};
      cell.places = measure.places;
      cell.words *= cell.places;
      if (cell.combine == Combine::TopWordMax && cell.places > 1)
        throw Refusal{Guard::Capacity, "several extremes of 64-bit values need 64-bit atomics"};
    } else if (measure.kind == MeasureKind::NonFinite) {
      cell.combine = Combine::Or;
    } else if (measure.kind > MeasureKind::Distinct) {
      cell.words = static_cast<u32>(ceil_div(measure.bits + bits_in(rows), 32));
    }
    if (cell.combine == Combine::WideMax) {
      aligned = true;
      cell.first += cell.first % 2;
    }
    if (cell.combine == Combine::Max && cell.places == 1 && !measure_in_key && spare_bits != 0 &&
        measure.bits <= spare_bits) {
      measure_in_key = cells.size();
      key_shift = measure.bits;
      cell.first = 0;
    }
    words = std::max(words, cell.first + cell.words);
    cells.push_back(cell);
  }
  if (aligned) words += words % 2;
}

std::vector<physical::Digits> RecordLayout::measures_of(const physical::GroupProgram& program,
                                                        std::span<const u32* const> records) const {
  std::vector<physical::Digits> measures(cells.size());
  for (size_t measure = 0; measure < cells.size(); ++measure) {
    const Cell& cell = cells[measure];
    const u32 flip = program.measures[measure].kind == MeasureKind::Min ? ~u32{0} : 0;
    for (u32 word = cell.first; word < cell.first + cell.words; ++word) {
      measures[measure].push_back(
          physical::column_of(records, [=](const u32* record) { return record[word] ^ flip; }));
    }
    if (!cell.is_pair()) continue;
    const int shift = top_word_shift(program.measures[measure]);
    physical::Digits& halves = measures[measure];
    for (size_t place = 0; place < cell.places; ++place) {
      std::ranges::transform(halves[2 * place], halves[(2 * place) + 1], halves[place].begin(),
                             [shift](u64 low, u64 top) { return low | (top << shift); });
    }
    halves.resize(cell.places);
  }
  return measures;
}

bool RecordLayout::lacks_low_words() const {
  return std::ranges::find(cells, Combine::TopWordMax, &Cell::combine) != cells.end();
}

Record declare_record(KernelWriter& out, const RecordLayout& layout) {
  Record record;
  for (const Cell& cell : layout.cells) {
    Words& words = record.emplace_back();
    for (u32 word = 0; word < cell.words; ++word) words.push_back(out.var("u32", "0u"));
  }
  return record;
}

Record load_record(KernelWriter& out, const RecordLayout& layout, const Place& place) {
  Record record;
  for (const Cell& cell : layout.cells) {
    Words& words = record.emplace_back();
    if (cell.combine == Combine::WideMax) {
      for (u32 word = 0; word < cell.words; word += 2) {
        const std::string pair =
            out.let("w64", fmt::format("atomic_load64({})", place(cell.first + word, true)));
        words.insert(words.end(), {"low(" + pair + ")", "high(" + pair + ")"});
      }
      continue;
    }
    for (u32 word = 0; word < cell.words; ++word) {
      words.push_back(
          out.let("u32", fmt::format("atomic_load({})", place(cell.first + word, false))));
    }
  }
  return record;
}

void merge_in_registers(KernelWriter& out, const RecordLayout& layout, const Record& into,
                        const Record& from) {
  for (size_t measure = 0; measure < layout.cells.size(); ++measure) {
    const Cell& cell = layout.cells[measure];
    const Words& to = into[measure];
    const Words& words = from[measure];
    if (cell.places > 1) {
      offer_in_registers(out, cell, to, words);
    } else if (cell.is_pair()) {
      out.line("if (below64({}, {})) {{ {} = {}; {} = {}; }}", as_w64(to), as_w64(words), to[0],
               words[0], to[1], words[1]);
    } else if (cell.combine == Combine::Max) {
      out.line("{0} = max({0}, {1});", to[0], words[0]);
    } else if (cell.combine == Combine::Or) {
      out.line("{} |= {};", to[0], words[0]);
    } else {
      add_limbs(out, cell.words, words, [&](u32 limb, const std::string& addend, bool) {
        out.line("{} += {};", to[limb], addend);
        return fmt::format("({} < {})", to[limb], addend);
      });
    }
  }
}

Record merge_in_subgroup(KernelWriter& out, const RecordLayout& layout, const Record& from) {
  const auto greatest = [&](const std::string& word) {
    return out.let("u32", fmt::format("subgroup_max({})", word));
  };
  Record total;
  for (size_t measure = 0; measure < layout.cells.size(); ++measure) {
    const Cell& cell = layout.cells[measure];
    const Words& words = from[measure];
    if (cell.is_pair()) {
      const std::string top = greatest(words[1]);
      total.push_back({greatest(choose(words[1] + " == " + top, words[0], "0u")), top});
    } else if (cell.combine == Combine::Max) {
      total.push_back({greatest(words[0])});
    } else if (cell.combine == Combine::Or) {
      // Flags have three bits.
      total.push_back({out.let(
          "u32",
          fmt::format("subgroup_max({0} & 1u) | subgroup_max({0} & 2u) | subgroup_max({0} & 4u)",
                      words[0]))});
    } else {
      total.push_back(add_in_subgroup(out, cell.words, words));
    }
  }
  return total;
}

void write_atomic_max(KernelWriter& out, const std::string& element, const std::string& value) {
  out.line("if (atomic_load({0}) < {1}) {{ atomic_max({0}, {1}); }}", element, value);
}

void merge_atomically(KernelWriter& out, const RecordLayout& layout, const Place& into,
                      const Record& from, Maximum maximum) {
  for (size_t measure = 0; measure < layout.cells.size(); ++measure) {
    const Cell& cell = layout.cells[measure];
    const Words& words = from[measure];
    if (cell.places > 1) {
      offer_atomically(out, cell, into, words);
    } else if (cell.combine == Combine::Max && maximum == Maximum::SendAtOnce) {
      out.line("atomic_max({}, {});", into(cell.first, false), words[0]);
    } else if (cell.combine == Combine::WideMax) {
      out.line("if (below64(atomic_load64({0}), {1})) {{ atomic_max64({0}, {1}); }}",
               into(cell.first, true), as_w64(words));
    } else if (cell.combine == Combine::Max || cell.combine == Combine::TopWordMax) {
      write_atomic_max(out, into(cell.first + cell.words - 1, false), words.back());
    } else if (cell.combine == Combine::Or) {
      out.line("if ({1} != 0u) {{ atomic_or({0}, {1}); }}", into(cell.first, false), words[0]);
    } else {
      add_atomically(out, cell, into, words);
    }
  }
}

}  // namespace sluice::gpu
