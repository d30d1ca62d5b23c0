// node:perf_hooks.
'use strict';
const { defineLazily } = require('internal/core/lazy');
const { Performance, PerformanceEntry, PerformanceMark, PerformanceMeasure, performance } = require('internal/web/performance/timeline');

module.exports = { Performance, PerformanceEntry, PerformanceMark, PerformanceMeasure, performance, eventLoopUtilization: performance.eventLoopUtilization, timerify: performance.timerify };
defineLazily(module.exports, {
  PerformanceObserver: () => require('internal/web/performance/observer').PerformanceObserver,
  PerformanceObserverEntryList: () => require('internal/web/performance/observer').PerformanceObserverEntryList,
  createHistogram: () => require('internal/web/performance/histogram').createHistogram,
  monitorEventLoopDelay: () => require('internal/web/performance/histogram').monitorEventLoopDelay,
});
