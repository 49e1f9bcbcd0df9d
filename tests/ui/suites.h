#pragma once

#include "ui/screen.h"

int run_drawing_tests();
int run_text_tests();
int run_widget_tests();
