# The first build installs what a fresh clone lacks.
npm test
npm run lint
npm run types
