/* Moved: include the following instead. */
#pragma once

#include "sim/output/run/run_output.h"
