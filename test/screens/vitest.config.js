import { defineConfig } from 'vitest/config';
import base from '../../vitest.config.js';

// These need tmux and Chromium, so `npm test` leaves them out.
export default defineConfig({ test: { ...base.test, include: ['test/screens/*.screen.ts'], testTimeout: 300_000 } });
