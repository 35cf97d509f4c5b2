#include "sim/study/replay/replayer.h"

const Replayer KEDA_REPLAYER = {.format = "hpasim-keda-recording/1"};
