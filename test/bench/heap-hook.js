// Loaded into the controller under measurement. On a signal it collects the garbage and prints what is left.
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';

let collect;
process.on('SIGURG', () => {
  setFlagsFromString('--expose-gc');
  (collect ??= runInNewContext('gc'))();
  console.log(`live heap ${process.memoryUsage().heapUsed}`);
});
