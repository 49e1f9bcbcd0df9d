#include "telemetry/page.h"

// clang-format off
static const unsigned char opening[] = {
#embed "page/head.html" suffix(,)
#embed "page/report.css" suffix(,)
#embed "page/body.html"
};

static const unsigned char scripts[] = {
#embed "page/words.js" suffix(,)
#embed "page/data.js" suffix(,)
#embed "page/causes.js" suffix(,)
#embed "page/view.js" suffix(,)
#embed "page/chart.js" suffix(,)
#embed "page/timeline.js" suffix(,)
#embed "page/lists.js" suffix(,)
#embed "page/summary.js" suffix(,)
#embed "page/main.js"
};
// clang-format on

void khora_put_page_opening(khora_output* output) {
    khora_put_bytes(output, (const char*)opening, sizeof opening);
}

void khora_put_page_closing(khora_output* output) {
    khora_put(output, "\n<script>\n\"use strict\";\n");
    khora_put_bytes(output, (const char*)scripts, sizeof scripts);
    khora_put(output, "</script>\n</body>\n</html>\n");
}
