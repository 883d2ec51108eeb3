// Usage: late_flights FLIGHTS.parquet
#include <sluice/sluice.h>

#include <iostream>

int main(int count, char** arguments) {
  if (count != 2) return 2;
  try {
    sluice::Connection db;
    db.register_file("flights", arguments[1]);
    const sluice::Result late = db.sql(
        "select origin, count(*) as flights from flights where delay > ? "
        "group by origin order by flights desc limit 3",
        {{.type = "INTEGER", .text = "60"}});
    late.write(sluice::Format::Table, std::cout);
  } catch (const sluice::Error& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
