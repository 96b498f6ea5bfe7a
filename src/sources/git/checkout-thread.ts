import { parentPort, workerData } from 'node:worker_threads';
import { checkOut, type CheckoutRequest } from './checkout.js';

parentPort?.postMessage(await checkOut(workerData as CheckoutRequest));
