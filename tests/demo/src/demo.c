#ifdef DEMO_NVTX
#include <nvToolsExt.h>
#endif

int demo_step(int value)
{
#ifdef DEMO_NVTX
    nvtxMarkA("step");
#endif
    return value + 1;
}
