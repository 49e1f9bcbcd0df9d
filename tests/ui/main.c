#include "ui/suites.h"

int main() {
    return run_drawing_tests() + run_text_tests() + run_widget_tests();
}
