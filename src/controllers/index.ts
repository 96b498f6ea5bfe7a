import { EventRecorder } from './event-recorder.js';
import { share, watchesController } from './caches.js';
import type { Controller, ControllerOptions, Gauges } from './controller.js';
import { DiscoveryController } from './discovery.js';
import { HealthController } from './health/controller.js';
import { installController } from './install/controller.js';
import { Notifier, type NotifyOptions } from './notifications/controller.js';
import { probeSetsController } from './probe-set-status.js';

export function createControllers(options: ControllerOptions & { notify?: NotifyOptions }): {
  controllers: Record<string, Controller>;
  gauges: Gauges;
} {
  const shared = share(options);
  const discovery = options.discover ? new DiscoveryController(shared) : undefined;
  const health = new HealthController(shared, discovery && ((bundle) => discovery.isUninstalled(bundle)));
  const install = installController(shared);
  const probesets = probeSetsController(shared);
  const events = new EventRecorder(options, shared.bundles, () => shared.writer.isBusy);
  const notifications = options.notify && new Notifier(shared, options.notify, () => health.judgedBundles());
  return {
    controllers: {
      watches: watchesController(shared),
      ...(discovery && { discovery }),
      health,
      install,
      probesets,
      events,
      ...(notifications && { notifications }),
    },
    gauges: {
      bundles: () => health.judgedBundles(),
      staleness: () => health.staleness(),
      queues: () => ({
        health: health.queue.gauges,
        install: install.gauges,
        probesets: probesets.gauges,
        ...(discovery && { discovery: discovery.queue.gauges }),
      }),
      watches: () => shared.cache.describe(),
    },
  };
}
