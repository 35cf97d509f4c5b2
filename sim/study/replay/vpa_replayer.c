#include "sim/study/replay/replayer.h"

const Replayer VPA_REPLAYER = {.format = "hpasim-vpa-recording/1"};
