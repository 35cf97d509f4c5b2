/* Moved: include the following instead. */
#pragma once

#include "sim/output/common/waterfall.h"
