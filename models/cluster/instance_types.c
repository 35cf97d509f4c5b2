#include "models/cluster/instance_types.h"

#include <glib.h>

#define TYPE(name, arch, cpus, gib, gpus, free_millicores, free_mib, max_pods, price)                        \
    {                                                                                                        \
        {name,                                                                                               \
         {{INT64_C(cpus) * 1000, INT64_C(gib) << 30, gpus}},                                                 \
         {{free_millicores, INT64_C(free_mib) << 20, gpus}},                                                 \
         max_pods,                                                                                           \
         .price_per_hour = (price)},                                                                         \
            arch                                                                                             \
    }

const InstanceType INSTANCE_TYPES[] = {
    TYPE("t3.medium", "amd64", 2, 4, 0, 1930, 3246, 17, 0.0416),
    TYPE("m5.large", "amd64", 2, 8, 0, 1930, 6903, 29, 0.096),
    TYPE("m6i.xlarge", "amd64", 4, 16, 0, 3920, 14162, 58, 0.192),
    TYPE("m6i.2xlarge", "amd64", 8, 32, 0, 7910, 29317, 58, 0.384),
    TYPE("m7i.xlarge", "amd64", 4, 16, 0, 3920, 14162, 58, 0.2016),
    TYPE("m7g.xlarge", "arm64", 4, 16, 0, 3920, 14103, 58, 0.1632),
    TYPE("c6i.xlarge", "amd64", 4, 8, 0, 3920, 6584, 58, 0.17),
    TYPE("c6i.4xlarge", "amd64", 16, 32, 0, 15890, 27381, 234, 0.68),
    TYPE("c6i.8xlarge", "amd64", 32, 64, 0, 31850, 57691, 234, 1.36),
    TYPE("r6i.xlarge", "amd64", 4, 32, 0, 3920, 29317, 58, 0.252),
    TYPE("g4dn.xlarge", "amd64", 4, 16, 1, 3920, 14481, 29, 0.526),
    TYPE("g5.xlarge", "amd64", 4, 16, 1, 3920, 14162, 58, 1.006),
    TYPE("g6.xlarge", "amd64", 4, 16, 1, 3920, 14162, 58, 0.8048),
    TYPE("p4d.24xlarge", "amd64", 96, 1152, 8, 95690, 1082712, 737, 21.957642),
    TYPE("p5.48xlarge", "amd64", 192, 2048, 8, 191450, 1938410, 100, 55.04),
};

const size_t INSTANCE_TYPE_COUNT = G_N_ELEMENTS(INSTANCE_TYPES);
