/* The words for a scanned workload that its row, its page and its JSON share. */
#pragma once

#include "sim/study/scan/scan_workload.h"

/* A name that is safe in a path, on any common file system, and in a link. Different workloads get different
 * ones. For the caller to free. */
char *scan_folder_name(const char *workload);

/* The code of its worst finding, or of what a container's peak risks; NULL if it has no risk. */
const char *scan_risk_code(const ScanWorkload *workload);

/* A sentence for each container and resource whose peak is a risk. For the caller to free. */
GPtrArray *scan_measured_risks(const ScanWorkload *workload);

double scan_per_month(double hourly_cost);
