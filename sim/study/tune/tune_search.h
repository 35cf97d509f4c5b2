/* The walk through the combinations of some axes. A small space is tried whole. A larger one is sampled,
 * scanned one axis at a time, and then explored on both sides of the edge where the goal breaks, since the
 * cheapest settings lie along it. */
#pragma once

#include "sim/study/tune/tune_points.h"

bool search_run(Search *search, GError **error);

/* Bars a point that did not hold on other traffic, where it did as `fresh`; asks that much more room of the
 * rest, and searches on. */
bool search_retreat(Search *search, Point *point, const Trial *fresh, GError **error);

/* Runs `point` with each of its settings taken back, for `search_without` to find. */
bool search_take_back(Search *search, const Point *point, GError **error);
