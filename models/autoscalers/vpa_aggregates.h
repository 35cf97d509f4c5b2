/* What the VPA's recommender remembers of a workload: a history for each container name in each revision. A
 * revision's is forgotten eight days after its last sample. Names must outlive this. */
#pragma once

#include <glib.h>

#include "models/autoscalers/vpa_recommender.h"

typedef struct VpaAggregates VpaAggregates;

VpaAggregates *vpa_aggregates_new(void);
void vpa_aggregates_free(VpaAggregates *aggregates);

/* Valid until the next recommendation. Call it before each for every regular container that runs: that alone
 * earns a container the minimum. */
VpaHistory *vpa_aggregates_history(VpaAggregates *aggregates, const char *container, uint32_t revision);

/* One run of the recommender. Replaces the VpaRecommendations in `recommendations`. */
void vpa_aggregates_recommend(VpaAggregates *aggregates, const VpaSpec *spec, TimeMs now_ms,
                              GArray *recommendations);
