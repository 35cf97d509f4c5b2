/* Where the time axis of a chart has its marks. They count from the start of the run, like every option. */
#pragma once

/* The smallest round step, from a second to weeks, that cuts `span_s` into at most `most` parts. */
double time_axis_step_s(double span_s, int most);
