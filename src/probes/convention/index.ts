export { generalRule as conventionRule } from './general.js';
