// The only import of client-node's code. scripts/bundle.js replaces this module with a bundle that loads quickly.
export { KubeConfig } from '@kubernetes/client-node/dist/config.js';
