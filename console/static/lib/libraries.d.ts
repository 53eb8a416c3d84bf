export * from '../../libraries.js';
