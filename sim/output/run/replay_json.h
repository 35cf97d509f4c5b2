/* Moved: include the following instead. */
#pragma once

#include "sim/output/replay/replay_json.h"
