/* Moved: include the following instead. */
#pragma once

#include "sim/output/sweep/sweep_output.h"
