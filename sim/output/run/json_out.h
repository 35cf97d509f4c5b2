/* Moved: include the following instead. */
#pragma once

#include "sim/output/compare/compare_output.h"
#include "sim/output/run/run_output.h"
