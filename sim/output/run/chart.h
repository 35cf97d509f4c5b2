/* A workload's timeline in the terminal: load, pods and latency on one time axis. Each column shows the
 * highest value of its interval, so no peak is lost, and the chart reads the same without colour. */
#pragma once

#include "sim/output/formats/screen.h"
#include "sim/record/result.h"

typedef enum {
    CHART_TALL,
    CHART_LOW,
} ChartHeight;

/* The workload must have its timeline. */
void chart_draw(Screen *screen, const Result *result, const WorkloadResult *workload, ChartHeight height);
