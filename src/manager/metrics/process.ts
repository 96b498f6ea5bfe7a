import { Counter, Gauge, type Registry } from 'prom-client';

type Reading = [name: string, help: string, read: () => number];

const READINGS: Reading[] = [
  [
    'process_cpu_seconds_total',
    'User and system CPU time spent.',
    () => {
      const { user, system } = process.cpuUsage();
      return (user + system) / 1e6;
    },
  ],
  [
    'process_start_time_seconds',
    'When the process started, since the epoch.',
    () => performance.timeOrigin / 1000,
  ],
  ['process_resident_memory_bytes', 'Resident memory.', () => process.memoryUsage.rss()],
  ['nodejs_heap_size_used_bytes', 'JavaScript heap in use.', () => process.memoryUsage().heapUsed],
  ['nodejs_heap_size_total_bytes', 'JavaScript heap allocated.', () => process.memoryUsage().heapTotal],
  ['nodejs_external_memory_bytes', 'Memory held by buffers.', () => process.memoryUsage().external],
  [
    'nodejs_eventloop_active_seconds_total',
    'Time for which the event loop was busy. A rate near 1 means that the process is saturated.',
    () => performance.eventLoopUtilization().active / 1000,
  ],
];

/**
 * All are read at scrape time. prom-client's defaults are not used: they wake an idle process every 10 ms to
 * sample the event loop, and some of their names fail `promtool check metrics`.
 */
export function registerProcessMetrics(registry: Registry): void {
  for (const [name, help, read] of READINGS) {
    const collect = (): void => {
      metric.reset();
      metric.inc(read());
    };
    const settings = { name, help, registers: [registry], collect };
    const metric: Counter | Gauge = name.endsWith('_total') ? new Counter(settings) : new Gauge(settings);
  }
}
