// Turns each inline function of math.h into an exported one.
#define KHORA_INLINE KHORA_API extern inline

#include <khora/math.h>
