/* The words for a scanned workload that its row, its page and its JSON share. */
#pragma once

#include "sim/study/scan/scan_workload.h"

/* A name that is safe in a path, on any common file system, and in a link. Different workloads get different
 * ones. For the caller to free. */
char *scan_folder_name(const char *workload);

/* The code of its worst finding, or of what its memory risks; NULL if it has no risk. */
const char *scan_risk_code(const ScanWorkload *workload);
const char *scan_memory_risk_code(const ScanUse *use);

/* A sentence for the caller to free, or NULL. */
char *scan_memory_risk_text(const ScanUse *use);

double scan_per_month(double hourly_cost);
