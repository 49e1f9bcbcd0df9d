#pragma once

#include "ui/screen.h"

int run_drawing_tests(void);
int run_text_tests(void);
int run_widget_tests(void);
