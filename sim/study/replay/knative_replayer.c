#include "sim/study/replay/replayer.h"

const Replayer KNATIVE_REPLAYER = {.format = "hpasim-knative-recording/1"};
