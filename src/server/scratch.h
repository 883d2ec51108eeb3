// What clients may do to the catalogue. Mosaic's protocol does not say which client is asking, so a
// name that one creates stands for the SQL that first defined it, and nothing can change its rows.
// A table that must give up its memory becomes a view of that SQL.
#pragma once

#include <chrono>
#include <list>
#include <map>

#include "exec/tables.h"
#include "sql/parser/syntax.h"

namespace sluice::server {

class ScratchTables {
 public:
  ScratchTables(exec::Tables& tables, Workers& workers, u64 most_bytes)
      : tables_(tables), workers_(workers), most_bytes_(most_bytes) {}

  // Just before it would run. Says whether it still has work to do, or throws if it may not run.
  [[nodiscard]] bool admit(const sql::syntax::Statement& statement);
  // Between statements. Accounts for the last one that created something, or failed to.
  void settle();

 private:
  using Clock = std::chrono::steady_clock;

  struct Definition {
    std::string name;
    View view;
    bool is_table = false;
    bool was_made = false;
    bool is_contested = false;
    u64 bytes = 0;  // Of its rows, while it has them.
    Clock::time_point wanted_at;

    [[nodiscard]] u64 size() const;
  };
  using Definitions = std::list<Definition>;

  [[nodiscard]] bool define(const sql::syntax::Statement& create);
  [[nodiscard]] bool define_again(Definitions::iterator known, const Definition& wanted);
  void make_room_for(const Definition& wanted);
  void release(Definition& definition);
  void forget(Definitions::iterator definition);
  [[nodiscard]] bool exists(const std::string& name) const;

  exec::Tables& tables_;
  Workers& workers_;
  u64 most_bytes_;
  Definitions definitions_;  // The one that was wanted last comes last.
  std::map<std::string, Definitions::iterator> by_name_;
  bool is_last_unsettled_ = false;
  u64 row_bytes_ = 0;
  u64 text_bytes_ = 0;
};

}  // namespace sluice::server
