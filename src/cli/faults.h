/* faults.h: fault injection for tests/faults/run.js. Only a build with assertions obeys it. */
#pragma once

/* MAYFLY_FAULT=malloc:7 fails the seventh malloc, and malloc:7+ every later one too. If there is no seventh, the
 * process says so as it exits. */
void faults_arm_from_environment(void);
