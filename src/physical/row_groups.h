// Drops from a scan the row groups whose minimum and maximum rule them out.
#pragma once

#include "physical/program.h"

namespace sluice::physical {

// By the filters that are ranges.
void skip_row_groups(Scan& scan);
// By the first sort key, when there is no filter.
void skip_outranked_row_groups(SelectProgram& program);

}  // namespace sluice::physical
