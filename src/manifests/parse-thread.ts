import { parentPort, workerData } from 'node:worker_threads';
import { parseManifests } from './parse.js';

parentPort?.postMessage(parseManifests(...(workerData as Parameters<typeof parseManifests>)));
