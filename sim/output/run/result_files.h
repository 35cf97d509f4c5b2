/* Moved: include the following instead. */
#pragma once

#include "sim/output/compare/compare_output.h"
#include "sim/output/run/run_output.h"

#define result_files_write run_files_write
#define comparison_files_write compare_files_write
