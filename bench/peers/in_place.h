/* What the peers that work on host arrays share: nothing is resident, and nothing is queued. */
#pragma once

#define upload(array) ((void)(array))
#define download(array) ((void)(array))
#define await(array) ((void)(array))
#define evict(array) ((void)(array))
