/** Builds the dashboard's static files into dist/dashboard. */
import { mkdirSync } from 'node:fs';

mkdirSync('dist/dashboard', { recursive: true });
